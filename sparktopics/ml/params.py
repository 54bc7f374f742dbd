"""The parameters that the estimators and the model share. They are MLlib's own, so names, types and getters match."""

from collections.abc import Callable
from typing import Any, TypeVar

from pyspark.ml.clustering import _LDAParams

from sparktopics.config.settings import TrainingSettings

Holder = TypeVar("Holder", bound="TopicParams")

#: The description of a parameter that is there only so that programs for MLlib run.
NO_EFFECT = "Accepted for compatibility with MLlib, with no effect."


def setter(name: str, description: str) -> Callable[[Holder, Any], Holder]:
    """Make the method that sets the parameter `name`, with a docstring that gives the value's `description`."""

    def set_value(self: Holder, value: Any) -> Holder:
        return self._set(**{name: value})

    set_value.__doc__ = f"""Set `{name}`.

        Args:
            value: {description}

        Returns:
            This instance.

        Raises:
            TypeError: The value is not of the parameter's type.
        """
    return set_value


class TopicParams(_LDAParams):
    """MLlib's LDA parameters, with this package's defaults and the setters that a fitted model has too."""

    def __init__(self) -> None:
        super().__init__()
        # Training stops by itself, so the cap is a high one. MLlib's default seed differs between processes.
        self._setDefault(maxIter=TrainingSettings().max_rounds, seed=0)

    setFeaturesCol = setter("featuresCol", "The column of term counts: vectors, or arrays of numbers.")
    setSeed = setter("seed", "The random seed of training.")
    setTopicDistributionCol = setter("topicDistributionCol", "The column that `transform` adds.")
