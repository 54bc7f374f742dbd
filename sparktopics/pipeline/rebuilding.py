"""A run that reads every document."""

import hashlib
from contextlib import ExitStack

from sparktopics.corpus.placing import key_schema, place_blocks
from sparktopics.incremental import gate
from sparktopics.incremental.drift import Drift
from sparktopics.incremental.drift_files import write_drift
from sparktopics.incremental.plan import Plan
from sparktopics.library.layout import json_bytes
from sparktopics.library.model_files import write_model
from sparktopics.library.reading import Library
from sparktopics.pipeline import fitting, preparing
from sparktopics.pipeline.erasing import without_orphans
from sparktopics.pipeline.job import Job
from sparktopics.pipeline.writing import write_version
from sparktopics.spark.scopes import broadcast
from sparktopics.stages.clusters.stage import check_cluster_count
from sparktopics.stages.hierarchy.levels import resolve_levels
from sparktopics.training.checkpoint import CheckpointStore
from sparktopics.version import VERSION


def rebuild(job: Job, plan: Plan, drift: Drift | None) -> Library:
    """Read every document, fit the model or its stages again, and place them all."""
    spark, parent, settings, progress = job.spark, job.parent, job.settings, job.progress
    kept = parent if plan.work == "restage" else None
    with ExitStack() as scope:
        ready = scope.enter_context(preparing.prepared(job.documents, settings, progress, kept))
        check_cluster_count(settings, ready.corpus.documents)
        if kept:
            resolve_levels(settings, len(kept.model.topics))
        draft = job.begin(scope, plan)
        checkpoints = CheckpointStore(spark, draft.work / _key(job, ready, plan))
        request = fitting.Request(ready, parent, plan, drift.touched if drift else 0, settings)
        fitted = fitting.fit(request, progress, checkpoints)
        if drift and plan.trains:
            gate.enforce(gate.of_fit(fitted.drift.fit, drift, plan), job.options.force, progress)
        draft.check_parent()
        stored, tables = without_orphans(fitted.stored, fitted.tables)  # a vocabulary that was kept may have some
        with progress.stage("write"), broadcast(spark.sparkContext, stored.model) as model:
            keys, schema = key_schema(ready.spread.rows), stored.model.schema
            placed = place_blocks(ready.tokenised, keys, schema, lambda: model.value)
            placed = placed.withColumnRenamed("label", "expert_label")
            written = write_version(draft, parent, placed, ready.spread.documents, tables, progress)
            checksums = write_model(draft.folder, stored)
        corpus = ready.corpus
        facts = fitted.facts | {
            "counts": {"terms": len(stored.model.vocabulary), "tokens": corpus.tokens, "nonzeros": corpus.nonzeros},
            "model_checksums": checksums,
            "drift": write_drift(draft, drift if drift and kept else fitted.drift),
        }
        return job.publish(draft, plan, written, stored.model, stored.witnesses, written.over(facts))


def _key(job: Job, ready: preparing.PreparedCorpus, plan: Plan) -> str:
    """Of all that a training's result depends on, besides the parent version."""
    analyser = ready.analyser and [ready.analyser.fingerprint(), ready.analyser.rules]
    facts = [
        VERSION,
        job.settings.model_dump(mode="json"),
        plan.work,
        ready.spread.documents,
        ready.digest,
        analyser,
    ]
    return hashlib.sha256(json_bytes(facts)).hexdigest()[:16]
