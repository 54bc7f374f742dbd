import pytest
from corpora import term_lists

from sparktopics import SettingsError
from sparktopics.text import analyser, rules
from sparktopics.text.analyser import Analyser
from sparktopics.text.languages import LANGUAGES

JAPANESE = "大学で新しい本を読みました。"
KOREAN = "도서관에서 책을 읽었습니다"


def hide_packs(monkeypatch):
    for module in (rules, analyser):
        monkeypatch.setattr(module, "has_pack", lambda _: False)


def test_the_packs_give_dictionary_forms_without_particles():
    found = Analyser.standard(sample=[JAPANESE, KOREAN] * 3).analyse([JAPANESE, KOREAN])
    assert term_lists(found) == [["大学", "新しい", "本", "読む"], ["도서관", "책", "읽다"]]
    assert [LANGUAGES[code] for code in found.language] == ["ja", "ko"]


def test_japanese_without_its_pack_has_pairs_of_characters(monkeypatch):
    hide_packs(monkeypatch)
    assert term_lists(Analyser.standard("ja").analyse(["図書館、大学院"])) == [["図書", "書館", "大学", "学院"]]


def test_korean_without_its_pack_has_whole_words(monkeypatch):
    hide_packs(monkeypatch)
    assert term_lists(Analyser.standard("ko").analyse([KOREAN])) == [KOREAN.split()]


def test_an_analyser_that_needs_a_missing_pack_says_so(monkeypatch):
    with_pack = Analyser.standard("ja")
    hide_packs(monkeypatch)
    with pytest.raises(SettingsError, match=r"install sparktopics\[ja\]"):
        with_pack.analyse([JAPANESE])
