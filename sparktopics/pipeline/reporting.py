"""Writing a new version's report, the last step before it is published."""

from sparktopics.config.sources import flatten, validate
from sparktopics.library.layout import REPORT
from sparktopics.library.manifest import Manifest
from sparktopics.library.publishing import Draft
from sparktopics.library.reading import Library
from sparktopics.pipeline.writing import WrittenTables
from sparktopics.progress import Progress
from sparktopics.report.page import report_page
from sparktopics.report.page.content import ReportInputs
from sparktopics.stages.model import Model
from sparktopics.topics.witnesses import Witnesses


def write_report(
    draft: Draft,
    parent: Library | None,
    written: WrittenTables,
    model: Model,
    witnesses: Witnesses | None,
    manifest: Manifest,
    progress: Progress,
) -> None:
    """Write report.html into `draft`, with its changes since `parent`.

    It shows a term only if `report.min_df` texts have it: by its `witnesses`, or without those by its document count.
    """
    with progress.stage("report"):
        texts = witnesses.counts if witnesses else model.vocabulary.document_counts
        min_df = validate(flatten(manifest.settings)).report.min_df
        version = ReportInputs(
            name=str(draft.root).rpartition("/")[2],
            manifest=draft.stamp(manifest),
            tables=written.small,
            examples=written.examples,
            model=model,
            min_df=min_df,
            is_shared=texts >= min_df,
            parent=parent,
        )
        (draft.folder / REPORT).write(report_page(version))
