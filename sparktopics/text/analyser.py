"""The analyser, which turns texts into tokens, and records what decides their terms so that a model can store it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import numpy as np
import pyarrow as pa

from sparktopics.arrow import from_indices
from sparktopics.config.languages import PROFILES
from sparktopics.errors import SettingsError
from sparktopics.text.boilerplate import remove_boilerplate
from sparktopics.text.language_id import (
    DEFAULT_LANGUAGES,
    choose_text_languages,
    detect_corpus_languages,
    has_shared_script,
)
from sparktopics.text.markup import without_markup
from sparktopics.text.morphology import PACKS, has_pack
from sparktopics.text.rules import Language
from sparktopics.text.splitting import Texts, encode_utf8, tokenise, tokenise_middles
from sparktopics.text.tokens import Tokens
from sparktopics.text.words import detect_script

#: Raise this with any change that gives a text other terms under a stored analyser. A new language or other stop words
#: are no such change, since an analyser stores its own.
RULES_VERSION = 2
#: The distributions that are always installed, and whose versions may change terms.
TOOLS = ("pystemmer", "pymorphy3-dicts-ru", "rjieba")


@dataclass(frozen=True)
class Analyser:
    """Turns texts into tokens. A model stores its analyser, so that later texts get the same terms.

    Attributes:
        languages: The languages whose rules apply. A script gets the rules of the first that is written in it, except
            in a text that is found to be in a later one. The words of other scripts stay as they are written.
        added_stop_words: The user's stop words, as they were written.
        boilerplate: The hashes of the passages to drop, as `find_boilerplate` gives them.
        stored_fingerprint: The `fingerprint` that was stored with it, or None for a new analyser.
    """

    languages: tuple[Language, ...]
    added_stop_words: tuple[str, ...] = ()
    boilerplate: tuple[int, ...] = ()
    stored_fingerprint: dict[str, str] | None = field(default=None, compare=False)

    @staticmethod
    def standard(language: str = "auto", added_stop_words: tuple[str, ...] = (), sample: Texts = ()) -> "Analyser":
        """Make an analyser from the settings, with the stop words and packs that are installed.

        Args:
            language: The setting `language`: "auto", "none", or codes with commas between them.
            added_stop_words: The user's stop words.
            sample: Texts from which "auto" detects the languages. With none, it takes `DEFAULT_LANGUAGES`.

        Returns:
            An analyser that knows no boilerplate yet.

        Raises:
            InputError: A text of the sample is too long.
        """
        if language == "none":
            codes = []
        elif language != "auto":
            codes = language.split(",")
        elif len(sample):
            codes = detect_corpus_languages(tokenise_middles(without_markup(encode_utf8(sample))))
        else:
            codes = list(DEFAULT_LANGUAGES)
        return Analyser(tuple(map(Language.installed, codes)), added_stop_words)

    def analyse(self, texts: Texts) -> Tokens:
        """Turn a batch of texts into tokens. A text's terms do not depend on the others in the batch.

        Args:
            texts: Strings or UTF-8 bytes. A null is an empty text.

        Returns:
            One document for each text, in their order.

        Raises:
            InputError: A text that is not in an Arrow array has more than `MAX_DOCUMENT_BYTES`.
            SettingsError: A language pack that the analyser uses is not installed.
        """
        self.check_packs()
        plain = without_markup(encode_utf8(texts))
        if has_shared_script(self.languages) and len(plain):
            tokens = self._tokenise_by_language(plain)
        else:
            tokens = tokenise(plain, self.languages, self.added_stop_words)
        return remove_boilerplate(tokens, self.boilerplate)

    def _tokenise_by_language(self, texts: pa.Array) -> Tokens:
        """Tokenise each text with its own language put first, so that this one serves its script."""
        chosen = choose_text_languages(tokenise_middles(texts), self.languages)
        rows_by_language = {index: np.flatnonzero(chosen == index) for index in np.unique(chosen).tolist()}
        parts = [
            tokenise(texts.take(from_indices(rows)), (self.languages[index], *self.languages), self.added_stop_words)
            for index, rows in rows_by_language.items()
        ]
        original_order = np.argsort(np.concatenate(list(rows_by_language.values())))
        return Tokens.stack(parts).take(original_order)

    @property
    def rules(self) -> dict[str, Any]:
        """The languages, stop words and boilerplate, as the JSON object that a model stores."""
        return {
            "languages": [
                {"code": language.code, "stop_words": sorted(language.stop_words), "has_pack": language.has_pack}
                for language in self.languages
            ],
            "added_stop_words": self.added_stop_words,
            "notices": [f"{shingle:016x}" for shingle in self.boilerplate],  # the format's name for boilerplate
        }

    @staticmethod
    def from_rules(rules: dict[str, Any], stored_fingerprint: dict[str, str]) -> "Analyser":
        """Restore an analyser from its stored `rules`, and the fingerprint that it was `stored_fingerprint`."""
        return Analyser(
            languages=tuple(
                Language(stored["code"], frozenset(stored["stop_words"]), stored["has_pack"])
                for stored in rules["languages"]
            ),
            added_stop_words=tuple(rules["added_stop_words"]),
            boilerplate=tuple(int(shingle, 16) for shingle in rules["notices"]),
            stored_fingerprint=stored_fingerprint,
        )

    def check_packs(self) -> None:
        """Raise `SettingsError` if a language pack that the analyser uses is not installed."""
        for language in self.languages:
            code = language.code
            if language.has_pack and not has_pack(code):
                raise SettingsError(f"This model needs the language pack {code}: install sparktopics[{code}].")

    @property
    def tools(self) -> tuple[str, ...]:
        """The distributions whose versions may change terms: `TOOLS`, and those of the packs in use."""
        pack_tools = (tool for language in self.languages if language.has_pack for tool in PACKS[language.code])
        return *TOOLS, *pack_tools

    def fingerprint(self) -> dict[str, str]:
        """Return the versions that decide a word's term: `RULES_VERSION` under "rules", and each installed tool's.

        Raises:
            SettingsError: A language pack that the analyser uses is not installed.
        """
        self.check_packs()
        return {"rules": str(RULES_VERSION)} | {tool: version(tool) for tool in self.tools}

    def languages_used_by(self, terms: Iterable[str]) -> tuple[Language, ...]:
        """Return the languages in whose scripts any of `terms` is written. The others' rules shaped none of them."""
        scripts = {detect_script(letter) for letter in set("".join(terms))}
        return tuple(language for language in self.languages if not scripts.isdisjoint(PROFILES[language.code].scripts))

    def changed_tools(self, terms: Iterable[str]) -> dict[str, tuple[str | None, str]]:
        """Find the tools whose version has changed since the analyser was stored.

        Args:
            terms: The model's terms. A tool that made none of them is left out.

        Returns:
            The stored and the installed version, by the tool's name, or by "rules" for `RULES_VERSION`. The first is
            None if no version was stored.

        Raises:
            SettingsError: A language pack that the analyser uses is not installed.
        """
        stored = self.stored_fingerprint or {}
        changed = {
            name: (stored.get(name), installed)
            for name, installed in self.fingerprint().items()
            if stored.get(name) != installed
        }
        if not changed:
            return {}
        in_use = {tool for language in self.languages_used_by(terms) for tool in language.tools}
        return {name: versions for name, versions in changed.items() if name == "rules" or name in in_use}
