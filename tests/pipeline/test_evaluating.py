"""`evaluate` and `tune`, from end to end."""

import json
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpora import themed_documents

import sparktopics
from sparktopics import InputError


def by_name(evaluation):
    return {(row["grouping"], row["against"]): row for row in evaluation.rows}


def test_the_command_gives_a_table_json_and_the_circle_plot(run, library, themed, tmp_path):
    renamed = {"sky": "</svg> $x^$ \x1b[2J 天空"}
    truth = pa.Table.from_pylist([row | {"theme": renamed.get(row["theme"], row["theme"])} for row in themed])
    pq.write_table(truth, tmp_path / "truth.parquet")
    options = ["--truth", tmp_path / "truth.parquet", "--label-column", "theme", "--parent-column", "language"]
    code, out, _ = run("evaluate", library.root, *options, "--output", tmp_path / "out")
    assert (code, "MacroP" in out) == (0, True)
    saved = json.loads((tmp_path / "out/evaluation.json").read_text())
    assert saved["documents"] == {"indexed": 307, "unseen": 0, "not_in_library": 0}
    found = [(row["grouping"], row["against"], row["diagonal"], round(row["f"], 3)) for row in saved["measures"]]
    # A language's node has both its themes: one is matched, at precision 1/2, and the other is not.
    assert found == [
        ("topics", "label", 300, 1),
        ("clusters", "label", 300, 1),
        ("level 0", "label", 150, 0.333),
        ("level 0", "parent", 300, 1),
    ]
    assert saved["measures"][0]["perplexity"] < saved["measures"][2]["perplexity"]
    shown = "".join(ElementTree.parse(tmp_path / "out/evaluation.svg").getroot().itertext())
    assert r"</svg> $x^$ \x1b[2J 天空" in shown
    assert run("evaluate", library.root, *options, "--output", library.root / "out")[0] == 2


def test_perplexity_and_npmi_of_unseen_documents_match_numpy(spark, library):
    # One word, said 60 times, gives the same mixture from any half, so the deal does not matter.
    model, word = library.model, "telescope"
    once = sparktopics.evaluate(
        library, spark.createDataFrame([(1, f"{word} " * 60, "x")], "doc_id int, text string, c string"), "c"
    )
    weights = model.topics.weights()[model.vocabulary.displays.index(word)]
    assert once.rows[0]["unseen_perplexity"] == pytest.approx(1 / weights.max(), rel=0.01)
    assert (once.rows[0]["perplexity"], once.rows[0]["npmi"]) == (None, -1)

    fresh = [row for row in themed_documents(each=8, seed=1) if row["theme"]]
    thrice = [row | {"doc_id": f"{row['doc_id']}/{copy}"} for row in fresh for copy in range(3)]
    first, second = (sparktopics.evaluate(library, spark.createDataFrame(rows), "theme") for rows in (fresh, thrice))
    assert (first.documents["unseen"], first.rows[0]["f"]) == (48, 1)
    for name in ("unseen_perplexity", "npmi"):
        assert first.rows[0][name] == pytest.approx(second.rows[0][name], rel=1e-12)


def test_perplexity_of_indexed_documents_is_the_papers_formula(library, themed, themed_file):
    model = library.model
    bags = model.vocabulary.encode(model.analyser.analyse([row["text"] for row in themed])).bags
    theta = model.topics.infer(bags).to_dense(6) + model.topics.alpha
    likelihoods = theta / theta.sum(1, keepdims=True) @ model.topics.weights().T
    expected = np.exp(-np.average(np.log(likelihoods), weights=bags.to_dense(len(model.vocabulary))))
    topics = sparktopics.evaluate(library, themed_file, "theme").rows[0]
    assert topics["perplexity"] == pytest.approx(expected, rel=1e-4)
    assert topics["npmi"] == pytest.approx(np.mean(library.topics["coherence"]))


def test_truth_without_text_is_looked_up_by_id(spark, library):
    truth = [("sky-0", 1.0), ("sky-1", 1.0), ("food-0", 2.0), ("blank", 2.0), ("food-1", np.nan), ("absent", 2.0)]
    found = sparktopics.evaluate(library, spark.createDataFrame(truth, "doc_id string, class double"), "class")
    assert found.documents == {"indexed": 5, "unseen": 0, "not_in_library": 1}
    assert found.tables[0].classes == ["1", "2"]
    assert by_name(found)["clusters", "label"].items() >= {"precision": 1, "recall": 0.75, "perplexity": None}.items()
    with pytest.raises(InputError, match="No labelled id of the truth is in the library"):
        sparktopics.evaluate(library, spark.createDataFrame(truth[-1:], "doc_id string, class double"), "class")


def test_tune_says_when_the_best_is_at_the_edge(run, themed_file, tmp_path):
    options = ["--models", "plsa", "--seeds", 2, "--label-column", "theme", "--output", tmp_path]
    code, out, _ = run("tune", themed_file, "--topics", "6, 2", *options)
    assert code == 0
    assert "--model plsa --topics 6\nThat is the highest number tried" in out
    runs = json.loads((tmp_path / "tuning.json").read_text())["runs"]
    assert [(row["topics"], row["f"] == 1) for row in runs] == [(2, False), (6, True)]
    assert "stability across seeds" in (tmp_path / "tuning.svg").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--topics", "auto"], "list of the values"),
        (["--topics", "5,x"], "topics cannot be 'x'"),
        (["--topics", "5", "--models", "nmf"], "model cannot be 'nmf'"),
    ],
)
def test_tune_refuses_a_bad_grid(run, themed_file, options, message):
    code, _, err = run("tune", themed_file, *options)
    assert (code, message in err) == (2, True)
