"""A batch of documents with their inferred topics."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Floats
from sparktopics.topics.model import Topics, mixtures_of
from sparktopics.topics.vocabulary import Documents, Vocabulary

#: A document adds to the centroids of the topics that have at least this share of it.
MEMBER_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class InferredBatch:
    """Documents as a model sees them: what every stage works from."""

    documents: Documents
    topic_tokens: CSR  # D x K: expected tokens
    mixtures: CSR  # D x K: the same as shares, less the lightest
    vectors: CSR  # D x W

    @staticmethod
    def infer(documents: Documents, vocabulary: Vocabulary, topics: Topics) -> "InferredBatch":
        expected = topics.infer(documents.bags)  # without the tokens that the prior gave to other topics
        tokens = expected.scale_rows(documents.bags.row_sums() / np.maximum(expected.row_sums(), 1e-30))
        return InferredBatch(documents, tokens, mixtures_of(expected), vocabulary.tfidf(documents))

    def take(self, rows: NDArray[Any]) -> "InferredBatch":
        return InferredBatch(
            self.documents.take(rows), *(each.take(rows) for each in (self.topic_tokens, self.mixtures, self.vectors))
        )

    @property
    def memberships(self) -> CSR:
        return self.mixtures.where(self.mixtures.data >= MEMBER_SHARE)

    @cached_property
    def is_ok(self) -> NDArray[np.bool_]:
        """Whether the document has a known term."""
        return self.documents.bags.row_lengths > 0

    @cached_property
    def known_share(self) -> Floats:
        return (self.documents.bags.row_sums() / np.maximum(self.documents.token_count, 1)).astype(np.float32)

    def column(self, values: NDArray[Any]) -> pa.Array:
        """A value per document, null where there are no topics."""
        return pa.array(values, mask=~self.is_ok)

    def list_column(self, ids: NDArray[Any]) -> pa.Array:
        """From a row of ids for each document that has topics."""
        offsets = np.concatenate([[0], np.cumsum(self.is_ok) * ids.shape[1]]).astype(np.int32)
        return pa.ListArray.from_arrays(offsets, ids.ravel().astype(np.int32), mask=pa.array(~self.is_ok))
