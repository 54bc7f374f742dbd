"""The exceptions that sparktopics raises. Their messages are the command line's."""

import difflib
import re
from collections.abc import Sequence
from typing import Self

#: In a URI, a user with a password, and a query, which may be a signature.
_CREDENTIALS = re.compile(r"(?<=://)[^\s/@:]*:(?!\d+/)[^\s@]*@|(://[^\s?]*)\?[^\s=]*=\S*")


def without_secrets(text: str) -> str:
    while (shorter := _CREDENTIALS.sub(r"\1", text)) != text:
        text = shorter
    return text


def suggestion(typed: str, known: Sequence[str]) -> str:
    """A sentence to append, or nothing. A name may have been typed without its section."""
    close = [name for name in known if name.endswith(f".{typed}")] or difflib.get_close_matches(
        typed.lower(), known, 1, 0.5
    )
    return f" Did you mean {close[0]}?" if close else ""


class SparkTopicsError(Exception):
    """A run failed. Whatever was published stays as it was."""

    exit_code, outcome = 1, "failed"

    def __init__(self, message: str) -> None:
        super().__init__(without_secrets(message))

    @classmethod
    def for_unknown(cls, kind: str, name: str, known: Sequence[str]) -> Self:
        hint = suggestion(name, known) or f" The {kind}s are: {', '.join(known)}."
        return cls(f"There is no {kind} {name!r}.{hint}")


class InputError(SparkTopicsError):
    """The documents cannot be used as they are."""

    exit_code = 2


class SettingsError(SparkTopicsError):
    """A setting is unknown, or its value is impossible."""

    exit_code = 2


class LibraryError(SparkTopicsError):
    """A folder is not a library, or not one that this release can use."""

    exit_code = 2


class HeldBack(SparkTopicsError):
    """The quality gate objects to what the run would publish."""

    exit_code, outcome = 3, "held_back"
