import pytest

from sparktopics import InputError
from sparktopics.config.sources import validate
from sparktopics.corpus.partitioning import automatic_partitions, partition_documents


def documents_with(spark, ids, content=""):
    """Made in SQL, which needs no Python worker."""
    return spark.sql(f"select explode(array({ids})) as doc_id, :content as content", {"content": content})


@pytest.mark.parametrize(
    ("ids", "message"),
    [("'a', null, null", "null in 2 of 3 rows"), ("'x', 'b', 'x', 'c', 'b'", "2 repeated, such as 'b', 'x'")],
)
def test_null_or_repeated_ids_are_refused(spark, ids, message):
    with pytest.raises(InputError, match=message):
        partition_documents(documents_with(spark, ids), validate({}))


@pytest.mark.parametrize(
    ("documents", "size", "expected"),
    [(0, 0, 2), (20, 0, 2), (5_000, 0, 8), (200_000, 0, 16), (2_000_000, 0, 128), (2_000, 2 * 10**9, 64)],
)
def test_automatic_partitions(documents, size, expected):
    assert automatic_partitions(documents, size) == expected


def test_a_language_sample_is_the_text_of_a_page(spark):
    page = f"<script>{'var it = that; ' * 500}</script><!-- {'the menu ' * 500}--><p title='a>b'>der Text</p>"
    partitioned = partition_documents(documents_with(spark, "1", page), validate({}), count=1)
    assert partitioned.language_samples == [" der Text "]
