"""The terms that a model knows, and documents counted by them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparktopics.kernels.csr import CSR, Floats, Integers, count_pairs
from sparktopics.text.tokens import Tokens

#: In place of the number of a term that is not in the vocabulary.
RARE, TOO_COMMON = -1, -2


class Documents(NamedTuple):
    bags: CSR  # D x W counts
    token_count: Integers  # terms outside the vocabulary included
    rare_weight: Floats  # the sum of (1 + ln count)^2 over terms too rare for the vocabulary
    language: NDArray[np.int8]

    @staticmethod
    def stack(parts: "list[Documents]") -> "Documents":
        bags, *columns = zip(*parts, strict=True)
        return Documents(CSR.stack(list(bags)), *map(np.concatenate, columns))

    def take(self, rows: NDArray[Any]) -> "Documents":
        return Documents(self.bags.take(rows), self.token_count[rows], self.rare_weight[rows], self.language[rows])


class Phrase(NamedTuple):
    terms: tuple[int, ...]
    display: str
    tokens: int  # its uses in the corpus, judged from a sample


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Terms by falling document count, and by term where those tie."""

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
    def _numbers(self) -> dict[str, int]:
        return dict(zip(self.terms, range(len(self)), strict=True)) | dict.fromkeys(self.too_common, TOO_COMMON)

    @cached_property
    def idf(self) -> Floats:
        return (1 + np.log((1 + self.documents) / (1 + self.document_counts))).astype(np.float32)

    @cached_property
    def tokens(self) -> int:
        return int(self.token_counts.sum())

    @cached_property
    def phrases_with(self) -> dict[int, list[Phrase]]:
        found = defaultdict(list)
        for phrase in self.phrases:
            for term in phrase.terms:
                found[term].append(phrase)
        return found

    def indices_of(self, terms: Sequence[str]) -> NDArray[np.int32]:
        lookup = self._numbers.get
        return np.array([lookup(term, RARE) for term in terms], np.int32)

    def take(self, kept: NDArray[np.intp]) -> "Vocabulary":
        """With only the terms at the places `kept`, which ascend, and the phrases that are made of them."""
        places = dict(zip(kept.tolist(), range(len(kept)), strict=True))
        phrases = (phrase for phrase in self.phrases if all(term in places for term in phrase.terms))
        return replace(
            self,
            terms=[self.terms[place] for place in places],
            displays=[self.displays[place] for place in places],
            document_counts=self.document_counts[kept],
            token_counts=self.token_counts[kept],
            phrases=tuple(each._replace(terms=tuple(places[term] for term in each.terms)) for each in phrases),
        )

    def reindex_rows(self, other: "Vocabulary", rows: CSR) -> CSR:
        """`rows`, which has one for each term of `other`, with one for each of these terms instead."""
        return CSR.stack([rows, CSR.empty(1)]).take(self._places_in(other))

    def reindex_values(self, other: "Vocabulary", values: NDArray[Any]) -> NDArray[Any]:
        return np.append(values, 0)[self._places_in(other)]

    def _places_in(self, other: "Vocabulary") -> Integers:
        """By term, or by display where the rules for terms have changed; past the end for a term that is not there."""
        places = other.indices_of(self.terms).astype(np.int64)
        unmatched = np.delete(np.arange(len(other)), places[places >= 0])
        by_display = {other.displays[place]: place for place in unmatched.tolist()}
        places[places < 0] = [by_display.pop(self.displays[term], len(other)) for term in np.flatnonzero(places < 0)]
        return places

    def encode(self, tokens: Tokens) -> Documents:
        numbers, size, height = self.indices_of(tokens.terms), len(self), len(tokens.language)
        rare = np.flatnonzero(numbers == RARE)
        numbers[rare] = size + 1 + rare
        numbers[numbers == TOO_COMMON] = size
        counts = count_pairs(tokens.row_ids, numbers[tokens.term_of][tokens.words], height)
        rare_counts = counts.where(counts.indices > size)
        # Sorted, since the order of rare terms depends on the batch, and a sum's rounding on its order.
        repeats = count_pairs(rare_counts.row_ids, rare_counts.data.astype(np.int64), height)
        rare_weight = repeats.with_data(repeats.data * (1 + np.log(repeats.indices)) ** 2).row_sums()
        bags = counts.where(counts.indices < size)
        return Documents(bags, tokens.lengths, rare_weight.astype(np.float32), tokens.language)

    def tfidf(self, documents: Documents) -> CSR:
        """Sublinear tf-idf of unit length. Rare terms count towards the length, though they have no column."""
        bags = documents.bags
        weights = bags.with_data((1 + np.log(bags.data)) * self.idf[bags.indices])
        rare_idf = 1 + np.log((1 + self.documents) / 2)
        squares = weights.with_data(weights.data**2).row_sums() + documents.rare_weight * rare_idf**2
        return weights.scale_rows(1 / np.sqrt(np.maximum(squares, 1e-30)))
