"""What tells one kind of model from another. docs/methods.md gives the reasons for the numbers."""

import math
from typing import Any, NamedTuple

from sparktopics.kernels.document import EStepParams
from sparktopics.kernels.gibbs import GibbsParams
from sparktopics.kernels.vb import VBParams

Step = EStepParams | VBParams | GibbsParams


class Method(NamedTuple):
    forming: Step  # on the first sample, while topics take shape
    refining: Step  # on the larger samples after it
    closing: tuple[dict[str, Any], ...]  # what changes in each of the last rounds, which take in every document
    inference: EStepParams | VBParams
    patience: int  # rounds without progress that end the forming
    warm_up: int = 0  # rounds whose perplexity says nothing of progress yet
    training_beta: float = 0.0  # further pseudo-counts per term while training, which let terms change topic
    momentum: float = 0.0  # the share of a round's move that is made again


def method_of(kind: str, topics: int, effort: str = "standard") -> Method:
    method = _METHODS[kind](topics, is_thorough := effort == "thorough")
    return method._replace(warm_up=5 * method.warm_up, patience=2 * method.patience) if is_thorough else method


def _plsa(topics: int, is_thorough: bool) -> Method:
    rule = EStepParams(steps=8, candidates=24, negligible=0.05, prior=0.0, leave_out=0.0, sparsity=0.0, own_counts=0.0)
    return Method(rule, rule, ({}, {}) if is_thorough else ({},), rule._replace(steps=20), patience=2)


def _lda(topics: int, is_thorough: bool) -> Method:
    steps = max(4, round(1.35 * math.log(topics)))  # more rival topics take longer to settle
    rule = EStepParams(steps, candidates=20, negligible=0.2, prior=1.0, leave_out=1.0, sparsity=0.7, own_counts=3.0)
    return Method(
        forming=rule,
        refining=rule._replace(steps=2 * steps, sparsity=1.0),
        closing=tuple(
            {"own_counts": own, "sparsity": rule.sparsity} for own in ((0.0, 0.0) if is_thorough else (0.5,))
        ),
        inference=rule._replace(steps=12, candidates=24, negligible=0.1, own_counts=0.0),
        patience=4,
        warm_up=6,
        training_beta=0.07,
        momentum=0.8,
    )


def _variational(topics: int, is_thorough: bool) -> Method:
    full = VBParams(steps=100, tolerance=1e-4)
    ascent = full if is_thorough else VBParams(steps=20, tolerance=2e-3)
    return Method(ascent, ascent, ({},), full, patience=2, warm_up=4)


def _gibbs(topics: int, is_thorough: bool) -> Method:
    sweeps, closing = GibbsParams(number=10, averaged=1), ({"number": 20, "averaged": 16},)
    return Method(sweeps, sweeps, closing, _lda(topics, False).inference, patience=2, warm_up=2)


_METHODS = {"lda": _lda, "lda-vb": _variational, "lda-gibbs": _gibbs, "plsa": _plsa}
