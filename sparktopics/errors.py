"""The exceptions that sparktopics raises, and helpers for their messages, which the command line prints as they are."""

import difflib
import re
from collections.abc import Sequence
from typing import Self

#: The `user:password@` of a URI; but not a port that a path with an @ follows.
_PASSWORD = re.compile(r"(?<=://)[^\s/@:]*:(?!\d+/)[^\s@]*@")
#: A URI with a query. The group is the URI without it.
_URI_WITH_QUERY = re.compile(r"\b([\w+]{1,20}://[^\s?]*)\?[^\s=]*=\S*")
_SECRET_PARAMETER = re.compile(r"(?i)[?&][\w-]*(sig|token|key|secret|password|credential)")
#: How like a known name a mistyped one must be, from 0 to 1. Lower catches worse slips, but suggests unrelated names.
_MIN_SIMILARITY = 0.5


def without_secrets(text: str) -> str:
    """Return `text` with the passwords and queries of its URIs removed.

    A web address may be a document's id, so it keeps a query in which no parameter looks secret.
    """

    def without_query(uri: re.Match[str]) -> str:
        is_harmless = uri[0].startswith("http") and not _SECRET_PARAMETER.search(uri[0])
        return uri[0] if is_harmless else uri[1]

    return _URI_WITH_QUERY.sub(without_query, _PASSWORD.sub("", text))


def suggestion(typed: str, known: Sequence[str]) -> str:
    """Return " Did you mean NAME?" for the `known` name that is closest to `typed`, or "" if none is close.

    A dotted name that was typed without its section is the closest.
    """
    in_a_section = [name for name in known if name.endswith(f".{typed}")]
    close = in_a_section or difflib.get_close_matches(typed.lower(), known, n=1, cutoff=_MIN_SIMILARITY)
    return f" Did you mean {close[0]}?" if close else ""


class SparkTopicsError(Exception):
    """A run failed. Whatever was published stays as it was.

    This is the base class of all our errors. Credentials in URIs are removed from the message.

    Attributes:
        exit_code: The status that the command line exits with.
        outcome: What the record of the run, and `--json`, call this ending.
    """

    exit_code = 1
    outcome = "failed"

    def __init__(self, message: str) -> None:
        super().__init__(without_secrets(message))

    @classmethod
    def for_unknown(cls, kind: str, name: str, known: Sequence[str]) -> Self:
        """Make the error for a `name` that is none of the `known` names of its `kind`, such as "setting"."""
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


class DamagedVersion(LibraryError):
    """A version's files are not those that were published.

    Attributes:
        fault: A sentence that says what is wrong, without the advice that the message adds.
    """

    def __init__(self, fault: str) -> None:
        super().__init__(f"{fault} Restore it, or publish an earlier version again with `sparktopics rollback`.")
        self.fault = fault

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self.fault,)  # or unpickling would add the advice a second time


class HeldBack(SparkTopicsError):
    """The quality gate objects to what the run would publish."""

    exit_code = 3
    outcome = "held_back"
