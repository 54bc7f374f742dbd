"""Saving the result of `evaluate` or `tune`, as JSON and as a plot."""

from pyspark.sql import SparkSession

from sparktopics.errors import InputError
from sparktopics.evaluation.results import Evaluation, Tuning
from sparktopics.library.encoding import json_bytes
from sparktopics.library.reading import Library
from sparktopics.pipeline.preflight import check_writable
from sparktopics.report import plots
from sparktopics.spark.failures import explained_failures
from sparktopics.storage.hadoop import locate
from sparktopics.storage.location import Location


def output_folder(spark: SparkSession, name: str, library: Library | None = None) -> Location:
    """Return the folder `name`. Raises InputError if it cannot be written, or lies inside `library`."""
    folder = locate(spark, name)
    if library and folder.is_within(library.root):
        raise InputError(f"The output {folder} is inside the library, which evaluating never changes.")
    check_writable(spark, folder, "output", by_executors=False)
    return folder


@explained_failures()
def save(result: Evaluation | Tuning, folder: Location) -> list[Location]:
    """Write `result` into `folder`, over any earlier one, and return its two files."""
    if isinstance(result, Tuning):
        name, figure = "tuning", plots.plot_tuning(result)
    else:
        name, figure = "evaluation", plots.plot_evaluation(result)
    numbers, plot = folder / f"{name}.json", folder / f"{name}.svg"
    numbers.write(json_bytes(result.as_json()))
    plot.write(plots.svg_bytes(figure))
    return [numbers, plot]
