"""The fitted `pyspark.ml` model, with the methods of MLlib's `LDAModel`."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.ml import Model
from pyspark.ml.functions import array_to_vector
from pyspark.ml.linalg import DenseMatrix, DenseVector
from pyspark.ml.util import DefaultParamsReader, DefaultParamsWriter, MLReadable, MLWritable
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from typing_extensions import override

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


class _Fit(NamedTuple):
    """How well a model predicts a dataset."""

    log_perplexity: float
    tokens: float  # of known terms, in the units of the dataset's vectors


class LDAModel(Model, TopicParams, MLReadable["LDAModel"], MLWritable):
    """The topics that `LDA` or `PLSA` fitted. Get one from their `fit`, or from `LDAModel.load(path)`.

    `transform(dataset)` returns the dataset with the column `topicDistributionCol` added: each document's mean mixture,
    as a dense vector that sums to 1. A vector that is null, or has no known term, gets zeros. It raises `SettingsError`
    if that column exists already, and `InputError` if `featuresCol` is missing or holds no vectors. The result is lazy,
    so a bad vector fails later, as Spark's own exception.

    `load` raises `LibraryError` if the model's files are damaged, of a newer release, or saved by MLlib.
    """

    __module__ = "sparktopics.ml"  # saved pipelines name the class by it

    def __init__(self, topics: Topics, features: Features) -> None:
        super().__init__()
        self._topics = topics
        self._features = features

    def __repr__(self) -> str:
        return f"LDAModel: uid={self.uid}, k={len(self._topics)}, numFeatures={self.vocabSize()}"

    def vocabSize(self) -> int:
        """Return the size of the vectors that the model was fitted to, including indices that none of them used."""
        return self._features.size

    def isDistributed(self) -> bool:
        """Return False: the driver holds every model, whichever optimizer was named."""
        return False

    def toLocal(self) -> Self:
        """Return this model, which is local already."""
        return self

    def getCheckpointFiles(self) -> list[str]:
        """Return an empty list: fitting leaves no checkpoints."""
        return []

    def estimatedDocConcentration(self) -> DenseVector:
        """Return the Dirichlet prior of a document's mixture.

        Returns:
            A value for each topic: the learnt one, or else the fixed `docConcentration`. For PLSA, which has no prior,
            they are those of a Dirichlet fitted to its mixtures.
        """
        if self._topics.learns_alpha:
            return DenseVector(self._topics.alpha.astype(np.float64))
        return DenseVector(fixed_concentration(self))

    def topicsMatrix(self) -> DenseMatrix:
        """Return the topics as one dense matrix, on the driver.

        Returns:
            `vocabSize` x k: each term's expected count in each topic, with its smoothing. As in MLlib, a column does
            not sum to 1. An index that training never saw has zeros.
        """
        counts_to_phi, _ = self._topics.factors()
        matrix = np.zeros((self.vocabSize(), len(self._topics)), order="F")
        matrix[self._features.indices] = self._topics.weights() / counts_to_phi / self._features.scale
        return DenseMatrix(*matrix.shape, matrix.ravel(order="F"))

    def describeTopics(self, maxTermsPerTopic: int = 10) -> DataFrame:
        """List each topic's most probable terms.

        Args:
            maxTermsPerTopic: The most terms to list for a topic.

        Returns:
            A row for each `topic`, with `termIndices` into the vectors and their probabilities as `termWeights`, the
            most probable first.
        """
        rows = [
            (topic, self._features.indices[terms].tolist(), weights.tolist())
            for topic, (terms, weights) in enumerate(self._topics.top_terms(maxTermsPerTopic))
        ]
        schema = "topic int, termIndices array<int>, termWeights array<double>"
        return get_or_start_session().createDataFrame(rows, schema)

    def logPerplexity(self, dataset: DataFrame) -> float:
        """Measure how well the model predicts half of each document's tokens, given the other half.

        MLlib gives a bound instead, so its figures cannot be compared with these.

        Args:
            dataset: Documents, with their count vectors in `featuresCol`.

        Returns:
            Minus the mean of ln p(w | d) over the predicted tokens. Lower is better.

        Raises:
            InputError: The column is missing, a vector has another size or a negative or NaN value, or too few of the
                terms are known to the model.
        """
        return self._measure_fit(dataset).log_perplexity

    def logLikelihood(self, dataset: DataFrame) -> float:
        """Estimate the log-likelihood of a dataset.

        Args:
            dataset: Documents, with their count vectors in `featuresCol`.

        Returns:
            Minus `logPerplexity` times the number of known tokens, as in MLlib. Higher is better.

        Raises:
            InputError: As for `logPerplexity`.
        """
        fit = self._measure_fit(dataset)
        return -fit.log_perplexity * fit.tokens

    @explained_failures()
    def _measure_fit(self, dataset: DataFrame) -> _Fit:
        # Locals, so that the tasks are not sent the whole model object.
        topics = self._topics
        features = self._features

        def sum_batches(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            for batch in batches:
                bags = features.bags(batch["vector"])
                halves = DocumentCompletion.split(bags, seed=0)
                yield pa.RecordBatch.from_pydict(
                    {
                        "log_likelihood": [halves.log_likelihoods(topics).sum()],
                        "predicted_tokens": [halves.unseen.row_sums().sum()],
                        "tokens": [bags.row_sums().sum()],
                    }
                )

        vectors = dataset.select(vector_struct(dataset, self.getFeaturesCol(), features.size).alias("vector"))
        sums = vectors.mapInArrow(sum_batches, "log_likelihood double, predicted_tokens double, tokens double")
        (totals,) = sums.agg(*(F.sum(name).alias(name) for name in sums.columns)).collect()
        if not totals.predicted_tokens:
            raise InputError("There is nothing to judge: too few of the vectors' terms are known to the model.")
        return _Fit(-totals.log_likelihood / totals.predicted_tokens, totals.tokens / features.scale)

    @override
    def _transform(self, dataset: DataFrame) -> DataFrame:
        name = self.getTopicDistributionCol()
        if name in dataset.columns:
            raise SettingsError(f"The column {name!r} exists already. Name another with topicDistributionCol.")
        topics = self._topics
        features = self._features

        def distributions(vectors: pd.DataFrame) -> pd.Series:
            batch = pa.RecordBatch.from_pandas(vectors, Features.PARTS, preserve_index=False)
            return pd.Series(list(topics.distributions(features.bags(batch.to_struct_array()))))

        infer: Any = F.pandas_udf(distributions, "array<double>")  # type: ignore[call-overload]
        mixtures = array_to_vector(infer(vector_struct(dataset, self.getFeaturesCol(), features.size)))
        # Later stages, such as VectorAssembler, read the vectors' size from the metadata.
        return dataset.select("*", mixtures.alias(name, metadata={"ml_attr": {"num_attrs": len(topics)}}))

    @override
    def write(self) -> "_Writer":
        return _Writer(self)

    @classmethod
    @override
    def read(cls) -> "_Reader":
        return _Reader(cls)  # type: ignore[arg-type]


class _Writer(DefaultParamsWriter):
    """Saves the parameters as Spark does, and the topics in the folder `data` beside them."""

    @override
    def saveImpl(self, path: str) -> None:
        super().saveImpl(path)
        model: Any = self.instance
        write_topics(locate(self.sparkSession, path) / "data", model._topics, model._features)


class _Reader(DefaultParamsReader):
    """Loads what `_Writer` saved."""

    @override
    def load(self, path: str) -> LDAModel:
        model = LDAModel(*read_topics(locate(self.sparkSession, path) / "data"))
        metadata = self.loadMetadata(path, self.sc)
        self.getAndSetParams(model._resetUid(metadata["uid"]), metadata)
        return model
