"""The `strays`, `clusters` and `languages` commands: the stages' quality, beside baselines from scikit-learn."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import typer
from scipy.stats import spearmanr
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import normalized_mutual_info_score as nmi
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from benchmarks.harness import indexed, print_table
from sparktopics.kernels.csr import count_pairs
from sparktopics.pipeline.startup import session_for_command
from sparktopics.text.analyser import Analyser

SeedCount = Annotated[int, typer.Option(min=1, help="Figures are means over this many.")]
_SPARK = {"spark.sql.shuffle.partitions": "2"}


def compare_strays(
    sets: Annotated[
        list[str], typer.Argument(help="FILE:LABEL,LABEL: Parquet with text, label and parent; its classes.")
    ],
    count: Annotated[int | None, typer.Option(help="Strays to plant, 0 included; otherwise 2%.")] = None,
    one_class: Annotated[bool, typer.Option(help="Draw them all from one class, another for each seed.")] = False,
    seeds: SeedCount = 3,
) -> None:
    """Plant documents of unrelated classes, and find them, beside exact tf-idf 10-nearest neighbours."""
    rows = []
    with session_for_command(_SPARK):
        for path, _, labels in (each.rpartition(":") for each in sets):
            corpus = pd.read_parquet(path)
            runs = []
            for seed in range(seeds):
                documents = with_strays(corpus, labels.split(","), seed, count, one_class)
                search = NearestNeighbors(n_neighbors=10, metric="cosine").fit(_tfidf(documents, min_df=1))
                distances, _ = search.kneighbors()
                runs.append({"neighbours' AUC": _auc(documents, distances.mean(1))} | measure_strays(documents))
            rows.append({"set": labels} | pd.DataFrame(runs).mean().to_dict())
    print_table(rows)


def with_strays(
    corpus: pd.DataFrame, labels: list[str], seed: int, count: int | None, one_class: bool = False
) -> pd.DataFrame:
    """Return the documents of some classes, and strays from unrelated ones, which the column `planted` marks.

    Args:
        corpus: Has `label` and `parent`. Classes are related if they have one parent.
        labels: The classes of the ordinary documents.
        seed: Chooses the strays.
        count: How many strays to plant; None for 2%.
        one_class: Whether all the strays come from one class, which the seed chooses.
    """
    is_inside = corpus["label"].isin(labels)
    family = corpus["parent"].fillna(corpus["label"])
    others = corpus[~family.isin(family[is_inside])]
    if one_class:
        classes = np.unique(others["label"])
        others = others[others["label"] == classes[seed % len(classes)]]
    strays = others.sample(is_inside.sum() // 50 if count is None else count, random_state=seed)
    return pd.concat([corpus[is_inside].assign(planted=False), strays.assign(planted=True)], ignore_index=True)


def measure_strays(documents: pd.DataFrame, **settings: Any) -> dict[str, float]:
    """Index a result of `with_strays`, and measure how well the planted documents are found."""
    rows, _ = _index(documents, **settings)
    planted = documents["planted"]
    flagged = rows["is_stray"].eq(True)
    scores = rows["stray_score"].fillna(rows["stray_score"].median())
    return {
        "AUC": _auc(documents, scores),
        "planted flagged": flagged[planted].mean(),
        "others flagged": flagged[~planted].mean(),
        "with length": spearmanr(scores[~planted], documents["text"].str.len()[~planted])[0],
    }


def compare_clusters(
    corpora: Annotated[
        list[Path], typer.Argument(help="Parquet files with text, label and parent, which may be null.")
    ],
    seeds: SeedCount = 5,
) -> None:
    """Give the NMI of the clusters and the tree's top level, beside tf-idf, LSA and k-means; and time the stages."""
    with session_for_command(_SPARK):
        rows = [_measure_clusters(path, seeds) for path in corpora]
    print_table(rows)


def _measure_clusters(path: Path, seeds: int) -> dict[str, Any]:
    """Index a corpus with the true numbers of classes for each seed, and once with the numbers left to sparktopics."""
    documents = pd.read_parquet(path, columns=["text", "label", "parent"])
    labels = documents["label"]
    parents = documents["parent"]
    has_parents = parents.nunique() > 0
    true_counts = {"clusters": labels.nunique()} | ({"levels": parents.nunique()} if has_parents else {})
    runs = [_index(documents, seed=seed, **true_counts)[0] for seed in range(seeds)]
    cluster_nmis = [nmi(labels, rows["cluster"].fillna(-1)) for rows in runs]
    automatic, manifest = _index(documents)
    seconds = manifest["seconds"]
    lsa = normalize(TruncatedSVD(100, random_state=0).fit_transform(_tfidf(documents, min_df=5)))
    return {
        "corpus": path.stem,
        "baseline": _k_means_nmi(lsa, labels),
        "NMI": np.mean(cluster_nmis),
        "range": np.ptp(cluster_nmis),
        "auto": manifest["resolved"]["clusters"],
        "its NMI": nmi(labels, automatic["cluster"].fillna(-1)),
        "top, baseline": _k_means_nmi(lsa, parents) if has_parents else "",
        "top": np.mean([nmi(parents, rows["path"].str[0].fillna(-1)) for rows in runs]) if has_parents else "",
        "train (s)": seconds["train"],
        "stages (s)": sum(seconds[stage] for stage in ("survey", "strays", "clusters", "hierarchy")),
        "write (s)": seconds["write"],
    }


def mix_languages(
    corpora: Annotated[list[Path], typer.Argument(help="Three Parquet files with text and label, in three languages.")],
    documents: int = 6_000,
) -> None:
    """Index 85%, 10% and 5% of three corpora together."""
    parts = (
        pd.read_parquet(path).sample(round(share * documents), random_state=0).assign(corpus=path.stem)
        for path, share in zip(corpora, (0.85, 0.1, 0.05), strict=True)
    )
    mixed = pd.concat(parts, ignore_index=True)
    with session_for_command(_SPARK):
        rows, _ = _index(mixed)
    rows = rows.join(mixed[["corpus", "label"]]).dropna(subset="top_topic")
    main_corpus = rows.groupby("top_topic")["corpus"].agg(lambda names: names.mode()[0])
    print_table(
        [
            {"corpus": name, "topics": int((main_corpus == name).sum()), "NMI": nmi(own["label"], own["top_topic"])}
            | {"flagged": own["is_stray"].mean()}
            for name, own in rows.groupby("corpus", sort=False)
        ]
    )


def _index(documents: pd.DataFrame, **settings: Any) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return the rows of the library's `documents` table, in the order of the input, and its manifest."""
    with indexed(documents, **settings) as library:
        return library.documents.drop_columns("topics").sort_by("doc_id").to_pandas(), library.manifest


def _tfidf(documents: pd.DataFrame, min_df: int) -> Any:
    """Return tf-idf vectors for the baselines, which get our terms, stemmed or segmented."""
    tokens = Analyser.standard().analyse(pa.array(documents["text"]))
    counts = count_pairs(tokens.row_ids, tokens.word_terms[tokens.words], len(documents)).to_scipy(len(tokens.terms))
    frequencies = np.bincount(counts.indices)
    return TfidfTransformer(sublinear_tf=True).fit_transform(
        counts[:, (frequencies >= min_df) & (frequencies <= len(documents) / 2)]
    )


def _k_means_nmi(points: Any, classes: pd.Series) -> float:
    return nmi(classes, KMeans(classes.nunique(), n_init=5, random_state=0).fit_predict(points))


def _auc(documents: pd.DataFrame, scores: Any) -> float:
    """Return the area under the ROC curve for finding the planted documents; NaN if there are none."""
    return roc_auc_score(documents["planted"], scores) if documents["planted"].any() else np.nan
