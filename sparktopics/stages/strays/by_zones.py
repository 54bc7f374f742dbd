"""The stray rule of Liu, Wang, Feng, Zhang and Fang: a stray holds topics of the low zone, and no others."""

import numpy as np

from sparktopics.stages.strays.score import Verdicts
from sparktopics.stages.zones.gamma import Gamma
from sparktopics.topics.inference import InferredBatch


def judge_by_zones(gamma: Gamma, inferred: InferredBatch) -> Verdicts:
    """Flag documents by that rule. A document's score is the share of its tokens that are in the low zone."""
    holds = gamma.all_topics(inferred) >= 1
    is_stray = np.logical_and(holds[:, gamma.is_low].any(1), ~holds[:, ~gamma.is_low].any(1))

    tokens = inferred.topic_tokens
    low_tokens = tokens.with_data(tokens.data * gamma.is_low[tokens.indices]).row_sums()
    return Verdicts((low_tokens / np.maximum(tokens.row_sums(), 1e-30)).astype(np.float32), is_stray)
