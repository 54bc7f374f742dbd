"""Finding an input's files. Tables, streams and unfinished writes are recognised however the input is named."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sparktopics import InputError
from sparktopics.config.sources import validate
from sparktopics.corpus.columns import columns_in_use
from sparktopics.corpus.export import find_export
from sparktopics.corpus.files import read_documents

PARTS = ("data/year=1/a.parquet", "data/year=2/b.parquet")
#: Ways of naming all or part of the folder `t`.
NAMES = ["t", "t/*", "t/data", "t/data/year=1", "t/data/year=1/a.parquet", "t/*/*/*.parquet", "link", "links", "."]


def write_files(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({"doc_id": [name], "text": ["word"]}), folder / name)


def find_in(spark, folder, *names):
    return find_export(spark, [f"{folder}/{name}" for name in names])


def file_names(spark, folder, *names):
    return sorted(file.location.name for file in find_in(spark, folder, *names).files)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    ("marker", "kind"),
    [("_delta_log/0.json", "Delta"), (".hoodie/x", "Hudi"), ("metadata/00001-ab-cd.metadata.json", "Iceberg")],
)
def test_no_part_of_a_table_is_taken_for_plain_parquet(spark, tmp_path, marker, kind, name):
    write_files(tmp_path / "t", marker, *PARTS)
    (tmp_path / "link").symlink_to(tmp_path / "t/data/year=1")
    (tmp_path / "links").mkdir()
    (tmp_path / "links/a.parquet").symlink_to(tmp_path / "t" / PARTS[0])
    with pytest.raises(InputError, match=f"/t is an? {kind} table"):
        find_in(spark, tmp_path, name)


def test_plain_folders_called_data_and_metadata_are_no_table(spark, tmp_path):
    write_files(tmp_path, "metadata/export.metadata.json", *PARTS)
    assert file_names(spark, tmp_path, "data") == ["a.parquet", "b.parquet"]


def test_of_a_real_streams_output_only_the_committed_files_are_read(spark, tmp_path):
    write_files(tmp_path / "source", "one")
    stream = spark.readStream.schema("doc_id string, text string").parquet(f"{tmp_path}/source")
    writer = stream.writeStream.option("checkpointLocation", f"{tmp_path}/state").trigger(availableNow=True)
    writer.start(f"{tmp_path}/out put").awaitTermination()
    sink = (tmp_path / "out put").rename(tmp_path / "moved")
    (committed,) = sink.glob("*.parquet")
    write_files(sink, "part-uncommitted.parquet")
    for names in (["moved"], ["moved/*"], [f"moved/{committed.name}", "moved/part-uncommitted.parquet"]):
        assert file_names(spark, tmp_path, *names) == [committed.name]
    committed.unlink()
    with pytest.raises(InputError, match=f"has committed {committed.name}, but that file is missing"):
        find_in(spark, tmp_path, "moved")


def test_a_streams_log_is_read_from_its_last_compaction_and_may_have_no_gap(spark, tmp_path):
    write_files(tmp_path, "expired", "a", "b", "_spark_metadata/.1.tmp")
    for batch, name in {"8": "expired", "9.compact": "a", "10": "b"}.items():
        action = json.dumps({"path": f"s3a://x/{name}", "action": "add"})
        (tmp_path / "_spark_metadata" / batch).write_text(f"v1\n{action}")
    assert file_names(spark, tmp_path, ".") == ["a", "b"]
    (tmp_path / "_spark_metadata/10").rename(tmp_path / "_spark_metadata/11")
    with pytest.raises(InputError, match="a batch after 9 is missing"):
        find_in(spark, tmp_path, ".")


@pytest.mark.parametrize(
    ("marker", "names", "is_unfinished"),
    [
        ("t/_temporary/0/c.parquet", ["t/*"], True),
        ("t/_temporary/0/c.parquet", ["t/*/*/*.parquet"], True),
        ("t/data/_temporary/0/c.parquet", ["t/data/year=1"], True),
        ("t/data/_temporary/0/c.parquet", [f"t/{part}" for part in PARTS], True),
        ("t/data/_temporary/0/c.parquet", ["t/data/_temporary/0"], True),
        ("t/data/year=1/c.parquet._COPYING_", ["t/data/year=1/*.parquet"], True),
        ("t/data/year=1/c.parquet._COPYING_", ["t/data/year=1/a.parquet"], False),
        ("t/other/_temporary/0/c.parquet", ["t/data"], False),
        ("_temporary/0/c.parquet", ["t/*"], False),
    ],
)
def test_a_writer_at_work_is_seen_from_any_part_of_its_output(spark, tmp_path, marker, names, is_unfinished):
    write_files(tmp_path, marker, *(f"t/{part}" for part in PARTS))
    assert bool(find_in(spark, tmp_path, *names).unfinished) == is_unfinished


def test_a_glob_is_marked_done_as_its_folder_is(spark, tmp_path):
    write_files(tmp_path, *PARTS)
    assert not find_in(spark, tmp_path, "data/*/*.parquet").is_marked_done
    (tmp_path / "data/_SUCCESS").touch()
    assert find_in(spark, tmp_path, "data/*/*.parquet").is_marked_done


@pytest.mark.parametrize("name", ["data", "data/*", "data/*/*.parquet", "data/year=3"])
def test_a_link_that_leads_nowhere_is_refused_by_name(spark, tmp_path, name):
    write_files(tmp_path, *PARTS)
    (tmp_path / "data/year=3").symlink_to(tmp_path / "unmounted")
    with pytest.raises(InputError, match=r"year=3 is a link to .*unmounted, which does not exist"):
        find_in(spark, tmp_path, name)


def test_globs_have_hadoops_syntax(spark, tmp_path):
    write_files(tmp_path, *PARTS, "other/c.parquet")
    assert file_names(spark, tmp_path, "{data/year=[^1],other}/?.parquet") == ["b.parquet", "c.parquet"]


@pytest.mark.parametrize("name", [".", "*/*.parquet"])
def test_colons_in_names_beside_the_characters_of_globs(spark, tmp_path, name):
    names = [
        "12:30/export-12:30:00.parquet",
        "12:30/b [1].parquet",
        "x/c:[2].parquet",
        "x/d [3].parquet",
        "x/e.parquet",
    ]
    write_files(tmp_path, *names)
    documents = read_documents(spark, find_in(spark, tmp_path, name).files, columns_in_use(validate({})))
    assert sorted(row.doc_id for row in documents.collect()) == sorted(names)
