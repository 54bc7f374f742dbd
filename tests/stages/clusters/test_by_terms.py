import numpy as np
from corpora import inferred_batch, rows_of
from samples import SUBJECTS, context_for, three_subjects

from sparktopics.stages.clusters.by_terms import TermClusters
from sparktopics.stages.clusters.stage import ClustersStage
from sparktopics.stages.registry import fit_stages
from sparktopics.stages.strays.stage import StraysStage


def test_the_clusters_and_their_number_come_from_the_corpus():
    _, stage = fit_stages([StraysStage, ClustersStage], context_for(three_subjects()))
    assert len(stage.assigner) == 3
    assert len(set(zip(SUBJECTS, stage.assigner.assign(three_subjects().inferred), strict=True))) == 3


def test_topics_decide_the_cluster_of_a_document_that_matches_no_clusters_terms():
    clusters = TermClusters(rows_of([[1, 0], [0, 1], [0, 0]]), np.array([[0.9, 0.1], [0.2, 0.8]], np.float32))
    assert clusters.assign(inferred_batch([[0, 1], [0, 1]], [[1, 0, 0], [0, 0, 1]])).tolist() == [0, 1]
