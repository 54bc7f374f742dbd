"""A `Model` as the files of `model/`, and back. Each stage saves and loads its own part."""

from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sparktopics.arrow import to_numpy
from sparktopics.errors import LibraryError
from sparktopics.kernels.csr import CSR
from sparktopics.library.encoding import parse_record
from sparktopics.library.model_store import StoreReader, StoreWriter, dense_to_lists
from sparktopics.library.upgrade import is_model_outdated, upgrade_reference
from sparktopics.progress import log
from sparktopics.stages.interface import Stage
from sparktopics.stages.model import Model
from sparktopics.stages.registry import STAGES
from sparktopics.stages.shared.reference import Reference
from sparktopics.storage.location import Location
from sparktopics.text.analyser import Analyser
from sparktopics.topics.centroids import TopicCentroids
from sparktopics.topics.ids import Ids
from sparktopics.topics.model import Topics, smoothing_for
from sparktopics.topics.origins import Origins
from sparktopics.topics.vocabulary import Phrase, Vocabulary
from sparktopics.topics.witnesses import Witnesses

#: `terms/` is dense, so it is written in parts of so many weights.
_WEIGHTS_PER_FILE = 2**24


@dataclass(frozen=True)
class LanguageRecord:
    """One language's rules, as the library uses them."""

    code: str
    stop_words: list[str]
    has_pack: bool


@dataclass(frozen=True)
class AnalyserRecord:
    """The rules by which the library's texts become terms."""

    languages: list[LanguageRecord]
    added_stop_words: list[str]
    notices: list[str]  # the boilerplate's hashes, in hexadecimal
    fingerprint: dict[str, str]  # the versions of the rules and of the text tools


@dataclass(frozen=True, kw_only=True)
class ModelRecord:
    """The keys of model.json that belong to no stage."""

    kind: str  # the `model` setting
    alpha: list[float]  # K
    names: list[str | None]  # K, or empty: the expert labels that seeded the topics
    documents: int  # how many the vocabulary was counted in
    too_common: list[str]  # the terms above max_df
    phrases: list[tuple[tuple[int, ...], str, int]]  # each as the fields of a `Phrase`
    languages: list[int]  # the corpus's main ones
    node_ids: list[int]
    cluster_ids: list[int]
    analyser: AnalyserRecord | None  # None with a tokens column
    stages: list[str]  # their names, in the order of fitting


class StoredModel(NamedTuple):
    """All that `model/` holds. Only runs of `index` read the last two."""

    model: Model
    witnesses: Witnesses
    origins: Origins


def write_model(version: Location, stored: StoredModel) -> dict[str, str]:
    """Write `model/` in the folder `version`, and return each file's SHA-256 by its path."""
    model, files = stored.model, StoreWriter(version)
    files.add_record(_model_record(model))
    _write_terms(files, model)
    files.add_sparse("counts", model.topics.counts)
    files.add_sparse("topic_centroids", model.centroids.sums)
    for stage in model.stages:
        stage.save(files)
    if model.reference:
        write_reference(files, model.reference)
    write_witnesses(files, stored.witnesses)
    files.add_sparse("node_origins", CSR.from_scipy(stored.origins.nodes))
    files.add_sparse("cluster_origins", CSR.from_scipy(stored.origins.clusters))
    return files.finish()


def read_model(files: StoreReader) -> Model:
    """Load a model. It warns if a tool that made some of its terms now has another version.

    Raises:
        LibraryError: A file is missing or damaged, or the model has a stage that this release lacks.
    """
    record = files.record(ModelRecord)
    vocabulary = _read_vocabulary(files, record)
    alpha, smoothing = np.array(record.alpha, np.float32), smoothing_for(vocabulary.token_counts)
    topics = Topics(record.kind, files.sparse("counts"), alpha, smoothing, tuple(record.names))
    return Model(
        analyser=_analyser(record.analyser, vocabulary) if record.analyser else None,
        vocabulary=vocabulary,
        topics=topics,
        centroids=TopicCentroids(files.sparse("topic_centroids"), len(topics)),
        reference=_read_reference(files) if files.has("reference") else None,
        languages=tuple(record.languages),
        ids=Ids(np.array(record.node_ids, np.int32), np.array(record.cluster_ids, np.int32)),
        stages=tuple(_stage_class(name).load(files, topics) for name in record.stages),
    )


def write_reference(files: StoreWriter, reference: Reference) -> None:
    """Store the reference set."""
    columns = {
        "key": reference.keys,
        "trust": reference.trust,
        "own": reference.self_similarities,
        "text": reference.text_keys,
    }
    files.add_table("reference", pa.table(columns))
    files.add_sparse("reference_vectors", reference.vectors)


def write_witnesses(files: StoreWriter, witnesses: Witnesses) -> None:
    """Store the terms' witnesses."""
    files.add_dense("witnesses", witnesses.keys, "texts")


def read_witnesses(files: StoreReader) -> Witnesses | None:
    """Return the terms' witnesses; None if the model is outdated."""
    return None if is_model_outdated(files.paths) else Witnesses(files.dense("witnesses", "texts"))


def read_origins(files: StoreReader, model: Model) -> Origins:
    """Return what each id of `model`, which was read from `files`, first meant."""
    if is_model_outdated(files.paths):
        return model.profiles()
    return Origins(
        files.sparse("node_origins").to_scipy(len(model.ids.nodes)),
        files.sparse("cluster_origins").to_scipy(len(model.ids.clusters)),
    )


def _model_record(model: Model) -> ModelRecord:
    analyser, rules = model.analyser, None
    if analyser:
        fingerprint = analyser.stored_fingerprint or analyser.fingerprint()
        rules = parse_record(AnalyserRecord, analyser.rules | {"fingerprint": fingerprint})
    return ModelRecord(
        kind=model.topics.kind,
        alpha=model.topics.alpha.tolist(),
        names=list(model.topics.names),
        documents=model.vocabulary.documents,
        too_common=model.vocabulary.too_common,
        phrases=list(model.vocabulary.phrases),
        languages=list(model.languages),
        node_ids=model.ids.nodes.tolist(),
        cluster_ids=model.ids.clusters.tolist(),
        analyser=rules,
        stages=[stage.name for stage in model.stages],
    )


def _write_terms(files: StoreWriter, model: Model) -> None:
    """`vocabulary/`; and `terms/`, which is for other readers, and is never loaded."""
    vocabulary = model.vocabulary
    names = pa.table({"term": vocabulary.terms, "display": vocabulary.displays})
    counted = names.append_column("documents", [vocabulary.document_counts])
    files.add_table("vocabulary", counted.append_column("tokens", [vocabulary.token_counts]))

    step = _WEIGHTS_PER_FILE // len(model.topics)
    for part, first in enumerate(range(0, len(vocabulary), step)):
        weights = dense_to_lists(model.topics.weights(first, first + step))
        files.add_table("terms", names.slice(first, step).append_column("weights", weights), part, use_dictionary=False)


def _read_vocabulary(files: StoreReader, record: ModelRecord) -> Vocabulary:
    table = files.table("vocabulary")
    return Vocabulary(
        table["term"].to_pylist(),
        table["display"].to_pylist(),
        to_numpy(table["documents"].combine_chunks()),
        to_numpy(table["tokens"].combine_chunks()),
        record.too_common,
        record.documents,
        tuple(Phrase(*each) for each in record.phrases),
    )


def _read_reference(files: StoreReader) -> Reference:
    table = files.table("reference")
    columns = upgrade_reference({name: to_numpy(table[name].combine_chunks()) for name in table.column_names})
    return Reference(
        vectors=files.sparse("reference_vectors"),
        keys=columns["key"],
        trust=columns["trust"],
        self_similarities=columns["own"],
        text_keys=columns["text"],
    )


def _analyser(record: AnalyserRecord, vocabulary: Vocabulary) -> Analyser:
    analyser = Analyser.from_rules(asdict(record), record.fingerprint)
    for tool, (stored, installed) in analyser.changed_tools([*vocabulary.terms, *vocabulary.too_common]).items():
        log.warning(
            "The model's text was analysed with %s %s, but %s is installed, so some words may not match. Index again.",
            tool,
            stored,
            installed,
        )
    return analyser


def _stage_class(name: str) -> type[Stage]:
    for kind in STAGES:
        if kind.name == name:
            return kind
    raise LibraryError(f"The model has the stage {name!r}, which this release lacks. Upgrade sparktopics.")
