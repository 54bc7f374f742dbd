from chispa import assert_df_equality

from sparktopics.config.sources import validate
from sparktopics.corpus.columns import columns_in_use, select_columns


def test_text_columns_are_joined_without_their_nulls(spark):
    frame = spark.sql(
        "values (1, 'Title', array('p1', null, 'p2')), (2, null, null) as documents(`my id`, `a.b`, body)"
    )
    found = select_columns(frame, columns_in_use(validate({"id_column": "my id", "text_column": ["a.b", "body"]})))
    expected = spark.sql(r"values (1, 'Title \np1 \np2'), (2, '') as documents(doc_id, content)")
    assert_df_equality(found, expected, ignore_nullable=True)
