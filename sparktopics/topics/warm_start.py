"""The start of a refit: the present topics in the new vocabulary, less the themes that went, with those that came."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sparktopics.kernels.csr import CSR, Floats, Integers
from sparktopics.topics.initialisation import clusters_of, least_alike
from sparktopics.topics.kmeans import gram_matrix, group_sums, merge_to
from sparktopics.topics.model import Topics, smoothing_for
from sparktopics.topics.vocabulary import TOO_COMMON, Documents, Vocabulary

#: The share of its weight that must be on new uses of terms: for a document to be looked at, and for a theme.
_NOVEL_DOCUMENT, _NOVEL_THEME = 0.12, 0.3
#: A theme has this share of a mean topic's documents, and this many.
_LEAST_SHARE, _LEAST_DOCUMENTS = 0.15, 5
#: A topic is retired when this share of the uses of its telling terms has gone, and only that of its tokens is left.
_TERMS_GONE, _TOKENS_LEFT = 0.3, 0.35


class WarmStart(NamedTuple):
    topics: Topics
    sources: Integers  # by topic: its place in the former model; NEW_THEME; or SPARE, if it only fills a place
    is_retired: NDArray[np.bool_]  # by former topic


NEW_THEME, SPARE = -1, -2


class TopicCount(NamedTuple):
    """How many topics."""

    exactly: int | None  # with None, as many as the themes leave or bring
    least: int
    afresh: int  # what a first training would have, which says how finely a new theme is divided


def warm_start(
    former: Topics, old: Vocabulary, sample: Documents, vocabulary: Vocabulary, wanted: TopicCount, seed: int
) -> WarmStart:
    # A term that is still there but rarer keeps only its part of each count.
    shrinkage = np.minimum(vocabulary.token_counts / np.maximum(vocabulary.reindex_values(old, old.token_counts), 1), 1)
    counts = vocabulary.reindex_rows(old, former.counts).scale_rows(shrinkage).to_scipy(len(former)).T.tocsr()
    sources = np.flatnonzero(~(is_retired := _is_retired(former, old, sample.bags, vocabulary)))
    vectors, width = vocabulary.tfidf(sample), len(vocabulary)
    to_corpus = vocabulary.tokens / sample.bags.row_sums().sum()
    themes = _new_themes(sample.bags, vectors, _novelty(old, vocabulary), wanted.afresh, seed) * to_corpus

    count = wanted.exactly or max(len(sources) + themes.shape[0], wanted.least)
    is_named = former.is_named
    if (named := int(is_named[sources].sum())) >= count:  # the experts' topics take every place
        sources = sources[is_named[sources]]
    names = [former.names[source] if is_named[source] else None for source in sources]
    themes = themes[: max(count - named - (named < len(sources)), 0)]  # one place at least for the unnamed topics
    counts, alpha, room = counts[sources], former.alpha[sources], count - themes.shape[0]
    if len(sources) > room:
        families = np.array([0 if name is None else place + 1 for place, name in enumerate(names)])
        groups = merge_to(gram_matrix(counts.multiply(vocabulary.idf).T), room, families)
        heirs = np.array(
            [max(np.flatnonzero(groups == group), key=former.tokens[sources].item) for group in range(room)]
        )
        counts, alpha = group_sums(counts, groups, room), np.bincount(groups, alpha).astype(np.float32)
        sources, names = sources[heirs], [names[heir] for heir in heirs]
    counts = sparse.vstack([counts, themes]).tocsr()
    sources = np.append(sources, [NEW_THEME] * themes.shape[0])
    if counts.shape[0] < count:
        groups = clusters_of(vectors.scale_rows(sample.bags.row_lengths), width, count, seed)
        clusters = group_sums(sample.bags.to_scipy(width), groups, count) * to_corpus
        counts = sparse.vstack([counts, clusters[least_alike(clusters, counts, vocabulary)]])
        sources = np.append(sources, [SPARE] * (count - len(sources)))

    added = count - len(alpha)
    topics = replace(
        former,
        counts=CSR.from_scipy(counts.T),
        alpha=np.append(alpha, [np.median(former.alpha)] * added).astype(np.float32),
        smoothing=smoothing_for(vocabulary.token_counts),
        names=(*names, *[None] * added) if named else (),
    )
    return WarmStart(topics, sources.astype(np.int64), is_retired)


def _document_counts(wanted: Vocabulary, known: Vocabulary, rare: float) -> NDArray[np.float64]:
    """What `known` counted for the terms of `wanted`."""
    places = known.indices_of(wanted.terms)
    return np.select(
        [places >= 0, places == TOO_COMMON], [known.document_counts[places.clip(0)], known.documents], rare
    )


def _novelty(old: Vocabulary, vocabulary: Vocabulary) -> Floats:
    """By term: the share of its documents that the corpus's general growth does not account for."""
    # A term that was too rare may have been just under the bar.
    before = _document_counts(vocabulary, old, rare=old.document_counts.min() - 1)
    growth = max(vocabulary.documents / old.documents, 1)
    is_known = old.indices_of(vocabulary.terms) >= 0
    usual = np.median(vocabulary.document_counts[is_known] / before[is_known]) if is_known.any() else growth
    return (1 - before * np.clip(usual, 1, growth) / vocabulary.document_counts).clip(0).astype(np.float32)


def _is_retired(topics: Topics, old: Vocabulary, sample: CSR, vocabulary: Vocabulary) -> NDArray[np.bool_]:
    """Its terms must have gone as well as its documents, which a sample may have missed."""
    shrinkage = min(vocabulary.tokens / old.tokens, 1)
    left = _document_counts(old, vocabulary, rare=0) / old.document_counts / shrinkage
    carried = vocabulary.reindex_rows(old, topics.counts)
    won = replace(topics, counts=carried, smoothing=smoothing_for(vocabulary.token_counts)).infer(sample)
    tokens = np.bincount(won.indices, won.data, len(topics)) * vocabulary.tokens / max(won.data.sum(), 1)
    has_lost_terms = topics.mean_over_distinctive_terms((1 - left).clip(0), old.token_counts) > _TERMS_GONE
    return has_lost_terms & (tokens < _TOKENS_LEFT * shrinkage * topics.tokens)


def _new_themes(bags: CSR, vectors: CSR, novelty: Floats, topics: int, seed: int) -> Any:
    """The term counts (sparse, the largest theme first) of the clusters of documents whose terms are mostly new."""
    width, least = len(novelty), max(_LEAST_SHARE * bags.n_rows / topics, _LEAST_DOCUMENTS)
    rows = np.flatnonzero(_novel_share(vectors, novelty) > _NOVEL_DOCUMENT)
    if len(rows) < least:
        return sparse.csr_array((0, width), dtype=np.float32)
    count, vectors = int(np.clip(round(topics * len(rows) / bags.n_rows), 1, len(rows) // least)), vectors.take(rows)
    groups = clusters_of(vectors, width, count, seed)
    sizes, centroids = (
        np.bincount(groups, minlength=count),
        CSR.from_scipy(group_sums(vectors.to_scipy(width), groups, count)),
    )
    order = np.argsort(-sizes, kind="stable")
    is_theme = (sizes >= least) & (_novel_share(centroids, novelty) > _NOVEL_THEME)
    return group_sums(bags.take(rows).to_scipy(width), groups, count)[order[is_theme[order]]]


def _novel_share(vectors: CSR, novelty: Floats) -> NDArray[np.float64]:
    squares = vectors.with_data(vectors.data**2)
    return squares.with_data(squares.data * novelty[squares.indices]).row_sums() / np.maximum(squares.row_sums(), 1e-30)
