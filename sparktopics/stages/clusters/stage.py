"""The clusters stage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from typing_extensions import override

from sparktopics.kernels.csr import Floats, Integers
from sparktopics.stages.clusters.by_terms import TermClusters
from sparktopics.stages.clusters.by_zones import ZoneClusters, fit_centres
from sparktopics.stages.clusters.count import automatic_clusters, check_cluster_count
from sparktopics.stages.clusters.warm_start import inherited_groups
from sparktopics.stages.interface import Batch, FitContext, ModelReader, ModelWriter, Stage, find_stage
from sparktopics.stages.shared.coarse_clusters import coarse_clusters, fit_term_classifier
from sparktopics.stages.shared.sample import FittingSample
from sparktopics.stages.strays.stage import StraysStage
from sparktopics.stages.zones.gamma import Gamma
from sparktopics.stages.zones.stage import load_gamma
from sparktopics.topics.ids import Ids
from sparktopics.topics.kmeans import renumber_by_size
from sparktopics.topics.labels import Description, describe
from sparktopics.topics.matrices import group_sums
from sparktopics.topics.model import Topics

ClusterAssigner = TermClusters | ZoneClusters


@dataclass(frozen=True)
class ClusterTableConstants:
    """What the `clusters` table says of a cluster."""

    #: It lists so many topics, each with this share at least. More describe it more fully, and less sharply.
    top_topics: int = 5
    min_topic_share: float = 0.05
    #: A document counts for at most so many uses of a term. Lower keeps one document from naming its cluster, but
    #: loses which terms are stressed.
    max_term_uses: int = 5


CLUSTER_TABLE = ClusterTableConstants()


@dataclass(frozen=True)
class _StoredZoneClusters:
    treatment: str
    owners: list[list[int]]


@dataclass(frozen=True)
class _Stored:
    zone_clusters: _StoredZoneClusters | None = None


@dataclass(frozen=True, eq=False)
class ClustersStage(Stage):
    """Gives every document a cluster, and says how typical of it the document is."""

    name = "clusters"
    settings = ("clusters", "clustering")

    assigner: ClusterAssigner
    descriptions: Sequence[Description] = ()  # by cluster; they are stored in the table, so a loaded stage has none

    @classmethod
    @override
    def fit(cls, context: FitContext) -> Self:
        sample = context.sample
        check_cluster_count(context.settings, len(sample))
        rows = _rows_to_fit(context)
        count, inherited = _count_and_start(context, rows)
        assigner: ClusterAssigner
        if context.settings.clustering.method == "zones":
            assigner, groups = _fit_by_zones(context, rows, count)
        else:
            assigner, groups = _fit_by_terms(context, rows, count, inherited)

        bags = sample.inferred.documents.bags.take(rows)
        capped = bags.with_data(bags.data.clip(max=CLUSTER_TABLE.max_term_uses)).to_scipy(len(sample.vocabulary))
        return cls(assigner, describe(group_sums(capped, groups, count), sample.vocabulary))

    @property
    @override
    def columns(self) -> dict[str, pa.DataType]:
        return {"cluster": pa.int32(), "typicality": pa.float32()}

    @override
    def place(self, batch: Batch) -> dict[str, pa.Array]:
        clusters = self.assigner.assign(batch.inferred)
        typicality = (batch.cosines * self.assigner.topic_shares[clusters]).sum(1)
        return {
            "cluster": batch.inferred.column(batch.ids.clusters[clusters]),
            "typicality": batch.inferred.column(typicality),
        }

    @override
    def tables(self, ids: Ids) -> dict[str, pa.Table]:
        top_topics = [ids.nodes[_top_topics(shares)] for shares in self.assigner.topic_shares]
        columns = {
            "cluster": ids.clusters,
            "label": [each.label for each in self.descriptions],
            "top_terms": pa.array([each.top_terms for each in self.descriptions], pa.list_(pa.string())),
            "top_topics": pa.array(top_topics, pa.list_(pa.int32())),
        }
        return {"clusters": pa.table(columns)}

    @override
    def keep_terms(self, kept: NDArray[np.intp], topics: Topics) -> Self:
        if isinstance(self.assigner, ZoneClusters):
            return self
        return replace(self, assigner=replace(self.assigner, weights=self.assigner.weights.take(kept)))

    @override
    def save(self, files: ModelWriter) -> None:
        assigner = self.assigner
        files.add_dense("cluster_topics", assigner.topic_shares)
        if isinstance(assigner, TermClusters):
            files.add_sparse("cluster_centroids", assigner.weights)
        else:
            files.add_dense("cluster_centres", assigner.centres)
            files.add_record(_Stored(_StoredZoneClusters(assigner.treatment, assigner.owners.tolist())))

    @classmethod
    @override
    def load(cls, files: ModelReader, topics: Topics) -> Self:
        shares = files.dense("cluster_topics")
        stored = files.record(_Stored).zone_clusters
        if stored is None:
            return cls(TermClusters(files.sparse("cluster_centroids"), shares))
        centres, owners = files.dense("cluster_centres"), np.array(stored.owners, np.int64)
        return cls(ZoneClusters(load_gamma(files, topics), stored.treatment, centres, owners, shares))


def _rows_to_fit(context: FitContext) -> Integers:
    """The sample's rows without the strays, unless that would leave fewer documents than clusters."""
    ordinary = np.flatnonzero(~find_stage(context.fitted, StraysStage).strays_in(context.sample))
    needed = 1 if context.settings.clusters == "auto" else context.settings.clusters
    return ordinary if len(ordinary) >= needed else np.arange(len(context.sample))


def _count_and_start(context: FitContext, rows: Integers) -> tuple[int, Integers | None]:
    """The number of clusters; and the groups of `rows` to start from, if the previous clusters give any."""
    sample, settings = context.sample, context.settings
    given = None if settings.clusters == "auto" else settings.clusters
    previous = context.warm_start(*ClustersStage.settings)
    if previous is None:
        return given or min(automatic_clusters(sample, settings.seed), len(rows)), None

    before = find_stage(previous.stages, ClustersStage).assigner
    groups = inherited_groups(sample, rows, before, previous, given) if isinstance(before, TermClusters) else None
    if groups is None:
        return given or min(len(before), len(rows)), None
    return int(groups.max()) + 1, groups


def _fit_by_terms(
    context: FitContext, rows: Integers, count: int, inherited: Integers | None
) -> tuple[TermClusters, Integers]:
    """The clusters, the largest first, and the cluster of each of `rows`."""
    sample = context.sample
    if inherited is None:
        found, weights = coarse_clusters(sample, rows, count, context.settings.seed)
    else:
        found, weights = fit_term_classifier(sample, rows, inherited, count)
    groups = renumber_by_size(found, count)
    new_index = np.zeros(count, np.int32)
    new_index[found] = groups
    weights = weights._replace(indices=new_index[weights.indices])
    return TermClusters(weights, _mean_mixtures(sample, rows, groups, count)), groups


def _fit_by_zones(context: FitContext, rows: Integers, count: int) -> tuple[ZoneClusters, Integers]:
    """The clusters, and the cluster of each of `rows`."""
    sample, chosen = context.sample, context.settings.clustering
    gamma = Gamma.for_prior(sample.topics.alpha)
    centres, moves = fit_centres(gamma.above_low(sample.inferred.take(rows)), count, chosen, context.settings.seed)
    shares = _mean_mixtures(sample, rows, moves.clusters, count)
    return ZoneClusters(gamma, chosen.treatment, centres, moves.owners, shares), moves.clusters


def _mean_mixtures(sample: FittingSample, rows: Integers, groups: Integers, count: int) -> Floats:
    sizes = np.maximum(np.bincount(groups, minlength=count), 1)
    return (group_sums(sample.mixtures[rows], groups, count).toarray() / sizes[:, None]).astype(np.float32)


def _top_topics(shares: Floats) -> NDArray[np.intp]:
    """A cluster's heaviest topics. The first is listed however light it is, unless the cluster is empty."""
    heaviest = np.argsort(-shares, kind="stable")[: CLUSTER_TABLE.top_topics]
    return heaviest[shares[heaviest] >= np.clip(shares.max(), 1e-9, CLUSTER_TABLE.min_topic_share)]
