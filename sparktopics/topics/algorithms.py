"""The topic models that a user can choose, by name. docs/methods.md and docs/papers.md describe them.

Scoring imports all of them and does without SciPy, which is slow to import. So their modules import SciPy inside the
functions that train.
"""

from sparktopics.topics.gibbs import GibbsLda
from sparktopics.topics.interface import TopicModel
from sparktopics.topics.lda import CollapsedLda
from sparktopics.topics.plsa import Plsa
from sparktopics.topics.vb import VariationalLda

TOPIC_MODELS: dict[str, type[TopicModel]] = {
    CollapsedLda.name: CollapsedLda,
    VariationalLda.name: VariationalLda,
    GibbsLda.name: GibbsLda,
    Plsa.name: Plsa,
}


def choose_model(name: str, topic_count: int, effort: str = "standard") -> TopicModel:
    """Return the topic model called `name`, set up for so many topics and for a value of `training.effort`."""
    return TOPIC_MODELS[name](topic_count, is_thorough=effort == "thorough")
