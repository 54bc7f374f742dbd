"""What is left over when there are more topics than themes: twins, and topics of a few stray tokens."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Integers
from sparktopics.topics.kmeans import gram_matrix, group_sums
from sparktopics.topics.metrics import DocumentCompletion
from sparktopics.topics.model import Topics

#: Twins have roots of phi with so high a cosine, both as they are and less the corpus's. Distinct topics can reach
#: the first through common words, and the second through a rare language.
_LEAST_OVERLAP, _LEAST_CENTRED = 0.75, 0.7
#: Past this they are twins whatever the held-out documents say.
_SURE_OVERLAP = 0.93
_PASSES, _MOST_TRIALS = 3, 100
#: A remnant has fewer tokens than this, and than this share of a mean topic's.
_REMNANT_TOKENS, _REMNANT_SHARE = 30, 0.01
_UNUSED_ALPHA = 1e-4  # times the mean


def find_duplicates(topics: Topics, held_out: DocumentCompletion) -> Integers:
    """For each topic, the one that takes it in: itself, unless it has twins and they predict no better than one."""
    merged_into = np.arange(len(topics))
    for _ in range(_PASSES):  # a small topic may be like its twins only once they are pooled
        ranks = np.argsort(np.argsort((present := merged(topics, merged_into)).tokens, kind="stable"))
        bhattacharyya = _twin_overlaps(present) * (ranks > ranks[:, None])
        if not len(lesser := np.flatnonzero(bhattacharyya.any(1))):
            break
        fit = held_out.log_likelihoods(present)
        for topic in lesser[np.argsort(ranks[lesser])][:_MOST_TRIALS]:
            trial = np.where(merged_into == topic, bhattacharyya[topic].argmax(), merged_into)
            gains = held_out.log_likelihoods(merged(topics, trial)) - fit
            if bhattacharyya[topic].max() > _SURE_OVERLAP or gains.sum() >= -2 * np.linalg.norm(
                gains
            ):  # standard errors
                merged_into, fit = trial, fit + gains
    return merged_into


def _twin_overlaps(topics: Topics) -> NDArray[np.float64]:
    """K x K; zero for those that are not alike enough, or that an expert label names."""
    counts, totals = topics.counts, topics.counts.row_sums()
    counts = counts.where(counts.data >= 0.25)  # most entries, and little weight
    roots = counts.with_data(np.sqrt(counts.data / topics.tokens[counts.indices])).to_scipy(len(topics))
    overlap, with_corpus = gram_matrix(roots), np.sqrt(totals / totals.sum()) @ roots
    lengths = np.sqrt(np.maximum(2 - 2 * with_corpus, 1e-9))
    centred = (overlap + 1 - with_corpus - with_corpus[:, None]) / np.outer(lengths, lengths)
    is_free = ~topics.is_named
    return overlap * (overlap > _LEAST_OVERLAP) * (centred > _LEAST_CENTRED) * np.outer(is_free, is_free)


def merged(topics: Topics, merged_into: Integers) -> Topics:
    """A topic that is taken in stays, unused."""
    if (merged_into == np.arange(size := len(topics))).all():
        return topics
    alpha = np.maximum(np.bincount(merged_into, topics.alpha, size), _UNUSED_ALPHA * topics.alpha.mean())
    alpha = alpha if topics.learns_alpha else topics.alpha
    counts = CSR.from_scipy(group_sums(topics.counts.to_scipy(size).T.tocsr(), merged_into, size).T)
    return replace(topics, counts=counts, alpha=alpha.astype(np.float32))


def drop_tiny_topics(topics: Topics) -> Topics:
    """A tiny topic becomes unused, unless its terms are its own: then it is the subject of a few documents."""
    counts, tokens = topics.counts, topics.tokens
    is_tiny = (tokens > 0) & ~topics.is_named & (tokens < min(_REMNANT_TOKENS, _REMNANT_SHARE * tokens.mean()))
    if not is_tiny.any():
        return topics
    owned = np.bincount(counts.indices, counts.data**2 / counts.row_sums()[counts.row_ids], len(topics))
    return replace(topics, counts=counts.where(~(is_tiny & (owned < tokens / 2))[counts.indices]))
