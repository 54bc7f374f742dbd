"""Bringing the parent's model into an ordinary night's version, less what only the deleted texts had."""

from typing import NamedTuple

import numpy as np

from sparktopics.corpus.witnesses import find_witnesses
from sparktopics.incremental.erasure import without_orphans
from sparktopics.kernels.csr import Integers
from sparktopics.library import model_files
from sparktopics.library.model_files import StoredModel
from sparktopics.library.model_store import StoreWriter
from sparktopics.library.publishing import Draft
from sparktopics.library.reading import Library
from sparktopics.pipeline.job import Job
from sparktopics.pipeline.preparing import prepared
from sparktopics.pipeline.writing import SmallTables
from sparktopics.stages.model import Model
from sparktopics.topics.witnesses import Witnesses


class CarriedModel(NamedTuple):
    """What an ordinary night takes over from its parent."""

    model: Model
    witnesses: Witnesses
    tables: SmallTables
    checksums: dict[str, str]  # of the files that were written


def carry_model(job: Job, parent: Library, model: Model, gone: Integers, draft: Draft) -> CarriedModel:
    """Write `model` into `draft`, less the terms that only the texts with the keys `gone` had.

    `model` is the parent's, or what `without_references` left of it. Files that have not changed are copied.
    """
    published = model_files.read_witnesses(parent.model_files)
    assert published is not None  # an outdated model is staged again, not carried
    tables = SmallTables.kept(parent, parent)
    witnesses = published.without(gone)
    if not witnesses.counts.all():  # other texts may have those terms too, which only reading them all can tell
        with prepared(job.documents, job.settings, job.progress, kept=parent) as whole:
            witnesses = find_witnesses(whole.corpus)

    if not witnesses.counts.all():
        origins = model_files.read_origins(parent.model_files, parent.model)
        stored, by_name = without_orphans(StoredModel(model, witnesses, origins), tables.by_name)
        checksums = model_files.write_model(draft.folder, stored)
        return CarriedModel(stored.model, stored.witnesses, tables._replace(by_name=by_name), checksums)

    files = StoreWriter(draft.folder)
    if model.reference and model.reference is not parent.model.reference:
        model_files.write_reference(files, model.reference)
    if not np.array_equal(witnesses.keys, published.keys):
        model_files.write_witnesses(files, witnesses)
    files.copy_rest(parent.model_files)
    return CarriedModel(model, witnesses, tables, files.finish())
