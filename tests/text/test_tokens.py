import numpy as np
import pyarrow as pa
from corpora import term_lists

from sparktopics.text.analyser import Analyser
from sparktopics.text.tokens import Tokens, tokens_from_lists


def two_batches_stacked():
    analyse = Analyser.standard().analyse
    return Tokens.stack([analyse(["red cats", "", "a cat's comets"]), analyse(["comet of red dust"])])


def test_stacked_batches_share_their_terms():
    assert sorted(two_batches_stacked().terms) == ["cat", "comet", "dust", "red"]


def test_stacking_keeps_the_gap_that_a_stop_word_left():
    assert two_batches_stacked().is_adjacent[-2:].tolist() == [False, True]


def test_taken_documents_keep_their_words():
    taken = two_batches_stacked().take(np.array([3, 0]))
    assert [taken.displays[word] for word in taken.words] == ["comet", "red", "dust", "red", "cats"]
    assert taken.lengths.tolist() == [3, 2]


def test_given_tokens_stay_as_they_are():
    lists = pa.array([["skipped"], ["The", None, "a b", "The"], None, [], ["42"]])[1:]
    assert term_lists(tokens_from_lists(lists)) == [["The", "a b", "The"], [], [], ["42"]]
