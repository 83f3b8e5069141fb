"""Markov chains: every number is right, or it says why it cannot be."""

from ._chain import Chain, read
from ._errors import DeadEndError, InputError, KemenyError, LimitError, Notice, UnknownStateError
from ._figures import Figures, Record, Table
from ._native import VERSION as __version__
from ._results import Absorption, Classes, Forecast, Hitting, Overview, Result, Stationary

__all__ = [
    "Absorption",
    "Chain",
    "Classes",
    "DeadEndError",
    "Figures",
    "Forecast",
    "Hitting",
    "InputError",
    "KemenyError",
    "LimitError",
    "Notice",
    "Overview",
    "Record",
    "Result",
    "Stationary",
    "Table",
    "UnknownStateError",
    "__version__",
    "read",
]
