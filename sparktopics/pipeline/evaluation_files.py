"""Saving an evaluation or a tuning, as JSON and as a plot."""

from pyspark.sql import SparkSession

from sparktopics.errors import InputError
from sparktopics.evaluation.results import Evaluation, Tuning
from sparktopics.library.layout import json_bytes
from sparktopics.library.reading import Library
from sparktopics.pipeline.preflight import check_writable
from sparktopics.report import plots
from sparktopics.spark.failures import explained_failures
from sparktopics.storage.hadoop import locate
from sparktopics.storage.location import Location


def output_folder(spark: SparkSession, name: str, library: Library | None = None) -> Location:
    """Tried before the work begins, so that no result is lost for want of a place."""
    folder = locate(spark, name)
    if library and folder.is_within(library.root):
        raise InputError(f"The output {folder} is inside the library, which evaluating never changes.")
    check_writable(spark, folder, "output", by_executors=False)
    return folder


@explained_failures()
def save(result: Evaluation | Tuning, folder: Location) -> list[Location]:
    is_tuning = isinstance(result, Tuning)
    figure = plots.against_topics(result) if isinstance(result, Tuning) else plots.circles(result)
    files = [folder / f"{'tuning' if is_tuning else 'evaluation'}.{kind}" for kind in ("json", "svg")]
    for file, data in zip(files, (json_bytes(result.as_json()), plots.svg_bytes(figure)), strict=True):
        file.write(data)
    return files
