"""Markov chains: every number is right, or it says why it cannot be."""

from . import count, sample
from ._results import Count, Samples
from ._chain import Chain, distance, models, read
from ._errors import DeadEndError, InputError, KemenyError, LimitError, Notice, UnknownStateError
from ._figures import Figures, Record, Table
from ._fit import Counts, Fit, fit
from ._native import VERSION as __version__
from ._results import (
    Absorption,
    Classes,
    Coupling,
    Forecast,
    Hitting,
    Martingale,
    Mixing,
    Overview,
    Result,
    Score,
    Simulation,
    Stationary,
)

__all__ = [
    "Absorption",
    "Chain",
    "Classes",
    "Counts",
    "Coupling",
    "DeadEndError",
    "Figures",
    "Fit",
    "Forecast",
    "Hitting",
    "InputError",
    "KemenyError",
    "LimitError",
    "Martingale",
    "Mixing",
    "Notice",
    "Overview",
    "Record",
    "Result",
    "Score",
    "Simulation",
    "Stationary",
    "Table",
    "UnknownStateError",
    "__version__",
    "distance",
    "fit",
    "models",
    "read",
]
