"""Reading files with Spark, even those whose names hold colons or the characters of globs."""

import re
from collections.abc import Sequence
from functools import reduce

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import StructType

from sparktopics.storage.location import Location

_GLOB_CHARACTER = re.compile(r"([\\*?\[\]{}])")
_ORIGIN = re.compile(r"^[^:]*:(//[^/]*)?")  # the scheme, host and port
#: No session's settings may let a file be skipped.
_STRICT = {"ignoreCorruptFiles": "false", "ignoreMissingFiles": "false"}
#: Hadoop's usual local file system cannot form the name of the checksum file for a name with a colon.
_WITHOUT_CHECKSUMS = {"fs.file.impl": "org.apache.hadoop.fs.RawLocalFileSystem", "fs.file.impl.disable.cache": "true"}


def read_files(
    spark: SparkSession, locations: Sequence[Location], schema: StructType | str | None = None, kind: str = "parquet"
) -> DataFrame:
    """Read files as one DataFrame, taking their names literally. One that is missing or damaged fails the job.

    Args:
        spark: The session to read with.
        locations: At least one file or folder.
        schema: The columns to read, or None for Spark to infer them.
        kind: The format, by Spark's name for it.
    """
    uris = [location.uri for location in locations]
    has_colon = any(":" in location.name for location in locations)
    options = _STRICT | _WITHOUT_CHECKSUMS if has_colon else _STRICT
    # Spark takes a path for a glob, so such characters are escaped; but Hadoop's globbing fails at a colon. Spark can
    # be told not to glob, but then repeats the other paths of that call, so each such path gets a call of its own.
    unescapable = {uri for uri in uris if _GLOB_CHARACTER.search(uri) and ":" in _ORIGIN.sub("", uri)}
    frames = [spark.read.load(uri, kind, schema, __globPaths__="false", **options) for uri in sorted(unescapable)]
    escaped = [_GLOB_CHARACTER.sub(r"\\\1", uri) for uri in uris if uri not in unescapable]
    if escaped:
        frames.append(spark.read.load(escaped, kind, schema, **options))
    return reduce(lambda left, right: left.unionByName(right), frames)
