"""How many nodes each level of the tree has."""

from typing import TYPE_CHECKING

from sparktopics.errors import SettingsError

if TYPE_CHECKING:  # loading a model does without the settings, which are slow to import
    from sparktopics.config.settings import Settings

#: With `levels` set to auto, fewer topics than the first get no level above them, and more than the second get two.
_MIN_TOPICS_FOR_ONE_LEVEL, _MAX_TOPICS_FOR_ONE_LEVEL = 4, 40


def resolve_levels(settings: "Settings", topics: int) -> tuple[int, ...]:
    """Return the number of nodes on each level above `topics` topics, coarsest first.

    With `levels` set to auto, the counts grow geometrically from the root to the topics.

    Raises:
        SettingsError: The finest level that was given is not below the number of topics.
    """
    if settings.levels == "auto":
        depth = 1 if topics < _MIN_TOPICS_FOR_ONE_LEVEL else 2 if topics <= _MAX_TOPICS_FOR_ONE_LEVEL else 3
        return tuple(round(topics ** (level / depth)) for level in range(1, depth))
    if settings.levels and settings.levels[-1] >= topics:
        raise SettingsError(
            f"levels ends in {settings.levels[-1]}, but must stay below the number of topics, {topics}."
        )
    return settings.levels
