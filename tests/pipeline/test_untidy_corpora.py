"""Copies, boilerplate, small languages and odd texts."""

import base64

import numpy as np
import pytest
from corpora import NOTICE, invented_documents, themed_documents

import sparktopics

RUSSIAN = "Городской совет вчера решил построить новый мост через реку, и работы начнутся уже этой весной."
#: Texts that are strays among English documents, by their reason.
ODD = {
    "off_topic": ["Glaciers and volcanoes shape the tundra, while monsoon rains feed the savanna near a telescope."],
    "other_language": [
        RUSSIAN,
        "Le conseil de la ville a décidé de construire un pont sur le fleuve, et les travaux sont pour le printemps.",
        "Το δημοτικό συμβούλιο αποφάσισε να χτίσει μια νέα γέφυρα στο ποτάμι",
        "市政府决定明年春天在河上修建一座新的大桥，方便居民出行。",
    ],
    "garbled": [
        RUSSIAN.encode().decode("latin-1"),
        RUSSIAN.encode().decode("cp1251", "replace"),
        base64.encodebytes(np.random.default_rng(0).bytes(600)).decode(),
        "xkcdq wrtpl zzzgh mnbvc qwrty hjklp telescope",
    ],
    "too_short": ["zebra quokka"],
}


def index(spark, rows, folder, **settings):
    """The new library, and its documents by id."""
    frame = spark.createDataFrame([(row["doc_id"], row["text"]) for row in rows], "doc_id string, text string")
    library = sparktopics.index(frame, folder, **settings)
    return library, {row["doc_id"]: row for row in library.documents.to_pylist()}


@pytest.fixture(scope="module")
def english():
    return [row for row in themed_documents(each=150) if row["language"] == "en"]


def test_each_kind_of_stray_gets_its_reason_when_indexed_or_scored(spark, english, tmp_path):
    odd = [{"doc_id": text, "text": text} for texts in ODD.values() for text in texts]
    library, rows = index(spark, english + odd, tmp_path, topics=4)
    for reason, texts in ODD.items():
        assert [rows[text]["stray_reason"] for text in texts] == [reason] * len(texts)
        assert library.model.place(texts)["stray_reason"].to_pylist() == [reason] * len(texts)
    unexplained = rows[ODD["off_topic"][0]]["unexplained_terms"]
    assert unexplained[:2] == ["glaciers", "volcanoes"]
    assert "telescope" not in unexplained
    assert {rows[row["doc_id"]]["unexplained_terms"] for row in english} == {None}


@pytest.mark.parametrize("count", [5, 20])
def test_similar_strays_do_not_hide_in_a_topic_of_their_own(spark, tmp_path, count):
    documents = invented_documents(range(3), each=300) + invented_documents([3], each=count)
    _, rows = index(spark, documents, tmp_path)
    ordinary, strays = np.split([rows[row["doc_id"]]["stray_score"] for row in documents], [900])
    assert np.median(strays) > np.quantile(ordinary, 0.98)


def test_neither_a_thousand_copies_nor_boilerplate_shape_the_model(spark, english, tmp_path):
    with_boilerplate = [
        row | {"text": f"{row['text']} {NOTICE}"} if n % 3 == 0 else row for n, row in enumerate(english)
    ]
    copies = [english[1] | {"doc_id": f"copy-{number}"} for number in range(1000)]
    library, rows = index(spark, with_boilerplate + copies, tmp_path, topics=2, clusters=2)
    assert library.topics["prevalence"].to_pylist() == pytest.approx([0.5, 0.5], abs=0.04)
    assert "confidential" not in library.model.vocabulary.displays
    assert len({(row["theme"], rows[row["doc_id"]]["cluster"]) for row in english + copies}) == 2
    assert sorted(library.clusters["size"].to_pylist()) == [150, 1150]
    assert library.model.place([with_boilerplate[0]["text"]])["topics"][0].as_py() == rows["sky-0"]["topics"]
    for cluster in library.clusters.to_pylist():
        typical = [rows[doc_id] for doc_id in cluster["typical_documents"]]
        assert len({row["content_hash"] for row in typical}) == 5
        members = [row for row in rows.values() if row["cluster"] == cluster["cluster"]]
        assert typical[0]["typicality"] == max(row["typicality"] for row in members)


def test_small_languages_get_subjects_of_their_own_and_no_more_flags(spark, tmp_path):
    sizes = {"en": 425, "ru": 50, "zh": 25}
    mixed = [row for row in themed_documents(each=425) if row["theme"]]
    mixed = [row for row in mixed if int(row["doc_id"].split("-")[1]) < sizes[row["language"]]]
    _, rows = index(spark, mixed, tmp_path, topics=12)
    pairs = {(row["theme"], rows[row["doc_id"]]["top_topic"]) for row in mixed}
    assert len(pairs) == len({topic for _, topic in pairs})
    assert not any(row["is_stray"] for row in rows.values() if row["language"] != "en")
