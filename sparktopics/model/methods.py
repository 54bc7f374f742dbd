"""What tells one kind of model from another. docs/methods.md gives the reasons for the numbers."""

import math
from typing import NamedTuple

from sparktopics.kernels.document import Rule


class Method(NamedTuple):
    forming: Rule  # on the first sample, while topics take shape
    refining: Rule  # on the larger samples after it
    closing: tuple[float, ...]  # own_counts in each of the last rounds, which take in every document
    inference: Rule
    training_beta: float  # further pseudo-counts per term while training, which let terms change topic
    momentum: float  # the share of a round's move that is made again
    warm_up: int  # rounds whose perplexity says nothing of progress yet
    patience: int  # rounds without progress that end the forming


def method_of(kind: str, topics: int, effort: str = "standard") -> Method:
    method = _standard(kind, topics)
    if effort == "thorough":
        return method._replace(closing=(0.0, 0.0), warm_up=5 * method.warm_up, patience=2 * method.patience)
    return method


def _standard(kind: str, topics: int) -> Method:
    if kind == "plsa":
        rule = Rule(steps=8, candidates=24, negligible=0.05, prior=0.0, leave_out=0.0, sparsity=0.0, own_counts=0.0)
        inference = rule._replace(steps=20)
        return Method(rule, rule, (0.0,), inference, training_beta=0.0, momentum=0.0, warm_up=0, patience=2)
    steps = max(4, round(1.35 * math.log(topics)))  # more rival topics take longer to settle
    rule = Rule(steps, candidates=20, negligible=0.2, prior=1.0, leave_out=1.0, sparsity=0.7, own_counts=3.0)
    return Method(
        forming=rule,
        refining=rule._replace(steps=2 * steps, sparsity=1.0),
        closing=(0.5,),
        inference=rule._replace(steps=12, candidates=24, negligible=0.1, own_counts=0.0),
        training_beta=0.07,
        momentum=0.8,
        warm_up=6,
        patience=4,
    )
