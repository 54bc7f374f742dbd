"""The main job: from tonight's documents to a published version, by as little work as they call for."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from sparktopics.arrow import with_columns
from sparktopics.corpus.columns import columns_in_use, with_excerpts
from sparktopics.corpus.difference import Difference, compared
from sparktopics.corpus.placing import key_columns
from sparktopics.errors import HeldBack
from sparktopics.evaluation.drift import Arrivals, Drift
from sparktopics.layers import Layer, idle_settings, split_run_options
from sparktopics.library.frames import published_documents
from sparktopics.library.layout import FORMAT_VERSION
from sparktopics.library.publishing import Run, published
from sparktopics.library.reading import Library
from sparktopics.pipeline import fitting, gate, preparing
from sparktopics.pipeline.job import Job
from sparktopics.pipeline.planning import Plan, plan_for_settings
from sparktopics.pipeline.preflight import check_writable
from sparktopics.pipeline.rebuilding import rebuild
from sparktopics.pipeline.sources import Source, export_of, open_export, settings_for
from sparktopics.pipeline.updating import update
from sparktopics.pipeline.writing import has_new_labels
from sparktopics.progress import Progress
from sparktopics.spark.failures import explained_failures
from sparktopics.storage.hadoop import locate

STAGES = (*preparing.STAGES, *fitting.STAGES, "write", "report")


@explained_failures()
def build(spark: SparkSession, source: Source, library: str, given: Layer, progress: Progress) -> Library:
    """The current version afterwards. Its `is_new` says whether this run published it."""
    root, (given, options) = locate(spark, library), split_run_options(given)
    parent = published(root)
    settings = settings_for(parent, given)
    for name in idle_settings(settings, given):
        cause = f"the chosen {name.partition('.')[0]}.method" if "." in name else "a tokens column"
        progress.warn(f"{name} has no effect with {cause}.")
    plan = plan_for_settings(parent, settings, options.refit) if parent else Plan("build", ["the library is new"])
    export = export_of(spark, source)
    with _recorded_if_held_back(parent):
        gate.enforce(gate.of_export(export, parent.manifest if parent else {}), options.force, progress)
    documents = with_excerpts(open_export(spark, source, export, columns_in_use(settings)), settings.report.excerpt)
    check_writable(spark, root, "library")
    job = Job(source, export, documents, root, parent, settings, options, progress)
    return _follow(job, parent, plan) if parent else rebuild(job, plan, None)


def _follow(job: Job, parent: Library, plan: Plan) -> Library:
    former, count = published_documents(job.spark, parent), parent.manifest["counts"]["documents"]
    with ExitStack() as scope:
        with job.progress.stage("compare"):
            # Titles from another column are no sign that the documents have changed.
            documents = job.documents.drop("title") if "title_column" in plan.changed else job.documents
            difference = scope.enter_context(compared(documents, former, count, job.settings.id_column))
            arrivals = None if "tokens_column" in plan.changed else _arrivals(difference, parent)
        with _recorded_if_held_back(parent):
            gate.enforce(gate.of_difference(difference, arrivals, job.settings.gate), job.options.force, job.progress)
        drift = _drift_of(parent).after(difference.touched, arrivals, parent.model)
        if job.options.refit == "auto" and (difference.touched or "drift" in plan.changed):
            plan = plan.at_least("refit", drift.reasons(parent.model, job.settings.drift))
        if job.options.refit == "auto" and (labels := _unseeded(difference, parent, plan)):
            plan = plan.at_least("refit", [f"the expert label {labels[0]!r} is new"])
        if not (plan.reasons or difference.touched or has_new_labels(parent)):
            Run(job.root).record("unchanged", parent.version)
            return parent
        if parent.manifest["format_version"] < FORMAT_VERSION or former.columns != _columns(job, parent):
            plan = plan.at_least("restage", ["the documents table gets other columns"])
        if plan.work == "update":
            return update(job, parent, plan, difference, arrivals, drift)
    return rebuild(job, plan, drift)


@contextmanager
def _recorded_if_held_back(parent: Library | None) -> Iterator[None]:
    """For the time before there is a draft, which records its own end."""
    try:
        yield
    except HeldBack as error:
        if parent:
            Run(parent.root).record(error.outcome, None, str(error))
        raise


def _columns(job: Job, library: Library) -> list[str]:
    keys = key_columns([*job.documents.columns, "content_hash"])
    return [*("expert_label" if name == "label" else name for name in keys), *library.model.schema.names]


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
