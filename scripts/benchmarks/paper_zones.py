"""Liu, Wang, Feng, Zhang and Fang's experiments: the prior's zones, strays, and clusters of treated gammas.

docs/papers.md defines these terms.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray
from pyspark.sql import SparkSession

from benchmarks.harness import cached_corpus, indexed, print_table, to_dataframe
from benchmarks.stages import measure_strays, with_strays
from sparktopics.config.sources import validate
from sparktopics.corpus.blocks import Block, Corpus
from sparktopics.evaluation.agreement import Contingency
from sparktopics.progress import Progress
from sparktopics.stages.clusters.by_zones import mutual_action, treat
from sparktopics.stages.zones.cuts import ZoneCuts
from sparktopics.stages.zones.gamma import Gamma
from sparktopics.topics.inference import InferredBatch
from sparktopics.topics.kmeans import euclidean_kmeans, nearest_by_distance
from sparktopics.training.trainer import train

#: By name: a corpus, and the classes of it that make the set.
Sets = dict[str, tuple[pd.DataFrame, list[str]]]

_TOPIC_COUNTS = (10, 20, 30, 40, 50, 60, 80, 100)
_K_MEANS_STARTS = 100
_DOCUMENTS_PER_CLASS = 400
_FULL_VARIATIONAL_EM = {"model": "lda-vb", "training.effort": "thorough"}


def compare_clusterings(spark: SparkSession, sets: Sets, output: Path) -> None:
    """Print the MacroP of each way of clustering each set, and plot the priors' zones in `output`."""
    figure = Figure((2.2 * len(_TOPIC_COUNTS), 2.4 * len(sets)), layout="constrained")
    grid = figure.subplots(len(sets), len(_TOPIC_COUNTS))
    for panels, (name, (corpus, labels)) in zip(grid, sets.items(), strict=True):
        documents = _sample_classes(corpus, labels)
        frame = to_dataframe(spark, documents[["text", "label"]])
        print(f"{name}: {len(documents):,} documents; MacroP, the mean of {_K_MEANS_STARTS} random starts")
        with cached_corpus(spark, frame, validate({"label_column": "label"})) as blocks:
            sample = blocks.sample(1.0)
            columns = zip(_TOPIC_COUNTS, panels, strict=True)
            print_table([_measure_treatments(blocks, sample, count, axes) for count, axes in columns])
            vectors = {"term counts": sample.documents.bags, "tf-idf": blocks.vocabulary.tfidf(sample.documents)}
            baselines = {}
            for kind, rows in vectors.items():
                points = _rotated(rows.to_dense(len(blocks.vocabulary)))
                baselines[kind] = _macro_p(sample.labels, _k_means_runs(points, sample.labels))
        with indexed(documents, clusters=len(labels)) as library:
            found = library.documents.sort_by("doc_id")["cluster"].fill_null(-1).to_numpy()
        print_table([baselines | {"default": _macro_p(documents["label"].to_numpy(), [found])}])
        panels[0].set(ylabel=f"{name}: alpha")
    figure.savefig(output / "zones.png")


def _measure_treatments(corpus: Corpus, sample: Block, count: int, axes: Axes) -> dict[str, Any]:
    """Train `count` topics, plot their sorted alpha on `axes`, and cluster the gammas under each treatment."""
    topics = train(replace(corpus, classes=()), count, validate(_FULL_VARIATIONAL_EM), Progress()).topics
    cuts = ZoneCuts.find(topics.alpha)
    curve = np.sort(topics.alpha)
    names = cuts.names(curve)
    for zone in ("low", "middle", "high"):
        axes.plot(np.flatnonzero(names == zone), curve[names == zone], ".")
    axes.plot(np.polynomial.Polynomial.fit(range(count), curve, 3)(np.arange(count)), color="grey", linewidth=0.7)
    axes.set(title=f"K = {count}")

    inferred = InferredBatch.infer(sample.documents, corpus.vocabulary, topics)
    gamma = Gamma.for_prior(topics.alpha, cuts).above_low(inferred)
    runs = {
        treatment: _k_means_runs(treat(gamma, treatment), sample.labels)
        for treatment in ("none", "row-range", "binary", "cap")
    }
    classes = len(corpus.classes)
    runs["cap, mutual action"] = [mutual_action(gamma >= 1, clusters, classes).clusters for clusters in runs["cap"]]
    sizes = "/".join(str((names == zone).sum()) for zone in ("low", "middle", "high"))
    figures = {name: _macro_p(sample.labels, found) for name, found in runs.items()}
    return {"K": count, "curve": cuts.shape, "low/middle/high": sizes} | figures


def _k_means_runs(points: NDArray[Any], classes: NDArray[Any]) -> list[NDArray[Any]]:
    """Return the clusters of many runs. As in the paper, each starts from a random document of each class."""
    rng = np.random.default_rng(0)
    starts = np.column_stack(
        [rng.choice(np.flatnonzero(classes == each), _K_MEANS_STARTS) for each in np.unique(classes)]
    )
    return [nearest_by_distance(points, euclidean_kmeans(points, firsts))[0] for firsts in starts]


def _rotated(points: NDArray[Any]) -> NDArray[Any]:
    """Return points at the same distances from each other, in only as many dimensions as there are points."""
    return np.linalg.qr(points.T, mode="r").T.copy()


def _macro_p(truth: NDArray[Any], runs: list[NDArray[Any]]) -> float:
    """Return the mean over `runs` of MacroP, the paper's macro-averaged precision."""
    return float(np.mean([Contingency.tabulate(truth, found).measures()["macro_p"] for found in runs]))


def _sample_classes(corpus: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    shuffled = corpus[corpus["label"].isin(labels)].sample(frac=1, random_state=0)
    return shuffled.groupby("label").head(_DOCUMENTS_PER_CLASS)


def plant_strays(sets: Sets, seeds: int = 3) -> None:
    """Plant 1, 3 and 17 strays in set 1, and print how well the paper's rule and the default one find them."""
    corpus, labels = sets["set 1"]
    systems = {"zones, K = 60": _FULL_VARIATIONAL_EM | {"topics": 60, "strays.method": "zones"}, "default": {}}
    rows = []
    for count in (1, 3, 17):
        planted = [with_strays(corpus, labels, seed, count) for seed in range(seeds)]
        for name, settings in systems.items():
            figures = pd.DataFrame([measure_strays(documents, **settings) for documents in planted])
            rows.append({"strays planted": count, "rule": name} | figures.mean().to_dict())
    print_table(rows)
