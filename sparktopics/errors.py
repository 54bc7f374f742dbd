"""The exceptions that sparktopics raises. Their messages are the command line's."""


class SparkTopicsError(Exception):
    """A run failed. Whatever was published stays as it was."""

    exit_code, outcome = 1, "failed"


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
