"""What one run of `index` is given, and how it begins and publishes a version."""

from contextlib import ExitStack
from dataclasses import dataclass, replace

from pyspark.sql import DataFrame, SparkSession

from sparktopics.config.settings import RunOptions, Settings
from sparktopics.corpus.export import Export
from sparktopics.incremental import gate
from sparktopics.incremental.plan import Plan
from sparktopics.library.manifest import LastTraining, Manifest
from sparktopics.library.publishing import Draft, drafting
from sparktopics.library.reading import Library
from sparktopics.library.runs import Run
from sparktopics.pipeline.inputs import Source, list_export
from sparktopics.pipeline.reporting import write_report
from sparktopics.pipeline.writing import WrittenTables, if_comparable
from sparktopics.progress import Progress, log
from sparktopics.spark.failures import explained_failures
from sparktopics.stages.model import Model
from sparktopics.topics.witnesses import Witnesses


@dataclass(frozen=True)
class Job:
    """One run of `index`, once its library, settings and input have been checked."""

    source: Source  # as the user named it
    export: Export  # its files when the run began
    documents: DataFrame  # as `select_columns` gives them, with any excerpts
    run: Run
    parent: Library | None  # the current version; None in a new library
    settings: Settings
    options: RunOptions
    progress: Progress

    @property
    def spark(self) -> SparkSession:
        """The documents' session."""
        return self.documents.sparkSession

    def begin(self, scope: ExitStack, plan: Plan) -> Draft:
        """Log the `plan`, and return a draft of the next version, which is removed if `scope` ends in a failure."""
        log.info("%s: %s", plan.work, "; ".join(plan.reasons) or "the model still fits")
        draft = scope.enter_context(drafting(self.run, self.parent.version if self.parent else None))
        scope.enter_context(explained_failures())  # so that the draft sees Spark's failures as ours
        return draft

    def publish(
        self, draft: Draft, plan: Plan, written: WrittenTables, model: Model, witnesses: Witnesses, manifest: Manifest
    ) -> Library:
        """Add the tables and this run to `manifest`, write the report, and publish `draft`.

        Raises:
            HeldBack: The export changed while the run was reading it.
        """
        later = list_export(self.spark, self.source)
        gate.enforce(gate.check_export_unchanged(self.export, later), self.options.force, self.progress)
        keeps_topics = self.parent if not plan.trains else None
        manifest = replace(
            written.describe(manifest),
            work=plan.work,
            reasons=plan.reasons,
            restored=None,
            trained=keeps_topics.metadata.trained if keeps_topics else LastTraining(draft.version, manifest.history),
            settings=self.settings.model_dump(mode="json"),
            input_files=self.export.listing,
            input_marked_done=self.export.is_marked_done,
            warnings=self.progress.warnings,
            seconds=self.progress.seconds,  # the same object, so that it gains the report's time
        )
        write_report(draft, if_comparable(self.parent), written, model, witnesses, manifest, self.progress)
        return draft.publish(manifest)
