"""Corpora of any size, with Zipf vocabularies."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sparktopics.kernels.csr import offsets_of

_PER_FILE, _MEAN_LENGTH, _THEMES_PER_DOCUMENT, _GENERAL_SHARE = 25_000, 110, 3, 0.3
_THEME_TERMS = 1_000
_SYLLABLES = [consonant + vowel for consonant in "bdfgkmpvz" for vowel in "aou"]  # the stemmer leaves these alone


def write_corpus(folder: Path, documents: int, terms: int, themes: int) -> Path:
    """A document mixes three themes with general words.

    General words follow Zipf's law over the whole vocabulary. A theme follows it over 1,000 ranks, each moved to a
    term of its own choosing 10 to 3,000 times rarer, so that themes share common terms and differ in rare ones.
    """
    folder.mkdir(parents=True)
    digits = np.arange(terms)[:, None] // len(_SYLLABLES) ** np.arange(4) % len(_SYLLABLES)
    words = pa.array(["".join(syllables) for syllables in np.take(_SYLLABLES, digits)])
    moves = np.random.default_rng(0).uniform(np.log(10), np.log(3_000), 2**20)
    for first in range(0, documents, _PER_FILE):
        rng, count = np.random.default_rng(first + 1), min(_PER_FILE, documents - first)
        lengths = rng.poisson(rng.gamma(8, _MEAN_LENGTH / 8, count)) + 1
        owners = np.repeat(np.arange(count), lengths)
        turn = (_THEMES_PER_DOCUMENT * rng.random(len(owners)) ** 2).astype(int)
        theme = rng.integers(themes, size=(count, _THEMES_PER_DOCUMENT))[owners, turn]
        is_general = rng.random(len(owners)) < _GENERAL_SHARE
        ranks = (2 * (np.where(is_general, terms, _THEME_TERMS) / 2) ** rng.random(len(owners))).astype(np.int64) - 1
        moved = (ranks * np.exp(moves[(theme * 1_000_003 + ranks * 7919) % len(moves)])).astype(np.int64) % terms
        tokens = words.take(np.where(is_general, ranks, moved))
        texts = pc.binary_join(pa.ListArray.from_arrays(offsets_of(lengths).astype(np.int32), tokens), " ")
        table = pa.table({"doc_id": np.arange(first, first + count), "text": texts})
        pq.write_table(table, folder / f"{first:09d}.parquet")
    return folder
