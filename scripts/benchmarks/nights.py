"""The `night` and `ids` commands: what a nightly run costs, and how well ids and quality last through many."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer

import sparktopics
from benchmarks.harness import BARE_SPARK, SPARKTOPICS, measure, print_table, write_export
from sparktopics.pipeline.startup import session_for_command

CorpusFile = Annotated[Path, typer.Argument(help="A Parquet file with doc_id, text and label.")]


def _read_shuffled(corpus: Path) -> pd.DataFrame:
    return pd.read_parquet(corpus, columns=["doc_id", "text", "label"]).sample(frac=1, random_state=0)


def time_night(corpus: CorpusFile, share: float = 0.01) -> None:
    """Time a full build, a night with no change, and one when `share` was added, edited and deleted in thirds."""
    documents = _read_shuffled(corpus)
    third = round(share * len(documents) / 3)
    original = documents[:-third]
    changed = documents[third:].copy()
    changed.loc[changed.index[:third], "text"] += " Revised."
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "export.parquet")
        measure(*SPARKTOPICS, "demo", "--library", Path(folder, "warm-up"))
        spark_start = measure(sys.executable, "-c", BARE_SPARK).seconds
        for name, night in {"full build": original, "unchanged": original, "changed": changed}.items():
            write_export(night, export)
            seconds[name] = measure(*SPARKTOPICS, "index", export, "--library", Path(folder, "library")).seconds
    print_table(
        [
            {
                "run": name,
                "seconds": taken,
                "less Spark's start": taken - spark_start,
                "share of the build": (taken - spark_start) / (seconds["full build"] - spark_start),
            }
            for name, taken in seconds.items()
        ]
    )


def follow_ids(
    corpus: CorpusFile,
    withhold: Annotated[list[str], typer.Option(help="A class to leave out and then add.")],
    nights: int = 10,
) -> None:
    """Follow ids through a refit on 5% more documents and late classes; compare a grown library with a fresh one."""
    documents = _read_shuffled(corpus)
    with tempfile.TemporaryDirectory() as folder, session_for_command({}) as spark:

        def index(night: pd.DataFrame, is_first: bool = False, **settings: Any) -> sparktopics.Library:
            if is_first:
                shutil.rmtree(Path(folder, "library"), ignore_errors=True)
            export = Path(folder, "export.parquet")
            write_export(night, export)
            return sparktopics.index(export, Path(folder, "library"), **settings)

        first = index(documents[: round(len(documents) / 1.05)], is_first=True)
        rows = [{"night": "5% more"} | _continuity(first, index(documents, refit="always"))]
        for name in withhold:
            first = index(documents[documents["label"] != name], is_first=True)
            rows.append({"night": f"{name} comes"} | _continuity(first, index(documents)))
        print_table(rows)

        held_out = spark.createDataFrame(documents[: len(documents) // 10])
        rest = documents[len(documents) // 10 :]
        refits = 0
        for night, share in enumerate(np.linspace(0.5, 1, nights + 1)):
            grown = index(rest[: round(share * len(rest))], is_first=night == 0, topics=100)
            refits += grown.manifest["work"] == "refit"
        results = {f"grown, with {refits} refits": sparktopics.evaluate(grown, held_out, "label").rows[0]}
        fresh = index(rest, is_first=True, topics=100)
        results["fresh"] = sparktopics.evaluate(fresh, held_out, "label").rows[0]
    measures = "unseen_perplexity", "npmi", "nmi"
    print_table([{"library": name} | {key: row[key] for key in measures} for name, row in results.items()])


def _continuity(before: sparktopics.Library, after: sparktopics.Library) -> dict[str, Any]:
    """Measure how many topics keep their ids, and how many documents their topic and cluster, between versions."""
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
