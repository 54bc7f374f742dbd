"""Counting the terms of each expert label's documents, from which the first topics are seeded."""

from collections.abc import Iterable
from itertools import compress

import numpy as np
from scipy import sparse

from sparktopics.corpus.blocks import Block, Corpus
from sparktopics.progress import Progress
from sparktopics.topics.initialisation import LabelSeeds
from sparktopics.topics.matrices import group_sums

#: The most labels without usable text that are warned of. More name more of them, and bury other warnings.
_MAX_WARNINGS = 5


def label_seeds(corpus: Corpus, sample: Block, progress: Progress) -> LabelSeeds | None:
    """Count each label's terms in the whole corpus, since a sample could miss a rare label.

    Args:
        corpus: The documents, with their expert labels.
        sample: The documents that the first topics are made from.
        progress: Is warned of labels that no usable document has.

    Returns:
        The seeds of the labels that have usable documents, or None if there is no such label.
    """
    if not corpus.classes:
        return None
    shape = (len(corpus.classes), len(corpus.vocabulary))
    (counts,) = corpus.sum_blocks(lambda blocks: [_count_terms(blocks, shape)])
    is_usable = counts.sum(1) > 0
    for name in list(compress(corpus.classes, ~is_usable))[:_MAX_WARNINGS]:
        progress.warn(f"No document with the label {name!r} has usable text, so it seeds no topic.")
    names = tuple(compress(corpus.classes, is_usable))
    if not names:
        return None
    return LabelSeeds(names, counts.tocsr()[is_usable], sample.labels >= 0, sample.size / corpus.documents)


def _count_terms(blocks: Iterable[Block], shape: tuple[int, int]) -> sparse.csr_array:
    """Add up the term counts of each label's documents, into a matrix of labels x terms."""
    labels, terms = shape
    counts = sparse.csr_array(shape, dtype=np.int64)
    for block in blocks:
        labelled = block.labelled()
        bags = labelled.documents.bags.to_scipy(terms).astype(np.int64)
        counts += group_sums(bags, labelled.labels, labels).astype(np.int64)
    return counts
