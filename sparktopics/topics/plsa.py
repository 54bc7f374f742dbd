"""The model `plsa`: probabilistic latent semantic analysis, trained by Hofmann's EM."""

from dataclasses import dataclass

from typing_extensions import override

from sparktopics.kernels.document import EStepParams
from sparktopics.topics.em import SparseTopicModel
from sparktopics.topics.interface import ScheduleParams


@dataclass(frozen=True)
class PlsaConstants:
    """The tunable numbers of `plsa`."""

    #: Steps that fit one document in a round. More fit it more closely, and take longer.
    steps: int = 8
    #: The same when a mixture is inferred. That is done once, so it can afford more.
    inference_steps: int = 20
    #: Topics offered to the shortest document. More miss fewer of its topics, and slow every step.
    candidates: int = 24
    #: A topic with fewer expected tokens leaves a document. Higher is quicker, and loses weak topics.
    negligible_tokens: float = 0.05
    #: Rounds without progress that end the forming. More get past a plateau, and waste rounds at the end.
    patience: int = 2
    #: Closing rounds at thorough effort, in place of one. Each fits the held-out documents better, for one more pass.
    thorough_closing_rounds: int = 2


PLSA = PlsaConstants()


class Plsa(SparseTopicModel):
    """PLSA, which has no prior: its `alpha` is only a Dirichlet that was fitted to its mixtures."""

    name = "plsa"
    schedule = ScheduleParams(PLSA.patience)
    mixtures_include_prior = False

    @property
    @override
    def forming(self) -> EStepParams:
        return EStepParams(
            steps=PLSA.steps,
            candidates=PLSA.candidates,
            negligible=PLSA.negligible_tokens,
            prior=0.0,
            leave_out=0.0,
            sparsity=0.0,
            own_counts=0.0,
        )

    @override
    def closing(self, params: EStepParams) -> list[EStepParams]:
        return [params] * (PLSA.thorough_closing_rounds if self.is_thorough else 1)

    @property
    @override
    def inference(self) -> EStepParams:
        return self.forming._replace(steps=PLSA.inference_steps)
