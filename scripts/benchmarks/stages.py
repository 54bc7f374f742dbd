"""Strays, clusters and the hierarchy, beside what a few lines of scikit-learn give."""

from typing import Any

import pandas as pd
from pyspark.sql import SparkSession
from sklearn.metrics import roc_auc_score

from benchmarks.harness import frame_of, indexed


def with_strays(corpus: pd.DataFrame, labels: list[str], seed: int, count: int) -> pd.DataFrame:
    """The documents of `labels`, and `count` others, marked `planted`."""
    is_inside = corpus["label"].isin(labels)
    strays = corpus[~is_inside].sample(count, random_state=seed)
    return pd.concat([corpus[is_inside].assign(planted=False), strays.assign(planted=True)])


def stray_figures(spark: SparkSession, documents: pd.DataFrame, **settings: Any) -> dict[str, float]:
    with indexed(frame_of(spark, documents[["text"]]), **settings) as library:
        rows = library.documents.sort_by("doc_id").to_pandas()
    planted, flagged = documents["planted"].to_numpy(), rows["is_stray"].eq(True)
    scores = rows["stray_score"].fillna(rows["stray_score"].median())
    return {
        "AUC": roc_auc_score(planted, scores),
        "planted flagged": flagged[planted].mean(),
        "others flagged": flagged[~planted].mean(),
    }
