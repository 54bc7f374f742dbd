"""A run on a library that exists: compare, pass the quality gate, measure the drift, and choose the work."""

from contextlib import ExitStack
from dataclasses import replace

from pyspark.sql import functions as F

from sparktopics.corpus.placing import published_columns
from sparktopics.incremental import gate
from sparktopics.incremental.diff import Diff, NewDocuments, diff_against
from sparktopics.incremental.drift import Drift
from sparktopics.incremental.drift_files import read_drift
from sparktopics.incremental.erasure import without_references
from sparktopics.incremental.id_types import with_one_id_type
from sparktopics.incremental.plan import Plan, depleted_reference_reasons, outdated_model_reasons
from sparktopics.library.frames import published_table
from sparktopics.library.reading import Library
from sparktopics.pipeline.job import Job
from sparktopics.pipeline.rebuilding import rebuild
from sparktopics.pipeline.updating import Night, update
from sparktopics.stages.model import Model


def run_incremental(job: Job, parent: Library, plan: Plan) -> Library:
    """Bring the whole version `parent` up to the job's documents, by at least the work of `plan`.

    Returns the new version; or `parent`, if nothing has changed. Raises HeldBack if the quality gate objects.
    """
    documents, published = with_one_id_type(job.documents, published_table(job.spark, parent, "documents"))
    job, settings = replace(job, documents=documents), job.settings
    with ExitStack() as scope:
        with job.progress.stage("compare"):
            # Titles from another column are no sign that the documents have changed.
            compared = documents.drop("title") if "title_column" in plan.changed else documents
            count = parent.metadata.counts.documents
            diff = scope.enter_context(diff_against(compared, published, count, settings.id_column, settings.seed))
            new = None if "tokens_column" in plan.changed else diff.place_sample(parent.model)
        gate.enforce(_objections(job, parent.model, plan, diff, new), job.options.force, job.progress)

        drift = read_drift(parent).after_night(diff.touched, diff.texts.gone, new, parent.model)
        if job.options.refit == "auto":
            plan = _with_automatic_refit(job, parent.model, plan, diff, new, drift)
        if not (plan.reasons or diff.touched or _has_unpublished_labels(parent)):
            job.run.version = parent.version
            return parent

        wanted_columns = published_columns([*documents.columns, "content_hash"], parent.model.schema)
        plan = plan.at_least("restage", outdated_model_reasons(parent, published.columns, wanted_columns))
        if plan.work == "update":
            model = without_references(parent.model, diff.texts.gone, new)
            plan = plan.at_least("restage", depleted_reference_reasons(model, parent))
            if plan.work == "update":
                return update(job, parent, plan, Night(diff, new, drift, model))
    return rebuild(job, plan, drift)


def _objections(job: Job, model: Model, plan: Plan, diff: Diff, new: NewDocuments | None) -> list[str]:
    objections = gate.check_diff(diff, job.settings.gate)
    if new:
        objections += gate.check_new_documents(diff, new, model, plan, job.settings.gate)
    elif "tokens_column" in plan.changed:
        objections += gate.check_other_content(diff, job.settings)
    return objections


def _with_automatic_refit(
    job: Job, model: Model, plan: Plan, diff: Diff, new: NewDocuments | None, drift: Drift
) -> Plan:
    """Raise `plan` to a refit if the corpus has drifted, or a new document has an expert label that names no topic."""
    if diff.touched or "drift" in plan.changed:
        plan = plan.at_least("refit", drift.refit_reasons(model, job.settings.drift, new))
    if plan.trains or "label" not in diff.marked.columns:
        return plan
    known = [name for name in model.topics.names if name is not None]
    unknown = diff.new_documents.select("label").dropna().where(~F.col("label").isin(known))
    return plan.at_least("refit", [f"the expert label {row.label!r} is new" for row in unknown.take(1)])


def _has_unpublished_labels(library: Library) -> bool:
    return library.hierarchy["label"] != library.as_published("hierarchy")["label"]
