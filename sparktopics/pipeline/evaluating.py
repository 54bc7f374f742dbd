"""Judging a library against expert classes."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sparktopics.config.settings import Settings
from sparktopics.config.sources import FlatSettings
from sparktopics.corpus.columns import ColumnSpec, columns_in_use
from sparktopics.corpus.expert_labels import find_classes
from sparktopics.corpus.partitioning import content_hash, count_unique_ids, partition_documents
from sparktopics.corpus.placing import check_content, place_blocks
from sparktopics.corpus.tokenising import tokenise
from sparktopics.errors import InputError, SettingsError
from sparktopics.evaluation.agreement import Contingency
from sparktopics.evaluation.corpus_metrics import measure_fit
from sparktopics.evaluation.groupings import Grouping, groupings_of
from sparktopics.evaluation.results import Evaluation
from sparktopics.library.frames import published_table
from sparktopics.library.reading import Library
from sparktopics.pipeline.sources import Source, columns_of, open_source, reading_settings
from sparktopics.progress import Progress
from sparktopics.spark.failures import explained_failures
from sparktopics.spark.scopes import broadcast, cached
from sparktopics.topics.metrics import mean_ignoring_missing

STAGES = ("read", "measure")


@explained_failures()
def evaluate(
    spark: SparkSession,
    library: Library,
    truth: Source,
    label_column: str,
    parent_column: str | None,
    given: FlatSettings,
    progress: Progress,
) -> Evaluation:
    """Documents that come with their text are placed by the model. Without it, they are looked up by id."""
    settings = reading_settings(library, given, "evaluating")
    if not label_column:
        raise SettingsError("Evaluating needs a column of expert classes: name it with --label-column.")
    classes = [ColumnSpec("label", label_column), *([ColumnSpec("parent", parent_column)] if parent_column else [])]
    with progress.stage("read"):
        key, *content = columns_in_use(settings)
        present = {name.lower() for name in columns_of(spark, truth)}
        has_text = {"text_column", "tokens_column"} & set(given) or all(c.name.lower() in present for c in content)
        documents = open_source(spark, truth, [key, *(content if has_text else ()), *classes])
        roles: list[str] = [column.role for column in classes]
        for role in roles:
            find_classes(documents, role)
    with progress.stage("measure"):
        groupings = groupings_of(library.model, library.clusters, library.hierarchy)
        trial = _Trial(documents, published_table(spark, library, "documents"), groupings, roles)
        counts, fits, tables = (_by_text if has_text else _by_id)(trial, library, settings)
    rows = [
        {
            "grouping": groupings[number].name,
            "against": role,
            "groups": len(table.groups),
            "classes": len(table.classes),
        }
        | fits[number]
        | table.measures()
        for (number, role), table in tables.items()
    ]
    if not has_text:
        progress.warn("The truth has no text, so there is no perplexity, and NPMI only as stored for the topics.")
    if counts["not_in_library"]:
        progress.warn(f"{counts['not_in_library']:,} documents of the truth are not in the library, and are left out.")
    return Evaluation(library.version, counts, rows, list(tables.values()))


class _Trial(NamedTuple):
    truth: DataFrame
    published: DataFrame
    groupings: list[Grouping]
    roles: list[str]  # the truth's columns of classes


_Tables = dict[tuple[int, str], Contingency]
_Measured = tuple[dict[str, int], list[dict[str, Any]], _Tables]


def _by_text(trial: _Trial, library: Library, settings: Settings) -> _Measured:
    documents, published, groupings, roles = trial
    model = library.model
    check_content(model, settings)
    known = published.select("content_hash", F.lit(True).alias("is_indexed")).distinct()
    marked = documents.withColumn("content_hash", content_hash()).join(known, "content_hash", "left")
    with cached(marked.fillna(False, "is_indexed")) as marked:
        spread = partition_documents(marked, settings)
        with (
            cached(tokenise(spread.rows, model.analyser)) as tokenised,
            broadcast(documents.sparkSession.sparkContext, model) as shared,
        ):
            keys = spread.rows.select(roles).schema
            placed = place_blocks(tokenised, keys, model.schema, lambda: shared.value)
            indexed = marked.where("is_indexed").count()
            counts = {"indexed": indexed, "unseen": spread.documents - indexed, "not_in_library": 0}
            return counts, measure_fit(tokenised, model.vocabulary, groupings), _tabulate(placed, groupings, roles)


def _by_id(trial: _Trial, library: Library, settings: Settings) -> _Measured:
    documents, published, groupings, roles = trial
    total, as_text = count_unique_ids(documents, settings.id_column)[0], F.col("doc_id").cast("string")
    found = documents.withColumn("doc_id", as_text).join(published.withColumn("doc_id", as_text), "doc_id")
    if found.where("label is not null").isEmpty():
        raise InputError("No labelled id of the truth is in the library, and the truth has no text to place instead.")
    fits: list[dict[str, Any]] = [dict.fromkeys(["perplexity", "unseen_perplexity", "npmi"]) for _ in groupings]
    fits[0]["npmi"] = mean_ignoring_missing(library.topics["coherence"].to_pylist())
    indexed = found.count()
    return (
        {"indexed": indexed, "unseen": 0, "not_in_library": total - indexed},
        fits,
        _tabulate(found, groupings, roles),
    )


def _tabulate(placed: DataFrame, groupings: list[Grouping], roles: list[str]) -> _Tables:
    """Topics and clusters are judged against the labels, and the levels against their parents too."""
    cells = [
        f"struct({number} as number, '{role}' as role, {role} as class, coalesce({grouping.column}, -1) as found)"
        for number, grouping in enumerate(groupings)
        for role in (roles if grouping.is_level else roles[:1])
    ]
    counted = (
        placed.selectExpr(f"inline(array({', '.join(cells)}))").dropna().groupBy("number", "role", "class", "found")
    )
    by_table = defaultdict(list)
    for number, role, *cell in sorted(counted.count().collect()):
        by_table[number, role].append(cell)
    return {key: Contingency.of(*map(np.array, zip(*table, strict=True))) for key, table in by_table.items()}
