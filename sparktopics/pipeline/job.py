"""What one run of `index` is given, and how it begins and publishes a version."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from sparktopics.config.settings import RunOptions, Settings
from sparktopics.corpus.export import Export
from sparktopics.incremental import gate
from sparktopics.incremental.plan import Plan
from sparktopics.library.publishing import Draft, drafting
from sparktopics.library.reading import Library
from sparktopics.library.runs import Run
from sparktopics.pipeline.reporting import last_training, write_report
from sparktopics.pipeline.sources import Source, export_of
from sparktopics.pipeline.writing import Written, comparable
from sparktopics.progress import Progress, log
from sparktopics.spark.failures import explained_failures
from sparktopics.stages.model import Model
from sparktopics.topics.witnesses import Witnesses


@dataclass(frozen=True)
class Job:
    source: Source
    export: Export
    documents: DataFrame
    run: Run
    parent: Library | None
    settings: Settings
    options: RunOptions
    progress: Progress

    @property
    def spark(self) -> SparkSession:
        return self.documents.sparkSession

    def begin(self, scope: ExitStack, plan: Plan) -> Draft:
        log.info("%s: %s", plan.work, "; ".join(plan.reasons) or "the model still fits")
        draft = scope.enter_context(drafting(self.run, self.parent.version if self.parent else None))
        scope.enter_context(explained_failures())  # so that the draft sees Spark's failures as ours
        return draft

    def publish(
        self, draft: Draft, plan: Plan, written: Written, model: Model, witnesses: Witnesses, facts: dict[str, Any]
    ) -> Library:
        later = export_of(self.spark, self.source)
        gate.enforce(gate.of_later_export(self.export, later), self.options.force, self.progress)
        trained = {"version": draft.version, "history": facts["history"]}
        facts = facts | {
            "work": plan.work,
            "reasons": plan.reasons,
            "restored": None,
            "settings": self.settings.model_dump(mode="json"),
            "input_files": self.export.listing,
            "input_marked_done": self.export.is_marked_done,
            "trained": last_training(self.parent) if self.parent and not plan.trains else trained,
            "warnings": self.progress.warnings,
            "seconds": self.progress.seconds,
        }
        write_report(draft, comparable(self.parent), written, model, witnesses, facts, self.progress)
        return draft.publish(facts)
