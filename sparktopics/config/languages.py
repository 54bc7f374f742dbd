"""The languages that have rules of their own."""

from typing import NamedTuple


class Profile(NamedTuple):
    scripts: tuple[str, ...]
    snowball: str | None = None  # the name of its stemmer


_LATIN = {
    **{"ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "eo": "esperanto", "es": "spanish"},
    **{"et": "estonian", "eu": "basque", "fi": "finnish", "fr": "french", "ga": "irish", "hr": "serbian"},
    **{"hu": "hungarian", "id": "indonesian", "it": "italian", "lt": "lithuanian", "nl": "dutch", "no": "norwegian"},
    **{"pl": "polish", "pt": "portuguese", "ro": "romanian", "sk": None, "st": "sesotho", "sv": "swedish"},
    "tr": "turkish",
}
#: By BCP 47 code. Libraries store places in this table, so a new language goes at its end.
PROFILES = {
    "en": Profile(("latin",), "english"),
    "ru": Profile(("cyrillic",)),
    "zh": Profile(("han",)),
    **{code: Profile(("latin",), name) for code, name in _LATIN.items()},
    "ar": Profile(("arabic",), "arabic"),
    "bg": Profile(("cyrillic",)),
    "el": Profile(("greek",), "greek"),
    "fa": Profile(("arabic",), "persian"),
    "hi": Profile(("devanagari",), "hindi"),
    "hy": Profile(("armenian",), "armenian"),
    "ja": Profile(("han", "kana")),
    "ko": Profile(("hangul",)),
    "ne": Profile(("devanagari",), "nepali"),
    "sr": Profile(("cyrillic", "latin"), "serbian"),
    "ta": Profile(("tamil",), "tamil"),
    "uk": Profile(("cyrillic",)),
    "yi": Profile(("hebrew",), "yiddish"),
}
