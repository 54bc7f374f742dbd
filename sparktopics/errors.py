"""The exceptions that sparktopics raises. Their messages are the command line's."""


class SparkTopicsError(Exception):
    """A run failed. Whatever was published stays as it was."""

    exit_code = 1


class InputError(SparkTopicsError):
    """The documents cannot be used as they are."""

    exit_code = 2


class SettingsError(SparkTopicsError):
    """A setting is unknown, or its value is impossible."""

    exit_code = 2


class LibraryError(SparkTopicsError):
    """A folder is not a library, or not one that this release can use."""

    exit_code = 2
