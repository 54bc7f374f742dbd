from dataclasses import replace

import numpy as np
from scipy import sparse

from sparktopics.text.analyser import Analyser
from sparktopics.topics.labels import describe
from sparktopics.topics.phrases import find_phrases
from sparktopics.topics.vocabulary import Vocabulary


def vocabulary_of(terms, displays, tokens):
    return Vocabulary(list(terms), list(displays), np.array(tokens), np.array(tokens), [], max(tokens))


def test_a_label_tells_a_group_from_its_siblings():
    names = ["ball", "team", "match", "goal", "racket", "tax"]
    counts = sparse.csr_array(np.array([[50, 40, 30, 20, 0, 0], [50, 40, 30, 0, 20, 0], [0, 0, 0, 0, 0, 5000]]))
    vocabulary = vocabulary_of(names, names, counts.sum(0))
    apart, together = (describe(counts, vocabulary, np.array(families)) for families in ([0, 1, 2], [0, 0, 1]))
    assert [each.label for each in apart[:2]] == ["ball, team, match"] * 2
    assert [each.label.split(",")[0] for each in together] == ["goal", "racket", "tax"]
    assert together[0].top_terms == ["ball", "team", "match", "goal"]
    assert [each.label for each in describe(counts[[0, 0]], vocabulary)] == [
        "ball, team, match",
        "ball, team, match, goal",
    ]


def test_phrases_are_shown_as_they_are_written():
    texts = [
        "Black holes and the horizon",
        "a black hole of light",
        "black holes",
        "神经 网络",
        "black holes in 神经网络",
    ]
    tokens = Analyser.standard().analyse(texts * 4 + ["black coffee"])
    uses = np.bincount(tokens.term_of[tokens.words])
    vocabulary = vocabulary_of(tokens.terms, tokens.terms, uses)
    vocabulary = replace(vocabulary, phrases=find_phrases(tokens, vocabulary))
    assert [(phrase.display, phrase.tokens) for phrase in vocabulary.phrases] == [("black holes", 16), ("神经网络", 4)]
    groups = [{"black": 16, "hole": 16, "horizon": 4}, {"black": 1, "coffe": 1}]
    counts = sparse.csr_array(np.array([[group.get(term, 0) for term in tokens.terms] for group in groups]))
    assert [each.label for each in describe(counts, vocabulary)] == ["black holes, horizon", "coffe, black"]
