"""A whole model: from texts to the columns of `documents`, with no Spark."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.errors import InputError
from sparktopics.kernels.csr import Floats
from sparktopics.notebook import topics_html
from sparktopics.stages.clusters.by_terms import ClusterRule
from sparktopics.stages.hierarchy.bag_of_topics import TopicLevels
from sparktopics.stages.hierarchy.tree import Tree
from sparktopics.stages.shared.reference import Reference
from sparktopics.stages.strays.reasons import Explainer
from sparktopics.stages.strays.score import StrayRule
from sparktopics.stages.zones.cuts import Zones
from sparktopics.stages.zones.gamma import ZoneClusterRule, ZoneStrayRule
from sparktopics.text.analyser import Analyser
from sparktopics.text.languages import LANGUAGES
from sparktopics.text.tokens import NO_LANGUAGE, Tokens, tokens_from_lists
from sparktopics.topics.centroids import TopicCentroids
from sparktopics.topics.ids import Ids
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.labels import TOP_TERMS
from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import Vocabulary

#: Strings; or lists of strings, for a model that was trained on a tokens column.
Texts = Iterable[str | None] | Iterable[Sequence[str] | None]

PLACEMENT = pa.schema(
    {
        "language": pa.string(),
        "status": pa.string(),
        "token_count": pa.int32(),
        "known_share": pa.float32(),
        "topics": pa.list_(pa.struct({"topic_id": pa.int32(), "weight": pa.float32()})),
        "top_topic": pa.int32(),
        "cluster": pa.int32(),
        "path": pa.list_(pa.int32()),
        "low_zone_share": pa.float32(),
        "stray_score": pa.float32(),
        "is_stray": pa.bool_(),
        "stray_reason": pa.string(),
        "unexplained_terms": pa.list_(pa.string()),
        "typicality": pa.float32(),
    }
)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    analyser: Analyser | None  # None if tokens are taken as they are
    vocabulary: Vocabulary
    topics: Topics
    centroids: TopicCentroids
    zones: Zones
    strays: StrayRule | ZoneStrayRule
    clusters: ClusterRule | ZoneClusterRule
    tree: Tree
    languages: tuple[int, ...]  # those that it has enough documents in
    ids: Ids
    topic_levels: TopicLevels | None = None  # of a bag-of-topics hierarchy

    @property
    def schema(self) -> pa.Schema:
        return PLACEMENT.append(pa.field("level_classes", pa.list_(pa.int32()))) if self.topic_levels else PLACEMENT

    @property
    def reference(self) -> Reference | None:
        """The documents that strays are judged by, if its rule has any."""
        return self.strays.reference if isinstance(self.strays, StrayRule) else None

    def with_reference(self, reference: Reference | None) -> "Model":
        if not isinstance(self.strays, StrayRule):
            return self
        return replace(self, strays=replace(self.strays, reference=reference))

    def __repr__(self) -> str:
        sizes = f"{len(self.topics)} topics, {len(self.vocabulary)} terms, {len(self.clusters)} clusters"
        return f"<Model {self.topics.kind}: {sizes}>"

    def _repr_html_(self) -> str:
        shares, words = self.topics.tokens / self.topics.tokens.sum(), self.top_terms()
        rows = [(topic, share, ", ".join(terms)) for (topic, terms), share in zip(words.items(), shares, strict=True)]
        return topics_html(repr(self).strip("<>"), rows)

    @property
    def topic_ids(self) -> list[int]:
        """Ascending; those of `transform`'s columns."""
        return self.ids.nodes[: len(self.topics)].tolist()

    def top_terms(self, count: int = TOP_TERMS) -> dict[int, dict[str, float]]:
        """By topic_id, its most probable words with p(term | topic). A topic that won no tokens has none."""
        displays, listed = (
            self.vocabulary.displays,
            zip(self.topic_ids, self.topics.top_terms(count), self.topics.tokens, strict=True),
        )
        return {
            topic: {displays[term]: weight for term, weight in zip(terms, weights.tolist(), strict=True) if tokens}
            for topic, (terms, weights), tokens in listed
        }

    def transform(self, texts: Texts) -> Floats:
        """Each text's topic weights (texts x topics, by ascending topic_id), as in the `topics` column.

        A text with no known term gets a row of NaN.
        """
        bags = self.vocabulary.encode(self.tokens_of(texts)).bags
        weights = self.topics.mixtures(bags).to_dense(len(self.topics))
        weights[bags.row_lengths == 0] = np.nan
        return weights

    def place(self, texts: Texts) -> pa.Table:
        """The columns that `sparktopics score` writes, less the id and the hash."""
        return pa.table(self.columns(self.tokens_of(texts)), schema=self.schema)

    def columns(self, tokens: Tokens) -> dict[str, pa.Array]:
        """The columns of `schema`. They depend on the text and the model alone."""
        inferred = self.infer(tokens)
        (scores, is_stray, cosines), clusters = (
            self.strays.judge(inferred, self.centroids),
            self.clusters.assign(inferred),
        )
        explainer = Explainer(self.vocabulary, self.topics, self.languages)
        return (
            _reading_columns(inferred, self.ids.nodes)
            | {"cluster": inferred.column(self.ids.clusters[clusters])}
            | {"typicality": inferred.column((cosines * self.clusters.topic_shares[clusters]).sum(1))}
            | self.tree.columns(inferred, cosines, self.ids.nodes)
            | self.zones.columns(inferred, self.topics.alpha)
            | explainer.columns(tokens, inferred, scores, is_stray)
            | (self.topic_levels.columns(inferred, self.ids.nodes) if self.topic_levels else {})
        )

    def infer(self, tokens: Tokens) -> InferredBatch:
        return InferredBatch.infer(self.vocabulary.encode(tokens), self.vocabulary, self.topics)

    def tokens_of(self, texts: Texts) -> Tokens:
        if isinstance(texts, str):
            raise InputError('Pass a list of texts, as in ["a text"], not one string.')
        items: list = texts.to_pylist() if isinstance(texts, pa.Array | pa.ChunkedArray) else list(texts)
        if self.analyser is None:
            if any(isinstance(item, str) for item in items):
                raise InputError("This model was trained on a tokens column: pass each document as a list of tokens.")
            return tokens_from_lists(pa.array(items, pa.list_(pa.string())))
        for item in items:
            if item is not None and not isinstance(item, str):
                raise InputError(f"A text must be a string or None, but one is a {type(item).__name__}.")
        return self.analyser.analyse(items)


def _reading_columns(inferred: InferredBatch, ids: NDArray[np.int32]) -> dict[str, pa.Array]:
    documents, mixtures = inferred.documents, inferred.mixtures
    is_empty = documents.token_count == 0
    entries = pa.StructArray.from_arrays([ids[mixtures.indices], mixtures.data], ["topic_id", "weight"])
    return {
        "language": pa.array(np.take(LANGUAGES, documents.language), mask=documents.language == NO_LANGUAGE),
        "status": pa.array(np.select([inferred.is_ok, is_empty], ["ok", "empty"], "unknown_terms")),
        "token_count": pa.array(documents.token_count.astype(np.int32)),
        "known_share": pa.array(inferred.known_share, mask=is_empty),
        "topics": pa.ListArray.from_arrays(mixtures.indptr.astype(np.int32), entries, mask=pa.array(~inferred.is_ok)),
        "top_topic": inferred.column(ids[mixtures.first_indices]),
    }
