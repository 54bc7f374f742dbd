"""One pass over the corpus that gathers what every stage is fitted from."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sparktopics.corpus.blocks import Block, Corpus
from sparktopics.kernels.sparse import Floats, Rows
from sparktopics.model.grouping import gram_of, unit_rows
from sparktopics.model.space import Reading, TopicSpace
from sparktopics.model.topics import Topics
from sparktopics.model.vocabulary import Vocabulary
from sparktopics.model.zone_rules import Gamma
from sparktopics.model.zones import Zones
from sparktopics.settings import Settings
from sparktopics.spark.scopes import broadcast
from sparktopics.spark.summing import sum_partitions

#: Shares and vectors are rounded to whole multiples of 1/_GRAIN, so that their sums are exact.
_GRAIN = 2**12
_DIMENSIONS = 128
_BACKGROUND_WEIGHT = 0.3


@dataclass(frozen=True, eq=False)
class Survey:
    vocabulary: Vocabulary
    topics: Topics
    space: TopicSpace  # from every document
    sample: Reading  # of bounded size; every document has a known term

    @cached_property
    def zones(self) -> Zones:
        return Zones.of(self.topics.alpha)

    @property
    def gamma(self) -> Gamma:
        return Gamma.by(self.zones, self.topics.alpha)

    @cached_property
    def shares(self) -> Any:
        """The sample's mixtures, sparse. A copy, as SciPy may sort a row in place."""
        return self.sample.mixtures.matrix(len(self.topics)).sorted_indices()

    @cached_property
    def is_background(self) -> NDArray[np.bool_]:
        """Topics that take a small part of their documents, and say little about the rest of them."""
        shares = self.shares.astype(np.float64)
        together, weight = (shares.T @ shares).toarray(), shares.sum(0)
        is_used = weight > 0
        concentration = together.diagonal() / np.maximum(weight, 1e-30)
        np.fill_diagonal(together, 0)
        anywhere = np.tile(together.sum(0), (len(together), 1))
        np.fill_diagonal(anywhere, 0)
        company, usual = ((m + 1e-9) / (m + 1e-9).sum(1, keepdims=True) for m in (together, anywhere))
        divergence = (company * np.log(company / usual)).sum(1)
        is_thin = concentration < 0.7 * np.median(concentration[is_used])
        return is_used & is_thin & (divergence < 0.4 * np.median(divergence[is_used]))

    @cached_property
    def points(self) -> Floats:
        """The sample's documents, each at the weighted mean of its topics' centroids, in few dimensions."""
        lengths = np.sqrt(np.maximum(self.space.squares, 1e-30))
        spreads, axes = np.linalg.eigh(gram_of(self.space.sums.matrix(len(self.topics))) / np.outer(lengths, lengths))
        centroids = (axes * np.sqrt(np.maximum(spreads, 0)))[:, -_DIMENSIONS:]
        return unit_rows(self.shares @ (centroids * np.where(self.is_background, _BACKGROUND_WEIGHT, 1)[:, None]))


def take_survey(corpus: Corpus, topics: Topics, settings: Settings) -> Survey:
    with broadcast(corpus.blocks.context, (corpus.vocabulary, topics)) as shared:
        (sums,) = sum_partitions(corpus.blocks, lambda blocks: [_centroid_sums(blocks, *shared.value)])
    space = TopicSpace(Rows.of(sums / _GRAIN**2), len(topics))
    groups = max(len(topics), 0 if settings.clusters == "auto" else settings.clusters)
    sample = corpus.sample(corpus.share_for(30_000, 4_000_000, least_documents=10 * groups + 100))
    return Survey(corpus.vocabulary, topics, space, Reading.of(sample.documents, corpus.vocabulary, topics))


def _centroid_sums(blocks: Iterable[Block], vocabulary: Vocabulary, topics: Topics) -> Any:
    def whole(rows: Rows, width: int) -> Any:
        return rows._replace(values=np.rint(rows.values * _GRAIN).astype(np.int64)).matrix(width)

    sums = sparse.csr_array((len(topics), len(vocabulary)), dtype=np.int64)
    for block in blocks:
        reading = Reading.of(block.documents, vocabulary, topics)
        sums += whole(reading.memberships, len(topics)).T.tocsr() @ whole(reading.vectors, len(vocabulary))
    return sums.T.tocsr()
