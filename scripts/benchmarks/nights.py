"""What a night costs, and how well ids and quality last."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer

import sparktopics
from benchmarks.harness import SPARKTOPICS, measure, print_table
from benchmarks.paths import BARE_SPARK
from sparktopics.pipeline.startup import session_for_command

Corpus = Annotated[Path, typer.Argument(help="A Parquet file with doc_id, text and label.")]


def _shuffled(corpus: Path) -> pd.DataFrame:
    return pd.read_parquet(corpus, columns=["doc_id", "text", "label"]).sample(frac=1, random_state=0)


def time_night(corpus: Corpus, share: float = 0.01) -> None:
    """A full build; a night when nothing has changed; and one when `share` was added, edited and deleted in thirds."""
    documents = _shuffled(corpus)
    third = round(share * len(documents) / 3)
    later = documents[third:].copy()
    later.loc[later.index[:third], "text"] += " Revised."
    with tempfile.TemporaryDirectory() as folder:
        export, rows = Path(folder, "export.parquet"), []
        index = *SPARKTOPICS, "index", export, "--library", Path(folder, "library")
        measure(*SPARKTOPICS, "demo", "--library", Path(folder, "warm-up"))
        start = measure(sys.executable, "-c", BARE_SPARK).seconds
        for name, night in {
            "full build": documents[:-third],
            "unchanged": documents[:-third],
            "changed": later,
        }.items():
            night.to_parquet(export, row_group_size=5_000, index=False)
            seconds = measure(*index).seconds
            rows.append({"run": name, "seconds": seconds, "less Spark's start": seconds - start})
    print_table(
        [row | {"share of the build": row["less Spark's start"] / rows[0]["less Spark's start"]} for row in rows]
    )


def follow_ids(
    corpus: Corpus,
    withhold: Annotated[list[str], typer.Option(help="A class to leave out and then add.")],
    nights: int = 10,
) -> None:
    """A refit on 5% more documents; classes that come late; and growth from half the corpus, beside a fresh build."""
    documents = _shuffled(corpus)
    with tempfile.TemporaryDirectory() as folder, session_for_command({}) as spark:

        def index(night: pd.DataFrame, is_first: bool = False, **settings: Any) -> sparktopics.Library:
            if is_first:
                shutil.rmtree(Path(folder, "library"), ignore_errors=True)
            night.to_parquet(export := Path(folder, "export.parquet"), row_group_size=5_000, index=False)
            return sparktopics.index(export, Path(folder, "library"), **settings)

        first = index(documents[: round(len(documents) / 1.05)], is_first=True)
        rows = [{"night": "5% more"} | _continuity(first, index(documents, refit="always"))]
        for name in withhold:
            first = index(documents[documents["label"] != name], is_first=True)
            rows.append({"night": f"{name} comes"} | _continuity(first, index(documents)))
        print_table(rows)

        tested, rest = spark.createDataFrame(documents[: len(documents) // 10]), documents[len(documents) // 10 :]
        works = []
        for night, share in enumerate(np.linspace(0.5, 1, nights + 1)):
            works.append(
                (grown := index(rest[: round(share * len(rest))], is_first=not night, topics=100)).manifest["work"]
            )
        figures = [sparktopics.evaluate(grown, tested, "label").rows[0]]
        figures.append(sparktopics.evaluate(index(rest, is_first=True, topics=100), tested, "label").rows[0])
    names = f"grown, with {works.count('refit')} refits", "fresh"
    measures = "unseen_perplexity", "npmi", "nmi"
    print_table(
        [{"library": name} | {key: row[key] for key in measures} for name, row in zip(names, figures, strict=True)]
    )


def _continuity(before: sparktopics.Library, after: sparktopics.Library) -> dict[str, Any]:
    both = before.documents.to_pandas().merge(after.documents.to_pandas(), on="doc_id").dropna(subset="top_topic_x")
    events = after.topic_history.to_pandas().query("kind == 'topic'")
    new = after.topics.to_pandas().merge(events.query("event == 'new'"), left_on="topic_id", right_on="id")
    return {
        "work": after.manifest["work"],
        "ids that continue": (events["event"] == "continued").sum() / len(before.topics),
        "same top topic": (both["top_topic_x"] == both["top_topic_y"]).mean(),
        "same cluster": (both["cluster_x"] == both["cluster_y"]).mean(),
        "new topics": "; ".join(new["label"]),
    }
