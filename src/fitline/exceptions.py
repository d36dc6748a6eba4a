"""The one family of errors. Each says what was expected, what came, where, and what to do."""

import errno
import sys


class FitlineError(ValueError):
    """Anything that fitline refuses to do."""


class DataError(FitlineError):
    """A file, a column or a value cannot be used as it is."""


class NoLineError(DataError):
    """The data were read, but do not determine a line."""


class OptionError(FitlineError):
    """An option has a bad value, or does not go with another."""


class DivergedError(FitlineError):
    """A descent diverged, so it has no line to give."""


class ModelFileError(FitlineError):
    """A saved model is damaged, or comes from a newer fitline."""


class RowError(DataError):
    """One row cannot be used. Whoever knows the row's source adds its place to the message."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(line, problem)
        self.line, self.problem = line, problem


def is_closed_pipe(error: OSError) -> bool:
    """Whether a write failed because its reader has left, which Windows calls an invalid argument."""
    return isinstance(error, BrokenPipeError) or (error.errno == errno.EINVAL and sys.platform == "win32")
