"""Reading `pyspark.ml` vectors, through Arrow, as sparse rows."""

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
from sparktopics.kernels.csr import CSR, concat_ranges, offsets_of


@dataclass(frozen=True, eq=False)
class Features:
    """How a vector's entries become a model's terms."""

    size: int  # of the vectors
    indices: NDArray[np.int32]  # by term; an index that training never saw is no term
    scale: float  # the kernels count tokens, so weights that are mostly below 1 are scaled up

    #: Of `vector_struct`. A dense vector has no indices.
    PARTS: ClassVar = pa.schema({"size": pa.int32(), "indices": pa.list_(pa.int32()), "values": pa.list_(pa.float64())})

    @cached_property
    def _terms(self) -> NDArray[np.int32]:
        terms = np.full(self.size, -1, np.int32)
        terms[self.indices] = np.arange(len(self.indices))
        return terms

    def bags(self, vectors: pa.StructArray) -> CSR:
        return self.renumbered(vectors_to_csr(vectors, self.size))

    def renumbered(self, entries: CSR) -> CSR:
        bags = CSR(entries.indptr, self._terms[entries.indices], entries.data * np.float32(self.scale))
        return CSR.from_scipy(bags.where(bags.indices >= 0).to_scipy(len(self.indices)).sorted_indices())


def vector_struct(frame: DataFrame, name: str, size: int | None = None) -> Column:
    """A column of vectors, or of arrays of numbers, as a struct that Arrow can carry. `size` is what it should be."""
    matches = [field for field in frame.schema if field.name.lower() == name.lower()]
    if not matches:
        raise InputError(
            f"There is no column {name!r}. Name one with featuresCol; the columns are: {', '.join(frame.columns)}."
        )
    kind, column = matches[0].dataType, quoted(matches[0].name)
    if kind.simpleString() == "vector":  # naming its class would have every worker import pyspark.ml
        indices, values = (F.unwrap_udt(column)[part] for part in ("indices", "values"))
        length = F.coalesce(F.unwrap_udt(column)["size"], F.array_size(values))
    elif isinstance(kind, ArrayType) and isinstance(kind.elementType, NumericType):
        indices, values, length = F.lit(None).cast("array<int>"), column.cast("array<double>"), F.array_size(column)
    else:
        raise InputError(f"The column {name!r} is {kind.simpleString()}, but must hold vectors, as CountVectorizer's.")
    stated = matches[0].metadata.get("ml_attr", {}).get("num_attrs")
    if size and stated and stated != size:
        raise _other_vocabulary(stated, size)
    return F.struct(length.alias("size"), indices.alias("indices"), values.alias("values"))


def _other_vocabulary(found: int, size: int) -> InputError:
    return InputError(
        f"A vector has {found:,} entries, but the vocabulary has {size:,}. Is it from another vocabulary?"
    )


def vectors_to_csr(vectors: pa.StructArray, size: int) -> CSR:
    """The entries above zero. Everything is checked here, as the kernels check nothing. A null vector has none."""
    sizes, indices, values = vectors.flatten()
    if len(others := np.setdiff1d(to_numpy(sizes.drop_null()), size)):
        raise _other_vocabulary(others[0], size)
    lengths, is_sparse = np.diff(to_numpy(values.offsets)), to_numpy(indices.is_valid().cast(pa.int8())) > 0
    counts, columns = values.flatten(), concat_ranges(np.zeros(len(lengths), np.int64), lengths)
    is_uneven = len(counts) != len(columns) or (np.diff(to_numpy(indices.offsets)) != lengths * is_sparse).any()
    if counts.null_count or is_uneven:
        raise InputError("A vector has null values, or not as many indices as values.")
    columns[np.repeat(is_sparse, lengths)], counts = to_numpy(indices.flatten()), to_numpy(counts)
    if len(outside := columns[(columns < 0) | (columns >= size)]):
        raise InputError(f"A vector has the index {outside[0]:,}, but the vocabulary has {size:,} terms.")
    if len(wrong := counts[~((counts >= 0) & (counts <= MAX_DOCUMENT_TOKENS))]):
        raise InputError(f"A vector has the value {wrong[0]}, but a count is from 0 to {MAX_DOCUMENT_TOKENS:,}.")
    entries = CSR(offsets_of(lengths), columns.astype(np.int32), counts.astype(np.float32))
    return entries.where(entries.data > 0)
