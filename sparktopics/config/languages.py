"""The table of languages that have rules of their own.

To add a language:

1. Add a line at the **end** of `PROFILES`. Libraries store positions in the table, so never insert, move or delete one.
   That line is all that the setting `language` and automatic detection need, even for a new script.
2. Check its stop words, by which the language is also detected. They are stopwordsiso's list for the code, which
   may hold nouns that should be terms. In `text/stop_words.py`, correct it in `_ADDED` and `_REMOVED`, or write a list
   in `_OWN_LISTS` if there is none.
3. Only if splitting at spaces and stemming will not do, see `text/rules.py`: `_CLITICS` for what an apostrophe joins to
   a word, and `language_rules` for a segmenter or a lemmatiser. A script without spaces needs a segmenter.
4. Add a sentence to `SAMPLES` in `tests/text/test_language_id.py` and the code to the table in `docs/text.md`, and
   raise the count in the README. Then run `scripts/manual`, which renews `docs/settings.md`.

Do not raise `RULES_VERSION` (in `text/analyser.py`) for a new language or for a change of stop words: a model stores
its own languages and their stop words. Raise it if you change an existing language's scripts, stemmer or rules.
"""

from typing import NamedTuple


class LanguageProfile(NamedTuple):
    """How a language is written and stemmed.

    Attributes:
        scripts: Its writing systems, by their Unicode names in lower case, such as "bengali". Two names are our own:
            "kana" is Hiragana and Katakana, and "unspaced" is Thai, Lao, Khmer and Myanmar.
        stemmer: Its Snowball stemmer, one of `Stemmer.algorithms()`. With None, a word is its own term, unless
            `text/rules.py` has other rules for the language.
    """

    scripts: tuple[str, ...]
    stemmer: str | None = None


#: The languages, by BCP 47 code.
PROFILES = {
    "en": LanguageProfile(("latin",), stemmer="english"),
    "ru": LanguageProfile(("cyrillic",)),  # Russian
    "zh": LanguageProfile(("han",)),  # Chinese
    "ca": LanguageProfile(("latin",), stemmer="catalan"),
    "cs": LanguageProfile(("latin",), stemmer="czech"),
    "da": LanguageProfile(("latin",), stemmer="danish"),
    "de": LanguageProfile(("latin",), stemmer="german"),
    "eo": LanguageProfile(("latin",), stemmer="esperanto"),
    "es": LanguageProfile(("latin",), stemmer="spanish"),
    "et": LanguageProfile(("latin",), stemmer="estonian"),
    "eu": LanguageProfile(("latin",), stemmer="basque"),
    "fi": LanguageProfile(("latin",), stemmer="finnish"),
    "fr": LanguageProfile(("latin",), stemmer="french"),
    "ga": LanguageProfile(("latin",), stemmer="irish"),
    "hr": LanguageProfile(("latin",), stemmer="serbian"),  # Croatian
    "hu": LanguageProfile(("latin",), stemmer="hungarian"),
    "id": LanguageProfile(("latin",), stemmer="indonesian"),
    "it": LanguageProfile(("latin",), stemmer="italian"),
    "lt": LanguageProfile(("latin",), stemmer="lithuanian"),
    "nl": LanguageProfile(("latin",), stemmer="dutch"),
    "no": LanguageProfile(("latin",), stemmer="norwegian"),
    "pl": LanguageProfile(("latin",), stemmer="polish"),
    "pt": LanguageProfile(("latin",), stemmer="portuguese"),
    "ro": LanguageProfile(("latin",), stemmer="romanian"),
    "sk": LanguageProfile(("latin",)),  # Slovak
    "st": LanguageProfile(("latin",), stemmer="sesotho"),
    "sv": LanguageProfile(("latin",), stemmer="swedish"),
    "tr": LanguageProfile(("latin",), stemmer="turkish"),
    "ar": LanguageProfile(("arabic",), stemmer="arabic"),
    "bg": LanguageProfile(("cyrillic",)),  # Bulgarian
    "el": LanguageProfile(("greek",), stemmer="greek"),
    "fa": LanguageProfile(("arabic",), stemmer="persian"),
    "hi": LanguageProfile(("devanagari",), stemmer="hindi"),
    "hy": LanguageProfile(("armenian",), stemmer="armenian"),
    "ja": LanguageProfile(("han", "kana")),  # Japanese
    "ko": LanguageProfile(("hangul",)),  # Korean
    "ne": LanguageProfile(("devanagari",), stemmer="nepali"),
    "sr": LanguageProfile(("cyrillic", "latin"), stemmer="serbian"),
    "ta": LanguageProfile(("tamil",), stemmer="tamil"),
    "uk": LanguageProfile(("cyrillic",)),  # Ukrainian
    "yi": LanguageProfile(("hebrew",), stemmer="yiddish"),
    # A new language goes here.
}
