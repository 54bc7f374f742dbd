"""A new version's report, which every job that makes one writes last."""

from typing import Any

from sparktopics.config.sources import flatten, validate
from sparktopics.library.layout import REPORT
from sparktopics.library.publishing import Draft
from sparktopics.library.reading import Library
from sparktopics.pipeline.writing import Written
from sparktopics.progress import Progress
from sparktopics.report.page import report_page
from sparktopics.report.page.content import Version
from sparktopics.stages.model import Model
from sparktopics.topics.witnesses import Witnesses


def write_report(
    draft: Draft,
    parent: Library | None,
    written: Written,
    model: Model,
    witnesses: Witnesses | None,
    facts: dict[str, Any],
    progress: Progress,
) -> None:
    with progress.stage("report"):
        name = str(draft.root).rpartition("/")[2]
        sharing = witnesses.counts if witnesses else model.vocabulary.document_counts
        is_shared = sharing >= validate(flatten(facts["settings"])).report.min_df
        version = Version(name, draft.manifest(facts), written.tables, written.examples, model, is_shared, parent)
        page = report_page(version)
        (draft.folder / REPORT).write(page)


def last_training(library: Library) -> dict[str, Any]:
    """Before format 3, only a version that trained has a record of it."""
    return library.manifest.get("trained") or {"version": library.version, "history": library.manifest["history"]}
