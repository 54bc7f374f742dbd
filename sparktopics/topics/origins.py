"""What each id meant when it was first given, so that many small refits cannot carry it to another subject.

A meaning is a *profile*: a distribution over the terms that set a topic, node or cluster apart from the corpus. An
id's *origin* is its first profile.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sparktopics.kernels.csr import CSR
from sparktopics.topics.ids import Ids, bhattacharyya
from sparktopics.topics.model import Topics
from sparktopics.topics.vocabulary import Vocabulary


@dataclass(frozen=True)
class ProfileConstants:
    """What goes into a profile."""

    #: The terms in a topic's profile, and in a node's or cluster's. More are steadier between trainings, but take more
    #: room, and let a changed subject pass on its common words.
    topic_terms: int = 100
    group_terms: int = 500
    #: A topic with less of a group than this share of its heaviest topic is left out. Higher is quicker, and coarser.
    min_topic_share: float = 0.02
    #: Every use of a term counts this much beside its distinctiveness, or a topic that is the whole corpus would have
    #: no profile. Higher makes all profiles more alike.
    frequency_weight: float = 0.1


PROFILE = ProfileConstants()


class Origins(NamedTuple):
    """A profile for each id, as SciPy arrays of W x ids, in the order of the model's `Ids`."""

    nodes: Any  # the topics, then the nodes above them
    clusters: Any

    def reindexed(self, previous: Vocabulary, vocabulary: Vocabulary) -> "Origins":
        """Return them for `vocabulary`, from the `previous` one. A term that has gone takes its weight with it."""
        return Origins(
            *(vocabulary.reindex_rows(previous, CSR.from_scipy(each)).to_scipy(each.shape[1]) for each in self)
        )

    def inherited(self, previous_ids: Ids, ids: Ids, present: "Origins") -> "Origins":
        """Return the origins of `ids`, where these are those of `previous_ids`.

        An id that continues keeps its origin, unless that is empty. Any other gets its `present` profile.
        """
        return Origins(
            _inherit(self.nodes, previous_ids.nodes, ids.nodes, present.nodes),
            _inherit(self.clusters, previous_ids.clusters, ids.clusters, present.clusters),
        )


def profiles(
    topics: Topics, vocabulary: Vocabulary, node_shares: NDArray[Any], cluster_shares: NDArray[Any]
) -> Origins:
    """Return the present profiles of the topics, and of the nodes and clusters with these topic shares (each x K)."""
    of_topics = topic_profiles(topics, vocabulary)

    def of_groups(shares: NDArray[Any]) -> Any:
        kept = shares * (shares >= PROFILE.min_topic_share * shares.max(1, keepdims=True))
        return _keep_heaviest(of_topics @ sparse.csr_array(kept.T.astype(np.float32)), PROFILE.group_terms)

    return Origins(sparse.hstack([of_topics, of_groups(node_shares)], format="csr"), of_groups(cluster_shares))


def topic_profiles(topics: Topics, vocabulary: Vocabulary) -> Any:
    """Return the topics' profiles as a SciPy array of W x K. An unused topic's is empty."""
    weights = topics.distinctiveness(vocabulary.token_counts).data + PROFILE.frequency_weight * topics.counts.data
    return _keep_heaviest(topics.counts.with_data(weights).to_scipy(len(topics)), PROFILE.topic_terms)


def similarity_to_origins(origins: Any, present: Any) -> NDArray[np.float64]:
    """Return the Bhattacharyya coefficient of each column of `origins` with each of the `present` profiles."""
    return bhattacharyya(CSR.from_scipy(origins), CSR.from_scipy(present), (origins.shape[1], present.shape[1]))


def _inherit(origins: Any, previous_ids: NDArray[np.int32], ids: NDArray[np.int32], present: Any) -> Any:
    column_of_id = {previous_ids[column]: column for column in np.flatnonzero(origins.sum(0))}
    columns = [column_of_id.get(each, len(previous_ids) + index) for index, each in enumerate(ids)]
    return sparse.hstack([origins, present], format="csc")[:, columns].tocsr()


def _keep_heaviest(weights: Any, count: int) -> Any:
    """Each column's `count` highest weights, scaled to a sum of 1."""
    columns = CSR.from_scipy(weights.T)
    order = np.lexsort((columns.indices, -columns.data, columns.row_ids))
    ranks = np.argsort(order) - columns.indptr[columns.row_ids]
    columns = columns.where((ranks < count) & (columns.data > 0))
    return columns.row_shares().to_scipy(weights.shape[0]).T.tocsr()
