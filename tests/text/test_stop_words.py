import pytest
from corpora import term_lists

from sparktopics.config.languages import PROFILES
from sparktopics.text.analyser import Analyser
from sparktopics.text.stop_words import load_stop_words


@pytest.mark.parametrize("code", PROFILES)
def test_each_language_has_stop_words(code):
    assert len(load_stop_words(code)) >= 30, "Add some in text/stop_words.py."


@pytest.mark.parametrize(
    ("code", "text"),
    [("pt", "sistema trabalho"), ("de", "Recht Gott"), ("es", "empleo estado"), ("fr", "force état"), ("cs", "design")],
)
def test_subjects_are_not_stop_words(code, text):
    [terms] = term_lists(Analyser.standard(code).analyse([text]))
    assert len(terms) == len(text.split())
