"""`index`: from tonight's documents to a published version, by as little work as they call for."""

from pyspark.sql import SparkSession

from sparktopics.config.sources import FlatSettings, split_run_options, unused_settings
from sparktopics.corpus.columns import columns_in_use, with_excerpts
from sparktopics.errors import DamagedVersion
from sparktopics.incremental import gate
from sparktopics.incremental.plan import Plan, plan_for_settings
from sparktopics.library.manifest import Work
from sparktopics.library.reading import Library
from sparktopics.library.recovery import recover
from sparktopics.library.runs import Run, recorded_run
from sparktopics.pipeline import fitting, preparing
from sparktopics.pipeline.inputs import Source, list_export, open_export, settings_for
from sparktopics.pipeline.job import Job
from sparktopics.pipeline.nightly import run_incremental
from sparktopics.pipeline.preflight import check_writable
from sparktopics.pipeline.rebuilding import rebuild
from sparktopics.progress import Progress
from sparktopics.spark.failures import explained_failures
from sparktopics.storage.hadoop import locate

#: The steps of a full run, as the progress log names them.
STEPS = (*preparing.STEPS, *fitting.STEPS, "write", "report")


@explained_failures()
def build(spark: SparkSession, source: Source, library: str, given: FlatSettings, progress: Progress) -> Library:
    """Build the `library` from `source`, or bring it up to date, with the settings `given` over its stored ones.

    Returns:
        The current version afterwards. Its `is_new` says whether this run published it.

    Raises:
        SparkTopicsError: Or one of its subclasses, for any failure. The run's record has the same message.
    """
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
        return run_incremental(job, job.parent, plan)


def _open(spark: SparkSession, source: Source, run: Run, given: FlatSettings, progress: Progress) -> tuple[Job, Plan]:
    """Check the library, the settings and the export, and plan what the settings alone call for."""
    given, options = split_run_options(given)
    newest = recover(run.root)
    parent = Library(run.root, newest) if newest else None
    settings = settings_for(parent, given)
    for name in unused_settings(settings, given):
        cause = f"the chosen {name.partition('.')[0]}.method" if "." in name else "a tokens column"
        progress.warn(f"{name} has no effect with {cause}.")
    plan = plan_for_settings(parent, settings, options.refit) if parent else Plan("build", ["the library is new"])

    export = list_export(spark, source)
    was_marked_done = parent is not None and parent.metadata.input_marked_done
    gate.enforce(gate.check_export(export, was_marked_done), options.force, progress)
    documents = with_excerpts(open_export(spark, source, export, columns_in_use(settings)), settings.report.excerpt)
    check_writable(spark, run.root, "library")
    return Job(source, export, documents, run, parent, settings, options, progress), plan
