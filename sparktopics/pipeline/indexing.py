"""The main job: from tonight's documents to a published version, by as little work as they call for."""

from contextlib import ExitStack
from dataclasses import replace

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from sparktopics.arrow import with_columns
from sparktopics.config.sources import FlatSettings, split_run_options, unused_settings
from sparktopics.corpus.columns import columns_in_use, with_excerpts
from sparktopics.corpus.placing import key_columns
from sparktopics.errors import DamagedVersion
from sparktopics.incremental import gate
from sparktopics.incremental.diff import Diff, diff_against
from sparktopics.incremental.drift import NewDocuments
from sparktopics.incremental.drift_files import read_drift
from sparktopics.incremental.id_types import with_one_id_type
from sparktopics.incremental.plan import Plan, Work, plan_for_settings
from sparktopics.library.frames import published_table
from sparktopics.library.model_files import has_witnesses
from sparktopics.library.reading import Library
from sparktopics.library.recovery import recover
from sparktopics.library.runs import Run, recorded_run
from sparktopics.pipeline import fitting, preparing
from sparktopics.pipeline.erasing import without_references
from sparktopics.pipeline.job import Job
from sparktopics.pipeline.preflight import check_writable
from sparktopics.pipeline.rebuilding import rebuild
from sparktopics.pipeline.sources import Source, export_of, open_export, settings_for
from sparktopics.pipeline.updating import update
from sparktopics.pipeline.writing import has_new_labels
from sparktopics.progress import Progress
from sparktopics.spark.failures import explained_failures
from sparktopics.stages.model import Model
from sparktopics.storage.hadoop import locate

STAGES = (*preparing.STAGES, *fitting.STAGES, "write", "report")


@explained_failures()
def build(spark: SparkSession, source: Source, library: str, given: FlatSettings, progress: Progress) -> Library:
    """The current version afterwards. Its `is_new` says whether this run published it."""
    with recorded_run(locate(spark, library)) as run, explained_failures():  # so that it records the short message
        job, plan = _open(spark, source, run, given, progress)
        if not job.parent:
            return rebuild(job, plan, None)
        try:
            job.parent.check_whole()
        except DamagedVersion as error:
            if not job.options.force:
                raise
            progress.warn(f"Forced past a damaged version: {error.fault}")
            work: Work = "restage" if job.options.refit == "never" else "refit"
            return rebuild(job, plan.at_least(work, [f"{job.parent.version} is damaged"]), None)
        return _follow(job, job.parent, plan)


def _open(spark: SparkSession, source: Source, run: Run, given: FlatSettings, progress: Progress) -> tuple[Job, Plan]:
    """Check the library, the settings and the export, and say what the settings alone call for."""
    (given, options), newest = split_run_options(given), recover(run.root)
    parent = newest and Library(run.root, newest)
    settings = settings_for(parent, given)
    for name in unused_settings(settings, given):
        cause = f"the chosen {name.partition('.')[0]}.method" if "." in name else "a tokens column"
        progress.warn(f"{name} has no effect with {cause}.")
    plan = plan_for_settings(parent, settings, options.refit) if parent else Plan("build", ["the library is new"])
    export = export_of(spark, source)
    gate.enforce(gate.of_export(export, parent.manifest if parent else {}), options.force, progress)
    documents = with_excerpts(open_export(spark, source, export, columns_in_use(settings)), settings.report.excerpt)
    check_writable(spark, run.root, "library")
    return Job(source, export, documents, run, parent, settings, options, progress), plan


def _follow(job: Job, parent: Library, plan: Plan) -> Library:
    documents, former = with_one_id_type(job.documents, published_table(job.spark, parent, "documents"))
    job, count, settings = replace(job, documents=documents), parent.manifest["counts"]["documents"], job.settings
    with ExitStack() as scope:
        with job.progress.stage("compare"):
            # Titles from another column are no sign that the documents have changed.
            documents = documents.drop("title") if "title_column" in plan.changed else documents
            diff = scope.enter_context(diff_against(documents, former, count, settings.id_column, settings.seed))
            new_documents = None if "tokens_column" in plan.changed else _arrivals(diff, parent)
        objections = gate.of_diff(diff, settings.gate)
        if new_documents:
            objections += gate.of_new_documents(diff, new_documents, parent.model, plan, settings.gate)
        elif "tokens_column" in plan.changed:
            objections += gate.of_other_content(diff, settings)
        gate.enforce(objections, job.options.force, job.progress)

        drift = read_drift(parent).after(diff.touched, diff.texts.gone, new_documents, parent.model)
        if job.options.refit == "auto" and (diff.touched or "drift" in plan.changed):
            plan = plan.at_least("refit", drift.reasons(parent.model, settings.drift, new_documents))
        if job.options.refit == "auto" and (labels := _unseeded(diff, parent, plan)):
            plan = plan.at_least("refit", [f"the expert label {labels[0]!r} is new"])
        if not (plan.reasons or diff.touched or has_new_labels(parent)):
            job.run.version = parent.version
            return parent
        if not has_witnesses(parent):
            plan = plan.at_least("restage", ["the model is of an older format"])
        elif former.columns != _columns(job, parent):
            plan = plan.at_least("restage", ["the documents table gets other columns"])
        if plan.work == "update":
            model = without_references(parent.model, diff.texts.gone, new_documents)
            if not _is_depleted(model, parent):
                return update(job, parent, plan, diff, new_documents, drift, model)
            plan = plan.at_least("restage", ["half of the documents that strays are judged by have gone"])
    return rebuild(job, plan, drift)


def _columns(job: Job, library: Library) -> list[str]:
    keys = key_columns([*job.documents.columns, "content_hash"])
    return [*("expert_label" if name == "label" else name for name in keys), *library.model.schema.names]


def _arrivals(diff: Diff, parent: Library) -> NewDocuments | None:
    if not diff.added + diff.changed:
        return None
    sample, weight = diff.sample()
    if not len(sample):
        return None
    tokens = parent.model.tokens_of(sample["content"])
    return NewDocuments(tokens, with_columns(sample, parent.model.columns(tokens)), weight)


def _unseeded(diff: Diff, parent: Library, plan: Plan) -> list[str]:
    """A label that tonight's documents bring, and that names no topic."""
    if plan.trains or "label" not in diff.marked.columns:
        return []
    names = [name for name in parent.model.topics.names if name is not None]
    return [row.label for row in diff.new_documents.select("label").dropna().where(~F.col("label").isin(names)).take(1)]


def _is_depleted(model: Model, parent: Library) -> bool:
    """With too few reference documents left, ordinary texts would pass for strays."""
    return model.reference is not None and 2 * model.reference.size <= parent.manifest["reference_documents"]
