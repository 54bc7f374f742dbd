"""The corpus of the library that the nightly tests share, and helpers that read a library's versions."""

import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
from corpora import invented_documents

#: The first night's documents: four themes of 100 each, with ids from "0-0" to "3-99".
FIRST = invented_documents(themes=range(4), each=100)


def write_export(documents, path):
    """Write rows as one Parquet file, and return its path."""
    pq.write_table(pa.Table.from_pylist(documents), path)
    return path


def copy_library(library, folder):
    """Copy a shared library to a folder that a test may write to, and return that folder."""
    return shutil.copytree(str(library.root), folder)


def run_records(root):
    """The records of a library's runs, by start time to the second."""
    return [json.loads(path.read_text()) for path in sorted((root / "runs").iterdir())]


def rows(library):
    """The documents table, by id."""
    return {row["doc_id"]: row for row in library.documents.to_pylist()}


def events(library, kind="topic"):
    """What this version did to the ids of one kind, other than continue them, as sorted (event, id) pairs."""
    history = library.topic_history.to_pylist()
    return sorted((row["event"], row["id"]) for row in history if row["kind"] == kind and row["event"] != "continued")


def replayed(start, feed, source):
    """The rows of a search index that held the version `start` and applied `feed`, with upserts from `source`."""
    search_index = rows(start)
    source_rows = rows(source)
    for change in feed:
        search_index.pop(change["doc_id"], None)
        if change["change"] == "upsert":
            search_index[change["doc_id"]] = source_rows[change["doc_id"]]
    return search_index
