"""Errors whose message is meant for the user."""

import errno

NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
FULL = "The disk is full, or over its quota. Make room, and the same command carries on from here."


class BedsideError(Exception):
    """Something the user can put right; shown without a traceback."""


class InputError(BedsideError):
    """Unusable arguments, settings or tables. Holds every problem found, one a line."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = list(problems)


class RecordingError(BedsideError):
    """One recording cannot be analysed, and trying again would not help."""
