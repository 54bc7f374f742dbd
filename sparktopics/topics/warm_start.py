"""The topics that a refit starts from: the former model's, less the themes that went, with those that came.

A former topic is *retired* if its terms and its documents have both left the corpus. A term's *novelty* is the share
of its documents that are new beyond the corpus's general growth, and a *new theme* is a cluster of documents with much
of their weight on novel terms. If that makes too many topics the closest are merged, and if too few, *spare* ones are
added from a fresh clustering.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sparktopics.kernels.csr import CSR, Floats, Integers
from sparktopics.topics.agglomerative import merge_to
from sparktopics.topics.initialisation import unmatched_clusters
from sparktopics.topics.kmeans import cluster_vectors
from sparktopics.topics.matrices import gram_matrix, group_sums
from sparktopics.topics.model import Topics, smoothing_for
from sparktopics.topics.vocabulary import TOO_COMMON, Documents, Vocabulary


@dataclass(frozen=True)
class WarmStartConstants:
    """The tunable numbers of finding new themes and retired topics."""

    #: Documents with more than this share of their weight on novel terms are clustered in search of themes. Lower
    #: misses fewer of a theme's documents, and mixes more old ones in.
    min_document_novelty: float = 0.12
    #: Such a cluster is a theme if its centroid has more than this share. Lower finds themes that use many old terms,
    #: and may double an old topic.
    min_theme_novelty: float = 0.3
    #: A theme has this share of a mean topic's documents. Lower finds a theme sooner, and adds more small topics.
    min_theme_share: float = 0.15
    #: It also has this many documents of the sample. Fewer let a chance handful become a topic.
    min_theme_documents: int = 5
    #: A retired topic has lost more than this share of the uses of its distinctive terms. Lower retires topics
    #: sooner, and may end one that has only shrunk.
    min_lost_term_share: float = 0.3
    #: It also has less than this share of its tokens left. Higher retires topics sooner, at the same risk.
    max_remaining_token_share: float = 0.35


WARM_START = WarmStartConstants()

#: In `WarmStart.sources`: the topic starts from a new theme.
NEW_THEME = -1
#: In `WarmStart.sources`: the topic was added only to reach the number wanted.
SPARE = -2


class WarmStart(NamedTuple):
    """The first topics of a refit, and where they came from.

    Attributes:
        topics: The topics, in the new vocabulary.
        sources: For each of them, its index in the former model, or `NEW_THEME` or `SPARE`.
        is_retired: For each former topic, whether its theme has left the corpus.
    """

    topics: Topics
    sources: Integers
    is_retired: NDArray[np.bool_]


class TopicCount(NamedTuple):
    """How many topics a refit should have.

    Attributes:
        exactly: The number asked for, or None for as many as remain plus the new themes.
        minimum: The fewest allowed, when `exactly` is None.
        from_scratch: The number that a first training would have, which says how finely new themes are divided.
    """

    exactly: int | None
    minimum: int
    from_scratch: int


class _Carried(NamedTuple):
    """The former topics that go on, with an entry or row for each."""

    sources: Integers  # indices in the former model
    counts: Any  # topics x W, SciPy sparse, in the new vocabulary
    alpha: Floats


def warm_start(
    former: Topics, old: Vocabulary, sample: Documents, vocabulary: Vocabulary, wanted: TopicCount, seed: int
) -> WarmStart:
    """Adapt a former model's topics to the corpus as it is now.

    Args:
        former: The former model's topics.
        old: The former model's vocabulary.
        sample: Documents of the present corpus, encoded by `vocabulary`.
        vocabulary: The present corpus's vocabulary.
        wanted: How many topics to make.
        seed: For the clusterings' random starts.

    Returns:
        Topics at the scale of the corpus: those carried over, then the new themes, then any spare ones.
    """
    is_retired = _find_retired(former, old, sample.bags, vocabulary)
    survivors = np.flatnonzero(~is_retired)
    vectors = vocabulary.tfidf(sample)
    to_corpus = vocabulary.tokens / sample.bags.row_sums().sum()
    themes = _find_new_themes(sample.bags, vectors, _novelty(old, vocabulary), wanted.from_scratch, seed) * to_corpus
    count = wanted.exactly or max(len(survivors) + themes.shape[0], wanted.minimum)

    # Topics that experts named come first. The other survivors keep one topic at least, unless those leave none.
    named = survivors[former.is_named[survivors]]
    if len(named) >= count:
        survivors = named
    reserved = len(named) + 1 if len(survivors) > len(named) else len(named)
    themes = themes[: max(count - reserved, 0)]
    carried = _carry_over(former, survivors, old, vocabulary)
    room = count - themes.shape[0]
    if len(survivors) > room:
        carried = _merge_closest(carried, room, former, vocabulary)

    counts = sparse.vstack([carried.counts, themes]).tocsr()
    n_spare = count - counts.shape[0]
    if n_spare:
        clusters = _cluster_counts(sample.bags, vectors, len(vocabulary), count, seed) * to_corpus
        counts = sparse.vstack([counts, clusters[unmatched_clusters(clusters, counts, vocabulary)]])

    sources = np.concatenate([carried.sources, np.full(themes.shape[0], NEW_THEME), np.full(n_spare, SPARE)])
    added_alpha = np.full(count - len(carried.alpha), np.median(former.alpha))
    topics = replace(
        former,
        counts=CSR.from_scipy(counts.T),
        alpha=np.append(carried.alpha, added_alpha).astype(np.float32),
        smoothing=smoothing_for(vocabulary.token_counts),
        names=tuple(former.names[source] if source >= 0 else None for source in sources) if len(named) else (),
    )
    return WarmStart(topics, sources.astype(np.int64), is_retired)


def _carry_over(former: Topics, sources: Integers, old: Vocabulary, vocabulary: Vocabulary) -> _Carried:
    """Bring the former topics at the indices `sources` into the new vocabulary."""
    # A term that is still there but rarer keeps only its part of each count.
    old_token_counts = vocabulary.reindex_values(old, old.token_counts)
    shrinkage = np.minimum(vocabulary.token_counts / np.maximum(old_token_counts, 1), 1)
    counts = vocabulary.reindex_rows(old, former.counts).scale_rows(shrinkage).to_scipy(len(former)).T.tocsr()
    return _Carried(sources, counts[sources], former.alpha[sources])


def _merge_closest(carried: _Carried, count: int, former: Topics, vocabulary: Vocabulary) -> _Carried:
    """Merge the closest unnamed topics until `count` are left. A merged topic's source is its largest part's."""
    # Each named topic is a family of its own, which keeps it from being merged.
    families = np.where(former.is_named[carried.sources], np.arange(len(carried.sources)) + 1, 0)
    groups = merge_to(gram_matrix(carried.counts.multiply(vocabulary.idf).T), count, families)
    parts = (carried.sources[groups == group] for group in range(count))
    return _Carried(
        sources=np.array([sources[former.tokens[sources].argmax()] for sources in parts]),
        counts=group_sums(carried.counts, groups, count),
        alpha=np.bincount(groups, carried.alpha).astype(np.float32),
    )


def _cluster_counts(bags: CSR, vectors: CSR, width: int, count: int, seed: int) -> Any:
    """Return the term counts (`count` x W) of a fresh clustering, in which a document counts by its number of terms."""
    groups = cluster_vectors(vectors.scale_rows(bags.row_lengths), width, count, seed)
    return group_sums(bags.to_scipy(width), groups, count)


def _document_counts(terms: list[str], vocabulary: Vocabulary, if_rare: float) -> NDArray[np.float64]:
    """Look up the document counts of `terms`. One that was too common is taken to be in every document."""
    indices = vocabulary.indices_of(terms)
    return np.select(
        [indices >= 0, indices == TOO_COMMON],
        [vocabulary.document_counts[indices.clip(0)], vocabulary.documents],
        if_rare,
    )


def _novelty(old: Vocabulary, vocabulary: Vocabulary) -> Floats:
    """Return, for each term, the share of its documents that the corpus's general growth does not account for."""
    # A term that was too rare may have been just under the bar.
    before = _document_counts(vocabulary.terms, old, if_rare=old.document_counts.min() - 1)
    now = vocabulary.document_counts
    corpus_growth = max(vocabulary.documents / old.documents, 1)
    was_known = old.indices_of(vocabulary.terms) >= 0
    usual_growth = np.median(now[was_known] / before[was_known]) if was_known.any() else corpus_growth
    expected = before * np.clip(usual_growth, 1, corpus_growth)
    return (1 - expected / now).clip(0).astype(np.float32)


def _find_retired(topics: Topics, old: Vocabulary, bags: CSR, vocabulary: Vocabulary) -> NDArray[np.bool_]:
    """Mark the former topics whose theme has left the corpus.

    A topic's terms must have gone as well as its documents, which the sample `bags` may have missed.
    """
    corpus_shrinkage = min(vocabulary.tokens / old.tokens, 1)
    remaining_share = _document_counts(old.terms, vocabulary, if_rare=0) / old.document_counts / corpus_shrinkage
    lost_share = topics.mean_over_distinctive_terms((1 - remaining_share).clip(0), old.token_counts)
    has_lost_terms = lost_share > WARM_START.min_lost_term_share

    counts = vocabulary.reindex_rows(old, topics.counts)
    inferred = replace(topics, counts=counts, smoothing=smoothing_for(vocabulary.token_counts)).infer(bags)
    sample_tokens = np.bincount(inferred.indices, inferred.data, len(topics))
    corpus_tokens = sample_tokens * vocabulary.tokens / max(inferred.data.sum(), 1)
    has_lost_tokens = corpus_tokens < WARM_START.max_remaining_token_share * corpus_shrinkage * topics.tokens
    return has_lost_terms & has_lost_tokens


def _find_new_themes(bags: CSR, vectors: CSR, novelty: Floats, n_topics: int, seed: int) -> Any:
    """Return the term counts (themes x W, sparse, the largest first) of the clusters of documents with novel terms.

    The clusters are about as large as the topics of a model with `n_topics` would be.
    """
    width = len(novelty)
    min_documents = max(WARM_START.min_theme_share * bags.n_rows / n_topics, WARM_START.min_theme_documents)
    rows = np.flatnonzero(_novel_share(vectors, novelty) > WARM_START.min_document_novelty)
    if len(rows) < min_documents:
        return sparse.csr_array((0, width), dtype=np.float32)
    count = int(np.clip(round(n_topics * len(rows) / bags.n_rows), 1, len(rows) // min_documents))
    novel_vectors = vectors.take(rows)
    groups = cluster_vectors(novel_vectors, width, count, seed)

    sizes = np.bincount(groups, minlength=count)
    centroids = CSR.from_scipy(group_sums(novel_vectors.to_scipy(width), groups, count))
    is_theme = (sizes >= min_documents) & (_novel_share(centroids, novelty) > WARM_START.min_theme_novelty)
    largest_first = np.argsort(-sizes, kind="stable")
    return group_sums(bags.take(rows).to_scipy(width), groups, count)[largest_first[is_theme[largest_first]]]


def _novel_share(vectors: CSR, novelty: Floats) -> NDArray[np.float64]:
    """Return the mean novelty of each vector's terms, weighted by their squared entries."""
    squares = vectors.with_data(vectors.data**2)
    novel_squares = squares.with_data(squares.data * novelty[squares.indices])
    return novel_squares.row_sums() / np.maximum(squares.row_sums(), 1e-30)
