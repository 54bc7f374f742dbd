"""The folder `model/` as a store of matrices and records, each file with a checksum in the manifest.

The kernels trust the indices in these files, so none is used unless its checksum is right.
"""

import hashlib
import json
from dataclasses import asdict, fields
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.arrow import to_numpy
from sparktopics.errors import LibraryError
from sparktopics.kernels.csr import CSR
from sparktopics.library.encoding import Record, json_bytes, parquet_bytes, parse_parquet, parse_record
from sparktopics.library.layout import MODEL, part_name
from sparktopics.library.manifest import Manifest
from sparktopics.library.upgrade import upgrade_model_record
from sparktopics.storage.location import Location

RECORD = "model.json"


class StoreWriter:
    """Writes a new version's `model/`. It is the `ModelWriter` that stages are given."""

    def __init__(self, version: Location) -> None:
        self._folder = version / MODEL
        self._checksums: dict[str, str] = {}
        self._record: dict[str, Any] = {}

    def add_record(self, record: Any) -> None:
        """Add the fields of a dataclass to model.json, less those that are None by default and have no other value.

        Raises:
            ValueError: Another record has a field of the same name.
        """
        optional = {each.name for each in fields(record) if each.default is None}
        values = {name: value for name, value in asdict(record).items() if value is not None or name not in optional}
        if taken := sorted(values.keys() & self._record.keys()):
            raise ValueError(f"{RECORD} has the key {taken[0]} already.")
        self._record |= values

    def add_sparse(self, name: str, matrix: CSR) -> None:
        """Store a sparse matrix, with a row of `columns` and `values` for each of its own."""
        self.add_table(name, csr_to_table(matrix), use_dictionary=["columns.list.element"])

    def add_dense(self, name: str, matrix: NDArray[Any], column: str = "weights") -> None:
        """Store a dense matrix, as one `column` of lists."""
        self.add_table(name, pa.table({column: dense_to_lists(matrix)}))

    def add_table(self, name: str, table: pa.Table, part: int = 0, **options: Any) -> None:
        """Store `table` as one `part` of the folder `name`. `options` are those of pyarrow's Parquet writer."""
        self._write(f"{name}/{part_name(part)}", parquet_bytes(table, **options))

    def copy_rest(self, source: "StoreReader") -> None:
        """Copy each file of `source` that has not been written here."""
        for path in source.paths:
            if path not in self._checksums:
                self._write(path, source.read(path))

    def finish(self) -> dict[str, str]:
        """Write model.json, if any record was added, and return each file's SHA-256 by its path."""
        if self._record:
            self._write(RECORD, json_bytes(self._record))
        return self._checksums

    def _write(self, path: str, data: bytes) -> None:
        if path in self._checksums:
            raise ValueError(f"The model has a file {path} already.")
        (self._folder / path).write(data)
        self._checksums[path] = hashlib.sha256(data).hexdigest()


class StoreReader:
    """Reads a published version's `model/`. It is the `ModelReader` that stages are given.

    Each method raises LibraryError for a file that is missing or damaged.
    """

    def __init__(self, version: Location, manifest: Manifest) -> None:
        self._folder = version / MODEL
        self._manifest = manifest

    @property
    def paths(self) -> list[str]:
        """The paths of its files, within `model/`."""
        return list(self._manifest.model_checksums)

    def has(self, name: str) -> bool:
        """Whether a matrix or table of this name was stored."""
        return f"{name}/{part_name()}" in self._manifest.model_checksums

    def read(self, path: str) -> bytes:
        """Return the bytes of one of `paths`."""
        return read_checked(self._folder / path, self._manifest.model_checksums.get(path))

    def record(self, kind: type[Record]) -> Record:
        """Return the dataclass `kind`, filled from the keys of model.json that are its fields."""
        try:
            return parse_record(kind, self._record)
        except ValueError as error:
            raise LibraryError(f"The model file {self._folder / RECORD} is damaged: {error}.") from None

    def sparse(self, name: str) -> CSR:
        """Return what `StoreWriter.add_sparse` stored."""
        return table_to_csr(self.table(name))

    def dense(self, name: str, column: str = "weights") -> NDArray[Any]:
        """Return what `StoreWriter.add_dense` stored."""
        lists = self.table(name)[column].combine_chunks()
        return to_numpy(lists.values).reshape(len(lists), -1)

    def table(self, name: str) -> pa.Table:
        """Return a table that was stored in one part."""
        return parse_parquet(self.read(f"{name}/{part_name()}"))

    @cached_property
    def _record(self) -> dict[str, Any]:
        return upgrade_model_record(json.loads(self.read(RECORD)), self._manifest.resolved.clusters)


def read_checked(file: Location, checksum: str | None) -> bytes:
    """Return the bytes of `file`. Raises LibraryError unless it can be read, and its SHA-256 is `checksum`."""
    try:
        data = file.read()
    except OSError as error:
        raise LibraryError(f"The model file {file} cannot be read: {error}") from None
    if hashlib.sha256(data).hexdigest() != checksum:
        raise LibraryError(f"The model file {file} is damaged: its checksum is not the manifest's.")
    return data


def csr_to_table(matrix: CSR) -> pa.Table:
    """Return a table with a row for each of the matrix's: the lists `columns` and `values`."""
    return pa.table({"columns": _lists(matrix.indptr, matrix.indices), "values": _lists(matrix.indptr, matrix.data)})


def table_to_csr(table: pa.Table) -> CSR:
    """Undo `csr_to_table`."""
    indices, data = table["columns"].combine_chunks(), table["values"].combine_chunks()
    return CSR(to_numpy(indices.offsets).astype(np.int64), to_numpy(indices.values), to_numpy(data.values))


def dense_to_lists(matrix: NDArray[Any]) -> pa.Array:
    """Return a list for each row of a dense matrix."""
    return _lists(np.arange(len(matrix) + 1) * matrix.shape[1], matrix.ravel())


def _lists(offsets: NDArray[Any], values: NDArray[Any]) -> pa.Array:
    return pa.ListArray.from_arrays(offsets.astype(np.int32), values)
