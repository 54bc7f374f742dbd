"""A model as the files under `model/`, and back."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.arrow import numbers
from sparktopics.errors import LibraryError
from sparktopics.kernels.sparse import Floats, Rows
from sparktopics.library.layout import json_bytes, parquet_bytes, parse_parquet, part_name
from sparktopics.library.reading import Library
from sparktopics.model.clusters import ClusterRule
from sparktopics.model.identity import Ids
from sparktopics.model.ladder import Ladder
from sparktopics.model.neighbours import Reference
from sparktopics.model.scoring import Model
from sparktopics.model.space import TopicSpace
from sparktopics.model.strays import Scale, StrayRule
from sparktopics.model.topics import Topics, smoothing_for
from sparktopics.model.tree import Tree
from sparktopics.model.vocabulary import Phrase, Vocabulary
from sparktopics.model.zone_rules import Gamma, ZoneClusterRule, ZoneStrayRule
from sparktopics.model.zones import Zones
from sparktopics.progress import log
from sparktopics.storage.location import Location
from sparktopics.text.analyser import Analyser
from sparktopics.text.languages import LANGUAGES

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
    text_rules = analyser and analyser.rules | {"fingerprint": analyser.made_with or analyser.fingerprint()}
    facts: dict[str, Any] = {
        "kind": topics.kind,
        "alpha": topics.alpha.tolist(),
        "documents": vocabulary.documents,
        "too_common": vocabulary.too_common,
        "zones": asdict(model.zones),
        "names": topics.names,
        "node_ids": model.ids.nodes.tolist(),
        "cluster_ids": model.ids.clusters.tolist(),
        "languages": model.languages,
        "phrases": vocabulary.phrases,
        "strays": "zones",
        "paths": model.tree.paths.tolist(),
        "is_background": model.tree.is_background.tolist(),
        "analyser": text_rules,
    }
    matrices = {"counts": topics.counts, "topic_centroids": model.space.sums}
    if isinstance(strays := model.strays, StrayRule):
        facts["strays"] = {"scales": [scale._asdict() for scale in strays.scales], "threshold": strays.threshold}
        if reference := strays.reference:
            matrices["reference_vectors"] = reference.vectors
            yield f"reference/{part_name()}", parquet_bytes(pa.table({"key": reference.keys, "trust": reference.trust}))
    if isinstance(clusters := model.clusters, ClusterRule):
        matrices["cluster_centroids"] = clusters.weights
    else:
        facts["zone_clusters"] = {"treatment": clusters.treatment, "owners": clusters.owners.tolist()}
        yield f"cluster_centres/{part_name()}", parquet_bytes(pa.table({"weights": _dense_lists(clusters.centres)}))
    if model.tree.fields:
        matrices["field_weights"] = model.tree.fields
    if model.ladder:
        uppers = model.ladder.models[1:]
        facts["ladder"] = [{"alpha": each.alpha.tolist(), "smoothing": each.smoothing.tolist()} for each in uppers]
        matrices |= {f"ladder_{number}": each.counts for number, each in enumerate(uppers)}
    yield "model.json", json_bytes(facts)

    names = pa.table({"term": vocabulary.terms, "display": vocabulary.displays})
    counted = names.append_column("documents", [vocabulary.document_counts]).append_column(
        "tokens", [vocabulary.token_counts]
    )
    yield f"vocabulary/{part_name()}", parquet_bytes(counted)
    for name, rows in matrices.items():
        yield f"{name}/{part_name()}", parquet_bytes(rows_table(rows), use_dictionary=["columns.list.element"])
    yield (
        f"cluster_topics/{part_name()}",
        parquet_bytes(pa.table({"weights": _dense_lists(model.clusters.topic_shares)})),
    )

    step = _WEIGHTS_PER_FILE // len(topics)
    for number, first in enumerate(range(0, len(vocabulary), step)):
        table = names.slice(first, step).append_column("weights", _dense_lists(topics.weights(first, first + step)))
        yield f"terms/{part_name(number)}", parquet_bytes(table, use_dictionary=False)


def rows_table(rows: Rows) -> pa.Table:
    return pa.table({"columns": _lists(rows.starts, rows.columns), "values": _lists(rows.starts, rows.values)})


def rows_in(table: pa.Table) -> Rows:
    columns, values = (table[name].combine_chunks() for name in ("columns", "values"))
    return Rows(numbers(columns.offsets).astype(np.int64), numbers(columns.values), numbers(values.values))


def _lists(starts: NDArray[Any], values: NDArray[Any]) -> pa.Array:
    return pa.ListArray.from_arrays(starts.astype(np.int32), values)


def _dense_lists(matrix: NDArray[Any]) -> pa.Array:
    return _lists(np.arange(len(matrix) + 1) * matrix.shape[1], matrix.ravel())


def copy_model(library: Library, version: Location) -> None:
    for name, checksum in library.manifest["model_checksums"].items():
        (version / "model" / name).write(checked(library.root / library.version / "model" / name, checksum))


def checked(file: Location, checksum: str | None) -> bytes:
    try:
        data = file.read()
    except OSError as error:
        raise LibraryError(f"The model file {file} cannot be read: {error}") from None
    if hashlib.sha256(data).hexdigest() != checksum:
        raise LibraryError(f"The model file {file} is damaged: its checksum is not the manifest's.")
    return data


def read_model(folder: Location, checksums: Mapping[str, str]) -> Model:
    """Every file is checked first: the kernels trust the indices in them."""

    def read(name: str) -> bytes:
        return checked(folder / name, checksums.get(name))

    def table(name: str) -> dict[str, pa.Array]:
        parsed = parse_parquet(read(f"{name}/{part_name()}"))
        return {column: parsed[column].combine_chunks() for column in parsed.column_names}

    def matrix(name: str) -> Rows:
        return rows_in(parse_parquet(read(f"{name}/{part_name()}")))

    def dense(name: str) -> Floats:
        weights = table(name)["weights"]
        return numbers(weights.values).reshape(len(weights), -1)

    def stray_rule() -> StrayRule | ZoneStrayRule:
        if (stored := facts["strays"]) == "zones":
            return ZoneStrayRule(gamma)
        if "scales" not in stored:  # format 1
            spreads = [stored["spread"]] * len(stored["centres"])
            return StrayRule(
                [Scale(None, stored["log_lengths"], stored["centres"], spreads)], stored["threshold"], None
            )
        reference = Reference(matrix("reference_vectors"), *map(numbers, table("reference").values()))
        return StrayRule([Scale(**scale) for scale in stored["scales"]], stored["threshold"], reference)

    def cluster_rule() -> ClusterRule | ZoneClusterRule:
        if not (stored := facts.get("zone_clusters")):
            return ClusterRule(matrix("cluster_centroids"), dense("cluster_topics"))
        owners = np.array(stored["owners"], np.int64)
        return ZoneClusterRule(gamma, stored["treatment"], dense("cluster_centres"), owners, dense("cluster_topics"))

    facts, terms = json.loads(read("model.json")), table("vocabulary")
    vocabulary = Vocabulary(
        terms["term"].to_pylist(),
        terms["display"].to_pylist(),
        numbers(terms["documents"]),
        numbers(terms["tokens"]),
        facts["too_common"],
        facts["documents"],
        tuple(Phrase(tuple(members), *rest) for members, *rest in facts.get("phrases", ())),
    )
    alpha, zones, names = _floats(facts["alpha"]), Zones(**facts["zones"]), tuple(facts.get("names", ()))
    topics = Topics(facts["kind"], matrix("counts"), alpha, smoothing_for(vocabulary.token_counts), names)
    gamma = Gamma.by(zones, alpha)
    uppers = (
        Topics(topics.kind, matrix(f"ladder_{number}"), _floats(each["alpha"]), _floats(each["smoothing"]))
        for number, each in enumerate(facts.get("ladder", ()))
    )
    fields = matrix("field_weights") if f"field_weights/{part_name()}" in checksums else None
    clusters, tree = cluster_rule(), Tree(np.array(facts["paths"], np.int32), np.array(facts["is_background"]), fields)
    ids = Ids.first(tree.paths.max() + 1, len(clusters))
    if "node_ids" in facts:
        ids = Ids(np.array(facts["node_ids"], np.int32), np.array(facts["cluster_ids"], np.int32))
    return Model(
        facts["analyser"] and _analyser(facts["analyser"]),
        vocabulary,
        topics,
        TopicSpace(matrix("topic_centroids"), len(alpha)),
        zones,
        stray_rule(),
        clusters,
        tree,
        tuple(facts.get("languages", range(len(LANGUAGES)))),
        ids,
        Ladder((topics, *uppers)) if "ladder" in facts else None,
    )


def _floats(values: list[float]) -> Floats:
    return np.array(values, np.float32)


def _analyser(stored: dict[str, Any]) -> Analyser:
    if language := stored.get("language"):  # formats 1 and 2 have one list of stop words for their three languages
        codes = [code for code in ("en", "ru", "zh") if language in ("auto", code)]
        languages = [{"code": code, "stop_words": stored["stop_words"], "has_pack": False} for code in codes]
        stored = {"languages": languages, "added_stop_words": [], "notices": []} | stored
    analyser = Analyser.of(stored, stored["fingerprint"])
    if analyser.made_with != (installed := analyser.fingerprint()):
        log.warning(
            "The model's text was analysed with %s, but %s is installed, so some words may not match. Index again.",
            analyser.made_with,
            installed,
        )
    return analyser
