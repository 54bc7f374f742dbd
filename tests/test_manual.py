"""Tests of the manual: its examples run, its links resolve, and its settings and help match the code.

Each page's examples run in order, in a folder that holds the files that they name. Those files hold the tests' small
corpus, so the outputs that the manual prints, which come from the demo's corpus, are not compared.
"""

import re
import runpy
import shlex
import shutil
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import typer

from sparktopics import cli
from sparktopics.config.settings import descriptions

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in (*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md")))}
#: The pages for users. The examples on the others are about changing the code.
MANUAL = [page for page in PAGES if page not in ("CHANGELOG.md", "CONTRIBUTING.md")]


class Command(NamedTuple):
    """A `sparktopics` command line from the manual."""

    arguments: list[str]
    exit_code: int


def examples(page, language):
    """Return a page's code blocks in `language`, except those under the comment `<!-- not run by the tests -->`."""
    return re.findall(rf"(?<!not run by the tests -->\n)```{language}\n(.*?)```", PAGES[page].read_text(), re.DOTALL)


def commands(page):
    """Return a page's `sparktopics` commands. Each must exit with 0, unless it ends in `# exits with N`."""
    found = []
    for line in "".join(examples(page, "sh")).replace("\\\n", " ").splitlines():
        words = shlex.split(line.removeprefix("scripts/run "), comments=True)
        if words[:1] == ["sparktopics"]:
            stated = re.search(r"# exits with (\d+)$", line)
            found.append(Command(words[1:], int(stated[1]) if stated else 0))
    return found


def anchors(path):
    """Return the anchors that GitHub makes of a Markdown file's headings."""
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.fixture
def example_files(library, themed, tmp_path, monkeypatch):
    """Make the working folder one that holds the files, and the library `lib`, that the examples name."""
    # The JVM keeps its own working folder, so this also shows that relative paths are resolved by Python.
    monkeypatch.chdir(tmp_path)
    rows = [row | {"id": row["doc_id"], "title": row["doc_id"], "body": row["text"]} for row in themed]
    table = pa.Table.from_pylist([row | {"label": row["theme"], "parent": row["language"]} for row in rows])
    for name in ("corpus", "articles", "new", "truth", "export"):
        pq.write_table(table, f"{name}.parquet")
    pq.write_table(table.slice(0, len(table) // 2), "truncated.parquet")
    shutil.copytree(str(library.root), "lib")
    Path("stop.txt").write_text("report\n")


@pytest.fixture
def run_python(spark, example_files, tmp_path):
    """Return a function that runs a page's Python examples, and returns the variables that they leave."""
    frame = spark.read.parquet(str(tmp_path / "corpus.parquet"))
    vectors = spark.range(30).selectExpr("array(id % 2, id % 3, id % 5, 1) as features")
    variables = {"spark": spark, "frame": frame, "new_frame": frame.limit(3), "truth": frame, "vectors": vectors}

    def run_page(page):
        for example in examples(page, "python"):
            exec(example, variables)
        return variables

    return run_page


@pytest.mark.usefixtures("example_files")
@pytest.mark.parametrize("page", [page for page in MANUAL if commands(page)])
def test_commands_exit_as_the_page_says(run, page):
    for command in commands(page):
        exit_code, _, errors = run(*command.arguments)
        assert exit_code == command.exit_code, (command.arguments, errors)


def test_every_page_with_python_examples_has_a_test_below():
    pages = {page for page in MANUAL if examples(page, "python")}
    assert pages == {"README.md", "start.md", "evaluation.md", "migrating.md", "python.md"}


def test_readme_examples(run_python):
    assert run_python("README.md")["model"].describeTopics().count() == 6


def test_first_run_example_writes_the_demo_corpus(run_python):
    run_python("start.md")
    assert "scipy.linalg.solve" in pq.read_table("corpus.parquet")["doc_id"].to_pylist()


def test_evaluation_examples(run_python):
    assert run_python("evaluation.md")["evaluation"].rows[0]["nmi"] > 0.9


def test_migrating_examples(run_python):
    assert run_python("migrating.md")["placed"].count() == 307


def test_python_examples(run_python):
    variables = run_python("python.md")
    assert variables["placed"].count() == 3
    assert variables["clusters"].count() == 3
    assert variables["hierarchy"].count() == 12
    assert variables["zoned"].count() == 6


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text()):
        path = PAGES[page].parent / target if target else PAGES[page]
        assert path.exists()
        if anchor:
            assert anchor in anchors(path)


def test_table_of_settings_matches_the_code():
    with_current_table = runpy.run_path(str(ROOT / "scripts/settings_table.py"))["with_current_table"]
    page = PAGES["settings.md"].read_text()
    assert with_current_table(page.replace("| `seed` |", "| `stale` |")) == page


def test_every_command_and_option_has_help():
    group = typer.main.get_command(cli.app)
    items = [item for command in group.commands.values() for item in (command, *command.params)]
    assert [item.name for item in items if not item.help] == []


def test_help_of_index_names_every_setting(run):
    _, shown, _ = run("index", "--help")
    spellings = [name if "." in name else f"--{name.replace('_', '-')}" for name in descriptions()]
    assert [spelling for spelling in spellings if spelling not in shown] == []


@pytest.mark.parametrize(
    ("typed", "hint"),
    [("--topcs 3", "--topics"), ("--model lad", "mean lda?"), ("--set max_rounds=3", "mean training.max_rounds?")],
)
def test_a_typo_gets_a_suggestion(run, typed, hint):
    exit_code, _, errors = run("index", "x", "--library", "y", *typed.split())
    assert exit_code == 2
    assert hint in errors
