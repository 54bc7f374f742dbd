from dataclasses import replace

import numpy as np
from corpora import NOTICE, THEMES

from sparktopics.text.analyser import Analyser
from sparktopics.text.boilerplate import find_boilerplate
from sparktopics.text.tokens import Tokens

ANALYSER = Analyser.standard()


def spelt(tokens):
    return [[tokens.displays[word] for word in words] for words in np.split(tokens.words, tokens.indptr[1:-1])]


def texts(count):
    return [" ".join(words) for words in np.random.default_rng(0).choice(THEMES["en"]["food"].split(), (count, 20))]


def test_a_notice_goes_wherever_it_stands_unless_it_is_all_that_a_text_says():
    plain = texts(60)
    noticed = [
        f"{NOTICE} {text}" if n % 6 == 0 else f"{text} {NOTICE}" if n % 3 == 0 else text for n, text in enumerate(plain)
    ]
    analyser = replace(ANALYSER, boilerplate=find_boilerplate(ANALYSER.analyse(noticed)))
    assert spelt(analyser.analyse([*noticed, NOTICE, None])) == spelt(ANALYSER.analyse([*plain, NOTICE, None]))


def test_neither_a_rare_quotation_nor_a_corpus_of_repeated_passages_has_a_notice():
    assert find_boilerplate(ANALYSER.analyse([text + NOTICE * (n < 12) for n, text in enumerate(texts(300))])) == ()
    assert find_boilerplate(ANALYSER.analyse([f"{text} {number}" for number, text in enumerate(texts(3) * 20)])) == ()
    assert find_boilerplate(ANALYSER.analyse(["few words", ""])) == ()


def test_batches_stack_and_part_with_their_words():
    first, second = ["red cats", "", "a cat's comets"], ["comet of red dust"]
    stacked = Tokens.stack([ANALYSER.analyse(first), ANALYSER.analyse(second)])
    assert spelt(stacked.take(np.array([3, 0]))) == [["comet", "red", "dust"], ["red", "cats"]]
    assert (sorted(stacked.terms), stacked.follows[-2:].tolist()) == (["cat", "comet", "dust", "red"], [False, True])
