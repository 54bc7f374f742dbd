"""Strays, clusters and the hierarchy, beside what a few lines of scikit-learn give."""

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

LabelSeeds = Annotated[int, typer.Option(min=1, help="Figures are means over this many.")]
_SPARK = {"spark.sql.shuffle.partitions": "2"}


def compare_strays(
    sets: Annotated[
        list[str], typer.Argument(help="FILE:LABEL,LABEL: Parquet with text, label and parent; its classes.")
    ],
    count: Annotated[int | None, typer.Option(help="Strays to plant, 0 included; otherwise 2%.")] = None,
    one_class: Annotated[bool, typer.Option(help="Draw them all from one class, another for each seed.")] = False,
    seeds: LabelSeeds = 3,
) -> None:
    """Plant documents of unrelated classes, and find them, beside exact tf-idf 10-nearest neighbours."""
    rows = []
    with session_for_command(_SPARK):
        for path, _, labels in (each.rpartition(":") for each in sets):
            corpus, runs = pd.read_parquet(path), []
            for seed in range(seeds):
                documents = with_strays(corpus, labels.split(","), seed, count, one_class)
                distances = NearestNeighbors(n_neighbors=10, metric="cosine").fit(_tfidf(documents, 1)).kneighbors()[0]
                runs.append({"neighbours' AUC": _auc(documents, distances.mean(1))} | stray_figures(documents))
            rows.append({"set": labels} | pd.DataFrame(runs).mean().to_dict())
    print_table(rows)


def with_strays(
    corpus: pd.DataFrame, labels: list[str], seed: int, count: int | None, one_class: bool = False
) -> pd.DataFrame:
    """The documents of `labels`, and some from other families of classes, marked `planted`."""
    is_inside, family = corpus["label"].isin(labels), corpus["parent"].fillna(corpus["label"])
    others = corpus[~family.isin(family[is_inside])]
    if one_class:
        others = others[others["label"] == np.resize(np.unique(others["label"]), seed + 1)[seed]]
    strays = others.sample(is_inside.sum() // 50 if count is None else count, random_state=seed)
    return pd.concat([corpus[is_inside].assign(planted=False), strays.assign(planted=True)], ignore_index=True)


def stray_figures(documents: pd.DataFrame, **settings: Any) -> dict[str, float]:
    rows, _ = _placed(documents, **settings)
    planted, flagged = documents["planted"], rows["is_stray"].eq(True)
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
    seeds: LabelSeeds = 5,
) -> None:
    """NMI of the clusters and of the tree's top level, beside tf-idf, LSA and k-means; and the stages' seconds."""
    table = []
    with session_for_command(_SPARK):
        for path in corpora:
            documents = pd.read_parquet(path, columns=["text", "label", "parent"])
            labels, parents = documents["label"], documents["parent"]
            given = {"clusters": labels.nunique()} | ({"levels": parents.nunique()} if parents.nunique() else {})
            runs = [_placed(documents, seed=seed, **given)[0].fillna({"cluster": -1}) for seed in range(seeds)]
            found, (unaided, manifest) = [nmi(labels, rows["cluster"]) for rows in runs], _placed(documents)
            space = normalize(TruncatedSVD(100, random_state=0).fit_transform(_tfidf(documents, 5)))
            row = {"corpus": path.stem, "baseline": _k_means_nmi(space, labels), "NMI": np.mean(found)}
            row |= {"range": np.ptp(found), "auto": manifest["resolved"]["clusters"]}
            row |= {"its NMI": nmi(labels, unaided["cluster"].fillna(-1)), "top, baseline": "", "top": ""}
            if "levels" in given:
                row["top, baseline"] = _k_means_nmi(space, parents)
                row["top"] = np.mean([nmi(parents, rows["path"].str[0].fillna(-1)) for rows in runs])
            seconds = manifest["seconds"]
            fitting = sum(seconds[stage] for stage in ("survey", "strays", "clusters", "hierarchy"))
            table.append(row | {"train (s)": seconds["train"], "stages (s)": fitting, "write (s)": seconds["write"]})
    print_table(table)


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
        rows = _placed(mixed)[0].join(mixed[["corpus", "label"]]).dropna(subset="top_topic")
    owners = rows.groupby("top_topic")["corpus"].agg(lambda names: names.mode()[0])
    print_table(
        [
            {"corpus": name, "topics": int((owners == name).sum()), "NMI": nmi(own["label"], own["top_topic"])}
            | {"flagged": own["is_stray"].mean()}
            for name, own in rows.groupby("corpus", sort=False)
        ]
    )


def _placed(documents: pd.DataFrame, **settings: Any) -> tuple[pd.DataFrame, dict[str, Any]]:
    with indexed(documents, **settings) as library:
        return library.documents.drop_columns("topics").sort_by("doc_id").to_pandas(), library.manifest


def _tfidf(documents: pd.DataFrame, min_df: int) -> Any:
    """The baselines get our terms, which are stemmed or segmented."""
    tokens = Analyser.standard().analyse(pa.array(documents["text"]))
    counts = count_pairs(tokens.row_ids, tokens.term_of[tokens.words], len(documents)).to_scipy(len(tokens.terms))
    reach = np.bincount(counts.indices)
    return TfidfTransformer(sublinear_tf=True).fit_transform(
        counts[:, (reach >= min_df) & (reach <= len(documents) / 2)]
    )


def _k_means_nmi(space: Any, classes: pd.Series) -> float:
    return nmi(classes, KMeans(classes.nunique(), n_init=5, random_state=0).fit_predict(space))


def _auc(documents: pd.DataFrame, scores: Any) -> float:
    return roc_auc_score(documents["planted"], scores) if documents["planted"].any() else np.nan
