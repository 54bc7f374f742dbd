"""A full run (a build, a refit or a restage), which reads and places every document."""

import hashlib
from contextlib import ExitStack

from sparktopics.corpus.placing import place_corpus
from sparktopics.incremental import gate
from sparktopics.incremental.drift import Drift
from sparktopics.incremental.drift_files import write_drift
from sparktopics.incremental.erasure import without_orphans
from sparktopics.incremental.plan import Plan
from sparktopics.library.encoding import json_bytes
from sparktopics.library.manifest import Counts, DriftSums, Manifest, Resolved
from sparktopics.library.model_files import write_model
from sparktopics.library.reading import Library
from sparktopics.pipeline import fitting
from sparktopics.pipeline.job import Job
from sparktopics.pipeline.preparing import PreparedCorpus, prepared
from sparktopics.pipeline.writing import write_tables
from sparktopics.spark.scopes import broadcast
from sparktopics.stages.clusters.count import check_cluster_count
from sparktopics.stages.hierarchy.levels import resolve_levels
from sparktopics.stages.model import Model
from sparktopics.stages.zones.stage import ZonesStage
from sparktopics.training.checkpoint import CheckpointStore
from sparktopics.version import VERSION


def rebuild(job: Job, plan: Plan, drift: Drift | None) -> Library:
    """Read every document, fit what `plan` says, place them all, and publish.

    `drift` is the parent's with tonight's; None if there is no parent, or it is damaged.
    """
    settings, progress = job.settings, job.progress
    kept = job.parent if plan.work == "restage" else None
    with ExitStack() as scope:
        whole = scope.enter_context(prepared(job.documents, settings, progress, kept))
        # Settings that cannot be met are refused before a draft is begun.
        check_cluster_count(settings, whole.corpus.documents)
        if kept:
            resolve_levels(settings, len(kept.model.topics))
        draft = job.begin(scope, plan)

        checkpoints = CheckpointStore(job.spark, draft.work / _checkpoint_key(job, whole, plan))
        request = fitting.FitRequest(whole, job.parent, plan, drift.sums.touched if drift else 0, settings)
        fitted = fitting.fit(request, progress, checkpoints)
        if drift and plan.trains:
            gate.enforce(gate.check_fit(fitted.drift.sums.fit, drift, plan), job.options.force, progress)
        draft.check_number_is_free()

        stored, by_name = without_orphans(fitted.stored, fitted.tables.by_name)  # a kept vocabulary may have some
        with progress.stage("write"), broadcast(job.spark.sparkContext, stored.model) as shared:
            placed = place_corpus(whole.partitioned.rows, whole.tokenised, stored.model.schema, lambda: shared.value)
            tables = fitted.tables._replace(by_name=by_name)
            written = write_tables(draft, job.parent, placed, whole.partitioned.documents, tables, progress)
            checksums = write_model(draft.folder, stored)
        drift_sums = write_drift(draft, drift if drift and kept else fitted.drift)
        manifest = _describe_model(stored.model, whole, fitted, checksums, drift_sums)
        return job.publish(draft, plan, written, stored.model, stored.witnesses, manifest)


def _describe_model(
    model: Model, whole: PreparedCorpus, fitted: fitting.Fitted, checksums: dict[str, str], drift: DriftSums
) -> Manifest:
    """The part of the manifest that fitting decides."""
    languages = [language.code for language in model.analyser.languages] if model.analyser else None
    resolved = Resolved(
        topics=len(model.topics),
        clusters=len(model.clusters),
        levels=model.tree.levels,
        partitions=whole.partitioned.partitions,
        min_df=whole.min_df,
        max_df=whole.max_df,
        language=None if languages is None else ",".join(languages) or "none",
    )
    return Manifest(
        resolved=resolved,
        counts=Counts(terms=len(model.vocabulary), tokens=whole.corpus.tokens, nonzeros=whole.corpus.nonzeros),
        id_counters=fitted.id_counters,
        zoning=model.stage(ZonesStage).cuts.shape,
        reference_documents=model.reference.size if model.reference else 0,
        converged=fitted.training.converged,
        history=fitted.training.history,
        resumed_after=fitted.training.resumed_after,
        model_checksums=checksums,
        drift=drift,
    )


def _checkpoint_key(job: Job, whole: PreparedCorpus, plan: Plan) -> str:
    """A hash of all that a training's result depends on, besides the parent version."""
    text_rules = whole.analyser and [whole.analyser.fingerprint(), whole.analyser.rules]
    settings = job.settings.model_dump(mode="json")
    facts = [VERSION, settings, plan.work, whole.partitioned.documents, whole.digest, text_rules]
    return hashlib.sha256(json_bytes(facts)).hexdigest()[:16]
