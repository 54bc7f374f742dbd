from dataclasses import replace

import numpy as np
from corpora import NOTICE, THEMES

from sparktopics.text.analyser import Analyser
from sparktopics.text.boilerplate import find_boilerplate

ANALYSER = Analyser.standard()


def word_lists(tokens):
    return [[tokens.displays[word] for word in words] for words in np.split(tokens.words, tokens.indptr[1:-1])]


def food_texts(count):
    return [" ".join(words) for words in np.random.default_rng(0).choice(THEMES["en"]["food"].split(), (count, 20))]


def test_boilerplate_goes_wherever_it_stands_unless_it_is_all_that_a_text_says():
    plain = food_texts(60)
    padded = plain.copy()
    padded[0::6] = [f"{NOTICE} {text}" for text in plain[0::6]]
    padded[3::6] = [f"{text} {NOTICE}" for text in plain[3::6]]
    analyser = replace(ANALYSER, boilerplate=find_boilerplate(ANALYSER.analyse(padded)))
    assert word_lists(analyser.analyse([*padded, NOTICE, None])) == word_lists(ANALYSER.analyse([*plain, NOTICE, None]))


def test_a_rare_quotation_is_not_boilerplate():
    texts = food_texts(300)
    texts[:12] = [text + NOTICE for text in texts[:12]]
    assert find_boilerplate(ANALYSER.analyse(texts)) == ()


def test_a_corpus_made_of_repeated_passages_has_no_boilerplate():
    texts = [f"{text} {number}" for number, text in enumerate(food_texts(3) * 20)]
    assert find_boilerplate(ANALYSER.analyse(texts)) == ()


def test_texts_shorter_than_a_shingle_have_no_boilerplate():
    assert find_boilerplate(ANALYSER.analyse(["few words", ""])) == ()
