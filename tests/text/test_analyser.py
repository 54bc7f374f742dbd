import subprocess
import sys
from dataclasses import replace

import pyarrow as pa
import pytest
from corpora import term_lists
from hypothesis import given
from hypothesis import strategies as st

from sparktopics.text.analyser import Analyser
from sparktopics.text.languages import LANGUAGES
from sparktopics.text.tokens import NO_LANGUAGE


def terms(text, language="auto"):
    return term_lists(Analyser.standard(language).analyse([text]))[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The libraries' catalogues aren't indexed.", ["librari", "catalogu", "index"]),
        ("operating system, computer research", ["oper", "system", "comput", "research"]),
        ("Люди читали книги в библиотеках", ["человек", "читать", "книга", "библиотека"]),
        ("数字图书馆每晚重建索引", ["数字", "图书馆", "每晚", "重建", "索引"]),
        ("图书馆使用Spark，а книги «читают» readers", ["图书馆", "使用", "spark", "книга", "читать", "reader"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("Ελληνικά 한국어 책 عربي", ["ελληνικά", "한국어", "책", "عربي"]),
        ("図書館です", ["図書", "書館", "館で", "です"]),
        ("ภาษา", ["ภา", "าษ", "ษา"]),
        (r"$\alpha \in \mathbb{R}^3$ bounds, 2026, mp3", ["bound", "mp3"]),
        ("x" * 65 + " short", ["short"]),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize(
    "spellings",
    [
        ("ёлка", "елка", "Ёлки"),
        ("за́мок", "замок"),
        ("колобок", "колобка", "колобку"),
        ("ﬁnite", "finite", "ＦＩＮＩＴＥ"),
        ("café", "cafe\u0301", "CAFÉ"),
        ("information", "infor\u00admation", "infor-\nmation", "infor-\r\n  mation", "infor\u00ad\nmation"),
        ("reader", "reader's", "reader’s", "“readers”", "\ufeffreader"),
    ],
)
def test_spellings_of_a_word_are_one_term(spellings):
    found = {tuple(terms(spelling)) for spelling in spellings}
    assert [len(words) for words in found] == [1]


def test_a_named_language_leaves_other_scripts_as_they_are_written():
    text = "the books книги 图书馆"
    assert terms(text, "en") == ["book", "книги", "图书", "书馆"]
    assert terms(text, "ru") == ["the", "books", "книга", "图书", "书馆"]
    assert terms(text, "none") == ["the", "books", "книги", "图书", "书馆"]


def test_each_text_is_labelled_with_its_language():
    german = "Der Hund läuft schnell durch den dunklen Wald nach Hause. " * 4
    texts = ["Topic models", "Книги и Spark", "数字图书馆 app", "हिन्दी", german, "123", None]
    codes = Analyser.standard().analyse(texts).language
    assert [None if c == NO_LANGUAGE else LANGUAGES[c] for c in codes] == ["en", "ru", "zh", "und", "und", None, None]


def test_added_stop_words_are_normalised_like_the_text():
    analyser = Analyser.standard("auto", ("Isn't", "The", "её", "LIBRARIES", "Ёлки", "ﬁnite", "图书馆"))
    assert term_lists(analyser.analyse(["The library isn’t finite: её елка, 图书馆 books"])) == [["book"]]
    assert term_lists(Analyser.standard("none", ("Isn't", "The")).analyse(["the isn’t it"])) == [["it"]]


EVERY_LANGUAGE = Analyser.standard(",".join(code for code in LANGUAGES[1:] if code != "ko"))


@given(st.text(st.characters(), max_size=40) | st.text("aIİ'’ßς-\n\u0301\u00adяё書のー٠ي<>&;"))
def test_any_string_gives_bounded_terms_in_every_language(text):
    for first in EVERY_LANGUAGE.languages:
        tokens = Analyser((first,)).analyse([text])
        assert all(0 < len(term) <= 4 * 64 for term in tokens.terms)
        assert not any(map(str.isspace, "".join(tokens.terms)))
    alone = term_lists(EVERY_LANGUAGE.analyse([text]))
    in_a_batch = term_lists(EVERY_LANGUAGE.analyse([text, "other", text]))
    assert in_a_batch[::2] == alone * 2


@given(st.lists(st.none() | st.text(), max_size=5))
def test_any_text_gives_the_same_terms_alone_and_in_an_arrow_batch(texts):
    together = Analyser.standard().analyse(pa.array(["before", *texts], pa.string())[1:])
    assert term_lists(together) == [terms(text) for text in texts]
    assert "" not in together.terms
    assert not any(map(str.isspace, "".join(together.terms)))


def test_bytes_that_are_not_utf8_spoil_only_their_word():
    tokens = Analyser.standard().analyse(pa.array([b"good \xff\xfe words\xe2"]))
    assert term_lists(tokens) == [["good", "word"]]


@pytest.mark.parametrize(
    ("terms", "in_use"),
    [
        (["comet"], {"pystemmer"}),
        (["汽车"], {"rjieba"}),
        (["матч", "汽车"], {"pymorphy3-dicts-ru", "rjieba"}),
        ([], set()),
    ],
)
def test_only_the_tools_that_made_some_term_count_as_changed(terms, in_use):
    analyser = Analyser.standard()
    older = replace(analyser, stored_fingerprint=analyser.fingerprint() | dict.fromkeys(analyser.tools, "0"))
    assert set(older.changed_tools(terms)) == in_use


def test_texts_in_languages_of_one_script_are_analysed_without_importing_pandas():
    program = """if True:
        import sys
        from sparktopics.text.analyser import Analyser
        Analyser.standard("en,de").analyse(["the house and the garden", "das Haus und der Garten"])
        print("pandas" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "False\n"
