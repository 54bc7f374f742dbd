"""A model as the files under `model/`, and back."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.errors import LibraryError
from sparktopics.kernels.sparse import Rows
from sparktopics.library.layout import json_bytes, parquet_bytes, parse_parquet, part_name
from sparktopics.model.clusters import ClusterRule
from sparktopics.model.scoring import Model
from sparktopics.model.space import TopicSpace
from sparktopics.model.strays import StrayRule
from sparktopics.model.topics import Topics, smoothing_for
from sparktopics.model.tree import Tree
from sparktopics.model.vocabulary import Vocabulary
from sparktopics.model.zones import Zones
from sparktopics.progress import log
from sparktopics.storage.location import Location
from sparktopics.text.analyser import Analyser

_WEIGHTS_PER_FILE = 2**24


def write_model(folder: Location, model: Model) -> dict[str, str]:
    """Returns each file's SHA-256."""
    checksums = {}
    for name, data in _files(model):
        (folder / name).write(data)
        checksums[name] = hashlib.sha256(data).hexdigest()
    return checksums


def _files(model: Model) -> Iterator[tuple[str, bytes]]:
    vocabulary, topics, analyser = model.vocabulary, model.topics, model.analyser
    text_rules = analyser and {
        "language": analyser.language,
        "fingerprint": analyser.fingerprint(),
        "stop_words": sorted(analyser.stop_words),
    }
    facts = {
        "kind": topics.kind,
        "alpha": topics.alpha.tolist(),
        "documents": vocabulary.documents,
        "too_common": vocabulary.too_common,
        "zones": asdict(model.zones),
        "strays": asdict(model.strays),
        "paths": model.tree.paths.tolist(),
        "is_background": model.tree.is_background.tolist(),
        "analyser": text_rules,
    }
    yield "model.json", json_bytes(facts)

    names = pa.table({"term": vocabulary.terms, "display": vocabulary.displays})
    counted = names.append_column("documents", [vocabulary.document_counts]).append_column(
        "tokens", [vocabulary.token_counts]
    )
    yield f"vocabulary/{part_name()}", parquet_bytes(counted)
    matrices = {
        "counts": topics.counts,
        "topic_centroids": model.space.sums,
        "cluster_centroids": model.clusters.centroids,
    }
    for name, rows in matrices.items():
        table = pa.table({"columns": _lists(rows.starts, rows.columns), "values": _lists(rows.starts, rows.values)})
        yield f"{name}/{part_name()}", parquet_bytes(table, use_dictionary=["columns.list.element"])
    yield (
        f"cluster_topics/{part_name()}",
        parquet_bytes(pa.table({"weights": _dense_lists(model.clusters.topic_shares)})),
    )

    step = _WEIGHTS_PER_FILE // len(topics)
    for number, first in enumerate(range(0, len(vocabulary), step)):
        table = names.slice(first, step).append_column("weights", _dense_lists(topics.weights(first, first + step)))
        yield f"terms/{part_name(number)}", parquet_bytes(table, use_dictionary=False)


def _lists(starts: NDArray[Any], values: NDArray[Any]) -> pa.Array:
    return pa.ListArray.from_arrays(starts.astype(np.int32), values)


def _dense_lists(matrix: NDArray[Any]) -> pa.Array:
    return _lists(np.arange(len(matrix) + 1) * matrix.shape[1], matrix.ravel())


def read_model(folder: Location, checksums: Mapping[str, str]) -> Model:
    """Every file is checked first: the kernels trust the indices in them."""

    def read(name: str) -> bytes:
        try:
            data = (folder / name).read()
        except OSError as error:
            raise LibraryError(f"The model file {folder / name} cannot be read: {error}") from None
        if hashlib.sha256(data).hexdigest() != checksums.get(name):
            raise LibraryError(f"The model file {folder / name} is damaged: its checksum is not the manifest's.")
        return data

    def table(name: str) -> dict[str, pa.Array]:
        parsed = parse_parquet(read(f"{name}/{part_name()}"))
        return {column: parsed[column].combine_chunks() for column in parsed.column_names}

    def matrix(name: str) -> Rows:
        columns, values = table(name).values()
        return Rows(_numbers(columns.offsets).astype(np.int64), _numbers(columns.values), _numbers(values.values))

    facts, terms = json.loads(read("model.json")), table("vocabulary")
    vocabulary = Vocabulary(
        terms["term"].to_pylist(),
        terms["display"].to_pylist(),
        _numbers(terms["documents"]),
        _numbers(terms["tokens"]),
        facts["too_common"],
        facts["documents"],
    )
    alpha = np.array(facts["alpha"], np.float32)
    topic_shares = _numbers(table("cluster_topics")["weights"].values).reshape(-1, len(alpha))
    return Model(
        facts["analyser"] and _analyser(facts["analyser"]),
        vocabulary,
        Topics(facts["kind"], matrix("counts"), alpha, smoothing_for(vocabulary.token_counts)),
        TopicSpace(matrix("topic_centroids"), len(alpha)),
        Zones(**facts["zones"]),
        StrayRule(**facts["strays"]),
        ClusterRule(matrix("cluster_centroids"), topic_shares),
        Tree(np.array(facts["paths"], np.int32), np.array(facts["is_background"])),
    )


def _numbers(array: pa.Array) -> NDArray[Any]:
    """A writable copy, since kernels would compile again for read-only arrays. `to_numpy` would import pandas."""
    return np.array(array.to_tensor())


def _analyser(stored: dict[str, Any]) -> Analyser:
    if stored["fingerprint"] != (installed := Analyser.fingerprint()):
        log.warning(
            "The model's text was analysed with %s, but %s is installed, so some words may not match. Index again.",
            stored["fingerprint"],
            installed,
        )
    return Analyser(stored["language"], frozenset(stored["stop_words"]))
