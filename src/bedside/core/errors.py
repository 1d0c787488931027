"""Errors whose message is meant for the user."""


class BedsideError(Exception):
    """Something the user can put right; shown without a traceback."""


class InputError(BedsideError):
    """Unusable arguments, settings or tables. Holds every problem found, one a line."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = list(problems)


class RecordingError(BedsideError):
    """One recording cannot be analysed, and trying again would not help."""
