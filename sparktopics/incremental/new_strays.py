"""The off-topic strays that have come since the last training, which may turn out to be a new theme."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sparktopics.kernels.csr import Integers
from sparktopics.stages.model import Model
from sparktopics.text.shingles import term_hashes
from sparktopics.text.tokens import Tokens

_SCHEMA = pa.schema({"text_key": pa.int64(), "weight": pa.float64(), "term_hashes": pa.list_(pa.uint32())})
#: The latest so many are kept, each with its most frequent terms.
_MOST_STRAYS, _MOST_TERMS = 5_000, 300
#: A term of a group is in this many strays at least, and this many times as often as in other documents.
_LEAST_STRAYS, _LIFT = 5, 8


class NewStrays(NamedTuple):
    """A row for each text, so that it can be forgotten when the text goes. Terms are kept only as hashes."""

    table: pa.Table

    @staticmethod
    def none() -> "NewStrays":
        return NewStrays(_SCHEMA.empty_table())

    def without(self, gone: Integers) -> "NewStrays":
        return NewStrays(self.table.filter(pc.invert(pc.is_in(self.table["text_key"], pa.array(gone, pa.int64())))))

    def with_more(self, strays: Tokens, text_keys: Integers, weight: float) -> "NewStrays":
        """Each of `strays` stands for `weight` documents. Copies count once."""
        bags, hashes = strays.term_counts(), term_hashes(strays.terms)
        keys, rows = np.unique(text_keys, return_index=True)

        def most_frequent(row: int) -> list[int]:
            _, terms, counts = bags.slice_rows(row, row + 1)
            return sorted(hashes[terms][np.lexsort((hashes[terms], -counts))[:_MOST_TERMS]].tolist())

        added = pa.table([keys, [weight] * len(keys), [*map(most_frequent, rows)]], schema=_SCHEMA)
        return NewStrays(pa.concat_tables([self.without(keys).table.cast(_SCHEMA), added])[-_MOST_STRAYS:])

    def shared_terms(self, model: Model, documents: int, tonight: Sequence[str]) -> list[str]:
        """The terms that a group of them shares, the commonest first.

        `documents` is the size of the corpus. Only terms of the vocabulary, or of `tonight`'s texts, can be named.
        """
        lists, weights = self.table["term_hashes"].combine_chunks(), np.array(self.table["weight"])
        hashes, places = np.unique(np.array(lists.flatten()), return_inverse=True)
        strays = np.bincount(places, np.repeat(weights, np.array(lists.value_lengths())))
        is_frequent = strays >= max(_LEAST_STRAYS, documents / len(model.topics) / 20)
        if not is_frequent.any():
            return []
        vocabulary = model.vocabulary
        usual = dict.fromkeys(tonight, 0.0) | dict.fromkeys(vocabulary.too_common, 1.0)
        usual |= zip(vocabulary.terms, (vocabulary.document_counts / vocabulary.documents).tolist(), strict=True)
        terms = dict(zip(term_hashes(usual).tolist(), usual, strict=True))
        shared = sorted(
            (-count, terms[code])
            for code, count in zip(hashes[is_frequent].tolist(), strays[is_frequent].tolist(), strict=True)
            if code in terms and count >= _LIFT * usual[terms[code]] * weights.sum()
        )
        names = [term for _, term in shared]
        return [
            vocabulary.displays[n] if n >= 0 else t for t, n in zip(names, vocabulary.indices_of(names), strict=True)
        ]
