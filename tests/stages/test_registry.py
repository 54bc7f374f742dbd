"""What every registered stage must do, with each of its methods. A new stage is tested here without being named."""

from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest
from corpora import topics_of
from samples import TERMS, context_for, three_subjects

from sparktopics import LibraryError
from sparktopics.incremental.alignment import align_groups, first_topic_ids
from sparktopics.incremental.erasure import keep_terms
from sparktopics.library import model_files
from sparktopics.library.model_files import StoredModel, read_model, write_model
from sparktopics.library.model_store import StoreReader
from sparktopics.stages.model import Model
from sparktopics.stages.registry import STAGES, fit_stages
from sparktopics.storage.local import LocalLocation
from sparktopics.topics.model import smoothing_for
from sparktopics.topics.witnesses import Witnesses

METHODS = {
    "standard": {},
    "published": {
        "strays.method": "zones",
        "clustering.method": "zones",
        "clustering.mutual_action": True,
        "hierarchy.method": "bag-of-topics",
    },
}
#: Lists of tokens: on each subject and on none, with no known term, and empty.
TEXTS = [[f"t{term}" for term in range(first, first + 40)] for first in range(0, TERMS - 40, 35)] + [["other"], []]


def upper_models(counts):
    """One level of three topics over the sample's ten, in place of training it on Spark."""
    assert counts == (3,)
    return (topics_of(100 * np.eye(3)[[0, 0, 0, 1, 1, 1, 2, 2, 2, 0]]),)


def fitted(settings, kinds=STAGES):
    sample = three_subjects()
    topics = replace(sample.topics, smoothing=smoothing_for(sample.vocabulary.token_counts))  # as a loaded model's
    sample = replace(sample, topics=topics)
    stages = fit_stages(kinds, context_for(sample, settings | {"clusters": 3, "levels": 3}, upper_models))
    numbered = align_groups(first_topic_ids(topics)._replace(topics=topics), sample.vocabulary, stages)
    return StoredModel(Model.from_fit(None, sample, stages, numbered.ids), Witnesses.none(TERMS), numbered.origins)


def saved(stored, folder):
    checksums = write_model(LocalLocation(folder), stored)
    manifest = SimpleNamespace(model_checksums=checksums, resolved=SimpleNamespace(clusters=3))
    return StoreReader(LocalLocation(folder), manifest)


@pytest.fixture(scope="module", params=METHODS)
def stored(request):
    return fitted(METHODS[request.param])


def test_stages_place_just_the_columns_that_they_declare(stored):
    model = stored.model
    placed = model.columns(model.tokenise(TEXTS))
    assert {name: column.type for name, column in placed.items()} == {each.name: each.type for each in model.schema}


def test_no_two_stages_declare_one_column(stored):
    names = [name for stage in stored.model.stages for name in stage.columns]
    assert len(names) == len(set(names))


def test_a_documents_columns_do_not_depend_on_its_batch(stored):
    alone = pa.concat_tables(stored.model.place([text]) for text in TEXTS)
    assert alone.to_pylist() == stored.model.place(TEXTS).to_pylist()


def test_a_saved_model_places_as_it_did(stored, tmp_path):
    assert read_model(saved(stored, tmp_path)).place(TEXTS) == stored.model.place(TEXTS)


def test_erasing_other_terms_keeps_a_documents_cluster_and_path(stored):
    texts = TEXTS[2:8]  # none has the first 50 terms
    before, after = stored.model.place(texts), keep_terms(stored.model, np.arange(50, TERMS)).place(texts)
    assert after["cluster"] == before["cluster"]
    assert after["path"] == before["path"]


@pytest.fixture(scope="module")
def length_stage():
    """The class that CONTRIBUTING.md walks through."""
    guide = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text()
    names = {"__name__": "builtins"}
    exec(guide.split("```python")[1].split("```")[0], names)
    return names["LengthStage"]


def registered_and(*more):
    """The registered stages, less the guide's in a checkout that has followed it; then `more`."""
    return (*(kind for kind in STAGES if kind.name != "length"), *more)


def test_registering_a_stage_is_enough_to_fit_save_load_and_place_it(length_stage, monkeypatch, tmp_path):
    monkeypatch.setattr(model_files, "STAGES", registered_and(length_stage))
    placed = read_model(saved(fitted({}, registered_and(length_stage)), tmp_path)).place([["t1"] * 50, []])
    assert placed.column_names[-1] == "relative_length"
    assert placed["relative_length"].to_pylist() == [0.5, None]


def test_a_model_with_a_stage_that_is_not_registered_is_refused(length_stage, monkeypatch, tmp_path):
    monkeypatch.setattr(model_files, "STAGES", registered_and())
    with pytest.raises(LibraryError, match="the stage 'length', which this release lacks"):
        read_model(saved(fitted({}, registered_and(length_stage)), tmp_path))


def test_two_stages_cannot_store_one_key(length_stage, tmp_path):
    with pytest.raises(ValueError, match="has the key median_length already"):
        saved(fitted({}, registered_and(length_stage, length_stage)), tmp_path)
