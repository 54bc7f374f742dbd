"""Reading `pyspark.ml` vectors, through Arrow, as sparse rows.

Shapes: D vectors of V entries each, which become bags of words over a model's W terms.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, NumericType

from sparktopics.arrow import to_numpy
from sparktopics.config.limits import MAX_DOCUMENT_TOKENS
from sparktopics.corpus.columns import quoted
from sparktopics.errors import InputError
from sparktopics.kernels.csr import CSR, concat_ranges, sizes_to_offsets


@dataclass(frozen=True, eq=False)
class Features:
    """The mapping from a vector's entries to a model's terms.

    Attributes:
        size: V, the length of the vectors.
        indices: Shape (W,): each term's index in the vectors. An index that training never saw is no term.
        scale: Multiplies every value. The kernels count tokens, so weights that are mostly below 1 are scaled up.
    """

    size: int
    indices: NDArray[np.int32]
    scale: float

    #: The fields of `vector_struct`'s result. A dense vector has no indices.
    PARTS: ClassVar = pa.schema({"size": pa.int32(), "indices": pa.list_(pa.int32()), "values": pa.list_(pa.float64())})

    @cached_property
    def _term_by_index(self) -> NDArray[np.int32]:
        """Shape (V,): the inverse of `indices`, with -1 for no term."""
        terms = np.full(self.size, -1, np.int32)
        terms[self.indices] = np.arange(len(self.indices))
        return terms

    def bags(self, vectors: pa.StructArray) -> CSR:
        """Convert a batch of `vector_struct`'s values to bags of words, D x W.

        Raises:
            InputError: As for `vectors_to_csr`.
        """
        return self.renumbered(vectors_to_csr(vectors, self.size))

    def renumbered(self, entries: CSR) -> CSR:
        """Convert `entries`, D x V, to scaled bags of words, D x W, without the indices that are no term."""
        bags = CSR(entries.indptr, self._term_by_index[entries.indices], entries.data * np.float32(self.scale))
        return CSR.from_scipy(bags.where(bags.indices >= 0).to_scipy(len(self.indices)).sorted_indices())


def vector_struct(frame: DataFrame, name: str, size: int | None = None) -> Column:
    """Convert a column of vectors, or of arrays of numbers, to a struct that Arrow can carry (`Features.PARTS`).

    Args:
        frame: The documents.
        name: The column's name, in any case.
        size: The length that the vectors should have, if that is known.

    Raises:
        InputError: The column is missing or has another type, or its metadata states another size.
    """
    matches = [field for field in frame.schema if field.name.lower() == name.lower()]
    if not matches:
        raise InputError(
            f"There is no column {name!r}. Name one with featuresCol; the columns are: {', '.join(frame.columns)}."
        )
    field = matches[0]
    kind = field.dataType
    column = quoted(field.name)
    if kind.simpleString() == "vector":  # naming its class would have every worker import pyspark.ml
        parts = F.unwrap_udt(column)
        indices = parts["indices"]
        values = parts["values"]
        length = F.coalesce(parts["size"], F.array_size(values))
    elif isinstance(kind, ArrayType) and isinstance(kind.elementType, NumericType):
        indices = F.lit(None).cast("array<int>")
        values = column.cast("array<double>")
        length = F.array_size(column)
    else:
        raise InputError(f"The column {name!r} is {kind.simpleString()}, but must hold vectors, as CountVectorizer's.")
    stated = field.metadata.get("ml_attr", {}).get("num_attrs")
    if size and stated and stated != size:
        raise _wrong_size_error(stated, size)
    return F.struct(length.alias("size"), indices.alias("indices"), values.alias("values"))


def _wrong_size_error(found: int, size: int) -> InputError:
    return InputError(
        f"A vector has {found:,} entries, but the vocabulary has {size:,}. Is it from another vocabulary?"
    )


def vectors_to_csr(vectors: pa.StructArray, size: int) -> CSR:
    """Convert a batch of vectors to sparse rows. Everything is checked here, as the kernels check nothing.

    Args:
        vectors: D values of `vector_struct`, sparse or dense.
        size: V, the length that each must have.

    Returns:
        The entries above zero, D x V. A null vector has none.

    Raises:
        InputError: A vector has another length, a null, an index out of range, or a value that cannot be a count.
    """
    sizes, index_lists, value_lists = vectors.flatten()
    wrong_sizes = np.setdiff1d(to_numpy(sizes.drop_null()), size)
    if len(wrong_sizes):
        raise _wrong_size_error(wrong_sizes[0], size)

    lengths = np.diff(to_numpy(value_lists.offsets))
    is_sparse = to_numpy(index_lists.is_valid().cast(pa.int8())) > 0
    values = value_lists.flatten()
    index_lengths = np.diff(to_numpy(index_lists.offsets))
    is_uneven = len(values) != lengths.sum() or (index_lengths != np.where(is_sparse, lengths, 0)).any()
    if values.null_count or is_uneven:
        raise InputError("A vector has null values, or not as many indices as values.")

    indices = concat_ranges(np.zeros(len(lengths), np.int64), lengths)  # 0, 1, 2, ... is right for a dense vector
    indices[np.repeat(is_sparse, lengths)] = to_numpy(index_lists.flatten())
    wrong_indices = indices[(indices < 0) | (indices >= size)]
    if len(wrong_indices):
        raise InputError(f"A vector has the index {wrong_indices[0]:,}, but the vocabulary has {size:,} terms.")

    counts = to_numpy(values)
    wrong_counts = counts[~((counts >= 0) & (counts <= MAX_DOCUMENT_TOKENS))]  # written so as to catch NaN too
    if len(wrong_counts):
        raise InputError(f"A vector has the value {wrong_counts[0]}, but a count is from 0 to {MAX_DOCUMENT_TOKENS:,}.")
    entries = CSR(sizes_to_offsets(lengths), indices.astype(np.int32), counts.astype(np.float32))
    return entries.where(entries.data > 0)
