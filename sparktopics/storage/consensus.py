"""Agreeing on one of several writers' values, on a store that has only plain writes and consistent listings.

Writers go through rounds of adopt-commit. In each, a writer enters its choice, adopts a choice that was proposed in
that round or else proposes its own, and decides if no other choice has entered. Whoever enters after a decision finds
that proposal alone and adopts it, so all decide alike. Nobody waits, so a writer that dies or stalls blocks nobody.

A *choice* is the hash of a value. The shared folder of *ballots* holds `value-CHOICE`, with the value itself, and the
empty files `ROUND-entered-CHOICE` and `ROUND-proposed-CHOICE`.
"""

import hashlib

from sparktopics.storage.location import Location

#: More rounds outlast a longer run of collisions between writers; fewer give up sooner on a store that misbehaves.
_MAX_ROUNDS = 100


def propose(ballots: Location, value: bytes) -> bytes:
    """Propose `value` in the folder `ballots`, and return the value that all writers get: this one, or another's.

    Raises:
        OSError: The store failed, or the writers did not agree in time.
    """
    choice = hashlib.sha256(value).hexdigest()[:32]
    (ballots / f"value-{choice}").write(value)
    return _decide(ballots, choice)


def join(ballots: Location) -> bytes | None:
    """Return the value agreed in `ballots` as `propose` does, but offer none. None if no writer has entered one."""
    entered = _choices(ballots, "1-entered-")
    return _decide(ballots, min(entered)) if entered else None


def _decide(ballots: Location, choice: str) -> bytes:
    """Run rounds of adopt-commit, starting from `choice`, and return the value that is decided."""
    for number in range(1, _MAX_ROUNDS + 1):
        (ballots / f"{number}-entered-{choice}").write(b"")
        if proposed := _choices(ballots, f"{number}-proposed-"):
            choice = min(proposed)
        else:
            (ballots / f"{number}-proposed-{choice}").write(b"")
        if _choices(ballots, f"{number}-entered-") == {choice}:
            return (ballots / f"value-{choice}").read()
    raise OSError(f"the writers in {ballots} have not agreed after {_MAX_ROUNDS} rounds")


def _choices(ballots: Location, prefix: str) -> set[str]:
    """Return the choices of the ballots whose names begin with `prefix`."""
    return {entry.name.removeprefix(prefix) for entry in ballots.listing() if entry.name.startswith(prefix)}
