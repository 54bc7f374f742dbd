"""Ids whose type changes from one night to the next."""

import pytest

from sparktopics import InputError
from sparktopics.incremental.id_types import with_one_id_type


@pytest.mark.parametrize(
    ("published", "tonight", "message"),
    [
        ("'00003'", "3", "the library has string ids that cannot be read as int without changing, such as '00003'"),
        ("3", "'00003'", "the input has string ids that cannot be read as int without changing, such as '00003'"),
        ("3", "'3.0'", "such as '3.0'"),
    ],
)
def test_ids_that_would_be_spelt_otherwise_are_refused(spark, published, tonight, message):
    with pytest.raises(InputError, match=message):
        with_one_id_type(spark.sql(f"select {tonight} as doc_id"), spark.sql(f"select {published} as doc_id"))
