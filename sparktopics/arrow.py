"""Helpers for pyarrow's arrays and tables."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def to_numpy(array: pa.Array) -> NDArray[Any]:
    """Copy an Arrow array of numbers, with no nulls, into a writable NumPy array.

    Kernels would compile again for a read-only array, and Arrow's own `to_numpy` would import pandas.
    """
    return np.from_dlpack(array).copy()


def from_indices(indices: NDArray[np.intp]) -> pa.Array:
    """Return NumPy `indices` as an Arrow array, for `take`. Converting them as usual would import pandas."""
    return pa.Array.from_buffers(
        pa.int64(), len(indices), [None, pa.py_buffer(np.ascontiguousarray(indices, np.int64))]
    )


def with_columns(table: pa.Table, columns: dict[str, pa.Array]) -> pa.Table:
    """Return `table` with `columns`, each of which replaces the column of its name or is added at the end."""
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns)
