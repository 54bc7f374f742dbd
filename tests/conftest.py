"""Fixtures that many folders use. Those of session scope are shared, so a test copies a library to write to it."""

from contextlib import contextmanager
from typing import NamedTuple

import hypothesis
import pytest
from corpora import themed_documents
from nights import FIRST, copy_library, write_export
from sessions import SHARED_SESSION

import sparktopics
from sparktopics.cli import main
from sparktopics.pipeline.startup import get_session
from sparktopics.progress import Progress

hypothesis.settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
hypothesis.settings.load_profile("quick")


@pytest.fixture(scope="session")
def spark():
    session = get_session(SHARED_SESSION)
    yield session
    session.stop()


@pytest.fixture
def configured(spark):
    """A function that changes the session's settings for one test."""
    before = {}

    def configure(settings):
        for name, value in settings.items():
            before[name] = spark.conf.get(name, None)
            spark.conf.set(name, value)

    yield configure
    for name, value in before.items():
        if value is None:
            spark.conf.unset(name)
        else:
            spark.conf.set(name, value)


class CommandResult(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def run(spark, capsys):
    """A function that runs a command line in this process, and returns its `CommandResult`."""

    def run(*arguments):
        with pytest.raises(SystemExit) as exited:
            main(list(map(str, arguments)))
        return CommandResult(exited.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def before_stage(monkeypatch):
    """A context manager, within which a run calls `action` as it comes to the stage `name`."""
    stage = Progress.stage

    @contextmanager
    def before_stage(name, action):
        def stage_with_action(progress, reached):
            if reached == name:
                action()
            return stage(progress, reached)

        with monkeypatch.context() as patch:
            patch.setattr(Progress, "stage", stage_with_action)
            yield

    return before_stage


@pytest.fixture(scope="session")
def themed():
    return themed_documents()


@pytest.fixture(scope="session")
def themed_file(themed, tmp_path_factory):
    return write_export(themed, tmp_path_factory.mktemp("input") / "themed.parquet")


@pytest.fixture(scope="session")
def themed_frame(spark, themed_file):
    return spark.read.parquet(str(themed_file))


@pytest.fixture(scope="session")
def library(spark, themed_file, tmp_path_factory):
    """The library of the `themed` documents."""
    return sparktopics.index(themed_file, tmp_path_factory.mktemp("library"), topics=6, clusters=6, levels=3)


@pytest.fixture(scope="session")
def first_night(spark, tmp_path_factory):
    """The library of `nights.FIRST`."""
    folder = tmp_path_factory.mktemp("first-night")
    export = write_export(FIRST, folder / "export.parquet")
    return sparktopics.index(export, folder / "library", topics=4, clusters=4, levels=2)


@pytest.fixture(scope="session")
def second_night(first_night, tmp_path_factory):
    """The first night's library, with a second version from which the document "0-0" has gone."""
    folder = tmp_path_factory.mktemp("second-night")
    export = write_export(FIRST[1:], folder / "export.parquet")
    return sparktopics.index(export, copy_library(first_night, folder / "library"))


@pytest.fixture
def root(first_night, tmp_path):
    """The folder of this test's own copy of the first night's library."""
    return copy_library(first_night, tmp_path / "library")


@pytest.fixture
def night(spark, root, tmp_path):
    """A function that writes documents to `tmp_path / "export.parquet"`, and indexes them into `root`."""

    def night(documents, **settings):
        return sparktopics.index(write_export(documents, tmp_path / "export.parquet"), root, **settings)

    return night
