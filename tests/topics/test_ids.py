import numpy as np
import pyarrow as pa

from sparktopics.library.curation import Label, curated
from sparktopics.topics.ids import Event, match_ids


def test_each_kind_of_event():
    # Former 10 goes on and gives off a part; 11 goes on and takes 12 in; nothing is like 13, or like the last one.
    likeness = np.array([[0.9, 0.7, 0.1, 0], [0.1, 0, 0.8, 0.2], [0, 0, 0.6, 0], [0.3, 0, 0, 0.3]])
    match = match_ids("topic", np.array([10, 11, 12, 13]), likeness, next_id=20)
    assert match.ids.tolist() == [10, 20, 11, 21]
    assert match.next_id == 22
    assert match.events == [
        Event("topic", 10, "continued", [], 0.9),
        Event("topic", 20, "split", [10], 0.7),
        Event("topic", 11, "continued", [], 0.8),
        Event("topic", 21, "new", [], None),
        Event("topic", 12, "merged", [11], 0.6),
        Event("topic", 13, "retired", [], None),
    ]


def test_a_new_theme_takes_no_id_however_alike():
    assert match_ids("topic", np.array([3]), np.array([[0.9, 0.6]]), 4, known_new=[0]).ids.tolist() == [4, 3]


def test_a_label_needs_review_once_most_of_its_terms_have_gone():
    nodes = [
        {"node_id": node, "label": "x", "label_source": "terms", "top_terms": list(terms)}
        for node, terms in enumerate(["abxy", "axyz"])
    ]
    labels = {node: Label(node, "mine", list("abcd")) for node in (0, 1)}
    assert curated(pa.Table.from_pylist(nodes), labels)["needs_review"].to_pylist() == [False, True]
