"""The estimators and the models that they fit. Both are in one file, so that each model is fitted once."""

import inspect

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpora import matched_distances, planted, rows_of
from pyspark.ml import Pipeline, PipelineModel, clustering
from pyspark.ml.classification import NaiveBayes
from pyspark.ml.evaluation import MulticlassClassificationEvaluator
from pyspark.ml.feature import CountVectorizer, Normalizer, Tokenizer, VectorAssembler
from pyspark.ml.linalg import Vectors, VectorUDT
from pyspark.ml.tuning import CrossValidator, ParamGridBuilder
from pyspark.sql.types import StructType

import sparktopics
from sparktopics import InputError, LibraryError, SettingsError
from sparktopics.corpus.features import Features
from sparktopics.ml import LDA, PLSA, LDAModel, LocalLDAModel
from sparktopics.topics.metrics import DocumentCompletion

BAGS, PHI = planted(documents=400, terms=60, topics=3, length=50)


def sparse_vector(counts):
    return Vectors.sparse(len(counts), np.flatnonzero(counts), counts[counts > 0])


def to_dataframe(spark, vectors):
    rows = spark.sparkContext.parallelize(list(enumerate(vectors)), 1)
    return spark.createDataFrame(rows, StructType().add("id", "long").add("features", VectorUDT()))


def phi_of(model):
    """K x W."""
    counts = model.topicsMatrix().toArray()
    return (counts / counts.sum(0)).T


def tokens_to_mixtures(model, frame):
    return np.array([row[0].toArray() for row in model.transform(frame).select("topicDistribution").collect()])


def missing_members(ours, mllib_class):
    return [name for name in dir(mllib_class) if not name.startswith("_") and not hasattr(ours, name)]


@pytest.fixture(scope="module")
def vectors(spark, tmp_path_factory):
    """Sparse and dense by turns. They are read from Parquet, since each pass over Python's rows needs a worker."""
    path = str(tmp_path_factory.mktemp("ml") / "vectors")
    mixed = [Vectors.dense(counts) if index % 2 else sparse_vector(counts) for index, counts in enumerate(BAGS)]
    to_dataframe(spark, mixed).write.parquet(path)
    return spark.read.parquet(path)


@pytest.fixture(scope="module")
def model(vectors):
    return sparktopics.ml.LDA(k=3, optimizer="em", docConcentration=[1.1], seed=-7).fit(vectors)


def test_the_estimator_has_mllibs_parameters(spark):
    assert [param.name for param in LDA().params] == [param.name for param in clustering.LDA().params]


def test_the_estimator_has_mllibs_methods():
    assert missing_members(LDA(), clustering.LDA) == []


def test_the_model_has_mllibs_methods(model):
    assert missing_members(model, clustering.LocalLDAModel) == []


def test_mllibs_defaults_are_accepted_and_setters_chain():
    defaults = {name: each.default for name, each in inspect.signature(clustering.LDA).parameters.items()}
    assert LDA(**defaults).setK(4).setLearningDecay(0.6).getK() == 4


def test_a_misspelt_parameter_is_refused_with_a_suggestion():
    with pytest.raises(SettingsError, match=r"no parameter 'maxiter'\. Did you mean maxIter\?"):
        LDA(maxiter=3)


def test_the_topics_matrix_holds_the_planted_topics_as_counts(model):
    counts = model.topicsMatrix().toArray()
    assert counts.shape == (60, 3)
    assert counts.sum() == pytest.approx(BAGS.sum(), rel=0.01)
    distances, _ = matched_distances(phi_of(model), PHI)
    assert distances.max() < 0.05


def test_topics_are_described_by_their_most_probable_terms(model):
    phi = phi_of(model)
    for topic, indices, weights in model.describeTopics(4).collect():
        assert indices == np.argsort(-phi[topic])[:4].tolist()
        assert weights == pytest.approx(phi[topic, indices], rel=1e-4)


def test_the_model_reports_how_it_was_fitted(model):
    assert model.vocabSize() == 60
    assert model.estimatedDocConcentration().toArray() == pytest.approx([1.1] * 3)
    assert model.getK() == 3
    assert model.getOptimizer() == "em"
    assert model.isDistributed() is False


def test_transform_gives_whole_mixtures_to_dense_and_sparse_vectors_alike(spark, model):
    last_topic = np.rint(model.topicsMatrix().toArray()[:, 2] / 50)
    frame = to_dataframe(spark, [Vectors.dense(last_topic), sparse_vector(last_topic), Vectors.sparse(60, {}), None])
    dense, sparse, empty, null = tokens_to_mixtures(model, frame)
    assert dense.tolist() == sparse.tolist()
    assert dense.sum() == pytest.approx(1)
    assert dense[2] > 0.95
    assert dense.min() > 0
    assert empty.tolist() == [0, 0, 0]
    assert null.tolist() == [0, 0, 0]


def test_later_stages_can_read_the_size_of_the_mixtures(model, vectors):
    assembler = VectorAssembler(inputCols=["topicDistribution"], outputCol="all", handleInvalid="keep")
    assembled = assembler.transform(model.transform(vectors)).select("all").collect()
    assert {len(row.all) for row in assembled} == {3}


def test_perplexity_and_likelihood_match_numpy(model, vectors):
    topics = model._topics
    halves = DocumentCompletion.split(model._features.renumbered(rows_of(BAGS)), seed=0)
    unseen = halves.unseen.to_dense(len(model._features.indices))
    gamma = topics.infer(halves.seen).to_dense(3) + topics.alpha
    theta = gamma / gamma.sum(1, keepdims=True)
    expected = -(unseen * np.log(theta @ topics.weights().T)).sum() / unseen.sum()
    assert model.logPerplexity(vectors) == pytest.approx(expected, rel=0.01)
    assert model.logLikelihood(vectors) == pytest.approx(-expected * BAGS.sum(), rel=0.01)


def test_weights_below_one_and_another_order_serve_as_well(vectors):
    shares = Normalizer(p=1, inputCol="features", outputCol="shares").transform(vectors.repartition(5))
    distances, _ = matched_distances(phi_of(PLSA(k=3, featuresCol="shares").fit(shares)), PHI)
    assert distances.max() < 0.1


@pytest.mark.parametrize(
    ("size", "indices", "values", "message"),
    [
        (61, [60], [1], "has 61 entries, but the vocabulary has 60. Is it from another"),
        (60, [60], [1], "has the index 60, but the vocabulary has 60 terms"),
        (60, [-1], [1], "has the index -1"),
        (60, [1, 2], [1], "not as many indices as values"),
        (60, [1], [-1], "has the value -1.0"),
        (60, [1], [np.nan], "has the value nan"),
    ],
)
def test_a_malformed_vector_is_refused_before_it_reaches_a_kernel(model, size, indices, values, message):
    malformed = pa.array([(size, indices, values)], pa.struct(Features.PARTS))
    with pytest.raises(InputError, match=message):
        model._features.bags(malformed)


def test_without_a_concentration_the_planted_prior_is_learnt(vectors):
    learnt = LDA(k=3).fit(vectors)
    assert learnt.estimatedDocConcentration().toArray() == pytest.approx([0.1] * 3, abs=0.06)
    assert tokens_to_mixtures(learnt, vectors).min(1).mean() < 0.01


def test_given_concentrations_shape_the_model_and_outlast_saving(vectors, tmp_path):
    LDA(k=3, docConcentration=[20, 30, 10], topicConcentration=5).fit(vectors).save(str(tmp_path / "model"))
    loaded = LDAModel.load(str(tmp_path / "model"))
    assert loaded.estimatedDocConcentration().tolist() == [20, 30, 10]
    assert loaded._topics.alpha.tolist() == [20, 30, 10]
    assert loaded.topicsMatrix().toArray()[loaded._features.indices].min() == pytest.approx(5, abs=0.01)
    assert tokens_to_mixtures(loaded, vectors).min(1).mean() > 0.1


@pytest.fixture(scope="module")
def texts(spark, themed, tmp_path_factory):
    """The English texts, labelled by which of their two themes they have."""
    rows = [{"text": row["text"], "label": float(row["theme"] == "sky")} for row in themed if row["language"] == "en"]
    path = tmp_path_factory.mktemp("ml") / "texts.parquet"
    pq.write_table(pa.Table.from_pylist(rows), path)
    return spark.read.parquet(str(path))


@pytest.fixture(scope="module")
def cross_validated(texts, tmp_path_factory):
    """A pipeline from texts to labels, saved and loaded unfitted, and then tuned over one topic and two."""
    path = str(tmp_path_factory.mktemp("ml") / "unfitted")
    stages = [
        Tokenizer(inputCol="text", outputCol="words"),
        CountVectorizer(inputCol="words", outputCol="features"),
        LDA(maxIter=3, topicDistributionCol="topics"),
        NaiveBayes(featuresCol="topics"),
    ]
    Pipeline(stages=stages).save(path)
    pipeline = Pipeline.load(path)
    grid = ParamGridBuilder().addGrid(pipeline.getStages()[2].k, [1, 2]).build()
    evaluator = MulticlassClassificationEvaluator(metricName="accuracy")
    return CrossValidator(
        estimator=pipeline, estimatorParamMaps=grid, evaluator=evaluator, numFolds=2, parallelism=2, seed=0
    ).fit(texts)


def test_cross_validation_finds_the_number_of_topics(cross_validated):
    accuracy_of_one, accuracy_of_two = cross_validated.avgMetrics
    assert accuracy_of_one < 0.7
    assert accuracy_of_two == 1
    assert cross_validated.bestModel.stages[2].getK() == 2


def test_a_fitted_pipeline_is_the_same_after_loading_unless_it_is_damaged(cross_validated, texts, tmp_path):
    cross_validated.bestModel.write().overwrite().save(str(tmp_path / "fitted"))
    loaded = PipelineModel.load(str(tmp_path / "fitted"))
    expected = cross_validated.transform(texts).select("topics").collect()
    assert loaded.transform(texts).select("topics").collect() == expected

    (part,) = tmp_path.glob("fitted/stages/2_*/data/part-*")
    part.write_bytes(part.read_bytes()[:-1])
    with pytest.raises(LibraryError, match="is damaged"):
        LocalLDAModel.load(str(part.parents[1]))


# Last, because a task that fails ends its Python worker, and the next one takes seconds to start.
def test_bad_input_is_refused_through_spark_too(spark, model, vectors):
    other = to_dataframe(spark, [Vectors.sparse(61, {60: 1})])
    with pytest.raises(InputError, match="another vocabulary"):
        model.logPerplexity(other)
    with pytest.raises(Exception, match="another vocabulary"):  # Spark's own, as the result is lazy
        model.transform(other).collect()
    with pytest.raises(InputError, match="another vocabulary"):
        LDA().fit(vectors.union(other))
    with pytest.raises(InputError, match="holds no vector"):
        LDA().fit(vectors.limit(0))
    with pytest.raises(InputError, match="the columns are: id, features"):
        LDA(featuresCol="counts").fit(vectors)
    assert not spark.sparkContext._jsc.getPersistentRDDs()
