import os

import pytest
from pyspark.sql import functions as F

import sparktopics
from sparktopics import SettingsError
from sparktopics.spark import session


def session_state(spark):
    context = spark.sparkContext
    return {
        "SQL settings": sorted(map(tuple, spark.sql("set").collect())),
        "context settings": sorted(context.getConf().getAll()),
        "checkpoint folder": context.getCheckpointDir(),
        "tables": spark.catalog.listTables(),
        "cached RDDs": sorted(context._jsc.getPersistentRDDs()),
    }


def broadcast_files(spark):
    """A broadcast has a file until it is destroyed."""
    return set(os.listdir(spark.sparkContext._temp_dir))


def test_a_callers_session_is_left_as_it_was_and_its_settings_change_no_table(
    spark, library, themed_file, tmp_path, configured
):
    configured(
        {
            "spark.sql.ansi.enabled": str(spark.conf.get("spark.sql.ansi.enabled") == "false"),
            "spark.sql.caseSensitive": "true",
            "spark.sql.adaptive.enabled": "true",
            "spark.sql.codegen.wholeStage": "true",
            "spark.sql.codegen.factoryMode": "FALLBACK",
            "spark.sql.execution.arrow.maxRecordsPerBatch": "37",
            "spark.sql.autoBroadcastJoinThreshold": "-1",
        }
    )
    frame = spark.read.parquet(str(themed_file)).orderBy(F.rand(1)).repartition(5).cache()
    frame.count()
    state_before = session_state(spark)
    files_before = broadcast_files(spark)
    second = sparktopics.index(frame, tmp_path, topics=6, clusters=6, levels=3, partitions=3)
    state_after = session_state(spark)
    files_after = broadcast_files(spark)
    frame.unpersist()

    assert state_after == state_before
    assert files_after - files_before == set()

    assert (tmp_path / "CURRENT").read_text() == f"{second.version}\n"
    assert second.version.startswith("versions/000001-")
    assert second.documents.sort_by("doc_id") == library.documents.sort_by("doc_id")
    assert second.manifest["model_checksums"] == library.manifest["model_checksums"]
    assert second.topics == library.topics
    assert second.clusters == library.clusters
    assert second.hierarchy == library.hierarchy


@pytest.mark.parametrize("source", ["themed_file", "themed_frame"])
def test_a_running_session_keeps_its_master_and_the_user_is_told(spark, library, source, request, caplog):
    sparktopics.score(request.getfixturevalue(source), library, master="local[9]")
    assert spark.sparkContext.master == "local[2]"
    assert "spark.master has no effect" in caplog.text


@pytest.mark.parametrize("name", ["spark.driver.host", "spark.driver.bindAddress"])
def test_local_mode_is_bound_to_loopback(spark, name):
    assert spark.conf.get(name) == "127.0.0.1"


def test_local_mode_takes_a_quarter_of_the_memory_for_its_heap(monkeypatch):
    monkeypatch.setattr(session, "machine_memory", lambda: 12 * 2**30)
    assert session._defaults({})["spark.driver.memory"] == "3g"


@pytest.mark.parametrize("settings", [{"master": "sc://127.0.0.1"}, {"spark": {"remote": "local"}}, {}])
def test_spark_connect_gets_a_plain_refusal(monkeypatch, themed_file, tmp_path, settings):
    if not settings:
        monkeypatch.setenv("SPARK_REMOTE", "sc://127.0.0.1")
    with pytest.raises(SettingsError, match=r"cannot run under Spark Connect.*spark-submit"):
        sparktopics.index(themed_file, tmp_path, **settings)


def test_beside_a_connect_session_a_library_still_opens(library, monkeypatch):
    monkeypatch.setenv("SPARK_CONNECT_MODE_ENABLED", "1")
    opened = sparktopics.open_library(str(library.root))
    assert opened.model.transform(["comets"]).shape == (1, 6)
    with pytest.raises(SettingsError, match="Spark Connect"):
        opened.frame("topics")
