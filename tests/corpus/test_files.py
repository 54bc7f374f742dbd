import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sparktopics import InputError
from sparktopics.config.sources import validate
from sparktopics.corpus.columns import columns_in_use
from sparktopics.corpus.export import find_export
from sparktopics.corpus.files import read_documents

IDS = ["a", "b"]
TEXTS = ["one", "два"]


def write_parquet(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path)


def read_frame(spark, path, **settings):
    return read_documents(spark, find_export(spark, [str(path)]).files, columns_in_use(validate(settings)))


def read_rows(spark, path, **settings):
    return sorted(map(tuple, read_frame(spark, path, **settings).collect()))


def test_files_with_odd_names_and_differing_schemas_are_read_as_one(spark, tmp_path):
    folder = tmp_path / "export [2026], {final} 100%"
    write_parquet(folder / "year=2025/a.parquet", doc_id=["a"], text=["one"], added=pa.array([1], pa.timestamp("ns")))
    write_parquet(
        folder / "2026/01/b*.parquet",
        Doc_ID=["b"],
        Text=pa.array(["два"]).dictionary_encode(),
        at=pa.array([1], pa.time64("ns")),
    )
    write_parquet(folder / "part-0", doc_id=pa.array(["c"], pa.large_string()), text=[b"three"])
    write_parquet(folder / "nulls.parquet", doc_id=["d"], text=pa.nulls(1))
    write_parquet(folder / "empty.parquet", doc_id=pa.array([], pa.string()), text=pa.array([], pa.string()))
    write_parquet(folder / "library/versions/x.parquet", other=[1])
    for name in ("README.md", "_SUCCESS", ".a.crc", "library/library.json"):
        (folder / name).write_text("not data")
    assert read_rows(spark, folder) == [("a", "one"), ("b", "два"), ("c", "three"), ("d", "")]


@pytest.mark.parametrize("kind", [pa.int8(), pa.uint32(), pa.int64(), pa.uint64()])
def test_ids_may_be_integers_of_any_width(spark, tmp_path, kind):
    write_parquet(tmp_path / "a.parquet", doc_id=pa.array([1, 2], kind), text=TEXTS)
    assert read_rows(spark, tmp_path) == [(1, "one"), (2, "два")]


def test_windows_line_ends_give_the_same_content_and_so_the_same_samples(spark, tmp_path):
    write_parquet(tmp_path / "a.parquet", doc_id=IDS, text=["one\r\ntwo\r\n", "one\ntwo\n"])
    assert read_rows(spark, tmp_path) == [("a", "one\ntwo\n"), ("b", "one\ntwo\n")]


def test_a_title_is_one_line_of_valid_text(spark, tmp_path):
    write_parquet(tmp_path / "a.parquet", doc_id=IDS, text=TEXTS, name=[b"caf\xe9\r\n two", None])
    frame = read_frame(spark, tmp_path, title_column="name")
    assert [row[0] for row in frame.selectExpr("cast(title as binary)").collect()] == ["caf\ufffd two".encode(), None]


@pytest.mark.parametrize(
    ("columns", "settings", "message"),
    [
        ({"id": IDS, "body": TEXTS}, {}, "no column 'doc_id'. Name one with --id-column; the columns are: id, body"),
        ({"doc_id": IDS, "text": [1, 2]}, {}, "text column 'text' is bigint"),
        ({"doc_id": [0.5, 1.5], "text": TEXTS}, {}, "id column 'doc_id' is double"),
        ({"doc_id": IDS, "text": TEXTS}, {"tokens_column": "text"}, "must be array<string>"),
    ],
)
def test_a_missing_or_mistyped_column_is_named(spark, tmp_path, columns, settings, message):
    write_parquet(tmp_path / "a.parquet", **columns)
    with pytest.raises(InputError, match=message):
        read_rows(spark, tmp_path, **settings)


@pytest.mark.parametrize(
    ("name", "message"), [("b.parquet", "b.parquet is not a Parquet file, or it is cut short"), ("b.csv", "is CSV")]
)
def test_a_bad_part_is_named_and_never_skipped(spark, tmp_path, name, message):
    write_parquet(tmp_path / "a.parquet", doc_id=IDS, text=TEXTS)
    (tmp_path / name).write_bytes((tmp_path / "a.parquet").read_bytes()[:-20])
    with pytest.raises(InputError, match=message):
        read_rows(spark, tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.parquet", "\ufeffdoc_id,text\r\n1,one", r"is CSV.*spark\.read\.csv"),
        ("export", '{"doc_id": 1}', r"is JSON.*spark\.read\.json"),
        ("_delta_log/0.json", "{}", r"is a Delta table.*format\('delta'\)"),
    ],
)
def test_other_formats_are_named_whatever_the_file_is_called(spark, tmp_path, name, content, message):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_rows(spark, tmp_path)


def test_names_with_spaces_and_dots_in_files_of_different_id_widths(spark, tmp_path):
    write_parquet(tmp_path / "a.parquet", **{"my id": pa.array([1], pa.int16()), "body.text": ["one"], "other": [1]})
    write_parquet(tmp_path / "b.parquet", **{"other": ["x"], "body.text": ["two"], "my id": [2**40]})
    found = read_rows(spark, tmp_path / "*.parquet", id_column="my id", text_column="body.text")
    assert found == [(1, "one"), (2**40, "two")]


def test_a_named_file_that_spark_would_skip_is_refused(spark, tmp_path):
    write_parquet(tmp_path / "_late.parquet", doc_id=IDS, text=TEXTS)
    with pytest.raises(InputError, match="rename"):
        read_rows(spark, tmp_path / "_late.parquet")
