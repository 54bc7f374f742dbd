from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from sparktopics.text.analyser import Analyser
from sparktopics.topics.labels import describe
from sparktopics.topics.phrases import find_phrases
from sparktopics.topics.vocabulary import Vocabulary

TERMS = ["ball", "team", "match", "goal", "racket", "tax"]
#: Football, tennis and finance.
COUNTS = sparse.csr_array(np.array([[50, 40, 30, 20, 0, 0], [50, 40, 30, 0, 20, 0], [0, 0, 0, 0, 0, 5000]]))


def make_vocabulary(terms, token_counts):
    return Vocabulary(list(terms), list(terms), token_counts, token_counts, [], max(token_counts))


def labels(descriptions):
    return [description.label for description in descriptions]


@pytest.fixture
def vocabulary():
    return make_vocabulary(TERMS, COUNTS.sum(0))


def test_groups_of_different_families_may_share_a_label(vocabulary):
    football, tennis, _ = describe(COUNTS, vocabulary, families=np.array([0, 1, 2]))
    assert football.label == "ball, team, match"
    assert tennis.label == "ball, team, match"


def test_a_label_tells_a_group_from_its_siblings(vocabulary):
    descriptions = describe(COUNTS, vocabulary, families=np.array([0, 0, 1]))
    assert [label.split(",")[0] for label in labels(descriptions)] == ["goal", "racket", "tax"]
    assert descriptions[0].top_terms == ["ball", "team", "match", "goal"]


def test_a_label_that_a_sibling_has_is_lengthened(vocabulary):
    assert labels(describe(COUNTS[[0, 0]], vocabulary)) == ["ball, team, match", "ball, team, match, goal"]


def test_phrases_are_shown_as_they_are_written():
    texts = [
        "Black holes and the horizon",
        "a black hole of light",
        "black holes",
        "神经 网络",
        "black holes in 神经网络",
    ]
    tokens = Analyser.standard().analyse(texts * 4 + ["black coffee"])
    vocabulary = make_vocabulary(tokens.terms, np.bincount(tokens.word_terms[tokens.words]))
    phrases = find_phrases(tokens, vocabulary)
    assert [phrase.display for phrase in phrases] == ["black holes", "神经网络"]
    assert [phrase.tokens for phrase in phrases] == [16, 4]

    groups = [{"black": 16, "hole": 16, "horizon": 4}, {"black": 1, "coffe": 1}]
    counts = sparse.csr_array(np.array([[group.get(term, 0) for term in tokens.terms] for group in groups]))
    assert labels(describe(counts, replace(vocabulary, phrases=phrases))) == ["black holes, horizon", "coffe, black"]
