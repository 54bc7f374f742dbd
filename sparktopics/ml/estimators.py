"""The `pyspark.ml` estimators, which fit topics to a column of count vectors."""

from typing import Any, ClassVar, Self

import numpy as np
from pyspark.ml import Estimator
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame
from typing_extensions import override

from sparktopics.config.limits import MAX_TOPICS
from sparktopics.config.sources import validate
from sparktopics.corpus.vectors import vector_corpus
from sparktopics.errors import SettingsError
from sparktopics.ml.models import LDAModel
from sparktopics.ml.params import NO_EFFECT, TopicParams, setter
from sparktopics.ml.priors import priors_of
from sparktopics.progress import Progress, log
from sparktopics.spark.executors import check_executors
from sparktopics.spark.failures import explained_failures
from sparktopics.spark.session import check_classic
from sparktopics.topics.priors import Priors
from sparktopics.training.trainer import train


class _TopicEstimator(Estimator[LDAModel], TopicParams, DefaultParamsReadable, DefaultParamsWritable):
    """What `LDA` and `PLSA` share, which is all but the model's name and its priors."""

    #: The value of the setting `model`.
    _KIND: ClassVar[str]

    def __init__(self, **params: Any) -> None:
        super().__init__()
        self.setParams(**params)

    def setParams(self, **params: Any) -> Self:
        """Set several parameters at once.

        Args:
            **params: The keywords of `pyspark.ml.clustering.LDA`. A value of None leaves its parameter as it is.

        Returns:
            This estimator.

        Raises:
            SettingsError: There is no parameter of that name.
            TypeError: A value is not of its parameter's type.
        """
        known = [param.name for param in self.params]
        for name in params:
            if name not in known:
                raise SettingsError.for_unknown("parameter", name, known)
        return self._set(**{name: value for name, value in params.items() if value is not None})

    setK = setter("k", f"The number of topics, from 1 to {MAX_TOPICS:,}.")
    setMaxIter = setter("maxIter", "A cap on the rounds of training, which ends sooner once perplexity settles.")
    setDocConcentration = setter("docConcentration", "The prior of mixtures: a list of one value, or of k.")
    setOptimizeDocConcentration = setter("optimizeDocConcentration", "Whether the prior of mixtures is learnt.")
    setTopicConcentration = setter("topicConcentration", "The symmetric prior of a topic's terms.")
    setOptimizer = setter("optimizer", "`online` or `em`, which only says how concentrations are read.")
    setCheckpointInterval = setter("checkpointInterval", NO_EFFECT)
    setKeepLastCheckpoint = setter("keepLastCheckpoint", NO_EFFECT)
    setLearningDecay = setter("learningDecay", NO_EFFECT)
    setLearningOffset = setter("learningOffset", NO_EFFECT)
    setSubsamplingRate = setter("subsamplingRate", NO_EFFECT)

    @override
    @explained_failures()
    def _fit(self, dataset: DataFrame) -> LDAModel:
        check_classic(dataset)
        k = self.getK()
        if not 1 <= k <= MAX_TOPICS:
            raise SettingsError(f"k cannot be {k}. It is a whole number from 1 to {MAX_TOPICS}.")
        priors = self._priors()
        check_executors(dataset.sparkSession)
        seed = self.getSeed() % 2**63  # MLlib's seeds may be negative
        settings = validate({"model": self._KIND, "seed": seed, "training.max_rounds": max(self.getMaxIter(), 1)})

        with vector_corpus(dataset, self.getFeaturesCol(), settings) as (corpus, features):
            if priors is not None:
                priors = priors.scaled(features.scale)
            topics = train(corpus, k, settings, Progress(), priors=priors).topics

        # Topics that were each given a prior of their own keep the order of those.
        has_asymmetric_prior = priors is not None and priors.alpha is not None and np.ptp(priors.alpha) > 0
        if not has_asymmetric_prior:
            topics = topics.by_prevalence()
        return self._copyValues(LDAModel(topics, features)._resetUid(self.uid))

    def _priors(self) -> Priors | None:
        """Return the priors that the parameters ask for, or None if the model has none."""
        return priors_of(self)


class LDA(_TopicEstimator):
    """Latent Dirichlet allocation, as by `--model lda`, in place of `pyspark.ml.clustering.LDA`.

    `fit(dataset)` returns an `LDAModel`. It raises `SettingsError` for an impossible `k` or concentration, and
    `InputError` if the column of features is missing or empty, or has vectors of several sizes, or a negative or NaN
    value.

    Args:
        **params: The keywords of MLlib's estimator, such as `k`, `maxIter`, `seed`, `featuresCol`, `docConcentration`
            and `topicConcentration`. Each has a setter that describes it.

    Raises:
        SettingsError: There is no parameter of that name.
        TypeError: A value is not of its parameter's type.
    """

    __module__ = "sparktopics.ml"  # saved pipelines name the class by it
    _KIND = "lda"


class PLSA(_TopicEstimator):
    """Probabilistic latent semantic analysis, as by `--model plsa`.

    It has the parameters, result and errors of `LDA`. PLSA has no priors, so `fit` only warns of a concentration.
    """

    __module__ = "sparktopics.ml"  # saved pipelines name the class by it
    _KIND = "plsa"

    @override
    def _priors(self) -> None:
        for name in ("docConcentration", "topicConcentration"):
            if self.isSet(name):
                log.warning("%s has no effect on PLSA, which has no priors. Use LDA to give one.", name)
