"""What pyarrow's tables and arrays lack."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


def to_numpy(array: pa.Array) -> NDArray[Any]:
    """A writable copy, since kernels would compile again for read-only arrays. `to_numpy` would import pandas."""
    return np.from_dlpack(array).copy()


def with_columns(table: pa.Table, columns: dict[str, pa.Array]) -> pa.Table:
    """Each replaces the column of its name, or is added."""
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns)
