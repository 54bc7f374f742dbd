import pytest
from chispa import assert_df_equality
from corpora import THEMES

from sparktopics import stages


@pytest.fixture(scope="module")
def frame(spark, themed_file):
    return spark.read.parquet(str(themed_file))


def test_zone_topics(spark):
    rows = list(
        zip(
            [1.0, 5.0, 9.0, 10.0, 11.0, 15.0, 19.0],
            ["low", "low", "middle", "middle", "middle", "high", "high"],
            strict=True,
        )
    )
    expected = spark.createDataFrame(rows, "alpha double, zone string")
    assert_df_equality(stages.zone_topics(expected.drop("zone")), expected, ignore_nullable=True)


def test_find_strays_repeats_the_librarys_result(spark, frame, library):
    found = stages.find_strays(frame, library.model)
    expected = spark.read.parquet(library.uri("documents")).select(found.columns)
    assert_df_equality(found, expected, ignore_row_order=True, ignore_nullable=True)


def test_cluster_documents_into_languages(frame, library):
    documents, clusters = stages.cluster_documents(frame, library.model, clusters=3)
    pairs = documents.join(frame, "doc_id").where("language is not null").select("cluster", "language").distinct()
    assert sorted(row.language for row in pairs.collect()) == sorted(THEMES)
    assert sorted(row.size for row in clusters.collect()) == [100, 100, 101]


def test_build_a_deeper_hierarchy(frame, library):
    documents, hierarchy = stages.build_hierarchy(frame, library.model, levels=[2, 3, 5])
    levels = hierarchy.groupBy("level").agg({"size": "sum", "node_id": "count"}).orderBy("level").collect()
    assert [(row["count(node_id)"], row["sum(size)"]) for row in levels] == [(2, 301), (3, 301), (5, 301), (6, 301)]
    parents = {row.node_id: row.parent_id for row in hierarchy.collect()}
    for (path,) in documents.select("path").dropna().collect():
        assert [parents[node] for node in path] == [None, *path[:-1]]
