"""Graphs, tables and models as the plain arrays that the native module takes. It calls these functions."""

from __future__ import annotations

import csv
import io
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _frames, _native
from ._chain import Chain
from ._errors import InputError


def chain(matrix: Any) -> _native.Chain:
    return Chain(matrix)._chain


def walk(graph: Any) -> _native.Chain:
    """The walk on a graph. A list of tuples is a list of links."""
    if isinstance(graph, list) and graph and isinstance(graph[0], tuple):
        rows: dict[Any, dict[Any, int]] = {}
        for first, second in graph:
            rows.setdefault(first, {})[second] = 1
        graph = rows
    return (graph if isinstance(graph, Chain) else Chain(graph, normalize=True))._chain


def responses(cells: Any) -> tuple[NDArray[np.float64], list[Any] | None]:
    """The cells, with NaN for those that are missing, and any names of the columns."""
    try:
        array = cells.to_numpy(float, na_value=np.nan) if hasattr(cells, "iloc") else np.asarray(cells, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"a table has two axes and only zeros and ones: {error}") from None
    if array.ndim != 2 or not (is_binary := (array == 0) | (array == 1) | np.isnan(array)).all():
        found = f"shape {array.shape}" if array.ndim != 2 else array[~is_binary][0]
        raise InputError(f"a table has two axes and only zeros and ones, and this has {found}")
    return array, list(cells.columns) if hasattr(cells, "columns") else None


def prices(history: Any) -> Any:
    """A table of prices, if they come with dates or other columns, and otherwise the prices themselves."""
    history = _frames.collected(history)
    if _frames.is_frame(history):
        return _frames.native(history)
    return _frames.native(history.to_frame("close")) if _frames.has_labels(history) else history


def evaluate(function: Callable[..., Any], columns: tuple[NDArray[np.float64], ...]) -> NDArray[np.float64]:
    # Tails are probed far out, where overflow is usual. Values that matter are checked by the caller.
    with np.errstate(all="ignore"):
        try:
            return np.asarray(function(*columns), float).ravel()
        except TypeError as error:
            raise TypeError(f"the function must take an array for each variable, as NumPy's do: {error}") from error


def _joint_table(columns: Any) -> str:
    """A frame, or a dict of columns, as CSV, so that it is read just as a file would be."""
    names = list(getattr(columns, "columns", columns))
    cells = [["" if cell is None or cell != cell else str(cell) for cell in columns[name]] for name in names]
    if len(set(map(len, cells))) > 1:
        raise InputError("the columns of a joint law must all have the same length")
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([names, *zip(*cells, strict=True)])
    return text.getvalue()


def _doubles(weights: Any) -> Any:
    doubles = np.asarray(weights, float)
    is_double = isinstance(weights, np.ndarray) and weights.dtype == doubles.dtype
    if not is_double and any(Decimal(x) if isinstance(x, str) else x for x in np.asarray(weights)[doubles == 0]):
        raise InputError("a weight is too small for a double; scale its factor, or give the model as a UAI file")
    return doubles


def factors(model: Any) -> str | tuple[list[int], list[tuple[list[int], list[float]]]]:
    """A joint law as text, or else each variable's number of values and each factor's variables and weights."""
    if isinstance(model, Mapping) or hasattr(model, "columns"):
        return _joint_table(model)
    tables = [(list(variables), _doubles(weights)) for variables, weights in model]
    sizes: dict[int, int] = {}
    for variables, weights in tables:
        if len(variables) != weights.ndim or weights.shape != tuple(map(sizes.setdefault, variables, weights.shape)):
            raise InputError(f"the factor on {variables} has shape {weights.shape}, which does not fit its variables")
    flat = [(variables, weights.ravel().tolist()) for variables, weights in tables]
    return [sizes.get(variable, 0) for variable in range(len(sizes))], flat
