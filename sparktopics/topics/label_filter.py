"""Removing from labels and lists of terms the words that may not be shown.

A word may not be shown once it has been erased from the vocabulary, nor in the report if too few texts have it.
"""

from collections.abc import Iterable
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.topics.labels import LABELS, UNUSED
from sparktopics.topics.vocabulary import Vocabulary

_NO_WORDS_LEFT = "(no shared terms)"
#: Each column of labels, with the one that says where they came from. A table without that has labels from terms.
_SOURCE_COLUMNS = {"label": "label_source", "default_label": "default_source"}


class LabelFilter(NamedTuple):
    """Rewrites labels and lists of terms to use only the `allowed` words and phrases, given as they are displayed."""

    allowed: frozenset[str]

    @staticmethod
    def for_vocabulary(vocabulary: Vocabulary, is_allowed: NDArray[np.bool_] | None = None) -> "LabelFilter":
        """Allow the terms of `vocabulary`, or only those marked in `is_allowed` (W), and the phrases made of them."""
        if is_allowed is None:
            is_allowed = np.ones(len(vocabulary), np.bool_)
        phrases = (phrase.display for phrase in vocabulary.phrases if all(is_allowed[term] for term in phrase.terms))
        return LabelFilter(frozenset([*compress(vocabulary.displays, is_allowed), *phrases]))

    def words(self, words: Iterable[str]) -> list[str]:
        """Return the allowed ones of `words`, in their order."""
        return [word for word in words if word in self.allowed]

    def label(self, label: str, top_terms: list[str]) -> str:
        """Filter a `label` that was made of terms. Allowed `top_terms` stand in for the words that it loses."""
        parts = label.split(", ")
        kept = self.words(parts)
        if label == UNUSED or len(kept) == len(parts):
            return label
        shown = {word for part in kept for word in part.split()}
        replacements = [word for word in self.words(top_terms) if word not in shown]
        missing = max(LABELS.label_terms - len(kept), 0)
        return ", ".join(kept + replacements[:missing]) or _NO_WORDS_LEFT

    def table(self, table: pa.Table) -> pa.Table:
        """Filter the labels and top terms of a `hierarchy` or `clusters` table. Labels that people gave stay."""
        return pa.Table.from_pylist([self._row(row) for row in table.to_pylist()], table.schema)

    def _row(self, row: dict[str, Any]) -> dict[str, Any]:
        filtered = row | {"top_terms": self.words(row["top_terms"])}
        for column, source_column in _SOURCE_COLUMNS.items():
            if column in row and row.get(source_column, "terms") == "terms":
                filtered[column] = self.label(row[column], row["top_terms"])
        return filtered
