"""A fitted model's arrays, in the folder `data` beside the parameters that Spark saves."""

import hashlib
import json
from dataclasses import asdict, dataclass

import numpy as np
import pyarrow as pa

from sparktopics.corpus.features import Features
from sparktopics.errors import LibraryError
from sparktopics.library.encoding import json_bytes, parquet_bytes, parse_parquet, parse_record
from sparktopics.library.layout import part_name
from sparktopics.library.model_store import csr_to_table, read_checked, table_to_csr
from sparktopics.storage.location import Location
from sparktopics.topics.model import Topics

_FORMAT_VERSION = 2
_RECORD = "_model.json"


@dataclass(frozen=True)
class _Priors:
    beta: float = Topics.beta
    learns_alpha: bool = Topics.learns_alpha


@dataclass(frozen=True, kw_only=True)
class _Record:
    format_version: int
    kind: str
    topics: int
    alpha: list[float]
    priors: _Priors = _Priors()  # a model that was saved without them has the default ones
    size: int  # this and the next are those of `Features`
    scale: float
    checksum: str  # SHA-256 of the Parquet file, which has a row for each term


def write_topics(folder: Location, topics: Topics, features: Features) -> None:
    """Save `topics`, and the `features` that map vectors to their terms, in `folder`."""
    terms = csr_to_table(topics.counts).append_column("index", pa.array(features.indices))
    data = parquet_bytes(terms.append_column("smoothing", pa.array(topics.smoothing)))
    (folder / part_name()).write(data)
    record = _Record(
        format_version=_FORMAT_VERSION,
        kind=topics.kind,
        topics=len(topics),
        alpha=topics.alpha.tolist(),
        priors=_Priors(topics.beta, topics.learns_alpha),
        size=features.size,
        scale=features.scale,
        checksum=hashlib.sha256(data).hexdigest(),
    )
    (folder / _RECORD).write(json_bytes(asdict(record)))


def read_topics(folder: Location) -> tuple[Topics, Features]:
    """Load what `write_topics` saved. Raises LibraryError if `folder` holds no such model, or a damaged one."""
    try:
        record = parse_record(_Record, json.loads((folder / _RECORD).read()))
        if record.format_version > _FORMAT_VERSION or record.topics != len(record.alpha):
            raise ValueError("it is damaged, or of a newer release")
    except (OSError, ValueError) as error:
        raise LibraryError(f"{folder} does not hold a model of sparktopics.ml: {error}") from None
    terms = parse_parquet(read_checked(folder / part_name(), record.checksum))
    topics = Topics(
        record.kind,
        table_to_csr(terms),
        np.array(record.alpha, np.float32),
        np.array(terms["smoothing"]),
        beta=record.priors.beta,
        learns_alpha=record.priors.learns_alpha,
    )
    return topics, Features(record.size, np.array(terms["index"]), record.scale)
