import Stemmer

from sparktopics.config.languages import PROFILES
from sparktopics.text.languages import LANGUAGES

#: Libraries hold indices into this.
RELEASED_ORDER = """
    und en ru zh ca cs da de eo es et eu fi fr ga hr hu id it lt nl no pl pt ro sk st sv tr
    ar bg el fa hi hy ja ko ne sr ta uk yi
"""


def test_released_languages_keep_their_indices():
    released = tuple(RELEASED_ORDER.split())
    assert LANGUAGES[: len(released)] == released, "A new language goes at the end of PROFILES."


def test_each_of_snowballs_languages_has_its_stemmer():
    stemmers = {profile.stemmer for profile in PROFILES.values()} - {None}
    assert stemmers == set(Stemmer.algorithms()) - {"porter", "dutch_porter", "russian"}
