"""Gathering what the stages are fitted from: the topics' centroids over the whole corpus, and a sample of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from sparktopics.config.settings import Settings
from sparktopics.corpus.blocks import Block, Corpus
from sparktopics.kernels.csr import CSR
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.topics.centroids import TopicCentroids
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import Vocabulary


@dataclass(frozen=True)
class FittingSampleConstants:
    """The size of the fitting sample. A larger one shows smaller themes, and costs the driver time and memory."""

    #: About so many documents, or as many as have so many non-zeros if that is fewer...
    documents: int = 30_000
    nonzeros: int = 4_000_000
    #: ...but at least so many for each topic or cluster, and so many more.
    min_per_group: int = 10
    min_extra: int = 100


FITTING_SAMPLE = FittingSampleConstants()

#: Weights and vectors are rounded to whole multiples of 1/_FIXED_POINT_SCALE, so that their sums are exact.
_FIXED_POINT_SCALE = 2**12


def draw_fitting_sample(corpus: Corpus, topics: Topics, settings: Settings) -> FittingSample:
    """Sum the centroids of `topics` over `corpus`, and bring a sample to the driver that suits the `settings`."""
    (sums,) = corpus.sum_blocks_with(
        lambda blocks, model: [_centroid_sums(blocks, *model)], (corpus.vocabulary, topics)
    )
    centroids = TopicCentroids(CSR.from_scipy(sums / _FIXED_POINT_SCALE**2), len(topics))

    size = FITTING_SAMPLE
    groups = max(len(topics), 0 if settings.clusters == "auto" else settings.clusters)
    sample = corpus.sample(
        corpus.share_for(size.documents, size.nonzeros, size.min_per_group * groups + size.min_extra)
    )
    inferred = InferredBatch.infer(sample.documents, corpus.vocabulary, topics)
    return FittingSample(corpus.vocabulary, topics, centroids, inferred, sample.text_keys)


def _centroid_sums(blocks: Iterable[Block], vocabulary: Vocabulary, topics: Topics) -> Any:
    """W x K, in fixed point: the sum of the documents' tf-idf vectors, each weighted by its share of the topic."""

    def to_fixed_point(matrix: CSR, width: int) -> Any:
        return matrix._replace(data=np.rint(matrix.data * _FIXED_POINT_SCALE).astype(np.int64)).to_scipy(width)

    sums = sparse.csr_array((len(topics), len(vocabulary)), dtype=np.int64)
    for block in blocks:
        inferred = InferredBatch.infer(block.documents, vocabulary, topics)
        sums += to_fixed_point(inferred.memberships, len(topics)).T.tocsr() @ to_fixed_point(
            inferred.vectors, len(vocabulary)
        )
    return sums.T.tocsr()
