"""A fitted model's arrays, beside the parameters that Spark saves."""

import hashlib
import json
from dataclasses import replace

import numpy as np
import pyarrow as pa

from sparktopics.corpus.features import Features
from sparktopics.errors import LibraryError
from sparktopics.library.layout import json_bytes, parquet_bytes, parse_parquet, part_name
from sparktopics.library.model_files import checked, rows_in, rows_table
from sparktopics.storage.location import Location
from sparktopics.topics.model import Topics

_FORMAT_VERSION = 2


def write_topics(folder: Location, topics: Topics, features: Features) -> None:
    terms = rows_table(topics.counts).append_column("index", pa.array(features.indices))
    (folder / part_name()).write(data := parquet_bytes(terms.append_column("smoothing", pa.array(topics.smoothing))))
    facts = {"kind": topics.kind, "alpha": topics.alpha.tolist(), "size": features.size, "scale": features.scale}
    facts["priors"] = {"beta": topics.beta, "learns_alpha": topics.learns_alpha}
    checks = {"format_version": _FORMAT_VERSION, "topics": len(topics), "checksum": hashlib.sha256(data).hexdigest()}
    (folder / "_model.json").write(json_bytes(facts | checks))


def read_topics(folder: Location) -> tuple[Topics, Features]:
    try:
        facts = json.loads((folder / "_model.json").read())
        if facts["format_version"] > _FORMAT_VERSION or facts["topics"] != len(facts["alpha"]):
            raise ValueError("it is damaged, or of a newer release")
    except (OSError, ValueError, KeyError) as error:
        raise LibraryError(f"{folder} does not hold a model of sparktopics.ml: {error}") from None
    terms = parse_parquet(checked(folder / part_name(), facts["checksum"]))
    topics = Topics(facts["kind"], rows_in(terms), np.array(facts["alpha"], np.float32), np.array(terms["smoothing"]))
    topics = replace(topics, **facts.get("priors", {}))  # format 1 has the default ones
    return topics, Features(facts["size"], np.array(terms["index"]), facts["scale"])
