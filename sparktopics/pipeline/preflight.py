"""Trying an output folder before the work begins, so that no result is lost for want of a place to put it."""

import uuid
from contextlib import suppress

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from sparktopics.errors import InputError, LibraryError
from sparktopics.library.reading import Library
from sparktopics.spark.executors import is_local
from sparktopics.spark.files import read_files
from sparktopics.spark.runtime import check_path_encoding
from sparktopics.storage.hadoop import locate
from sparktopics.storage.location import TRIAL_PREFIX, Location


def check_writable(spark: SparkSession, folder: Location, option: str, by_executors: bool = True) -> None:
    """Write a trial file into `folder`, have the executors read it if they are to write there, and remove it.

    Raises:
        LibraryError: That failed, and the `option` that names the folder is `library`.
        InputError: That failed for any other option.
    """
    check_path_encoding(spark, folder)
    failure = LibraryError if option == "library" else InputError
    trial = folder / f"{TRIAL_PREFIX}{uuid.uuid4().hex}"
    is_new = False
    try:
        is_new = folder.entry() is None
        trial.write(b"trial")
        if by_executors and not is_local(spark) and not _executors_see(spark, trial):
            raise failure(
                f"The executors cannot reach the {option} {folder}. Name a place with --{option} that every machine "
                "shares, such as an hdfs:// or s3a:// URI."
            )
    except OSError as error:
        raise failure(f"The {option} {folder} cannot be written, so name another with --{option}: {error}") from None
    finally:
        with suppress(OSError):
            trial.remove_file()
            if is_new:
                folder.remove_if_empty()


def vacant_output(spark: SparkSession, name: str, library: Library) -> Location:
    """Return the folder `name`. Raises InputError unless it is new or empty, outside `library`, and can be written."""
    folder = locate(spark, name)
    if not folder.is_vacant():
        raise InputError(f"The output {folder} is not an empty folder, so nothing will be written there.")
    if folder.is_within(library.root):
        raise InputError(f"The output {folder} is inside the library, which this command never changes.")
    check_writable(spark, folder, "output")
    return folder


def _executors_see(spark: SparkSession, file: Location) -> bool:
    """Whether they can read `file`. If not, each would write to a disk of its own, and Spark call that a success."""
    try:
        return bool(read_files(spark, [file], kind="text").collect())
    except (Py4JJavaError, PySparkException):
        return False
