"""The commands `evaluate` and `tune`."""

import json
from xml.etree import ElementTree

import pytest
from nights import write_export


def test_evaluate_gives_a_table_json_and_the_circle_plot(run, library, themed, tmp_path):
    renamed = {"sky": "</svg> $x^$ \x1b[2J 天空"}
    truth = [row | {"theme": renamed.get(row["theme"], row["theme"])} for row in themed]
    truth_file = write_export(truth, tmp_path / "truth.parquet")
    options = ["--truth", truth_file, "--label-column", "theme", "--parent-column", "language"]
    evaluated = run("evaluate", library.root, *options, "--output", tmp_path / "out")
    assert evaluated.code == 0
    assert "MacroP" in evaluated.out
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
    assert run("evaluate", library.root, *options, "--output", library.root / "out").code == 2


def test_tune_says_when_the_best_is_at_the_edge(run, themed_file, tmp_path):
    options = ["--models", "plsa", "--seeds", 2, "--label-column", "theme", "--output", tmp_path]
    tuned = run("tune", themed_file, "--topics", "6, 2", *options)
    assert tuned.code == 0
    assert "--model plsa --topics 6\nThat is the highest number tried" in tuned.out
    runs = json.loads((tmp_path / "tuning.json").read_text())["runs"]
    assert [row["topics"] for row in runs] == [2, 6]
    assert runs[0]["f"] < 1
    assert runs[1]["f"] == 1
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
    refused = run("tune", themed_file, *options)
    assert refused.code == 2
    assert message in refused.err
