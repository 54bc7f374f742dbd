"""The exceptions that sparktopics raises. Their messages are the command line's."""

import re

#: In a URI, a user with a password, and a query, which may be a signature.
_CREDENTIALS = re.compile(r"(?<=://)[^\s/@:]*:(?!\d+/)[^\s@]*@|(://[^\s?]*)\?[^\s=]*=\S*")


def without_secrets(text: str) -> str:
    while (shorter := _CREDENTIALS.sub(r"\1", text)) != text:
        text = shorter
    return text


class SparkTopicsError(Exception):
    """A run failed. Whatever was published stays as it was."""

    exit_code, outcome = 1, "failed"

    def __init__(self, message: str) -> None:
        super().__init__(without_secrets(message))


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
