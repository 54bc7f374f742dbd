"""The vocabulary of a model, and documents encoded as counts of its terms.

A *token* is one occurrence of a word. A *term* is the normalised form that the model counts, such as a stem, and its
*display* is the word that is shown for it. A *bag* is a document's count of each term.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Floats, Integers, count_pairs
from sparktopics.text.tokens import Tokens

#: In place of an index: the term is not in the vocabulary, because it was too rare or was never seen.
RARE = -1
#: In place of an index: the term was left out for being in too many documents.
TOO_COMMON = -2


class Documents(NamedTuple):
    """A batch of D documents, encoded by a vocabulary.

    Attributes:
        bags: D x W term counts.
        token_count: D: all the document's tokens, including those outside the vocabulary.
        rare_weight: D: the sum of (1 + ln count)^2 over its rare terms, which `Vocabulary.tfidf` needs.
        language: D: as in `Tokens`.
    """

    bags: CSR
    token_count: Integers
    rare_weight: Floats
    language: NDArray[np.int8]

    @staticmethod
    def stack(parts: "list[Documents]") -> "Documents":
        """Join the batches `parts` into one, in order."""
        return Documents(
            CSR.stack([part.bags for part in parts]),
            np.concatenate([part.token_count for part in parts]),
            np.concatenate([part.rare_weight for part in parts]),
            np.concatenate([part.language for part in parts]),
        )

    def take(self, rows: NDArray[Any]) -> "Documents":
        """Return the documents at the indices `rows`, in that order."""
        return Documents(self.bags.take(rows), self.token_count[rows], self.rare_weight[rows], self.language[rows])


class Phrase(NamedTuple):
    """A run of terms that a label may show as one, such as "black holes".

    Attributes:
        terms: Their indices in the vocabulary.
        display: The phrase as it is usually written.
        tokens: Its uses in the corpus, estimated from a sample.
    """

    terms: tuple[int, ...]
    display: str
    tokens: int


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The W terms that a model knows, with their counts in the corpus that it was trained on.

    Attributes:
        terms: W, by falling document count, and by term where those tie.
        displays: W: the word that is shown for each term.
        document_counts: W: the documents that have each term.
        token_counts: W: the uses of each term.
        too_common: The terms that were left out for being in too many documents.
        documents: The number of documents that were counted.
        phrases: The phrases that labels may use, the commonest first.
    """

    terms: list[str]
    displays: list[str]
    document_counts: Integers
    token_counts: Integers
    too_common: list[str]
    documents: int
    phrases: tuple[Phrase, ...] = ()

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def _index_by_term(self) -> dict[str, int]:
        return dict(zip(self.terms, range(len(self)), strict=True)) | dict.fromkeys(self.too_common, TOO_COMMON)

    @cached_property
    def idf(self) -> Floats:
        """W: the smoothed inverse document frequency, 1 + ln((1 + documents) / (1 + document count))."""
        return (1 + np.log((1 + self.documents) / (1 + self.document_counts))).astype(np.float32)

    @cached_property
    def tokens(self) -> int:
        """The uses of all the terms together."""
        return int(self.token_counts.sum())

    @cached_property
    def phrases_with(self) -> dict[int, list[Phrase]]:
        """The phrases that contain each term, by the term's index."""
        found = defaultdict(list)
        for phrase in self.phrases:
            for term in phrase.terms:
                found[term].append(phrase)
        return found

    def indices_of(self, terms: Sequence[str]) -> NDArray[np.int32]:
        """Return the index of each of `terms`, or `RARE` or `TOO_COMMON` for one that is not in the vocabulary."""
        lookup = self._index_by_term.get
        return np.array([lookup(term, RARE) for term in terms], np.int32)

    def token_indices(self, tokens: Tokens) -> NDArray[np.int32]:
        """Return what `indices_of` gives for the term of each token, in the tokens' order."""
        return self.indices_of(tokens.terms)[tokens.word_terms][tokens.words]

    def take(self, kept: NDArray[np.intp]) -> "Vocabulary":
        """Return the vocabulary of only the terms at the ascending indices `kept`, and the phrases made of them."""
        new_index = {old: new for new, old in enumerate(kept.tolist())}
        phrases = (phrase for phrase in self.phrases if all(term in new_index for term in phrase.terms))
        return replace(
            self,
            terms=[self.terms[index] for index in new_index],
            displays=[self.displays[index] for index in new_index],
            document_counts=self.document_counts[kept],
            token_counts=self.token_counts[kept],
            phrases=tuple(phrase._replace(terms=tuple(new_index[term] for term in phrase.terms)) for phrase in phrases),
        )

    def reindex_rows(self, other: "Vocabulary", rows: CSR) -> CSR:
        """Rearrange `rows`, one for each term of `other`, into one for each term here. A new term's is empty."""
        return CSR.stack([rows, CSR.empty(1)]).take(self._indices_in(other))

    def reindex_values(self, other: "Vocabulary", values: NDArray[Any]) -> NDArray[Any]:
        """Rearrange `values`, one for each term of `other`, into one for each term here. A new term's is 0."""
        return np.append(values, 0)[self._indices_in(other)]

    def _indices_in(self, other: "Vocabulary") -> Integers:
        """Return each term's index in `other`, or `len(other)` if it is not there.

        A term that is not found is sought by its display, in case the rules that make terms have changed.
        """
        indices = other.indices_of(self.terms).astype(np.int64)
        unmatched = np.delete(np.arange(len(other)), indices[indices >= 0])
        by_display = {other.displays[index]: index for index in unmatched.tolist()}
        missing = np.flatnonzero(indices < 0)
        indices[missing] = [by_display.pop(self.displays[term], len(other)) for term in missing]
        return indices

    def encode(self, tokens: Tokens) -> Documents:
        """Count the terms of each document in the batch `tokens`."""
        width = len(self)
        n_documents = len(tokens.language)
        # Other terms are counted past the vocabulary's columns: the too common in one, and each rare one in its own.
        columns = self.indices_of(tokens.terms)
        rare = np.flatnonzero(columns == RARE)
        columns[rare] = width + 1 + rare
        columns[columns == TOO_COMMON] = width
        counts = count_pairs(tokens.row_ids, columns[tokens.word_terms][tokens.words], n_documents)
        bags = counts.where(counts.indices < width)
        return Documents(bags, tokens.lengths, _rare_weights(counts.where(counts.indices > width)), tokens.language)

    def tfidf(self, documents: Documents) -> CSR:
        """Return the sublinear tf-idf vectors of `documents` (D x W): (1 + ln count) * idf, scaled to unit length.

        Rare terms count towards the length, as if one document had each, though they have no column.
        """
        bags = documents.bags
        weights = bags.with_data((1 + np.log(bags.data)) * self.idf[bags.indices])
        rare_idf = 1 + np.log((1 + self.documents) / 2)
        squared_lengths = weights.with_data(weights.data**2).row_sums() + documents.rare_weight * rare_idf**2
        return weights.scale_rows(1 / np.sqrt(np.maximum(squared_lengths, 1e-30)))


def _rare_weights(rare_counts: CSR) -> Floats:
    """Sum (1 + ln count)^2 over each row."""
    # Summed in order of count, since the order of rare terms depends on the batch, and a sum's rounding on its order.
    histogram = count_pairs(rare_counts.row_ids, rare_counts.data.astype(np.int64), rare_counts.n_rows)
    return histogram.with_data(histogram.data * (1 + np.log(histogram.indices)) ** 2).row_sums().astype(np.float32)
