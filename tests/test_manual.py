"""The manual's examples run, each page in order, beside the files that they name."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import typer

from sparktopics import cli
from sparktopics.config.settings import descriptions

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}


def examples(page, language):
    return re.findall(rf"(?<!not run by the tests -->\n)```{language}\n(.*?)```", PAGES[page].read_text(), re.DOTALL)


def commands(page):
    lines = "".join(examples(page, "sh")).replace("\\\n", " ").splitlines()
    words = (shlex.split(line.removeprefix("scripts/run "), comments=True) for line in lines)
    return [each[1:] for each in words if each[:1] == ["sparktopics"]]


@pytest.fixture
def names(spark, library, themed, tmp_path, monkeypatch):
    # The JVM keeps its own working folder, so this also shows that relative paths are Python's.
    monkeypatch.chdir(tmp_path)
    rows = [row | {"id": row["doc_id"], "title": row["doc_id"], "body": row["text"]} for row in themed]
    table = pa.Table.from_pylist([row | {"label": row["theme"], "parent": row["language"]} for row in rows])
    for name in ("corpus.parquet", "new.parquet", "truth.parquet", "export"):
        pq.write_table(table, name)
    shutil.copytree(str(library.root), "lib")
    Path("stop.txt").write_text("report\n")
    frame = spark.read.parquet(str(tmp_path / "corpus.parquet"))
    vectors = spark.range(30).selectExpr("array(id % 2, id % 3, id % 5, 1) as features")
    return {"spark": spark, "frame": frame, "new_frame": frame.limit(3), "truth": frame, "vectors": vectors}


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)])
def test_commands(run, names, page):
    for arguments in commands(page):
        code, _, err = run(*arguments)
        assert code == 0, (arguments, err)


RESULTS = {
    "README.md": lambda names: names["model"].describeTopics().count() == 6,
    "evaluation.md": lambda names: names["evaluation"].rows[0]["nmi"] > 0.9,
    "migrating.md": lambda names: names["placed"].count() == 307,
    "python.md": lambda names: (
        [names[name].count() for name in ("placed", "clusters", "hierarchy", "zoned")] == [3, 3, 12, 6]
    ),
}


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page, "python")])
def test_programs(names, page):
    for example in examples(page, "python"):
        exec(example, names)
    assert RESULTS[page](names)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text()):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_table_of_settings_is_the_codes():
    with_current_table = runpy.run_path(str(ROOT / "scripts/settings_table.py"))["with_current_table"]
    page = PAGES["settings.md"].read_text()
    assert with_current_table(page.replace("| `seed` |", "| `stale` |")) == page


def test_help_explains_every_option_and_setting(run):
    group = typer.main.get_command(cli.app)
    assert [
        each.name for command in group.commands.values() for each in (command, *command.params) if not each.help
    ] == []
    shown = run("index", "--help")[1]
    assert [
        name for name in descriptions() if (name if "." in name else f"--{name.replace('_', '-')}") not in shown
    ] == []


@pytest.mark.parametrize(
    ("typed", "hint"),
    [("--topcs 3", "--topics"), ("--model lad", "mean lda?"), ("--set max_rounds=3", "mean training.max_rounds?")],
)
def test_a_slip_gets_a_suggestion(run, typed, hint):
    code, _, err = run("index", "x", "--library", "y", *typed.split())
    assert (code, hint in err) == (2, True)
