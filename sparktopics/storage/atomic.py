"""Writing a small file so that readers see all of it or none: `replace` over an old one, `create` only if it is absent.

Where the file system can rename, the data is first *staged* under a hidden name beside the file. Where it cannot,
rival writers of `create` agree on the content through a hidden folder of *ballots* (see `consensus`).
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sparktopics.storage import consensus
from sparktopics.storage.location import STAGED_PREFIX, Location, NoExclusiveRename


@contextmanager
def staged(file: Location, data: bytes) -> Iterator[Location]:
    """Write `data` durably under a hidden name beside `file`, yield that copy, and remove it when the block ends."""
    copy = file.parent / f"{_hidden_prefix(file)}{uuid.uuid4().hex}"
    try:
        copy.write(data)
        copy.sync()
        yield copy
    finally:
        with suppress(OSError):
            copy.remove_file()


def attempts_on(file: Location) -> list[Location]:
    """List the staged copies and the ballots that writers of `file` have not yet cleared away."""
    return [file.parent / entry.name for entry in file.parent.listing() if entry.name.startswith(_hidden_prefix(file))]


def replace(file: Location, data: bytes) -> None:
    """Write `file` so that a reader never sees only a part of `data`. On some stores it is absent for a moment."""
    if not file.can_rename:
        file.write(data)
        return
    with staged(file, data) as copy:
        copy.rename(file)
    file.parent.sync()


def create(file: Location, data: bytes) -> bool:
    """Write `data` to `file` in one step, unless the file exists. Of several writers, one wins for good.

    Returns:
        Whether the file holds `data`; False if another writer won.

    Raises:
        OSError: The store failed. The write may still take effect, for as long as there are `attempts_on` the file.
    """
    with _ignoring_failure_once_created(file):
        is_created = file.can_rename and _create_by_rename(file, data)
        if not is_created:
            _write_agreed(file, consensus.propose(_ballots(file), data))
    file.parent.sync()
    return file.read() == data


def finish_creating(file: Location) -> None:
    """Complete a `create` of `file` that another writer left undecided, if there is one.

    Raises:
        OSError: The store failed, and the file still does not exist.
    """
    if _ballots(file).entry():
        with _ignoring_failure_once_created(file):
            agreed = consensus.join(_ballots(file))
            if agreed is not None:
                _write_agreed(file, agreed)


@contextmanager
def _ignoring_failure_once_created(file: Location) -> Iterator[None]:
    """Suppress an OSError if `file` exists, since a rival who has won may make any step fail."""
    try:
        yield
    except OSError:
        if file.entry() is None:
            raise


def _create_by_rename(file: Location, data: bytes) -> bool:
    """Stage `data` and rename it to `file`. Return False if the file system turns out to have no exclusive rename."""
    with suppress(NoExclusiveRename), staged(file, data) as copy:
        copy.rename_if_absent(file)
        return True
    return False


def _write_agreed(file: Location, data: bytes) -> None:
    """Write the content that the ballots decided on, then clear them."""
    # The ballots go only once the file is there, so a writer that voted on cleared ballots stops here.
    if file.entry() is None:
        replace(file, data)
    _ballots(file).remove_folder()


def _ballots(file: Location) -> Location:
    return file.parent / f"{_hidden_prefix(file)}ballots"


def _hidden_prefix(file: Location) -> str:
    return f"{STAGED_PREFIX}{file.name}-"
