"""The main job: from tonight's documents to a published version, by as little work as they call for."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from sparktopics.arrow import with_columns
from sparktopics.corpus.columns import columns_in_use
from sparktopics.corpus.difference import Difference, compared
from sparktopics.corpus.feeds import feed_between
from sparktopics.corpus.files import Export
from sparktopics.corpus.partitioning import spread_out
from sparktopics.corpus.placing import key_columns, place_blocks, place_texts
from sparktopics.errors import HeldBack
from sparktopics.evaluation.drift import Arrivals, Drift
from sparktopics.library.layout import FORMAT_VERSION, json_bytes, parquet_bytes, part_name
from sparktopics.library.model_files import copy_model, write_model
from sparktopics.library.publishing import Draft, Run, drafting, published
from sparktopics.library.reading import Library
from sparktopics.pipeline import fitting, gate, preparing
from sparktopics.pipeline.planning import Plan, plan_for_settings
from sparktopics.pipeline.sources import Source, export_of, open_export, settings_for
from sparktopics.pipeline.writing import Tables, has_new_labels, published_documents, write_version
from sparktopics.progress import Progress, log
from sparktopics.settings import Layer, RunOptions, Settings, idle_settings, split_run_options
from sparktopics.spark.failures import explained_failures
from sparktopics.spark.scopes import broadcast, cached
from sparktopics.stages.clustering import check_cluster_count
from sparktopics.storage.hadoop import locate
from sparktopics.storage.location import Location
from sparktopics.training.journal import Journal
from sparktopics.training.schedule import resolve_levels
from sparktopics.version import VERSION

STAGES = (*preparing.STAGES, *fitting.STAGES, "write")


@explained_failures()
def build(spark: SparkSession, source: Source, library: str, given: Layer, progress: Progress) -> Library:
    """The current version afterwards. Its `is_new` says whether this run published it."""
    root, (given, options) = locate(spark, library), split_run_options(given)
    parent = published(root)
    settings = settings_for(parent, given)
    for name in idle_settings(settings, given):
        progress.warn(f"{name} has no effect with the chosen {name.partition('.')[0]}.method.")
    plan = plan_for_settings(parent, settings, options.refit) if parent else Plan("build", ["the library is new"])
    export = export_of(spark, source)
    with _recorded_if_held_back(parent):
        gate.enforce(gate.of_export(export, parent.manifest if parent else {}), options.force, progress)
    documents = open_export(spark, source, export, columns_in_use(settings))
    job = _Job(source, export, documents, root, parent, settings, options, progress)
    return job.follow(parent, plan) if parent else job.rebuild(plan, None)


@contextmanager
def _recorded_if_held_back(parent: Library | None) -> Iterator[None]:
    """For the time before there is a draft, which records its own end."""
    try:
        yield
    except HeldBack as error:
        if parent:
            Run(parent.root).record(error.outcome, None, str(error))
        raise


@dataclass(frozen=True)
class _Job:
    source: Source
    export: Export
    documents: DataFrame
    root: Location
    parent: Library | None
    settings: Settings
    options: RunOptions
    progress: Progress

    def follow(self, parent: Library, plan: Plan) -> Library:
        former, count = published_documents(self.documents.sparkSession, parent), parent.manifest["counts"]["documents"]
        with ExitStack() as scope:
            with self.progress.stage("compare"):
                difference = scope.enter_context(compared(self.documents, former, count, self.settings.id_column))
                arrivals = None if "tokens_column" in plan.changed else _arrivals(difference, parent)
            with _recorded_if_held_back(parent):
                gate.enforce(
                    gate.of_difference(difference, arrivals, self.settings.gate), self.options.force, self.progress
                )
            drift = _drift_of(parent).after(difference.touched, arrivals, parent.model)
            if self.options.refit == "auto" and (difference.touched or "drift" in plan.changed):
                plan = plan.at_least("refit", drift.reasons(parent.model, self.settings.drift))
            if self.options.refit == "auto" and (labels := _unseeded(difference, parent, plan)):
                plan = plan.at_least("refit", [f"the expert label {labels[0]!r} is new"])
            if not (plan.reasons or difference.touched or has_new_labels(parent)):
                Run(self.root).record("unchanged", parent.version)
                return parent
            if parent.manifest["format_version"] < FORMAT_VERSION or former.columns[2:] != _columns(
                parent, self.settings
            ):
                plan = plan.at_least("restage", ["the documents table gets other columns"])
            if plan.work == "update":
                return self.update(parent, plan, difference, arrivals, drift)
        return self.rebuild(plan, drift)

    def update(
        self, parent: Library, plan: Plan, difference: Difference, arrivals: Arrivals | None, drift: Drift
    ) -> Library:
        """Place the added and changed documents. The others keep their rows, and the model stays."""
        with ExitStack() as scope:
            draft = self._begin(scope, plan)
            with self.progress.stage("write"):
                placed = self._place(parent, difference, arrivals, draft, scope)
                documents = difference.former_rows(are_untouched=True).unionByName(placed)
                feed = feed_between(difference.former_rows(are_untouched=False), placed)
                facts = write_version(draft, parent, documents, Tables.kept(parent, parent), self.progress, feed)
                copy_model(parent, draft.folder)
            facts["counts"] = parent.manifest["counts"] | facts["counts"]
            return self._publish(draft, plan, drift, parent.manifest | {"history": [], "resumed_after": None} | facts)

    def _place(
        self, parent: Library, difference: Difference, arrivals: Arrivals | None, draft: Draft, scope: ExitStack
    ) -> DataFrame:
        spark, count = self.documents.sparkSession, difference.added + difference.changed
        if not count:
            return difference.former.limit(0)
        if arrivals and len(arrivals.rows) == count:  # judging the drift has placed them all, so no worker need start
            names = [*key_columns(arrivals.rows.column_names), *parent.model.schema.names]
            file = draft.work / f"arrivals-{draft.run.id}" / part_name()
            file.write(parquet_bytes(arrivals.rows.select(names).rename_columns(difference.former.columns)))
            return spark.read.schema(difference.former.schema).parquet(file.pattern)
        model = scope.enter_context(broadcast(spark.sparkContext, parent.model))
        spread = spread_out(difference.arrivals, self.settings, count).rows
        return scope.enter_context(
            cached(place_texts(spread, parent.model.schema, lambda: model.value, are_members=False))
        )

    def rebuild(self, plan: Plan, drift: Drift | None) -> Library:
        """Read every document, fit the model or its stages again, and place them all."""
        spark, parent, settings, progress = self.documents.sparkSession, self.parent, self.settings, self.progress
        kept = parent if plan.work == "restage" else None
        with ExitStack() as scope:
            ready = scope.enter_context(preparing.prepared(self.documents, settings, progress, kept))
            check_cluster_count(settings, ready.corpus.documents)
            if kept:
                resolve_levels(settings, len(kept.model.topics))
            draft = self._begin(scope, plan)
            journal = Journal(spark, draft.work / self._key(ready, plan))
            fitted = fitting.fit(ready, parent, plan, drift.touched if drift else 0, settings, progress, journal)
            if drift and plan.trains and not plan.changed:
                gate.enforce(gate.of_fit(fitted.drift.fit, drift.fit), self.options.force, progress)
            draft.check_parent()
            with progress.stage("write"), broadcast(spark.sparkContext, fitted.model) as model:
                keys, schema = (
                    ready.spread.rows.select(key_columns(ready.spread.rows.columns)).schema,
                    fitted.model.schema,
                )
                placed = place_blocks(ready.tokenised, keys, schema, lambda: model.value, are_members=True)
                facts = write_version(
                    draft, parent, placed.withColumnRenamed("label", "expert_label"), fitted.tables, progress
                )
                facts["model_checksums"] = write_model(draft.folder / "model", fitted.model)
            corpus = ready.corpus
            facts["counts"] |= {"terms": len(corpus.vocabulary), "tokens": corpus.tokens, "nonzeros": corpus.nonzeros}
            return self._publish(draft, plan, drift if drift and kept else fitted.drift, fitted.facts | facts)

    def _begin(self, scope: ExitStack, plan: Plan) -> Draft:
        log.info("%s: %s", plan.work, "; ".join(plan.reasons) or "the model still fits")
        draft = scope.enter_context(drafting(self.root, self.parent))
        scope.enter_context(explained_failures())  # so that the draft records the short message
        return draft

    def _key(self, ready: preparing.Prepared, plan: Plan) -> str:
        """Of all that a training's result depends on, besides the parent version."""
        analyser = ready.analyser and [ready.analyser.fingerprint(), sorted(ready.analyser.stop_words)]
        facts = [
            VERSION,
            self.settings.model_dump(mode="json"),
            plan.work,
            ready.spread.documents,
            ready.digest,
            analyser,
        ]
        return hashlib.sha256(json_bytes(facts)).hexdigest()[:16]

    def _publish(self, draft: Draft, plan: Plan, drift: Drift, facts: dict[str, Any]) -> Library:
        later = export_of(self.documents.sparkSession, self.source)
        gate.enforce(gate.of_later_export(self.export, later), self.options.force, self.progress)
        run = {
            "work": plan.work,
            "reasons": plan.reasons,
            "restored": None,
            "settings": self.settings.model_dump(mode="json"),
            "input_files": self.export.listing,
            "input_marked_done": self.export.is_marked_done,
            "drift": asdict(drift),
            "warnings": self.progress.warnings,
            "seconds": self.progress.seconds,
        }
        return draft.publish(facts | run)


def _columns(library: Library, settings: Settings) -> list[str]:
    return [*(["expert_label"] if settings.label_column else []), *library.model.schema.names]


def _arrivals(difference: Difference, parent: Library) -> Arrivals | None:
    if not difference.added + difference.changed:
        return None
    sample, weight = difference.sample()
    if not len(sample):
        return None
    tokens = parent.model.tokens_of(sample["content"])
    return Arrivals(tokens, with_columns(sample, parent.model.columns(tokens, are_members=False)), weight)


def _unseeded(difference: Difference, parent: Library, plan: Plan) -> list[str]:
    """A label that tonight's documents bring, and that names no topic."""
    if plan.trains or "label" not in difference.marked.columns:
        return []
    names = [name for name in parent.model.topics.names if name is not None]
    return [
        row.label for row in difference.arrivals.select("label").dropna().where(~F.col("label").isin(names)).take(1)
    ]


def _drift_of(library: Library) -> Drift:
    """Format 1 kept no measures to compare with, so only the share of changed documents counts."""
    stored = library.manifest.get("drift")
    return Drift(**stored) if stored else Drift(library.manifest["counts"]["documents"], fit=0, unknown_share=1)
