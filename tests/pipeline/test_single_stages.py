"""The stages as functions of DataFrames, outside any library."""

from chispa import assert_df_equality
from corpora import THEMES

from sparktopics import stages


def test_zone_topics(spark):
    rows = [(1.0, "low"), (5.0, "low"), (9.0, "middle"), (10.0, "middle"), (11.0, "middle")]
    rows += [(15.0, "high"), (19.0, "high")]
    expected = spark.createDataFrame(rows, "alpha double, zone string")
    assert_df_equality(stages.zone_topics(expected.drop("zone")), expected, ignore_nullable=True)


def test_find_strays_repeats_the_librarys_result(spark, themed_frame, library):
    found = stages.find_strays(themed_frame, library.model)
    expected = spark.read.parquet(library.uri("documents")).select(found.columns)
    assert_df_equality(found, expected, ignore_row_order=True, ignore_nullable=True)


def test_cluster_documents_into_languages(themed_frame, library):
    documents, clusters = stages.cluster_documents(themed_frame, library.model, clusters=3)
    pairs = (
        documents.join(themed_frame, "doc_id").where("language is not null").select("cluster", "language").distinct()
    )
    assert sorted(row.language for row in pairs.collect()) == sorted(THEMES)
    assert sorted(row.size for row in clusters.collect()) == [100, 100, 101]


def test_build_a_deeper_hierarchy(themed_frame, library):
    documents, hierarchy = stages.build_hierarchy(themed_frame, library.model, levels=[2, 3, 5])
    levels = hierarchy.groupBy("level").agg({"size": "sum", "node_id": "count"}).orderBy("level").collect()
    assert [row["count(node_id)"] for row in levels] == [2, 3, 5, 6]
    assert [row["sum(size)"] for row in levels] == [301] * 4
    parents = {row.node_id: row.parent_id for row in hierarchy.collect()}
    for (path,) in documents.select("path").dropna().collect():
        assert [parents[node] for node in path] == [None, *path[:-1]]
