"""Leaving out of a new version all that was particular to the texts that have gone."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from sparktopics.arrow import with_columns
from sparktopics.corpus.witnesses import find_witnesses
from sparktopics.incremental.drift import NewDocuments
from sparktopics.incremental.erasure import keep_terms
from sparktopics.kernels.csr import Integers
from sparktopics.library import model_files
from sparktopics.library.model_files import StoredModel
from sparktopics.library.publishing import Draft
from sparktopics.library.reading import Library
from sparktopics.pipeline.job import Job
from sparktopics.pipeline.preparing import prepared
from sparktopics.pipeline.writing import LookupTables
from sparktopics.stages.model import Model
from sparktopics.topics.label_filter import LabelFilter
from sparktopics.topics.witnesses import Witnesses


class Carried(NamedTuple):
    """What an ordinary night takes over from its parent."""

    model: Model
    witnesses: Witnesses
    tables: LookupTables
    checksums: dict[str, str]


def without_references(model: Model, gone: Integers, new_documents: NewDocuments | None) -> Model:
    """The model, less the reference documents whose text keys are `gone`. It is the same object if there are none."""
    if not (reference := model.reference) or not np.isin(reference.text_keys, gone).any():
        return model
    if new_documents:
        reference = reference.following_edits(gone, model.infer(new_documents.tokens), new_documents.text_keys)
    return model.with_reference(reference.without(gone))


def carry_model(job: Job, parent: Library, model: Model, gone: Integers, draft: Draft) -> Carried:
    """Write `model`, which is the parent's `without_references`, less the terms that only the `gone` texts had."""
    former, tables = model_files.read_witnesses(parent), LookupTables.kept(parent, parent)
    assert former is not None  # a model without them is staged again, not carried
    witnesses = former.without(gone)
    if not witnesses.counts.all():  # other texts may have those terms too, which only reading them all can tell
        with prepared(job.documents, job.settings, job.progress, kept=parent) as ready:
            witnesses = find_witnesses(ready.corpus)
    if not witnesses.counts.all():
        stored, tables = without_orphans(StoredModel(model, witnesses, model_files.read_origins(parent)), tables)
        return Carried(stored.model, stored.witnesses, tables, model_files.write_model(draft.folder, stored))
    rewritten = {} if model is parent.model else model_files.reference_files(model)
    if not np.array_equal(witnesses.keys, former.keys):
        rewritten |= model_files.witness_files(witnesses)
    return Carried(model, witnesses, tables, model_files.copy_model(parent, draft.folder, rewritten))


def without_orphans(stored: StoredModel, tables: LookupTables) -> tuple[StoredModel, LookupTables]:
    """Less the terms that have no witness, in the model and in the tables' labels and top terms."""
    model, witnesses, origins = stored
    if witnesses.counts.all():
        return stored, tables
    kept = np.flatnonzero(witnesses.counts)
    lesser = keep_terms(model, kept)
    label_filter = LabelFilter.of(lesser.vocabulary)
    top_terms = [*map(label_filter.words, tables.topics["top_terms"].to_pylist())]
    tables = tables._replace(
        topics=with_columns(tables.topics, {"top_terms": pa.array(top_terms, tables.topics["top_terms"].type)}),
        clusters=label_filter.table(tables.clusters),
        hierarchy=label_filter.table(tables.hierarchy),
    )
    return StoredModel(lesser, witnesses.take(kept), origins.reindexed(model.vocabulary, lesser.vocabulary)), tables
