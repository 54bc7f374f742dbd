import hypothesis
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from corpora import themed_documents

import sparktopics
from sparktopics.cli import main
from sparktopics.pipeline.startup import get_session

hypothesis.settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
hypothesis.settings.load_profile("quick")

#: Compiling and replanning take longer than these queries do. The tests that start a process keep Spark's defaults.
FOR_TINY_TABLES = {
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
}


@pytest.fixture(scope="session")
def spark():
    session = get_session({"spark.master": "local[2]", "spark.driver.memory": "2g"} | FOR_TINY_TABLES)
    yield session
    session.stop()


@pytest.fixture(scope="session")
def themed():
    return themed_documents()


@pytest.fixture(scope="session")
def themed_file(themed, tmp_path_factory):
    path = tmp_path_factory.mktemp("input") / "themed.parquet"
    pq.write_table(pa.Table.from_pylist(themed), path)
    return path


@pytest.fixture(scope="session")
def library(spark, themed_file, tmp_path_factory):
    """Shared, so tests only read it."""
    return sparktopics.index(themed_file, tmp_path_factory.mktemp("library"), topics=6, clusters=6, levels=3)


@pytest.fixture
def configured(spark):
    """Changes the session's settings for one test."""
    before = {}

    def configure(settings):
        for name, value in settings.items():
            before[name] = spark.conf.get(name, None)
            spark.conf.set(name, value)

    yield configure
    for name, value in before.items():
        spark.conf.unset(name) if value is None else spark.conf.set(name, value)


@pytest.fixture
def run(spark, capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as exited:
            main(list(map(str, arguments)))
        return exited.value.code, *capsys.readouterr()

    return run
