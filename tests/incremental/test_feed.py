"""Replaying a feed onto the former version gives exactly the new one."""

import random
from itertools import pairwise

from nights import FIRST, replayed, rows

import sparktopics
from sparktopics.incremental.feed import feed_between, joined_feeds, undoing
from sparktopics.incremental.feed_history import feed_from

SCHEMA = "doc_id string, content_hash long, status string, top_topic int, stray_score float"


def random_versions(rng, documents, versions):
    """Versions as rows by id. Each document has a random history of its own, so one set of versions holds many."""

    def row(doc_id):
        return doc_id, rng.choice([1, 2]), "ok", rng.choice([0, 0, None]), rng.choice([0.5, 0.5, None])

    ids = [doc_id for number in range(documents // 2) for doc_id in (str(number), f"{number:05d}")]
    return [{doc_id: row(doc_id) for doc_id in ids if rng.random() < 0.7} for _ in range(versions)]


def assert_leads(feed, start, end):
    """Check that the feed names no document twice, and turns the version `start` into `end`."""
    changes = feed.collect()
    touched = {change.doc_id for change in changes}
    upserted = {change.doc_id for change in changes if change.change == "upsert"}
    assert len(touched) == len(changes)
    assert upserted == touched & end.keys()
    untouched = {doc_id: row for doc_id, row in start.items() if doc_id not in touched}
    assert untouched | {doc_id: end[doc_id] for doc_id in upserted} == end


def test_single_joined_and_undone_feeds_are_exact_for_any_history(spark):
    versions = random_versions(random.Random(0), documents=3_000, versions=4)
    frames = [spark.createDataFrame(list(version.values()), SCHEMA) for version in versions]
    feeds = [feed_between(*pair) for pair in pairwise(frames)]
    feeds = [spark.createDataFrame(feed.collect(), feed.schema) for feed in feeds]  # so each is worked out once
    for first, feed in enumerate(feeds):
        assert_leads(feed, versions[first], versions[first + 1])
        joined = joined_feeds(feeds[first:])
        assert_leads(joined, versions[first], versions[-1])
        assert_leads(undoing(joined, frames[first]), versions[-1], versions[first])


def test_random_nights_with_ids_of_changing_types(spark, tmp_path):
    rng = random.Random(1)
    texts = [row["text"] for row in FIRST[::4]]
    documents = dict(enumerate(texts[:80]))
    versions = []
    for number, (step, new_id) in enumerate([("int", 100), ("string", 101), ("rollback", 102), ("bigint", 2**40)]):
        # A few documents go, a few become copies of others, and one is added.
        documents = {
            doc_id: rng.choice([text] * 30 + texts[:2]) for doc_id, text in documents.items() if rng.random() < 0.97
        }
        documents[new_id] = texts[80 + number]
        if step == "rollback":
            versions.append(sparktopics.rollback(tmp_path))
            continue
        frame = spark.createDataFrame(list(documents.items()), "doc_id bigint, text string")
        frame = frame.withColumn("doc_id", frame.doc_id.cast(step))
        versions.append(sparktopics.index(frame, tmp_path, topics=4, refit="never"))
        assert set(rows(versions[-1])) == set(documents)
    for former, library in pairwise(versions):
        assert replayed(former, library.changes.to_pylist(), library) == rows(library)
        feed = sparktopics.changes(tmp_path, former.version).collect()
        assert replayed(former, feed, versions[-1]) == rows(versions[-1])


def test_a_feed_to_another_kind_of_id_is_not_passed_off_as_complete(first_night):
    numbered = first_night.frame("documents").selectExpr("xxhash64(doc_id) as doc_id")
    assert not feed_from(first_night, numbered).is_complete
