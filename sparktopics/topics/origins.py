"""What each id meant when it was first given, so that many small steps cannot carry it to another subject.

A meaning is a profile: a distribution over the terms that set a topic, node or cluster apart from the corpus.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR
from sparktopics.stages.hierarchy.tree import Tree
from sparktopics.stages.model import Model
from sparktopics.topics.ids import Ids, bhattacharyya
from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import Vocabulary

_TOPIC_TERMS, _GROUP_TERMS = 100, 500
#: A topic with less of a group's weight than this share of the heaviest one's adds nothing to its profile.
_LEAST_PART = 0.02
#: Every use of a term counts this much besides, or a topic that is the whole corpus would have no profile.
_PLAIN_WEIGHT = 0.1


class Origins(NamedTuple):
    """The first profile of each id, as sparse terms x ids. The ids are in the order of the model's `Ids`."""

    nodes: Any  # the topics, then the nodes above them
    clusters: Any

    @staticmethod
    def of(model: Model) -> "Origins":
        """As if every id were given now."""
        return profiles(model.topics, model.vocabulary, model.tree, model.clusters.topic_shares)

    def reindexed(self, former: Vocabulary, vocabulary: Vocabulary) -> "Origins":
        """In another vocabulary. A term that has gone takes its weight with it."""
        return Origins(
            *(vocabulary.reindex_rows(former, CSR.from_scipy(each)).to_scipy(each.shape[1]) for each in self)
        )

    def inherited(self, former_ids: Ids, ids: Ids, present: "Origins") -> "Origins":
        """For `ids`: the origin of one that continues and has any, or else its `present` profile."""
        from scipy import sparse  # slow to import, and scoring does without it

        found = []
        for origins, former, now, own in zip(self, former_ids, ids, present, strict=True):
            places = {former[place]: place for place in np.flatnonzero(origins.sum(0))}
            columns = [places.get(each, len(former) + place) for place, each in enumerate(now)]
            found.append(sparse.hstack([origins, own], format="csc")[:, columns].tocsr())
        return Origins(*found)


def likeness_to_origins(origins: Any, present: Any) -> NDArray[np.float64]:
    """Former ids x present profiles: the Bhattacharyya coefficient."""
    return bhattacharyya(CSR.from_scipy(origins), CSR.from_scipy(present), (origins.shape[1], present.shape[1]))


def topic_profiles(topics: Topics, vocabulary: Vocabulary) -> Any:
    """Terms x topics, sparse. An unused topic's is empty."""
    weights = topics.distinctiveness(vocabulary.token_counts).data + _PLAIN_WEIGHT * topics.counts.data
    return _heaviest(topics.counts.with_data(weights).to_scipy(len(topics)), _TOPIC_TERMS)


def profiles(topics: Topics, vocabulary: Vocabulary, tree: Tree, cluster_shares: NDArray[Any]) -> Origins:
    """Of the topics and nodes, and of the clusters, whose mean mixtures are `cluster_shares`."""
    from scipy import sparse

    of_topics = topic_profiles(topics, vocabulary)

    def mixed(shares: NDArray[Any]) -> Any:
        parts = shares * (shares >= _LEAST_PART * shares.max(1, keepdims=True))
        return _heaviest(of_topics @ sparse.csr_array(parts.T.astype(np.float32)), _GROUP_TERMS)

    of_nodes = mixed(tree.members(topics.tokens)[0])
    return Origins(sparse.hstack([of_topics, of_nodes], format="csr"), mixed(cluster_shares))


def _heaviest(weights: Any, count: int) -> Any:
    """Each column's `count` highest weights, scaled to a sum of 1."""
    columns = CSR.from_scipy(weights.T)
    ranks = np.argsort(np.lexsort((columns.indices, -columns.data, columns.row_ids))) - columns.indptr[columns.row_ids]
    columns = columns.where((ranks < count) & (columns.data > 0))
    return columns.scale_rows(1 / np.maximum(columns.row_sums(), 1e-30)).to_scipy(weights.shape[0]).T.tocsr()
