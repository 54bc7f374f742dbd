import inspect

import numpy as np
import pyarrow as pa
import pytest
from corpora import matched_distances, planted, rows_of
from pyspark.ml import Pipeline, PipelineModel, clustering
from pyspark.ml.classification import NaiveBayes
from pyspark.ml.evaluation import MulticlassClassificationEvaluator
from pyspark.ml.feature import CountVectorizer, Normalizer, Tokenizer, VectorAssembler
from pyspark.ml.linalg import Vectors
from pyspark.ml.tuning import CrossValidator, ParamGridBuilder

import sparktopics
from sparktopics import InputError, LibraryError, SettingsError
from sparktopics.corpus.features import Features
from sparktopics.ml import LDA, PLSA, LocalLDAModel
from sparktopics.ml.priors import priors_of
from sparktopics.topics.metrics import DocumentCompletion

BAGS, PHI = planted(documents=400, terms=60, topics=3, length=50)


def to_dataframe(spark, vectors):
    return spark.createDataFrame(list(enumerate(vectors)), ["id", "features"])


def sparse(row):
    return Vectors.sparse(len(row), np.flatnonzero(row), row[row > 0])


@pytest.fixture(scope="module")
def vectors(spark):
    return to_dataframe(spark, [(Vectors.dense if n % 2 else sparse)(row) for n, row in enumerate(BAGS)])


@pytest.fixture(scope="module")
def model(vectors):
    return sparktopics.ml.LDA(k=3, optimizer="em", docConcentration=[1.1], seed=-7).fit(vectors)


def test_it_has_mllibs_parameters_and_methods(spark, model):
    theirs = clustering.LDA()
    assert [param.name for param in LDA().params] == [param.name for param in theirs.params]
    for ours, kind in ((LDA(), clustering.LDA), (model, clustering.LocalLDAModel)):
        assert [name for name in dir(kind) if not name.startswith("_") and not hasattr(ours, name)] == []
    defaults = {name: each.default for name, each in inspect.signature(clustering.LDA).parameters.items()}
    assert LDA(**defaults).setK(4).setLearningDecay(0.6).getK() == 4
    with pytest.raises(SettingsError, match=r"no parameter 'maxiter'\. Did you mean maxIter\?"):
        LDA(maxiter=3)


def test_planted_topics_come_back_in_mllibs_shapes(model):
    counts = model.topicsMatrix().toArray()
    assert (counts.shape, model.vocabSize(), counts.sum()) == ((60, 3), 60, pytest.approx(BAGS.sum(), rel=0.01))
    assert matched_distances((phi := counts / counts.sum(0)).T, PHI)[0].max() < 0.05
    for topic, indices, weights in model.describeTopics(4).collect():
        assert indices == np.argsort(-phi[:, topic])[:4].tolist()
        assert weights == pytest.approx(phi[indices, topic], rel=1e-4)
    assert model.estimatedDocConcentration().toArray() == pytest.approx([1.1] * 3)
    assert (model.getK(), model.getOptimizer(), model.isDistributed()) == (3, "em", False)


def test_transform_gives_whole_mixtures_to_dense_and_sparse_vectors_alike(spark, model):
    pure = np.rint(model.topicsMatrix().toArray()[:, 2] / 50)
    frame = to_dataframe(spark, [Vectors.dense(pure), sparse(pure), Vectors.sparse(60, {}), None])
    dense, same, empty, null = (row.topicDistribution.toArray() for row in model.transform(frame).collect())
    assert (dense.tolist(), dense.sum(), dense[2] > 0.95, dense.min() > 0) == (
        same.tolist(),
        pytest.approx(1),
        True,
        True,
    )
    assert empty.tolist() == null.tolist() == [0, 0, 0]


def test_perplexity_and_likelihood_match_numpy(model, vectors):
    halves = DocumentCompletion.split(model._features.renumbered(rows_of(BAGS)), seed=0)
    unseen, phi = halves.unseen.to_dense(len(model._features.indices)), model._topics.weights()
    mixtures = model._topics.infer(halves.seen).to_dense(3) + model._topics.alpha
    expected = -(unseen * np.log(mixtures / mixtures.sum(1, keepdims=True) @ phi.T)).sum() / unseen.sum()
    assert model.logPerplexity(vectors) == pytest.approx(expected, rel=0.01)
    assert model.logLikelihood(vectors) == pytest.approx(-expected * BAGS.sum(), rel=0.01)


def test_weights_below_one_and_another_order_serve_as_well(vectors):
    shares = Normalizer(p=1, inputCol="features", outputCol="shares").transform(vectors.repartition(5))
    counts = PLSA(k=3, featuresCol="shares").fit(shares).topicsMatrix().toArray()
    assert matched_distances((counts / counts.sum(0)).T, PHI)[0].max() < 0.1


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ((61, [60], [1]), "has 61 entries, but the vocabulary has 60. Is it from another"),
        ((60, [60], [1]), "has the index 60, but the vocabulary has 60 terms"),
        ((60, [-1], [1]), "has the index -1"),
        ((60, [1, 2], [1]), "not as many indices as values"),
        ((60, [1], [-1]), "has the value -1.0"),
        ((60, [1], [np.nan]), "has the value nan"),
    ],
)
def test_a_vector_that_the_kernels_could_not_bear_is_refused(model, parts, message):
    vectors = pa.array([parts], pa.struct(Features.PARTS))
    with pytest.raises(InputError, match=message):
        model._features.bags(vectors)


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


def test_in_a_pipeline_under_cross_validation_and_after_loading(spark, themed, tmp_path):
    rows = [(row["text"], float(row["theme"] == "sky")) for row in themed if row["language"] == "en"]
    texts, lda = spark.createDataFrame(rows, "text string, label double"), LDA(maxIter=3, topicDistributionCol="topics")
    words, counts = (
        Tokenizer(inputCol="text", outputCol="words"),
        CountVectorizer(inputCol="words", outputCol="features"),
    )
    Pipeline(stages=[words, counts, lda, NaiveBayes(featuresCol="topics")]).save(str(tmp_path / "unfitted"))
    pipeline = Pipeline.load(str(tmp_path / "unfitted"))
    grid = ParamGridBuilder().addGrid(pipeline.getStages()[2].k, [1, 2]).build()
    evaluator = MulticlassClassificationEvaluator(metricName="accuracy")
    tuned = CrossValidator(
        estimator=pipeline, estimatorParamMaps=grid, evaluator=evaluator, numFolds=2, parallelism=2, seed=0
    ).fit(texts)
    assert (tuned.avgMetrics[0] < 0.7, tuned.avgMetrics[1], tuned.bestModel.stages[2].getK()) == (True, 1, 2)

    tuned.bestModel.write().overwrite().save(str(tmp_path / "fitted"))
    loaded = PipelineModel.load(str(tmp_path / "fitted"))
    assert loaded.transform(texts).select("topics").collect() == tuned.transform(texts).select("topics").collect()
    (part,) = tmp_path.glob("fitted/stages/2_*/data/part-*")
    part.write_bytes(part.read_bytes()[:-1])
    with pytest.raises(LibraryError, match="is damaged"):
        LocalLDAModel.load(str(part.parents[1]))


def test_given_concentrations_shape_the_model_and_outlast_saving(spark, vectors, tmp_path):
    def flatness(model):
        return np.mean(
            [row[0].toArray().min() for row in model.transform(vectors).select("topicDistribution").collect()]
        )

    learnt = sparktopics.ml.LDA(k=3).fit(vectors)
    assert learnt.estimatedDocConcentration().toArray() == pytest.approx([0.1] * 3, abs=0.06)
    given = sparktopics.ml.LDA(k=3, docConcentration=[20, 30, 10], topicConcentration=5).fit(vectors)
    given.save(str(tmp_path / "model"))
    loaded = sparktopics.ml.LDAModel.load(str(tmp_path / "model"))
    assert loaded.estimatedDocConcentration().tolist() == loaded._topics.alpha.tolist() == [20, 30, 10]
    assert loaded.topicsMatrix().toArray()[loaded._features.indices].min() == pytest.approx(5, abs=0.01)
    assert flatness(loaded) > 0.1 > 0.01 > flatness(learnt)


@pytest.mark.parametrize(
    ("params", "alpha", "learns", "beta"),
    [
        ({}, None, True, None),
        ({"docConcentration": [-1], "topicConcentration": -1}, None, True, None),
        ({"docConcentration": [0.5], "topicConcentration": 0.2}, [0.5, 0.5], False, 0.2),
        ({"docConcentration": [0.5], "optimizeDocConcentration": True}, [0.5, 0.5], True, None),
        ({"optimizeDocConcentration": False}, [0.5, 0.5], False, None),
        ({"docConcentration": [1.5], "topicConcentration": 3, "optimizer": "em"}, [0.5, 0.5], False, 2),
    ],
)
def test_concentrations_mean_what_they_do_in_mllib(params, alpha, learns, beta):
    priors = priors_of(sparktopics.ml.LDA(k=2, **params))
    assert (priors.alpha if alpha is None else priors.alpha.tolist()) == alpha
    assert priors.learns_alpha == learns
    assert priors.beta == beta


@pytest.mark.parametrize(
    "params", [{"docConcentration": [1, 2, 3]}, {"docConcentration": [-2]}, {"topicConcentration": np.nan}]
)
def test_an_impossible_concentration_is_refused_by_name(params):
    with pytest.raises(SettingsError, match=next(iter(params))):
        priors_of(sparktopics.ml.LDA(k=2, **params))


def test_later_stages_can_read_the_size_of_the_mixtures(model, vectors):
    assembler = VectorAssembler(inputCols=["topicDistribution"], outputCol="all", handleInvalid="keep")
    assert len(assembler.transform(model.transform(vectors)).first().all) == 3
