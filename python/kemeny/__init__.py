"""Markov chains: every number is right, or it says why it cannot be."""

from . import count, sample
from ._chain import Chain, check, distance, models, read
from ._errors import DeadEndError, InputError, KemenyError, LimitError, Notice, UnknownStateError
from ._figures import Figures, Record, Table
from ._fit import Counts, Fit, fit
from ._native import VERSION as __version__
from ._processes import birth_death, branching, integrate, price, walk
from ._results import (
    Absorption,
    Checked,
    Classes,
    Count,
    Coupling,
    Forecast,
    Hitting,
    Martingale,
    Mixing,
    Overview,
    Picture,
    Result,
    Samples,
    Score,
    Simulation,
    Stationary,
)

__all__ = [
    "Absorption",
    "Chain",
    "Checked",
    "Classes",
    "Count",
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
    "Picture",
    "Record",
    "Result",
    "Samples",
    "Score",
    "Simulation",
    "Stationary",
    "Table",
    "UnknownStateError",
    "__version__",
    "birth_death",
    "branching",
    "check",
    "count",
    "distance",
    "fit",
    "integrate",
    "models",
    "price",
    "read",
    "sample",
    "walk",
]
