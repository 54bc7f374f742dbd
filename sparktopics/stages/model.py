"""The whole fitted model, which takes texts to the columns of `documents` without Spark."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from sparktopics.errors import InputError
from sparktopics.kernels.csr import Floats
from sparktopics.notebook import topics_html
from sparktopics.stages.clusters.stage import ClusterAssigner, ClustersStage
from sparktopics.stages.document_columns import document_schema, topic_columns
from sparktopics.stages.hierarchy.bag_of_topics import TopicLevels
from sparktopics.stages.hierarchy.stage import HierarchyStage
from sparktopics.stages.hierarchy.tree import Tree
from sparktopics.stages.interface import Batch, SomeStage, Stage, find_stage
from sparktopics.stages.shared.reference import Reference, centroid_cosines
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.text.analyser import Analyser
from sparktopics.text.tokens import Tokens, tokens_from_lists
from sparktopics.topics.centroids import TopicCentroids
from sparktopics.topics.ids import Ids
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.labels import TOP_TERMS
from sparktopics.topics.model import Topics
from sparktopics.topics.origins import Origins, profiles
from sparktopics.topics.vocabulary import Vocabulary

#: Strings; or lists of strings, for a model that was trained on a tokens column.
Texts = Iterable[str | None] | Iterable[Sequence[str] | None]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A library's text rules, vocabulary, topics and fitted stages. `Library.model` gives one."""

    analyser: Analyser | None  # None if tokens are taken as they are
    vocabulary: Vocabulary
    topics: Topics
    centroids: TopicCentroids
    reference: Reference | None  # None unless a stage needs it
    languages: tuple[int, ...]  # those that the corpus has enough documents in
    ids: Ids
    stages: tuple[Stage, ...]

    @staticmethod
    def from_fit(analyser: Analyser | None, sample: FittingSample, stages: tuple[Stage, ...], ids: Ids) -> "Model":
        """Put a model together from `stages` and the `sample` that they were fitted to."""
        reference = sample.neighbourhood.reference if any(stage.needs_reference for stage in stages) else None
        return Model(
            analyser, sample.vocabulary, sample.topics, sample.centroids, reference, sample.languages, ids, stages
        )

    def __repr__(self) -> str:
        sizes = f"{len(self.topics)} topics, {len(self.vocabulary)} terms, {len(self.clusters)} clusters"
        return f"<Model {self.topics.kind}: {sizes}>"

    def _repr_html_(self) -> str:
        shares = self.topics.tokens / self.topics.tokens.sum()
        words = self.top_terms()
        rows = [(topic, share, ", ".join(terms)) for (topic, terms), share in zip(words.items(), shares, strict=True)]
        return topics_html(repr(self).strip("<>"), rows)

    @property
    def topic_ids(self) -> list[int]:
        """The topics' ids in ascending order, which is that of `transform`'s columns."""
        return self.ids.nodes[: len(self.topics)].tolist()

    def top_terms(self, count: int = TOP_TERMS) -> dict[int, dict[str, float]]:
        """Return each topic's most probable words.

        Args:
            count: How many words to give for each topic.

        Returns:
            By topic_id, the words with p(term | topic), the most probable first. An unused topic has none.
        """
        found = {}
        for index, (terms, weights) in enumerate(self.topics.top_terms(count)):
            words = (self.vocabulary.displays[term] for term in terms)
            is_used = self.topics.tokens[index] > 0
            found[int(self.ids.nodes[index])] = dict(zip(words, weights.tolist(), strict=True)) if is_used else {}
        return found

    def transform(self, texts: Texts) -> Floats:
        """Return the topic weights of texts, as the `topics` column has them.

        Args:
            texts: Strings; or lists of tokens, if the model was trained on a tokens column.

        Returns:
            An array of texts x topics, whose columns are `topic_ids`. A row sums to 1 less the weights under 0.01,
            and is all NaN for a text with no known term.

        Raises:
            InputError: The texts are not of the kind that the model was trained on, or one is too long.
        """
        bags = self.vocabulary.encode(self.tokenise(texts)).bags
        weights = self.topics.mixtures(bags).to_dense(len(self.topics))
        weights[bags.row_lengths == 0] = np.nan
        return weights

    def place(self, texts: Texts) -> pa.Table:
        """Give texts their topics, cluster, path and stray score.

        Args:
            texts: Strings; or lists of tokens, if the model was trained on a tokens column.

        Returns:
            A row for each text, with the columns that `sparktopics score` writes, less the id and the hash.

        Raises:
            InputError: The texts are not of the kind that the model was trained on, or one is too long.
        """
        return pa.table(self.columns(self.tokenise(texts)), schema=self.schema)

    @property
    def schema(self) -> pa.Schema:
        """The columns of `place`."""
        return document_schema(self.stages)

    def columns(self, tokens: Tokens) -> dict[str, pa.Array]:
        """Return the columns of `schema` for tokenised documents. They depend on the text and the model alone."""
        inferred = self.infer(tokens)
        neighbours = self.reference.neighbours(inferred) if self.reference else None
        batch = Batch(
            tokens=tokens,
            inferred=inferred,
            cosines=centroid_cosines(self.centroids, inferred, neighbours),
            neighbours=neighbours,
            reference=self.reference,
            vocabulary=self.vocabulary,
            topics=self.topics,
            languages=self.languages,
            ids=self.ids,
        )
        columns = topic_columns(inferred, self.ids)
        for stage in self.stages:
            columns |= stage.place(batch)
        return columns

    def infer(self, tokens: Tokens) -> InferredBatch:
        """Count the known terms of tokenised documents, and infer their topics."""
        return InferredBatch.infer(self.vocabulary.encode(tokens), self.vocabulary, self.topics)

    def tokenise(self, texts: Texts) -> Tokens:
        """Turn texts into terms by the model's own rules. Raises InputError as `place` does."""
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

    def stage(self, kind: type[SomeStage]) -> SomeStage:
        """Return its fitted stage of the class `kind`."""
        return find_stage(self.stages, kind)

    def with_stages(self, *stages: Stage) -> "Model":
        """Return the model with `stages` in place of its own of the same names."""
        by_name = {stage.name: stage for stage in (*self.stages, *stages)}
        return replace(self, stages=tuple(by_name.values()))

    def profiles(self) -> Origins:
        """Return what each of its topics, nodes and clusters means now, as distributions over terms."""
        node_shares = self.tree.topic_shares(self.topics.tokens)
        return profiles(self.topics, self.vocabulary, node_shares, self.clusters.topic_shares)

    @property
    def clusters(self) -> ClusterAssigner:
        """The fitted clusters."""
        return self.stage(ClustersStage).assigner

    @property
    def tree(self) -> Tree:
        """The tree over the topics."""
        return self.stage(HierarchyStage).tree

    @property
    def topic_levels(self) -> TopicLevels | None:
        """The model of each level, if the tree is a bag of topics."""
        return self.stage(HierarchyStage).topic_levels
