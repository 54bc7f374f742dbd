"""The off-topic strays that have come since the last training. If they share terms, they are a new theme."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopics.kernels.csr import Integers
from sparktopics.stages.model import Model
from sparktopics.text.shingles import term_hashes
from sparktopics.text.tokens import Tokens


@dataclass(frozen=True)
class NewStrayConstants:
    """How many strays are remembered, and when their terms count as shared."""

    #: The latest so many are kept, each with its most frequent terms. More see a slow theme, and take more room.
    max_strays: int = 5_000
    max_terms: int = 300
    #: A shared term is in so many strays, and in one for every so many documents of a mean topic. A lower bar finds a
    #: smaller theme, and refits for chance agreements.
    min_strays: int = 5
    topic_documents_per_stray: int = 20
    #: It is also this many times as frequent among them as in the corpus. Lower lets everyday words pass for a theme.
    min_lift: float = 8


NEW_STRAY = NewStrayConstants()

_SCHEMA = pa.schema({"text_key": pa.int64(), "weight": pa.float64(), "term_hashes": pa.list_(pa.uint32())})


class NewStrays(NamedTuple):
    """A row for each stray's text, so that it can be dropped when the text goes. Terms are kept only as hashes."""

    table: pa.Table

    @staticmethod
    def none() -> "NewStrays":
        """Return an empty set."""
        return NewStrays(_SCHEMA.empty_table())

    def without(self, gone: Integers) -> "NewStrays":
        """Return them less the texts whose keys are in `gone`."""
        is_gone = pc.is_in(self.table["text_key"], pa.array(gone, pa.int64()))
        return NewStrays(self.table.filter(pc.invert(is_gone)))

    def with_more(self, strays: Tokens, text_keys: Integers, weight: float) -> "NewStrays":
        """Return them with `strays` added, each of which stands for `weight` documents. Copies count once."""
        bags, hashes = strays.term_counts(), term_hashes(strays.terms)
        keys, rows = np.unique(text_keys, return_index=True)

        def most_frequent(row: int) -> list[int]:
            bag = bags.slice_rows(row, row + 1)
            own = hashes[bag.indices]
            return sorted(own[np.lexsort((own, -bag.data))[: NEW_STRAY.max_terms]].tolist())

        added = pa.table([keys, [weight] * len(keys), [most_frequent(row) for row in rows]], schema=_SCHEMA)
        return NewStrays(pa.concat_tables([self.without(keys).table.cast(_SCHEMA), added])[-NEW_STRAY.max_strays :])

    def shared_terms(self, model: Model, documents: int, tonight: Sequence[str]) -> list[str]:
        """Return the words that a group of them shares, the commonest first, in a corpus of so many `documents`.

        A hash can be named only if it is that of a term of the vocabulary, or of one of `tonight`'s terms.
        """
        lists, weights = self.table["term_hashes"].combine_chunks(), np.array(self.table["weight"])
        hashes, positions = np.unique(np.array(lists.flatten()), return_inverse=True)
        strays = np.bincount(positions, np.repeat(weights, np.array(lists.value_lengths())))
        needed = max(NEW_STRAY.min_strays, documents / len(model.topics) / NEW_STRAY.topic_documents_per_stray)
        is_frequent = strays >= needed
        if not is_frequent.any():
            return []

        vocabulary = model.vocabulary
        corpus_share = dict.fromkeys(tonight, 0.0) | dict.fromkeys(vocabulary.too_common, 1.0)
        corpus_share |= zip(vocabulary.terms, (vocabulary.document_counts / vocabulary.documents).tolist(), strict=True)
        by_hash = dict(zip(term_hashes(corpus_share).tolist(), corpus_share, strict=True))
        shared = sorted(
            (-count, by_hash[code])
            for code, count in zip(hashes[is_frequent].tolist(), strays[is_frequent].tolist(), strict=True)
            if code in by_hash and count >= NEW_STRAY.min_lift * corpus_share[by_hash[code]] * weights.sum()
        )
        terms = [term for _, term in shared]
        indices = vocabulary.indices_of(terms)
        return [vocabulary.displays[index] if index >= 0 else term for term, index in zip(terms, indices, strict=True)]
