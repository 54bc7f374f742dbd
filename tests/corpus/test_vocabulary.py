import pytest

from sparktopics import InputError, SettingsError
from sparktopics.config.sources import validate
from sparktopics.corpus.partitioning import partition_documents
from sparktopics.corpus.tokenising import tokenise
from sparktopics.corpus.vocabulary import choose_vocabulary
from sparktopics.text.analyser import Analyser


def vocabulary_of(spark, texts, **given):
    settings = validate(given)
    spread = partition_documents(spark.createDataFrame(list(enumerate(texts)), "doc_id int, content string"), settings)
    return choose_vocabulary(tokenise(spread.rows, Analyser.standard()), len(texts), settings)[0]


@pytest.mark.parametrize("partitions", [1, 3])
def test_counts_displays_and_ties_at_the_cap(spark, partitions):
    texts = [
        "libraries library libraries zebra книги",
        "Libraries yak книгой everywhere2",
        "zebra yak xylophone",
        "xylophone",
    ]
    found = vocabulary_of(spark, texts, min_df=2, partitions=partitions, **{"vocabulary.max_terms": 3})
    assert (found.terms, found.displays) == (["librari", "xylophon", "yak"], ["libraries", "xylophone", "yak"])
    assert (found.document_counts.tolist(), found.token_counts.tolist()) == ([2, 2, 2], [4, 2, 2])


def test_automatic_max_df_drops_boilerplate_but_not_the_subject(spark):
    varied = [" ".join(f"word{(row + i) % 50}" for i in range(10)) + " copyright" for row in range(100)]
    assert vocabulary_of(spark, varied).too_common == ["copyright"]
    assert vocabulary_of(spark, ["cats purr"] * 70 + ["dogs bark"] * 30).too_common == []


@pytest.mark.parametrize(
    ("texts", "given", "error", "message"),
    [
        (["", "the", "42"], {}, InputError, "all 3 documents are empty"),
        (["cat", "dog"], {"min_df": 2}, InputError, "Lower --min-df"),
        (["cat", "cat"], {"max_df": 0.5}, SettingsError, r"max_df \(0.5\)"),
    ],
)
def test_no_terms(spark, texts, given, error, message):
    with pytest.raises(error, match=message):
        vocabulary_of(spark, texts, **given)


def test_a_term_is_shown_by_its_base_form_only_if_the_corpus_uses_that(spark):
    assert vocabulary_of(spark, ["книги книги книга МОК МОК"]).displays == ["книга", "мок"]
