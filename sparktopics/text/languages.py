"""Languages as codes in arrays."""

import numpy as np
from numpy.typing import NDArray

from sparktopics.config.languages import PROFILES

#: The values of `language`, by their codes. "und" is BCP 47's "undetermined".
LANGUAGES = ("und", *PROFILES)
UNDETERMINED, ENGLISH, RUSSIAN, CHINESE = range(4)
#: A language is one of a corpus's own from this share of a sample on, or from this many documents.
_OWN_SHARE, _OWN_DOCUMENTS = 0.03, 100
#: Lists, tables and code pass for no known language, so it takes more of those.
_UNDETERMINED_SHARE = 0.1


def main_languages(language: NDArray[np.int8]) -> list[int]:
    """From the code of each document's language. The commonest comes first."""
    codes, counts = np.unique(language, return_counts=True)
    least = min(_OWN_SHARE * len(language), _OWN_DOCUMENTS)
    is_own = counts >= np.where(codes == UNDETERMINED, _UNDETERMINED_SHARE * len(language), least)
    return codes[is_own][np.argsort(-counts[is_own], kind="stable")].tolist()


def language_groups(language: NDArray[np.int8]) -> list[NDArray[np.int64]]:
    """The rows of each own language. The commonest also takes the documents that are in none of them."""
    minor = main_languages(language)[1:]
    return [np.flatnonzero(~np.isin(language, minor)), *(np.flatnonzero(language == code) for code in minor)]
