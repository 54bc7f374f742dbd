"""`evaluate`: judging a library's topics, clusters and levels against expert classes.

The *truth* is a table of ids and classes. Documents that come with their text are placed by the model, whether or not
they were indexed. Without text, they are looked up in the library by id.
"""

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
from sparktopics.evaluation.groupings import Grouping, list_groupings
from sparktopics.evaluation.results import Evaluation
from sparktopics.library.frames import published_table
from sparktopics.library.reading import Library
from sparktopics.pipeline.inputs import Source, open_source, reading_settings, source_columns
from sparktopics.progress import Progress
from sparktopics.spark.failures import explained_failures
from sparktopics.spark.scopes import broadcast, cached
from sparktopics.topics.metrics import mean_ignoring_missing

#: As the progress log names them.
STEPS = ("read", "measure")


class _Task(NamedTuple):
    truth: DataFrame
    published: DataFrame
    groupings: list[Grouping]
    class_columns: list[str]  # of the truth: `label`, and perhaps `parent`


class _Measured(NamedTuple):
    counts: dict[str, int]  # of the truth's documents: `indexed`, `unseen` and `not_in_library`
    fits: list[dict[str, Any]]  # by grouping: perplexities and NPMI
    tables: dict[tuple[int, str], Contingency]  # by the grouping's position and the column of classes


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
    """Judge `library` against the truth's `label_column`, and its levels against any `parent_column` too.

    Raises:
        InputError: The truth cannot be read, has no labels, or has neither text nor an id that is in the library.
        SettingsError: No label column is named, or a setting in `given` has no effect on evaluating.
    """
    settings = reading_settings(library, given, "evaluating")
    if not label_column:
        raise SettingsError("Evaluating needs a column of expert classes: name it with --label-column.")
    classes = [ColumnSpec("label", label_column)]
    if parent_column:
        classes.append(ColumnSpec("parent", parent_column))

    with progress.stage("read"):
        id_column, *content = columns_in_use(settings)
        present = {name.lower() for name in source_columns(spark, truth)}
        is_text_named = "text_column" in given or "tokens_column" in given
        has_text = is_text_named or all(column.name.lower() in present for column in content)
        documents = open_source(spark, truth, [id_column, *(content if has_text else ()), *classes])
        for column in classes:
            find_classes(documents, column.role)

    with progress.stage("measure"):
        groupings = list_groupings(library.model, library.clusters, library.hierarchy)
        published = published_table(spark, library, "documents")
        task = _Task(documents, published, groupings, [column.role for column in classes])
        counts, fits, tables = (_measure_by_text if has_text else _measure_by_id)(task, library, settings)

    rows = []
    for (number, against), table in tables.items():
        sizes = {"groups": len(table.groups), "classes": len(table.classes)}
        rows.append({"grouping": groupings[number].name, "against": against} | sizes | fits[number] | table.measures())
    if not has_text:
        progress.warn("The truth has no text, so there is no perplexity, and NPMI only as stored for the topics.")
    if counts["not_in_library"]:
        progress.warn(f"{counts['not_in_library']:,} documents of the truth are not in the library, and are left out.")
    return Evaluation(library.version, counts, rows, list(tables.values()))


def _measure_by_text(task: _Task, library: Library, settings: Settings) -> _Measured:
    model = library.model
    check_content(model, settings)
    indexed_texts = task.published.select("content_hash", F.lit(True).alias("is_indexed")).distinct()
    joined = task.truth.withColumn("content_hash", content_hash()).join(indexed_texts, "content_hash", "left")
    with cached(joined.fillna(False, "is_indexed")) as marked:
        partitioned = partition_documents(marked, settings)
        with (
            cached(tokenise(partitioned.rows, model.analyser)) as tokenised,
            broadcast(marked.sparkSession.sparkContext, model) as shared,
        ):
            keys = partitioned.rows.select(task.class_columns).schema
            placed = place_blocks(tokenised, keys, model.schema, lambda: shared.value)
            indexed = marked.where("is_indexed").count()
            counts = {"indexed": indexed, "unseen": partitioned.documents - indexed, "not_in_library": 0}
            return _Measured(counts, measure_fit(tokenised, model.vocabulary, task.groupings), _tabulate(placed, task))


def _measure_by_id(task: _Task, library: Library, settings: Settings) -> _Measured:
    total = count_unique_ids(task.truth, settings.id_column)[0]
    as_text = F.col("doc_id").cast("string")
    found = task.truth.withColumn("doc_id", as_text).join(task.published.withColumn("doc_id", as_text), "doc_id")
    if found.where("label is not null").isEmpty():
        raise InputError("No labelled id of the truth is in the library, and the truth has no text to place instead.")
    fits: list[dict[str, Any]] = [dict.fromkeys(["perplexity", "unseen_perplexity", "npmi"]) for _ in task.groupings]
    fits[0]["npmi"] = mean_ignoring_missing(library.topics["coherence"].to_pylist())
    indexed = found.count()
    return _Measured({"indexed": indexed, "unseen": 0, "not_in_library": total - indexed}, fits, _tabulate(found, task))


def _tabulate(placed: DataFrame, task: _Task) -> dict[tuple[int, str], Contingency]:
    """Count classes against groups in one pass: every grouping against the labels, and the levels against parents."""
    cells = [
        f"struct({number} as number, '{column}' as against, {column} as class, coalesce({each.column}, -1) as found)"
        for number, each in enumerate(task.groupings)
        for column in (task.class_columns if each.is_level else task.class_columns[:1])
    ]
    rows = placed.selectExpr(f"inline(array({', '.join(cells)}))").dropna()
    by_table = defaultdict(list)
    for number, against, *cell in sorted(rows.groupBy("number", "against", "class", "found").count().collect()):
        by_table[number, against].append(cell)
    return {key: Contingency.tabulate(*map(np.array, zip(*table, strict=True))) for key, table in by_table.items()}
