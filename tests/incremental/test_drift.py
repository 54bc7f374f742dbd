"""When the corpus has moved far enough for the model to be trained again."""

from corpora import invented_documents
from nights import FIRST, events, rows


def test_changes_add_up_until_a_refit_which_keeps_every_id(first_night, night):
    assert night(invented_documents(themes=range(4), each=103)).manifest["work"] == "update"
    more = invented_documents(themes=range(4), each=106)
    assert night(more, refit="never").manifest["work"] == "update"
    library = night(more[:-1])
    assert library.manifest["reasons"] == ["6.2% of the documents have changed since the last training"]
    assert set(library.topic_history["event"].to_pylist()) == {"continued"}
    after = rows(library)
    for doc_id, before in rows(first_night).items():
        assert after[doc_id]["cluster"] == before["cluster"]
        assert after[doc_id]["path"] == before["path"]
    assert library.manifest["drift"]["touched"] == 0
    assert len(library.manifest["history"]) == 3
    assert library.manifest["converged"] is False


def test_a_few_similar_strays_call_for_a_refit_and_an_automatic_count_grows(night):
    base = night(FIRST, topics="auto", clusters="auto")
    library = night(FIRST + invented_documents(themes=[4], each=15))
    assert "a group of new strays shares the terms" in library.manifest["reasons"][-1]
    assert len(library.topics) == len(base.topics) + 1
    assert events(library) == [("new", rows(library)["4-0"]["top_topic"])]
