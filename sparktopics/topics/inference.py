"""A batch of documents with the topics inferred for them, which is the input of every stage."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Floats
from sparktopics.topics.model import Topics, tokens_to_mixtures
from sparktopics.topics.vocabulary import Documents, Vocabulary

#: A document is a member of the topics that have at least this share of it, and adds to their centroids. A lower
#: share gives small topics more members, and makes the centroids denser and less distinct.
MIN_MEMBER_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class InferredBatch:
    """D documents with their topics and tf-idf vectors. One with no known term has empty rows.

    Attributes:
        documents: Their term counts and languages.
        topic_tokens: D x K: the expected tokens in each topic. A row sums to the document's known tokens.
        mixtures: D x K: the same as shares (theta), heaviest first and without the lightest.
        vectors: D x W: tf-idf, as `Vocabulary.tfidf` gives it.
    """

    documents: Documents
    topic_tokens: CSR
    mixtures: CSR
    vectors: CSR

    @staticmethod
    def infer(documents: Documents, vocabulary: Vocabulary, topics: Topics) -> "InferredBatch":
        """Infer the `topics` of `documents`, which `vocabulary` has encoded."""
        expected = topics.infer(documents.bags)
        # Inference leaves out the tokens that the prior gave to other topics, so the rows are scaled back up.
        topic_tokens = expected.scale_rows(documents.bags.row_sums() / np.maximum(expected.row_sums(), 1e-30))
        return InferredBatch(documents, topic_tokens, tokens_to_mixtures(expected), vocabulary.tfidf(documents))

    def take(self, rows: NDArray[Any]) -> "InferredBatch":
        """Return the documents at the indices `rows`, in that order."""
        return InferredBatch(
            self.documents.take(rows), self.topic_tokens.take(rows), self.mixtures.take(rows), self.vectors.take(rows)
        )

    @property
    def memberships(self) -> CSR:
        """D x K: the mixtures, with only the shares of `MIN_MEMBER_SHARE` and more."""
        return self.mixtures.where(self.mixtures.data >= MIN_MEMBER_SHARE)

    @cached_property
    def is_ok(self) -> NDArray[np.bool_]:
        """D: whether the document has a known term, and so has topics and the status `ok`."""
        return self.documents.bags.row_lengths > 0

    @cached_property
    def known_share(self) -> Floats:
        """D: the share of the document's tokens that are in the vocabulary."""
        return (self.documents.bags.row_sums() / np.maximum(self.documents.token_count, 1)).astype(np.float32)

    def column(self, values: NDArray[Any]) -> pa.Array:
        """Make an Arrow column of `values`, one for each document, with null for the documents without topics."""
        return pa.array(values, mask=~self.is_ok)

    def list_column(self, ids: NDArray[Any]) -> pa.Array:
        """Make an Arrow column of lists from `ids`, which has a row only for each document with topics.

        The other documents get null.
        """
        offsets = np.concatenate([[0], np.cumsum(self.is_ok) * ids.shape[1]]).astype(np.int32)
        return pa.ListArray.from_arrays(offsets, ids.ravel().astype(np.int32), mask=pa.array(~self.is_ok))
