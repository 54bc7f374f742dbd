"""The commands `index`, `score` and `show`, run within the tests' own Spark session."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from nights import copy_library, run_records

import sparktopics


def contents(folder):
    """Every file's bytes, except for the records of runs, which a refused run adds to."""
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.parent.name != "runs"}


@pytest.fixture
def root(library, tmp_path):
    return copy_library(library, tmp_path / "lib")


def test_flags_beat_set_which_beats_the_file_and_corpus_text_stays_text(run, tmp_path):
    hostile = ["[bold]x[/]", "\x1b[2J"]
    pq.write_table(pa.table({"doc_id": [1, 2], "words": [hostile, hostile]}), tmp_path / "a.parquet")
    (tmp_path / "a.toml").write_text("topics = 9\nseed = 9\nclusters = 1\ntokens_column = 'words'")
    options = ["--config", tmp_path / "a.toml", "--set", "topics=8", "--set", "seed=8", "--topics", 1]
    indexed = run("index", tmp_path / "a.parquet", "--library", tmp_path / "lib", *options)
    manifest = sparktopics.open_library(tmp_path / "lib").manifest
    assert indexed.code == 0
    assert indexed.out.startswith("Published")
    assert manifest["settings"].items() >= {"topics": 1, "seed": 8, "clusters": 1}.items()
    assert indexed.err.count("INFO round ") == len(manifest["history"])
    shown = run("show", tmp_path / "lib").out
    assert r"\x1b[2J [bold]x[/]" in shown
    assert "\x1b" not in shown


def test_score_writes_the_documents_columns_and_leaves_the_library(run, library, root, tmp_path):
    pq.write_table(pa.table({"id": [7], "body": ["Comets and telescopes"]}), tmp_path / "new.parquet")
    before = contents(root)
    arguments = ["score", tmp_path / "new.parquet", "--library", root, "--id-column", "id", "--text-column", "body"]
    assert run(*arguments, "--output", tmp_path / "out").code == 0
    scored = pq.read_table(tmp_path / "out")
    assert scored.column_names == library.documents.column_names
    assert "comet" in library.topics["top_terms"][scored["top_topic"][0].as_py()].as_py()
    assert run(*arguments, "--output", tmp_path / "out").code == 2  # it exists now
    assert run(*arguments, "--output", root / "out").code == 2
    assert contents(root) == before


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, [], "does not exist"),
        ("id,text\n", [], "is CSV, not Parquet"),
        ({"doc_id": [1], "body": ["cat"]}, [], "no column 'text'"),
        ({"doc_id": ["a", "a"], "text": ["cat", "dog"]}, [], "1 repeated, such as 'a'"),
        ({"doc_id": ["a", None], "text": ["cat", "dog"]}, [], "is null in 1"),
        ({"doc_id": ["a", "b"], "text": ["the", None]}, [], "no usable text"),
        ({"doc_id": pa.array([], pa.string()), "text": pa.array([], pa.string())}, [], "no rows"),
        ({"doc_id": [1], "text": ["cat"]}, [], "has string ids that cannot be read as bigint"),
        ({"doc_id": ["a"], "text": ["cat"]}, [], "clusters is 6, but only 1"),
        (None, ["--topics", "2"], "come from the library's last run"),
        (None, ["--topics", "-3"], "topics cannot be '-3'"),
        (None, ["--set", "topix=3"], "Did you mean topics?"),
        (None, ["--config", "absent.toml"], "absent.toml cannot be read"),
    ],
)
def test_bad_input_exits_2_is_recorded_and_changes_nothing(run, root, tmp_path, content, options, message):
    path = tmp_path / "input.parquet"
    if isinstance(content, str):
        path.write_text(content)
    elif content:
        pq.write_table(pa.table(content), path)
    before = contents(root)
    refused = run("index", path, "--library", root, "--force", *options)
    assert refused.code == 2
    assert message in refused.err
    assert contents(root) == before
    (record,) = (record for record in run_records(root) if record["outcome"] != "published")
    assert record["outcome"] == "failed"
    assert message in record["message"]


def test_an_unknown_option_exits_2_and_changes_nothing(run, root, tmp_path):
    """It is not recorded, since a command that cannot be parsed names no library."""
    before = contents(root)
    refused = run("index", tmp_path / "input.parquet", "--library", root, "--force", "--topix", 3)
    assert refused.code == 2
    assert "No such option" in refused.err
    assert contents(root) == before


def test_damage_inside_a_file_is_named(run, themed_file, tmp_path):
    data = bytearray(themed_file.read_bytes())
    data[4:3000] = bytes(2996)
    (tmp_path / "hurt.parquet").write_bytes(data)
    refused = run("index", tmp_path / "hurt.parquet", "--library", tmp_path / "lib")
    assert refused.code == 2
    assert "hurt.parquet cannot be read" in refused.err
    assert not (tmp_path / "lib").exists()


def test_a_folder_that_is_not_a_library_is_left_alone(run, themed_file, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    for target in (tmp_path, tmp_path / "thesis.txt"):
        refused = run("index", themed_file, "--library", target)
        assert refused.code == 2
        assert "neither empty nor a library" in refused.err
    assert run("show", tmp_path).code == 2
    assert contents(tmp_path) == {tmp_path / "thesis.txt": b"mine"}
