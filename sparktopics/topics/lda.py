"""The default model, `lda`: latent Dirichlet allocation, with an E-step that keeps nothing between rounds.

Within a document the E-step is zero-order collapsed variational Bayes (CVB0). docs/methods.md lists what is changed
from that, and why.
"""

import math
from dataclasses import dataclass

from typing_extensions import override

from sparktopics.kernels.document import EStepParams
from sparktopics.topics.em import SparseTopicModel
from sparktopics.topics.interface import ScheduleParams


@dataclass(frozen=True)
class LdaConstants:
    """The tunable numbers of `lda`."""

    #: Steps that fit one document, per unit of ln K, since more rival topics take longer to settle. More fit it more
    #: closely, and take longer.
    steps_per_log_topics: float = 1.35
    #: The fewest steps, with the same trade.
    min_steps: int = 4
    #: Refining takes this many times the steps. It has few rounds, but they are on the largest samples.
    refining_steps_factor: int = 2
    #: Topics offered to the shortest document. More miss fewer of its topics, and slow every step.
    candidates: int = 20
    #: A topic with fewer expected tokens leaves a document. Higher is quicker, and loses weak topics.
    negligible_tokens: float = 0.2
    #: Tokens taken from each of a document's topics. Higher keeps a short document to fewer topics, as a sampler
    #: would, and loses its minor ones.
    sparsity: float = 0.7
    #: The same while refining.
    refining_sparsity: float = 1.0
    #: How many times a document's own counts are taken out of the topics. Higher frees a rare term from the topic
    #: where it started, and strays further from LDA's own fixed point.
    own_counts: float = 3.0
    #: The same for each closing round, at standard and at thorough effort. Each entry costs a pass over the corpus.
    closing_own_counts: tuple[float, ...] = (0.5,)
    thorough_closing_own_counts: tuple[float, ...] = (0.0, 0.0)
    #: `steps`, `candidates` and `negligible_tokens` for inference, which is done once and so can afford more care.
    inference_steps: int = 12
    inference_candidates: int = 24
    inference_negligible_tokens: float = 0.1
    #: Rounds without progress that end the forming. More get past a plateau, and waste rounds at the end.
    patience: int = 4
    #: First rounds that are not judged, as perplexity rises while topics sharpen. Fewer risk stopping in that rise.
    warm_up: int = 6
    #: Further pseudo-counts per term while training. Higher lets terms change topic, and blurs the topics.
    training_beta: float = 0.07
    #: The share of a round's move that is made again. Higher saves rounds, and risks overshooting.
    momentum: float = 0.8


LDA = LdaConstants()


class CollapsedLda(SparseTopicModel):
    """LDA whose cost grows slowly with the number of topics, and which can form its topics on a sample."""

    name = "lda"
    schedule = ScheduleParams(LDA.patience, LDA.warm_up, LDA.training_beta, LDA.momentum)

    @property
    @override
    def forming(self) -> EStepParams:
        return EStepParams(
            steps=max(LDA.min_steps, round(LDA.steps_per_log_topics * math.log(self.topic_count))),
            candidates=LDA.candidates,
            negligible=LDA.negligible_tokens,
            prior=1.0,
            leave_out=1.0,
            sparsity=LDA.sparsity,
            own_counts=LDA.own_counts,
        )

    @property
    @override
    def refining(self) -> EStepParams:
        forming = self.forming
        return forming._replace(steps=LDA.refining_steps_factor * forming.steps, sparsity=LDA.refining_sparsity)

    @override
    def closing(self, params: EStepParams) -> list[EStepParams]:
        by_round = LDA.thorough_closing_own_counts if self.is_thorough else LDA.closing_own_counts
        return [params._replace(own_counts=own_counts, sparsity=LDA.sparsity) for own_counts in by_round]

    @override
    def refitting(self, params: EStepParams) -> EStepParams:
        # The terms have found their topics, so they need no more freeing than in a closing round.
        return self.closing(params)[0]

    @property
    @override
    def inference(self) -> EStepParams:
        return self.forming._replace(
            steps=LDA.inference_steps,
            candidates=LDA.inference_candidates,
            negligible=LDA.inference_negligible_tokens,
            own_counts=0.0,
        )
