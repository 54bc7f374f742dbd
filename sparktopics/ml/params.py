"""MLlib's own parameters, so that names, types and getters are the same."""

from collections.abc import Callable
from typing import Any, TypeVar

from pyspark.ml.clustering import _LDAParams

from sparktopics.config.settings import TrainingSettings

Holder = TypeVar("Holder", bound="TopicParams")


def setter(name: str) -> Callable[[Holder, Any], Holder]:
    def set_value(self: Holder, value: Any) -> Holder:
        return self._set(**{name: value})

    set_value.__doc__ = f"Sets the value of `{name}`."
    return set_value


class TopicParams(_LDAParams):
    def __init__(self) -> None:
        super().__init__()
        # Training stops by itself, so the cap is a high one. MLlib's default seed differs between processes.
        self._setDefault(maxIter=TrainingSettings().max_rounds, seed=0)

    setFeaturesCol = setter("featuresCol")
    setSeed = setter("seed")
    setTopicDistributionCol = setter("topicDistributionCol")
