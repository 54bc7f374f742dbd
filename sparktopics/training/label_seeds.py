"""What the expert labels say of the first topics."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import sparse

from sparktopics.corpus.blocks import Block, Corpus
from sparktopics.corpus.summing import sum_partitions
from sparktopics.progress import Progress
from sparktopics.topics.initialisation import LabelSeeds
from sparktopics.topics.kmeans import group_sums


def label_seeds(corpus: Corpus, sample: Block, progress: Progress) -> LabelSeeds | None:
    """From every labelled document, since a sample could miss a rare label."""
    if not corpus.classes:
        return None
    shape = len(corpus.classes), len(corpus.vocabulary)
    (counts,) = sum_partitions(corpus.blocks, lambda blocks: [_term_counts(blocks, shape)])
    is_usable = counts.sum(1) > 0
    for name in np.array(corpus.classes, object)[~is_usable][:5]:
        progress.warn(f"No document with the label {name!r} has usable text, so it seeds no topic.")
    names = tuple(name for name, usable in zip(corpus.classes, is_usable, strict=True) if usable)
    share = len(sample.sample_keys) / corpus.documents
    return LabelSeeds(names, counts.tocsr()[is_usable], sample.labels >= 0, share) if names else None


def _term_counts(blocks: Iterable[Block], shape: tuple[int, int]) -> Any:
    counts = sparse.csr_array(shape, dtype=np.int64)
    for block in blocks:
        labelled = np.flatnonzero(block.labels >= 0)
        bags = block.documents.bags.take(labelled).to_scipy(shape[1]).astype(np.int64)
        counts += group_sums(bags, block.labels[labelled], shape[0]).astype(np.int64)
    return counts
