from collections import Counter

import pytest

from sparktopics import InputError, SettingsError
from sparktopics.config.sources import validate
from sparktopics.corpus.partitioning import partition_documents
from sparktopics.corpus.tokenising import tokenise
from sparktopics.corpus.vocabulary import _apply_max_df, automatic_min_df, choose_vocabulary
from sparktopics.text.analyser import Analyser


def choose_with_spark(spark, texts, **given):
    settings = validate({"partitions": 1} | given)
    rows = ", ".join(f"({index}, '{text}')" for index, text in enumerate(texts))
    documents = spark.sql(f"values {rows} as documents(doc_id, content)")  # which needs no Python worker
    partitioned = partition_documents(documents, settings, count=len(texts))
    return choose_vocabulary(tokenise(partitioned.rows, Analyser.standard()), len(texts), settings).vocabulary


def apply_max_df(texts, **given):
    """Each word of the texts is a term, and occurs once in a text."""
    counts = Counter(word for text in texts for word in text.split())
    rows = [(word, word, count, count) for word, count in counts.most_common()]
    return _apply_max_df(rows, len(texts), min_df=1, settings=validate(given)).vocabulary


@pytest.mark.parametrize("partitions", [1, 3])
def test_counts_displays_and_ties_at_the_cap(spark, partitions):
    texts = [
        "libraries library libraries zebra книги",
        "Libraries yak книгой everywhere2",
        "zebra yak xylophone",
        "xylophone",
    ]
    found = choose_with_spark(spark, texts, min_df=2, partitions=partitions, **{"vocabulary.max_terms": 3})
    assert found.terms == ["librari", "xylophon", "yak"]
    assert found.displays == ["libraries", "xylophone", "yak"]
    assert found.document_counts.tolist() == [2, 2, 2]
    assert found.token_counts.tolist() == [4, 2, 2]


def test_a_term_is_shown_by_its_base_form_only_if_the_corpus_uses_that(spark):
    assert choose_with_spark(spark, ["книги книги книга МОК МОК"]).displays == ["книга", "мок"]


@pytest.mark.parametrize(
    ("texts", "given", "message"),
    [(["", "the", "42"], {}, "all 3 documents are empty"), (["cat", "dog"], {"min_df": 2}, "Lower --min-df")],
)
def test_a_corpus_with_no_term_at_min_df_is_refused(spark, texts, given, message):
    with pytest.raises(InputError, match=message):
        choose_with_spark(spark, texts, **given)


@pytest.mark.parametrize(
    ("documents", "expected"), [(0, 1), (99, 1), (100, 2), (999, 2), (1_000, 3), (9_999, 3), (10_000, 5)]
)
def test_automatic_min_df_rises_with_the_corpus(documents, expected):
    assert automatic_min_df(documents) == expected


def test_automatic_max_df_drops_boilerplate():
    texts = [" ".join(f"word{(row + i) % 50}" for i in range(10)) + " copyright" for row in range(100)]
    assert apply_max_df(texts).too_common == ["copyright"]


def test_automatic_max_df_keeps_the_subject():
    assert apply_max_df(["cats purr"] * 70 + ["dogs bark"] * 30).too_common == []


def test_a_max_df_that_leaves_no_term_is_refused():
    with pytest.raises(SettingsError, match=r"max_df \(0.5\)"):
        apply_max_df(["cat", "cat"], max_df=0.5)
