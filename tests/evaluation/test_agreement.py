from math import log

import numpy as np
import pytest

from sparktopics.evaluation.agreement import Contingency


def measures(truth, found):
    """Each document is one character of both strings: a letter for its class, and a digit or "-" for its group."""
    groups = [-1 if digit == "-" else int(digit) for digit in found]
    return Contingency.tabulate(np.array(list(truth)), np.array(groups)).measures()


def test_a_table_worked_out_on_paper():
    # a: 3 in group 7, 1 in group 2.   b: 2 in group 7, 2 in group 2, 2 in group 5.   So a pairs with 7, and b with 5.
    found = measures("aaaabbbbbb", "7772772255")
    precision = (3 / 5 + 2 / 2) / 2
    recall = (3 / 4 + 2 / 6) / 2
    information = sum(n / 10 * log(10 * n / size) for n, size in [(3, 20), (1, 12), (2, 30), (2, 18), (2, 12)])
    entropies = -sum(p * log(p) for p in (0.4, 0.6, 0.5, 0.3, 0.2))
    assert found == pytest.approx(
        {
            "precision": precision,
            "recall": recall,
            "f": 2 * precision * recall / (precision + recall),
            "macro_p": (3 / 5 + 1 + 0) / 3,
            "nmi": 2 * information / entropies,
            "diagonal": 5,
        }
    )


def test_the_matching_is_optimal_not_greedy():
    assert measures("aaaaabb", "0001100")["diagonal"] == 4


def test_an_unplaced_document_lowers_recall_but_not_precision():
    found = measures("aabb", "00-1")
    assert found["precision"] == 1
    assert found["recall"] == 0.75
    assert found["diagonal"] == 3


def test_a_class_without_a_group_scores_zero():
    assert measures("aabb", "0000") == pytest.approx(
        {"precision": 0.25, "recall": 0.5, "f": 1 / 3, "macro_p": 0.5, "nmi": 0, "diagonal": 2}
    )


def test_every_measure_is_zero_if_no_document_is_placed():
    assert set(measures("ab", "--").values()) == {0}


def test_every_measure_is_one_for_a_single_placed_document():
    assert set(measures("a", "3").values()) == {1}
