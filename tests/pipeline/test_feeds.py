"""Replaying a feed onto the former version gives exactly the new one."""

import random
from itertools import pairwise

import pytest
from nights import FIRST, replayed, rows

import sparktopics
from sparktopics import InputError
from sparktopics.incremental.feed import feed_between, joined_feeds, undoing
from sparktopics.incremental.feed_history import feed_from
from sparktopics.incremental.id_types import with_one_id_type

SCHEMA = "doc_id string, content_hash long, status string, top_topic int, stray_score float"


def random_versions(rng, documents, versions):
    """Each document has a history of its own, so one set of versions holds many."""

    def row(doc_id):
        return doc_id, rng.choice([1, 2]), "ok", rng.choice([0, 0, None]), rng.choice([0.5, 0.5, None])

    ids = [f"{number // 2:0{1 + 4 * (number % 2)}d}" for number in range(documents)]  # "3" beside "00003"
    return [{each: row(each) for each in ids if rng.random() < 0.7} for _ in range(versions)]


def applied(feed, start, end):
    changes = feed.collect()
    assert len({change.doc_id for change in changes}) == len(changes)
    assert all((change.change == "upsert") == (change.doc_id in end) for change in changes)
    untouched = start.keys() - {change.doc_id for change in changes}
    return {each: start[each] for each in untouched} | {c.doc_id: end[c.doc_id] for c in changes if c.doc_id in end}


def test_single_joined_and_undone_feeds_are_exact_for_any_history(spark):
    versions = random_versions(random.Random(0), documents=3_000, versions=4)
    frames = [spark.createDataFrame(list(each.values()), SCHEMA) for each in versions]
    feeds = [feed_between(*pair) for pair in pairwise(frames)]
    feeds = [spark.createDataFrame(feed.collect(), feed.schema) for feed in feeds]
    for first, feed in enumerate(feeds):
        assert applied(feed, *versions[first : first + 2]) == versions[first + 1]
        joined = joined_feeds(feeds[first:])
        assert applied(joined, versions[first], versions[-1]) == versions[-1]
        assert applied(undoing(joined, frames[first]), versions[-1], versions[first]) == versions[first]


def test_random_nights_with_ids_of_changing_types(spark, tmp_path):
    rng, texts = random.Random(1), [row["text"] for row in FIRST[::4]]
    documents, versions = dict(enumerate(texts[:80])), []
    for kind in ("int", "string", "rollback", "bigint"):
        documents = {
            each: rng.choice([text] * 30 + texts[:2]) for each, text in documents.items() if rng.random() < 0.97
        }
        documents[100 + len(versions) + (kind == "bigint") * 2**40] = texts[80 + len(versions)]
        if kind == "rollback":
            versions.append(sparktopics.rollback(tmp_path))
            continue
        frame = spark.createDataFrame(list(documents.items()), "doc_id bigint, text string")
        frame = frame.withColumn("doc_id", frame.doc_id.cast(kind))
        versions.append(sparktopics.index(frame, tmp_path, topics=4, refit="never"))
        assert set(rows(versions[-1])) == set(documents)
    for former, library in pairwise(versions):
        assert replayed(former, library.changes.to_pylist(), library) == rows(library)
        feed = [row.asDict() for row in sparktopics.changes(tmp_path, former.version).collect()]
        assert replayed(former, feed, versions[-1]) == rows(versions[-1])


@pytest.mark.parametrize(
    ("published", "tonight", "message"),
    [
        ("'00003'", "3", "the library has string ids that cannot be read as int without changing, such as '00003'"),
        ("3", "'00003'", "the input has string ids that cannot be read as int without changing, such as '00003'"),
        ("3", "'3.0'", "such as '3.0'"),
    ],
)
def test_ids_that_would_be_spelt_otherwise_are_refused(spark, published, tonight, message):
    with pytest.raises(InputError, match=message):
        with_one_id_type(*(spark.sql(f"select {value} as doc_id") for value in (tonight, published)))


def test_a_feed_to_another_kind_of_id_is_not_passed_off_as_complete(first_night):
    numbered = first_night.frame("documents").selectExpr("xxhash64(doc_id) as doc_id")
    assert not feed_from(first_night, numbered).is_complete
