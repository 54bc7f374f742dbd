"""An id keeps its meaning from one version to the next, and is never given twice."""

from corpora import invented_documents
from nights import FIRST, events, replayed, rows

import sparktopics


def test_themes_come_and_go_and_no_id_is_given_twice(first_night, root, night, tmp_path):
    first_rows = rows(first_night)
    topic_ids = {theme: first_rows[f"{theme}-0"]["top_topic"] for theme in range(4)}
    sparktopics.label(root, topic_ids[1], "Second theme")

    # Theme 4 takes the place of theme 0. Ids 0 to 5 belong to the four topics and their two parents.
    replaced = night(invented_documents(themes=[1, 2, 3, 4], each=100), force=True)
    assert events(replaced) == [("new", 6), ("relabelled", topic_ids[1]), ("retired", topic_ids[0])]
    assert events(replaced, "cluster") == [("new", 4), ("retired", first_rows["0-0"]["cluster"])]
    expected = {1: topic_ids[1], 2: topic_ids[2], 3: topic_ids[3], 4: 6}
    assert {int(doc_id[0]): row["top_topic"] for doc_id, row in rows(replaced).items()} == expected
    assert replaced.topics["topic_id"].to_pylist() == sorted(expected.values())
    assert replaced.model.transform([invented_documents([4], 1)[0]["text"]]).argmax() == 3
    assert sparktopics.evaluate(replaced, tmp_path / "export.parquet", "theme").rows[1]["f"] == 1

    restored = sparktopics.rollback(root)
    assert rows(restored) == first_rows
    assert restored.manifest["restored"] == first_night.version
    for library in (replaced, restored):
        assert "Second theme" in library.as_published("topics")["label"].to_pylist()

    # Five themes must share four topics. The new one may not have the id that the rollback took away.
    crowded = night(invented_documents(themes=[0, 1, 2, 3, 5], each=100))
    (first_event, merged_id), (second_event, new_id) = events(crowded)[:2]
    assert len(crowded.topics) == 4
    assert first_event == "merged"
    assert merged_id in topic_ids.values()
    assert second_event == "new"
    assert new_id > 6
    assert rows(crowded)["5-0"]["top_topic"] == new_id

    for start in (first_night, replaced, restored):
        feed = sparktopics.changes(root, start.version).collect()
        assert replayed(start, feed, crowded) == rows(crowded)
        assert len({change["doc_id"] for change in feed}) == len(feed)
    assert replayed(replaced, restored.changes.to_pylist(), restored) == rows(restored)


def blended(share):
    """Theme 0's documents, with this share of each one's words taken from theme 4."""
    cut = round(60 * share)
    pairs = zip(FIRST[:100], invented_documents([4], 100), strict=True)
    return [old | {"text": " ".join(new["text"].split()[:cut] + old["text"].split()[cut:])} for old, new in pairs]


def test_under_slow_drift_no_id_comes_to_mean_another_subject(first_night, night):
    for share in (0.15, 0.5, 0.85, 1):
        library = night(blended(share) + FIRST[100:], force=True)
        similarities = library.topic_history["similarity"].drop_null().to_pylist()
        assert min(similarities) > 0.5  # no one night would have ended an id
    before, after = rows(first_night), rows(library)
    for column in ("top_topic", "cluster"):
        assert after["0-0"][column] not in {row[column] for row in before.values()}
        assert all(after[row["doc_id"]][column] == before[row["doc_id"]][column] for row in FIRST[100:])
