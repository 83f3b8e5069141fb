"""Markov chains: every number is right, or it says why it cannot be."""

from . import _results, count, sample
from ._chain import Chain, read
from ._errors import DeadEndError, InputError, KemenyError, LimitError, Notice, UnknownStateError
from ._figures import Figures, Record, Table
from ._fit import Counts, Fit
from ._generated import functions as _functions
from ._generated.functions import *  # noqa: F403
from ._native import VERSION as __version__
from ._result import Picture, Result
from ._results import *  # noqa: F403

__all__ = [
    "Chain",
    "Counts",
    "DeadEndError",
    "Figures",
    "Fit",
    "InputError",
    "KemenyError",
    "LimitError",
    "Notice",
    "Picture",
    "Record",
    "Result",
    "Table",
    "UnknownStateError",
    "__version__",
    "count",
    "read",
    "sample",
]
__all__ += _functions.__all__
__all__ += _results.__all__
