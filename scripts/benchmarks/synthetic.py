"""Generating corpora of any size, whose terms follow Zipf's law."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sparktopics.kernels.csr import sizes_to_offsets

_DOCUMENTS_PER_FILE = 25_000
_MEAN_TOKENS = 110
_THEMES_PER_DOCUMENT = 3
#: The share of tokens that belong to no theme.
_GENERAL_SHARE = 0.3
_TERMS_PER_THEME = 1_000
_SYLLABLES = [consonant + vowel for consonant in "bdfgkmpvz" for vowel in "aou"]  # the stemmer leaves these alone


def write_corpus(folder: Path, documents: int, terms: int, themes: int) -> Path:
    """Make `folder`, write Parquet files with doc_id and text there, and return it.

    A document mixes three themes with general words. General words follow Zipf's law over the whole vocabulary. A theme
    follows it over 1,000 ranks, each moved to a term of its own choosing 10 to 3,000 times rarer, so that themes share
    common terms and differ in rare ones.
    """
    folder.mkdir(parents=True)
    digits = np.arange(terms)[:, None] // len(_SYLLABLES) ** np.arange(4) % len(_SYLLABLES)
    words = pa.array(["".join(syllables) for syllables in np.take(_SYLLABLES, digits)])
    log_factors = np.random.default_rng(0).uniform(np.log(10), np.log(3_000), 2**20)
    for first_id in range(0, documents, _DOCUMENTS_PER_FILE):
        rng = np.random.default_rng(first_id + 1)
        count = min(_DOCUMENTS_PER_FILE, documents - first_id)
        lengths = rng.poisson(rng.gamma(8, _MEAN_TOKENS / 8, count)) + 1

        # These arrays have an entry for each token.
        document = np.repeat(np.arange(count), lengths)
        slot = (_THEMES_PER_DOCUMENT * rng.random(len(document)) ** 2).astype(int)  # the first theme is the likeliest
        theme = rng.integers(themes, size=(count, _THEMES_PER_DOCUMENT))[document, slot]
        is_general = rng.random(len(document)) < _GENERAL_SHARE
        max_rank = np.where(is_general, terms, _TERMS_PER_THEME)
        rank = (2 * (max_rank / 2) ** rng.random(len(document))).astype(np.int64) - 1
        factor = np.exp(log_factors[(theme * 1_000_003 + rank * 7919) % len(log_factors)])  # a hash of theme and rank
        theme_term = (rank * factor).astype(np.int64) % terms
        tokens = words.take(np.where(is_general, rank, theme_term))

        texts = pc.binary_join(pa.ListArray.from_arrays(sizes_to_offsets(lengths).astype(np.int32), tokens), " ")
        table = pa.table({"doc_id": np.arange(first_id, first_id + count), "text": texts})
        pq.write_table(table, folder / f"{first_id:09d}.parquet")
    return folder
