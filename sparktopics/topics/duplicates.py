"""Emptying the topics that are left over when a model has more topics than the corpus has themes.

They are of two kinds: *duplicates* of a larger topic, and *tiny* topics of a few scattered tokens. Either keeps its
index and becomes unused, so that K does not change. A topic that an expert label names is left alone.

The *overlap* of two topics is their Bhattacharyya coefficient, sum over w of sqrt(phi[w, a] * phi[w, b]), which is the
cosine of the roots of their phi.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Integers
from sparktopics.topics.matrices import gram_matrix, group_sums
from sparktopics.topics.metrics import DocumentCompletion
from sparktopics.topics.model import Topics


@dataclass(frozen=True)
class DuplicateConstants:
    """The tunable numbers of emptying duplicate and tiny topics."""

    #: Duplicates overlap by more than this. Lower finds more of them, but distinct topics reach it by common words.
    min_overlap: float = 0.75
    #: They also have this cosine with the corpus's roots taken off. Lower finds more, but distinct topics reach it
    #: by sharing a rare language.
    min_centred_overlap: float = 0.7
    #: Above this overlap they merge whatever the held-out documents say. Lower merges more, on less evidence.
    certain_overlap: float = 0.93
    #: A merge may cost the held-out log-likelihood this many standard errors. More merge more, and may lose a theme.
    max_standard_errors: int = 2
    #: Passes over the topics. More find small topics that are like their duplicates only once those are pooled.
    max_passes: int = 3
    #: Merges tried in a pass. More clear a larger surplus, at one inference of the held-out documents each.
    max_trials: int = 100
    #: Overlaps ignore expected counts below this: most entries, with little weight. Higher is quicker, and less exact.
    min_count: float = 0.25
    #: The alpha of a topic that was merged away, as a share of the mean. More lets it draw weight from documents.
    unused_alpha_share: float = 1e-4
    #: A tiny topic has fewer tokens than this. More clears more noise, and may lose a small subject.
    tiny_tokens: int = 30
    #: It also has less than this share of a mean topic's tokens. Lower spares more topics of a small corpus.
    tiny_share: float = 0.01
    #: A tiny topic stays if it has this mean share of its terms' uses. Lower keeps more small subjects, and more noise.
    min_owned_share: float = 0.5


DUPLICATES = DuplicateConstants()


def find_duplicates(topics: Topics, held_out: DocumentCompletion) -> Integers:
    """Decide which topics should be merged into which.

    A topic goes into the larger topic that it overlaps most, if the two predict no better than one does.

    Args:
        topics: The trained topics.
        held_out: Documents that they were not trained on, which judge each merge.

    Returns:
        K: the topic that each is merged into, which is itself unless it is a duplicate.
    """
    merged_into = np.arange(len(topics))
    for _ in range(DUPLICATES.max_passes):
        current = merge_topics(topics, merged_into)
        size_ranks = np.argsort(np.argsort(current.tokens, kind="stable"))
        overlaps_with_larger = _duplicate_overlaps(current) * (size_ranks > size_ranks[:, None])
        candidates = np.flatnonzero(overlaps_with_larger.any(1))
        if not len(candidates):
            break
        log_likelihoods = held_out.log_likelihoods(current)
        smallest_first = candidates[np.argsort(size_ranks[candidates])]
        for topic in smallest_first[: DUPLICATES.max_trials]:
            overlaps = overlaps_with_larger[topic]
            trial = np.where(merged_into == topic, overlaps.argmax(), merged_into)
            gains = held_out.log_likelihoods(merge_topics(topics, trial)) - log_likelihoods
            standard_error = np.linalg.norm(gains)
            predicts_as_well = gains.sum() >= -DUPLICATES.max_standard_errors * standard_error
            if predicts_as_well or overlaps.max() > DUPLICATES.certain_overlap:
                merged_into = trial
                log_likelihoods = log_likelihoods + gains
    return merged_into


def _duplicate_overlaps(topics: Topics) -> NDArray[np.float64]:
    """Return the overlaps (K x K), with zero for a pair that is not alike enough or has a named topic."""
    term_totals = topics.counts.row_sums()
    counts = topics.counts.where(topics.counts.data >= DUPLICATES.min_count)
    roots = counts.with_data(np.sqrt(counts.data / topics.tokens[counts.indices])).to_scipy(len(topics))
    overlaps = gram_matrix(roots)
    # The cosine of a - c and b - c, for the unit vectors a and b of two topics and c of the corpus.
    with_corpus = np.sqrt(term_totals / term_totals.sum()) @ roots
    lengths = np.sqrt(np.maximum(2 - 2 * with_corpus, 1e-9))
    centred = (overlaps + 1 - with_corpus - with_corpus[:, None]) / np.outer(lengths, lengths)
    is_alike = (overlaps > DUPLICATES.min_overlap) & (centred > DUPLICATES.min_centred_overlap)
    is_unnamed = ~topics.is_named
    return np.where(is_alike & np.outer(is_unnamed, is_unnamed), overlaps, 0)


def merge_topics(topics: Topics, merged_into: Integers) -> Topics:
    """Add each topic's counts, and its alpha if that is learnt, to the topic that `merged_into` (K) names.

    A topic that is merged away keeps its index, unused.
    """
    size = len(topics)
    if (merged_into == np.arange(size)).all():
        return topics
    alpha: NDArray[np.floating] = topics.alpha
    if topics.learns_alpha:
        alpha = np.maximum(np.bincount(merged_into, alpha, size), DUPLICATES.unused_alpha_share * alpha.mean())
    counts = group_sums(topics.counts.to_scipy(size).T.tocsr(), merged_into, size)
    return replace(topics, counts=CSR.from_scipy(counts.T), alpha=alpha.astype(np.float32))


def drop_tiny_topics(topics: Topics) -> Topics:
    """Empty each tiny topic, unless its terms are its own: then it is the subject of a few documents."""
    counts = topics.counts
    tokens = topics.tokens
    max_tokens = min(DUPLICATES.tiny_tokens, DUPLICATES.tiny_share * tokens.mean())
    is_tiny = (tokens > 0) & (tokens < max_tokens) & ~topics.is_named
    if not is_tiny.any():
        return topics
    # Each of a topic's tokens counts by the topic's share of that term.
    owned_tokens = np.bincount(counts.indices, counts.data**2 / counts.row_sums()[counts.row_ids], len(topics))
    is_dropped = is_tiny & (owned_tokens < DUPLICATES.min_owned_share * tokens)
    return replace(topics, counts=counts.where(~is_dropped[counts.indices]))
