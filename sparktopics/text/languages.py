"""Languages as small integers in arrays, and the main languages of a corpus.

The table of languages, with the steps for adding one, is in `config/languages.py`.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sparktopics.config.languages import PROFILES

#: The BCP 47 codes, of which arrays and libraries hold the indices, as int8. "und" means undetermined.
LANGUAGES = ("und", *PROFILES)
UNDETERMINED = LANGUAGES.index("und")
ENGLISH = LANGUAGES.index("en")
RUSSIAN = LANGUAGES.index("ru")
CHINESE = LANGUAGES.index("zh")


@dataclass(frozen=True)
class MainLanguageConstants:
    """How much of a sample a language needs, to be one of the corpus's main languages."""

    #: This share of the documents is enough. A lower share gives small minorities topics of their own, but lets a few
    #: foreign documents pass as normal.
    min_share: float = 0.03
    #: So is this number of documents, with the same trade in a large sample.
    min_documents: int = 100
    #: Undetermined documents need this share instead, since lists, tables and code also pass for no known language.
    #: A lower share accepts a minority language that has no rules, and such noise with it.
    min_undetermined_share: float = 0.1


MAIN_LANGUAGE = MainLanguageConstants()


def main_languages(language: NDArray[np.int8]) -> list[int]:
    """Return the main languages of a sample, the commonest first, given each document's `language`."""
    indices, counts = np.unique(language, return_counts=True)
    min_count = min(MAIN_LANGUAGE.min_share * len(language), MAIN_LANGUAGE.min_documents)
    min_undetermined = MAIN_LANGUAGE.min_undetermined_share * len(language)
    is_main = counts >= np.where(indices == UNDETERMINED, min_undetermined, min_count)
    return indices[is_main][np.argsort(-counts[is_main], kind="stable")].tolist()


def language_groups(language: NDArray[np.int8]) -> list[NDArray[np.int64]]:
    """Return the rows of each main language, given each document's `language`.

    The commonest comes first, and also takes the documents that are in no main language.
    """
    minorities = main_languages(language)[1:]
    majority_rows = np.flatnonzero(~np.isin(language, minorities))
    return [majority_rows, *(np.flatnonzero(language == minority) for minority in minorities)]
