"""What pyarrow's tables lack."""

import pyarrow as pa


def with_columns(table: pa.Table, columns: dict[str, pa.Array]) -> pa.Table:
    """Each replaces the column of its name, or is added."""
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | columns)
