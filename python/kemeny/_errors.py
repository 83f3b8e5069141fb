"""Exceptions and warnings."""

import inspect
import warnings
from pathlib import Path


class KemenyError(Exception):
    """The base of every error of ours."""

    option: str | None = None
    """The name of the argument at fault, if one was missing, had a bad value or did not go with the others."""

    def __str__(self) -> str:
        return str(self.args[0]) if self.args else ""


class InputError(KemenyError, ValueError):
    """The input or the question makes no sense."""


class UnknownStateError(InputError, KeyError):
    """No state has this label."""


class DeadEndError(InputError):
    """The answer depends on where states with no way out lead."""


class LimitError(KemenyError):
    """The job is past a limit of memory, size or time."""


class Notice(UserWarning):
    """Something in the input was adjusted or passed over."""


def notify(message: str) -> None:
    """Warns at the first line outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and Path(__file__).parent in Path(frame.f_code.co_filename).parents:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, Notice, stacklevel=level)
