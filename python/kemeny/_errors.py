"""Exceptions and warnings."""

import inspect
import re
import warnings
from pathlib import Path

_FLAGS = "exact|normalize|transpose|undirected|returning|wide|counts|lines|letters|perfect|distinct_labels"
_CHOICES = "dead_ends|method|moves|shape|layout|decimal|step|ends|unseen|weighting"


def _as_keywords(message: str) -> str:
    """Respells the command line's options as keyword arguments."""
    message = re.sub(r"(?<![\w'])--([a-z][a-z-]+)", lambda option: option[1].replace("-", "_") + "=", message)
    message = re.sub(rf"\b({_FLAGS})=", r"\1=True", message)
    return re.sub(rf"\b({_CHOICES})= (?!or |and |to )(\w+)", r"\1='\2'", message)


class KemenyError(Exception):
    """The base of every error of ours."""

    @classmethod
    def of(cls, message: str) -> "KemenyError":
        """The error for a message of the core's."""
        return cls(_as_keywords(message))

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
    while frame and Path(frame.f_code.co_filename).parent == Path(__file__).parent:
        frame, level = frame.f_back, level + 1
    warnings.warn(_as_keywords(message), Notice, stacklevel=level)
