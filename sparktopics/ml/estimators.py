"""Fitting topics to a column of count vectors."""

from typing import Any, ClassVar, Self

import numpy as np
from pyspark.ml import Estimator
from pyspark.ml.util import DefaultParamsReadable, DefaultParamsWritable
from pyspark.sql import DataFrame

from sparktopics.config.limits import MAX_TOPICS
from sparktopics.config.sources import validate
from sparktopics.corpus.vectors import vector_corpus
from sparktopics.errors import SettingsError
from sparktopics.ml.models import LDAModel
from sparktopics.ml.params import TopicParams, setter
from sparktopics.ml.priors import priors_of
from sparktopics.progress import Progress, log
from sparktopics.spark.executors import check_executors
from sparktopics.spark.failures import explained_failures
from sparktopics.spark.session import check_classic
from sparktopics.topics.priors import Priors
from sparktopics.training.loop import train


class _TopicEstimator(Estimator[LDAModel], TopicParams, DefaultParamsReadable, DefaultParamsWritable):
    _KIND: ClassVar[str]

    def __init__(self, **params: Any) -> None:
        """Takes the keywords of `pyspark.ml.clustering.LDA`."""
        super().__init__()
        self.setParams(**params)

    def setParams(self, **params: Any) -> Self:
        if unknown := [name for name in params if name not in (known := [param.name for param in self.params])]:
            raise SettingsError.for_unknown("parameter", unknown[0], known)
        return self._set(**{name: value for name, value in params.items() if value is not None})

    setK = setter("k")
    setMaxIter = setter("maxIter")
    setCheckpointInterval = setter("checkpointInterval")
    setDocConcentration = setter("docConcentration")
    setKeepLastCheckpoint = setter("keepLastCheckpoint")
    setLearningDecay = setter("learningDecay")
    setLearningOffset = setter("learningOffset")
    setOptimizeDocConcentration = setter("optimizeDocConcentration")
    setOptimizer = setter("optimizer")
    setSubsamplingRate = setter("subsamplingRate")
    setTopicConcentration = setter("topicConcentration")

    @explained_failures()
    def _fit(self, dataset: DataFrame) -> LDAModel:
        check_classic(dataset)
        if not 1 <= self.getK() <= MAX_TOPICS:
            raise SettingsError(f"k cannot be {self.getK()}. It is a whole number from 1 to {MAX_TOPICS}.")
        chosen = {"model": self._KIND, "seed": self.getSeed() % 2**63, "training.max_rounds": max(self.getMaxIter(), 1)}
        priors = self._priors()
        check_executors(dataset.sparkSession)
        with vector_corpus(dataset, self.getFeaturesCol(), settings := validate(chosen)) as (corpus, features):
            priors = priors and priors.scaled(features.scale)
            topics = train(corpus, self.getK(), settings, Progress(), priors=priors).topics
        is_ordered = priors and priors.alpha is not None and np.ptp(priors.alpha) > 0  # each topic has its own prior
        topics = topics if is_ordered else topics.by_prevalence()
        return self._copyValues(LDAModel(topics, features)._resetUid(self.uid))

    def _priors(self) -> Priors | None:
        return priors_of(self)


class LDA(_TopicEstimator):
    """Latent Dirichlet allocation, as by `--model lda`."""

    __module__ = "sparktopics.ml"  # saved pipelines name the class by it
    _KIND = "lda"


class PLSA(_TopicEstimator):
    """Probabilistic latent semantic analysis, as by `--model plsa`."""

    __module__ = "sparktopics.ml"
    _KIND = "plsa"

    def _priors(self) -> None:
        for name in filter(self.isSet, ("docConcentration", "topicConcentration")):
            log.warning("%s has no effect on PLSA, which has no priors. Use LDA to give one.", name)
