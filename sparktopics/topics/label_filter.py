"""Keeping labels and lists of terms to the words that may be shown."""

from collections.abc import Iterable
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sparktopics.topics.labels import LABEL_TERMS, UNUSED
from sparktopics.topics.vocabulary import Vocabulary

_NO_WORDS = "(no shared terms)"
#: Each column of labels, with the one that says where they came from. A table without that has labels from terms.
_SOURCES = {"label": "label_source", "default_label": "default_source"}


class LabelFilter(NamedTuple):
    allowed: frozenset[str]  # words and phrases, as they are displayed

    @staticmethod
    def of(vocabulary: Vocabulary, is_allowed: NDArray[np.bool_] | None = None) -> "LabelFilter":
        """The vocabulary's terms, or those that are marked, and the phrases that are made of them."""
        is_allowed = np.ones(len(vocabulary), np.bool_) if is_allowed is None else is_allowed
        phrases = (phrase.display for phrase in vocabulary.phrases if all(is_allowed[term] for term in phrase.terms))
        return LabelFilter(frozenset([*compress(vocabulary.displays, is_allowed), *phrases]))

    def words(self, words: Iterable[str]) -> list[str]:
        return [word for word in words if word in self.allowed]

    def label(self, label: str, top_terms: list[str]) -> str:
        """A label that was made of terms. Top terms stand in for those that it loses."""
        parts = label.split(", ")
        if label == UNUSED or len(kept := self.words(parts)) == len(parts):
            return label
        spare = [word for word in self.words(top_terms) if not any(word in part.split() for part in kept)]
        return ", ".join(kept + spare[: max(LABEL_TERMS - len(kept), 0)]) or _NO_WORDS

    def table(self, table: pa.Table) -> pa.Table:
        """`hierarchy` or `clusters`, with allowed words only. Labels that people or experts gave stay."""

        def reworded(row: dict[str, Any]) -> dict[str, Any]:
            names = [name for name, source in _SOURCES.items() if name in row and row.get(source, "terms") == "terms"]
            labels = {name: self.label(row[name], row["top_terms"]) for name in names}
            return row | labels | {"top_terms": self.words(row["top_terms"])}

        return pa.Table.from_pylist([*map(reworded, table.to_pylist())], table.schema)
