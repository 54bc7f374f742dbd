"""Drawing the fitting sample."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from sparktopics.config.settings import Settings
from sparktopics.corpus.blocks import Block, Corpus
from sparktopics.corpus.summing import sum_partitions
from sparktopics.kernels.csr import CSR
from sparktopics.spark.scopes import broadcast
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.topics.centroids import TopicCentroids
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import Vocabulary

#: Shares and vectors are rounded to whole multiples of 1/_GRAIN, so that their sums are exact.
_GRAIN = 2**12


def draw_fitting_sample(corpus: Corpus, topics: Topics, settings: Settings) -> FittingSample:
    with broadcast(corpus.blocks.context, (corpus.vocabulary, topics)) as shared:
        (sums,) = sum_partitions(corpus.blocks, lambda blocks: [_centroid_sums(blocks, *shared.value)])
    space = TopicCentroids(CSR.from_scipy(sums / _GRAIN**2), len(topics))
    groups = max(len(topics), 0 if settings.clusters == "auto" else settings.clusters)
    sample = corpus.sample(corpus.share_for(30_000, 4_000_000, least_documents=10 * groups + 100))
    inferred = InferredBatch.infer(sample.documents, corpus.vocabulary, topics)
    return FittingSample(corpus.vocabulary, topics, space, inferred, sample.text_keys)


def _centroid_sums(blocks: Iterable[Block], vocabulary: Vocabulary, topics: Topics) -> Any:
    def whole(rows: CSR, width: int) -> Any:
        return rows._replace(data=np.rint(rows.data * _GRAIN).astype(np.int64)).to_scipy(width)

    sums = sparse.csr_array((len(topics), len(vocabulary)), dtype=np.int64)
    for block in blocks:
        inferred = InferredBatch.infer(block.documents, vocabulary, topics)
        sums += whole(inferred.memberships, len(topics)).T.tocsr() @ whole(inferred.vectors, len(vocabulary))
    return sums.T.tocsr()
