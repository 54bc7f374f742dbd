"""A fitted model, with the methods of MLlib's."""

from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.ml import Model
from pyspark.ml.functions import array_to_vector
from pyspark.ml.linalg import DenseMatrix, DenseVector
from pyspark.ml.util import DefaultParamsReader, DefaultParamsWriter, MLReadable, MLWritable
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from sparktopics.corpus.features import Features, vector_struct
from sparktopics.errors import InputError, SettingsError
from sparktopics.ml.params import TopicParams
from sparktopics.ml.priors import fixed_concentration
from sparktopics.ml.saving import read_topics, write_topics
from sparktopics.spark.failures import explained_failures
from sparktopics.spark.session import get_or_start_session
from sparktopics.storage.hadoop import locate
from sparktopics.topics.metrics import DocumentCompletion
from sparktopics.topics.model import Topics


class LDAModel(Model, TopicParams, MLReadable["LDAModel"], MLWritable):
    __module__ = "sparktopics.ml"  # saved pipelines name the class by it

    def __init__(self, topics: Topics, features: Features) -> None:
        super().__init__()
        self._topics, self._features = topics, features

    def __repr__(self) -> str:
        return f"LDAModel: uid={self.uid}, k={len(self._topics)}, numFeatures={self.vocabSize()}"

    def vocabSize(self) -> int:
        return self._features.size

    def isDistributed(self) -> bool:
        return False

    def toLocal(self) -> Self:
        return self

    def getCheckpointFiles(self) -> list[str]:
        return []

    def estimatedDocConcentration(self) -> DenseVector:
        topics = self._topics
        return DenseVector(topics.alpha.astype(np.float64) if topics.learns_alpha else fixed_concentration(self))

    def topicsMatrix(self) -> DenseMatrix:
        """vocabSize x k expected counts, with their smoothing. As in MLlib, a column does not sum to 1."""
        matrix = np.zeros((self.vocabSize(), len(self._topics)), order="F")
        matrix[self._features.indices] = self._topics.weights() / self._topics.factors()[0] / self._features.scale
        return DenseMatrix(*matrix.shape, matrix.ravel(order="F"))

    def describeTopics(self, maxTermsPerTopic: int = 10) -> DataFrame:
        """`topic`, `termIndices` and `termWeights`, the most probable first."""
        rows = [
            (topic, self._features.indices[terms].tolist(), weights.tolist())
            for topic, (terms, weights) in enumerate(self._topics.top_terms(maxTermsPerTopic))
        ]
        return get_or_start_session().createDataFrame(
            rows, "topic int, termIndices array<int>, termWeights array<double>"
        )

    def logPerplexity(self, dataset: DataFrame) -> float:
        """Minus the mean of ln p(w | d) over half of each document's tokens, given the other half."""
        return self._judged(dataset)[0]

    def logLikelihood(self, dataset: DataFrame) -> float:
        """-logPerplexity times the number of tokens, as in MLlib."""
        log_perplexity, tokens = self._judged(dataset)
        return -log_perplexity * tokens

    @explained_failures()
    def _judged(self, dataset: DataFrame) -> tuple[float, float]:
        topics, features = self._topics, self._features

        def judge(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for batch in batches:
                halves = DocumentCompletion.split(bags := features.bags(batch["vector"]), seed=0)
                sums = halves.log_likelihoods(topics).sum(), halves.unseen.row_sums().sum(), bags.row_sums().sum()
                yield pa.record_batch([[each] for each in sums], ["likelihood", "unseen", "tokens"])

        vectors = dataset.select(vector_struct(dataset, self.getFeaturesCol(), features.size).alias("vector"))
        sums = vectors.mapInArrow(judge, "likelihood double, unseen double, tokens double")
        ((likelihood, unseen, tokens),) = sums.groupBy().sum().collect()
        if not unseen:
            raise InputError("There is nothing to judge: too few of the vectors' terms are known to the model.")
        return -likelihood / unseen, tokens / features.scale

    def _transform(self, dataset: DataFrame) -> DataFrame:
        topics, features, name = self._topics, self._features, self.getTopicDistributionCol()
        if name in dataset.columns:
            raise SettingsError(f"The column {name!r} exists already. Name another with topicDistributionCol.")

        def distributions(vectors: pd.DataFrame) -> pd.Series:
            batch = pa.RecordBatch.from_pandas(vectors, Features.PARTS, preserve_index=False)
            return pd.Series(list(topics.distributions(features.bags(batch.to_struct_array()))))

        function: Any = F.pandas_udf(distributions, "array<double>")  # type: ignore[call-overload]
        vectors = array_to_vector(function(vector_struct(dataset, self.getFeaturesCol(), features.size)))
        # Later stages, such as VectorAssembler, read the vectors' size from the metadata.
        return dataset.select("*", vectors.alias(name, metadata={"ml_attr": {"num_attrs": len(topics)}}))

    def write(self) -> "_Writer":
        return _Writer(self)

    @classmethod
    def read(cls) -> "_Reader":
        return _Reader(cls)  # type: ignore[arg-type]


class _Writer(DefaultParamsWriter):
    def saveImpl(self, path: str) -> None:
        super().saveImpl(path)
        model: Any = self.instance
        write_topics(locate(self.sparkSession, path) / "data", model._topics, model._features)


class _Reader(DefaultParamsReader):
    def load(self, path: str) -> LDAModel:
        model = LDAModel(*read_topics(locate(self.sparkSession, path) / "data"))
        metadata = self.loadMetadata(path, self.sc)
        self.getAndSetParams(model._resetUid(metadata["uid"]), metadata)
        return model
