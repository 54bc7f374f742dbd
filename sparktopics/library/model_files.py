"""A model as the files under `model/`, and back."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.arrow import to_numpy
from sparktopics.errors import LibraryError
from sparktopics.kernels.csr import CSR, Floats
from sparktopics.library.layout import json_bytes, parquet_bytes, parse_parquet, part_name
from sparktopics.library.reading import Library
from sparktopics.progress import log
from sparktopics.stages.clusters.by_terms import ClusterRule
from sparktopics.stages.hierarchy.bag_of_topics import TopicLevels
from sparktopics.stages.hierarchy.tree import Tree
from sparktopics.stages.model import Model
from sparktopics.stages.shared.reference import UNRECOGNISABLE, Reference
from sparktopics.stages.strays.score import Scale, StrayRule
from sparktopics.stages.zones.cuts import Zones
from sparktopics.stages.zones.gamma import Gamma, ZoneClusterRule, ZoneStrayRule
from sparktopics.storage.location import Location
from sparktopics.text.analyser import Analyser
from sparktopics.text.languages import LANGUAGES
from sparktopics.topics.centroids import TopicCentroids
from sparktopics.topics.ids import Ids
from sparktopics.topics.model import Topics, smoothing_for
from sparktopics.topics.origins import Origins
from sparktopics.topics.vocabulary import Phrase, Vocabulary
from sparktopics.topics.witnesses import NOBODY, Witnesses

_WEIGHTS_PER_FILE = 2**24
_ORIGINS = ("node", "cluster")
_WITNESSES = f"witnesses/{part_name()}"


class StoredModel(NamedTuple):
    """All that `model/` holds. Only runs of `index` read the last two."""

    model: Model
    witnesses: Witnesses
    origins: Origins


def write_model(version: Location, stored: StoredModel) -> dict[str, str]:
    """Returns each file's SHA-256."""
    origins = {
        f"{name}_origins/{part_name()}": CSR.from_scipy(each)
        for name, each in zip(_ORIGINS, stored.origins, strict=True)
    }
    others = reference_files(stored.model) | witness_files(stored.witnesses)
    others |= {name: _matrix_bytes(rows) for name, rows in origins.items()}
    return _write(version, chain(_files(stored.model), others.items()))


def copy_model(library: Library, version: Location, rewritten: Mapping[str, bytes] | None = None) -> dict[str, str]:
    """The library's files, with any that are `rewritten` in their place. Returns each file's SHA-256."""
    kept = [name for name in library.manifest["model_checksums"] if name not in (rewritten or {})]
    return _write(version, chain(((name, _read(library, name)) for name in kept), (rewritten or {}).items()))


def _write(version: Location, files: Iterable[tuple[str, bytes]]) -> dict[str, str]:
    checksums = {}
    for name, data in files:
        (version / "model" / name).write(data)
        checksums[name] = hashlib.sha256(data).hexdigest()
    return checksums


def _read(library: Library, name: str) -> bytes:
    return checked(library.root / library.version / "model" / name, library.manifest["model_checksums"].get(name))


def reference_files(model: Model) -> dict[str, bytes]:
    if not (reference := model.reference):
        return {}
    columns = {"key": reference.keys, "trust": reference.trust, "own": reference.own_dots, "text": reference.text_keys}
    return {
        f"reference/{part_name()}": parquet_bytes(pa.table(columns)),
        f"reference_vectors/{part_name()}": _matrix_bytes(reference.vectors),
    }


def witness_files(witnesses: Witnesses) -> dict[str, bytes]:
    return {_WITNESSES: parquet_bytes(pa.table({"texts": _dense_lists(witnesses.keys)}))}


def has_witnesses(library: Library) -> bool:
    """A model that was fitted before format 4 has none."""
    return _WITNESSES in library.manifest["model_checksums"]


def read_witnesses(library: Library) -> Witnesses | None:
    if not has_witnesses(library):
        return None
    lists = parse_parquet(_read(library, _WITNESSES))["texts"].combine_chunks()
    return Witnesses(to_numpy(lists.values).reshape(len(lists), -1))


def read_origins(library: Library) -> Origins:
    """For a model that was fitted before format 4, the ids' present meanings stand for their first."""
    if not has_witnesses(library):
        return Origins.of(library.model)
    matrices = (rows_in(parse_parquet(_read(library, f"{name}_origins/{part_name()}"))) for name in _ORIGINS)
    return Origins(*(rows.to_scipy(len(ids)) for rows, ids in zip(matrices, library.model.ids, strict=True)))


def _matrix_bytes(rows: CSR) -> bytes:
    return parquet_bytes(rows_table(rows), use_dictionary=["columns.list.element"])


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
    matrices = {"counts": topics.counts, "topic_centroids": model.centroids.sums}
    if isinstance(strays := model.strays, StrayRule):
        facts["strays"] = {"scales": [scale._asdict() for scale in strays.scales], "threshold": strays.threshold}
    if isinstance(clusters := model.clusters, ClusterRule):
        matrices["cluster_centroids"] = clusters.weights
    else:
        facts["zone_clusters"] = {"treatment": clusters.treatment, "owners": clusters.owners.tolist()}
        yield f"cluster_centres/{part_name()}", parquet_bytes(pa.table({"weights": _dense_lists(clusters.centres)}))
    if model.tree.top_weights:
        matrices["field_weights"] = model.tree.top_weights
    if model.topic_levels:
        uppers = model.topic_levels.models[1:]
        facts["ladder"] = [{"alpha": each.alpha.tolist(), "smoothing": each.smoothing.tolist()} for each in uppers]
        matrices |= {f"ladder_{number}": each.counts for number, each in enumerate(uppers)}
    yield "model.json", json_bytes(facts)

    names = pa.table({"term": vocabulary.terms, "display": vocabulary.displays})
    counted = names.append_column("documents", [vocabulary.document_counts]).append_column(
        "tokens", [vocabulary.token_counts]
    )
    yield f"vocabulary/{part_name()}", parquet_bytes(counted)
    for name, rows in matrices.items():
        yield f"{name}/{part_name()}", _matrix_bytes(rows)
    yield (
        f"cluster_topics/{part_name()}",
        parquet_bytes(pa.table({"weights": _dense_lists(model.clusters.topic_shares)})),
    )

    step = _WEIGHTS_PER_FILE // len(topics)
    for number, first in enumerate(range(0, len(vocabulary), step)):
        table = names.slice(first, step).append_column("weights", _dense_lists(topics.weights(first, first + step)))
        yield f"terms/{part_name(number)}", parquet_bytes(table, use_dictionary=False)


def rows_table(rows: CSR) -> pa.Table:
    return pa.table({"columns": _lists(rows.indptr, rows.indices), "values": _lists(rows.indptr, rows.data)})


def rows_in(table: pa.Table) -> CSR:
    columns, values = (table[name].combine_chunks() for name in ("columns", "values"))
    return CSR(to_numpy(columns.offsets).astype(np.int64), to_numpy(columns.values), to_numpy(values.values))


def _lists(starts: NDArray[Any], values: NDArray[Any]) -> pa.Array:
    return pa.ListArray.from_arrays(starts.astype(np.int32), values)


def _dense_lists(matrix: NDArray[Any]) -> pa.Array:
    return _lists(np.arange(len(matrix) + 1) * matrix.shape[1], matrix.ravel())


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

    def matrix(name: str) -> CSR:
        return rows_in(parse_parquet(read(f"{name}/{part_name()}")))

    def dense(name: str) -> Floats:
        weights = table(name)["weights"]
        return to_numpy(weights.values).reshape(len(weights), -1)

    def stray_rule() -> StrayRule | ZoneStrayRule:
        if (stored := facts["strays"]) == "zones":
            return ZoneStrayRule(gamma)
        if "scales" not in stored:  # format 1
            spreads = [stored["spread"]] * len(stored["centres"])
            return StrayRule(
                [Scale(None, stored["log_lengths"], stored["centres"], spreads)], stored["threshold"], None
            )
        keys, trust, *others = map(to_numpy, table("reference").values())
        # Before format 4, a reference document was known only by its exact terms.
        own_dots, text_keys = others or (np.full(len(keys), UNRECOGNISABLE), np.full(len(keys), NOBODY))
        reference = Reference(matrix("reference_vectors"), keys, trust, own_dots, text_keys)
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
        to_numpy(terms["documents"]),
        to_numpy(terms["tokens"]),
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
        facts["analyser"] and _analyser(facts["analyser"], vocabulary),
        vocabulary,
        topics,
        TopicCentroids(matrix("topic_centroids"), len(alpha)),
        zones,
        stray_rule(),
        clusters,
        tree,
        tuple(facts.get("languages", range(len(LANGUAGES)))),
        ids,
        TopicLevels((topics, *uppers)) if "ladder" in facts else None,
    )


def _floats(values: list[float]) -> Floats:
    return np.array(values, np.float32)


def _analyser(stored: dict[str, Any], vocabulary: Vocabulary) -> Analyser:
    if language := stored.get("language"):  # formats 1 and 2 have one list of stop words for their three languages
        codes = [code for code in ("en", "ru", "zh") if language in ("auto", code)]
        languages = [{"code": code, "stop_words": stored["stop_words"], "has_pack": False} for code in codes]
        stored = {"languages": languages, "added_stop_words": [], "notices": []} | stored
    analyser = Analyser.of(stored, stored["fingerprint"])
    for name, (then, now) in analyser.changed_tools([*vocabulary.terms, *vocabulary.too_common]).items():
        log.warning(
            "The model's text was analysed with %s %s, but %s is installed, so some words may not match. Index again.",
            name,
            then,
            now,
        )
    return analyser
