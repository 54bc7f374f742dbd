"""Other file systems than the local one. An object store is played by a mount under its scheme."""

import json
import shutil

import pytest

import sparktopics
from sparktopics import SparkTopicsError
from sparktopics.storage import atomic
from sparktopics.storage.hadoop import HadoopLocation, locate

SECRET = "wJalr-XUtn.FEMI"


@pytest.fixture
def store(spark, library, themed_file, tmp_path, monkeypatch, configured):
    """The URI of an object store that holds `lib` and `input.parquet`. Renaming on it fails the test."""
    shutil.copytree(str(library.root), tmp_path / "lib")
    shutil.copy(themed_file, tmp_path / "input.parquet")
    monkeypatch.setattr(HadoopLocation, "_rename", lambda *_: pytest.fail("renamed on an object store"))
    configured(
        {
            "fs.s3a.impl": "org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme",
            "fs.s3a.impl.disable.cache": "true",
            **{f"fs.viewfs.mounttable.{user}bucket.link./data": tmp_path.as_uri() for user in ("", f"user:{SECRET}@")},
            "fs.s3a.secret.key": SECRET,
        }
    )
    return "s3a://bucket/data"


def test_publishing_on_an_object_store_renames_nothing_and_keeps_no_secret(run, library, store, tmp_path):
    signed = store.replace("://", f"://user:{SECRET}@")
    code, *printed = run("index", f"{signed}/in*.parquet", "--library", f"{signed}/lib", "--set", "gate.documents=5")
    second = sparktopics.open_library(tmp_path / "lib")
    assert code == 0, printed
    assert second.versions[0] == library.version
    assert second.topics == library.topics
    assert second.manifest["input_files"][0]["path"] == f"{store}/input.parquet"
    printed += run("versions", f"{signed}/lib")[1:]
    printed += run("index", f"{signed}/nothing", "--library", f"{signed}/lib")[1:]
    files = [path.read_bytes().decode("latin-1") for path in tmp_path.rglob("*") if path.is_file()]
    assert [text for text in printed + files if SECRET in text] == []


def test_a_failure_that_quotes_a_secret_setting_is_recorded_without_it(store, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(f"403 for the key {SECRET}")

    monkeypatch.setattr("sparktopics.corpus.files.read_files", fail)
    with pytest.raises(SparkTopicsError, match=r"403 for the key \*\*\*$"):
        sparktopics.index(f"{store}/input.parquet", f"{store}/lib")
    messages = [json.loads(path.read_text())["message"] for path in (tmp_path / "lib/runs").glob("*.json")]
    assert [message[-7:] for message in messages if message] == ["key ***"]


@pytest.mark.parametrize("scheme", ["s3a", "viewfs"])
def test_a_file_is_created_once_on_an_object_store_and_on_a_file_system(spark, request, configured, tmp_path, scheme):
    if scheme == "s3a":
        request.getfixturevalue("store")
    configured({"fs.viewfs.mounttable.bucket.link./data": tmp_path.as_uri()})
    file = locate(spark, f"{scheme}://bucket/data/new/record")
    assert file.can_rename == (scheme == "viewfs")
    assert atomic.create(file, b"first")
    assert not atomic.create(file, b"second")
    assert file.read() == b"first"
    assert atomic.attempts_on(file) == []


def test_a_uri_with_one_slash_is_no_local_path(spark, run, library, configured, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(str(library.root), tmp_path / "mounted/lib")
    configured({"fs.viewfs.mounttable.default.link./data": (tmp_path / "mounted").as_uri()})
    assert sparktopics.open_library("viewfs:/data/lib").version == library.version
    assert run("versions", "viewfs:/data/lib")[0] == 0
    assert locate(spark, "export-12:30.parquet").uri == f"file://{tmp_path}/export-12:30.parquet"
