"""What the samplers work on, as the options that the native module takes."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from os import PathLike
from typing import Any

import numpy as np

from ._chain import Chain, read
from ._errors import InputError
from ._inputs import by_label

Options = dict[str, Any]
# Each factor is its variables' numbers, and an array with an axis for each.
Factors = Iterable[tuple[Sequence[int], Any]]


def is_path(given: Any) -> bool:
    return isinstance(given, str | PathLike)


def weights(given: Any) -> Options:
    if is_path(given):
        return {"file": given}
    listed = by_label(given)
    return {"states": list(listed), "weights": listed}


def links(graph: Any, normalize: bool = True) -> Any:
    """The chain of a proposal or a graph. A list of tuples is a list of links."""
    if is_path(graph):
        graph = read(graph, normalize=normalize)
    elif normalize and isinstance(graph, list) and graph and isinstance(graph[0], tuple):
        rows: dict[Any, dict[Any, int]] = {}
        for first, second in graph:
            rows.setdefault(first, {})[second] = 1
        graph = rows
    return graph if graph is None or isinstance(graph, Chain) else Chain(graph, normalize=normalize)


def sites(grid: str | tuple[int, int] | None, graph: Any) -> Options:
    size = {"grid": f"{grid[0]}x{grid[1]}" if isinstance(grid, tuple) else grid}
    return {**size, "file": graph} if is_path(graph) else {**size, "graph": links(graph)}


def table(cells: Any, group: Any = None) -> Options:
    if is_path(cells):
        return {"file": cells, "group": group}
    try:
        array = cells.to_numpy(float, na_value=np.nan) if hasattr(cells, "iloc") else np.asarray(cells, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"a table has two axes and only zeros and ones: {error}") from None
    if array.ndim != 2 or not (is_binary := (array == 0) | (array == 1) | np.isnan(array)).all():
        found = f"shape {array.shape}" if array.ndim != 2 else array[~is_binary][0]
        raise InputError(f"a table has two axes and only zeros and ones, and this has {found}")
    groups = [] if group is None else list(group)
    if groups and len(set(groups)) != 2:
        raise InputError("group= must have two different values")
    subgroup = [bool(name == groups[0]) for name in groups] or None
    names = list(cells.columns) if hasattr(cells, "columns") else None
    return {"table": array, "subgroup": subgroup, "states": names}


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
    is_double = getattr(weights, "dtype", None) == doubles.dtype
    if not is_double and any(Decimal(x) if isinstance(x, str) else x for x in np.asarray(weights)[doubles == 0]):
        raise InputError("a weight is too small for a double; scale its factor, or give the model as a UAI file")
    return doubles


def factors(model: Any, evidence: Any) -> Options:
    if is_path(model) or isinstance(model, Mapping) or hasattr(model, "columns"):
        source = {"file": model} if is_path(model) else {"joint": _joint_table(model)}
        if isinstance(evidence, Mapping):
            return {**source, "given": [(str(name), str(value)) for name, value in evidence.items()]}
        return {**source, "evidence": evidence}
    if is_path(evidence):
        raise InputError("a file of evidence is for a UAI model; give a dict from variables to their values")
    tables = [(list(variables), _doubles(weights)) for variables, weights in model]
    sizes: dict[int, int] = {}
    for variables, weights in tables:
        if len(variables) != weights.ndim or weights.shape != tuple(map(sizes.setdefault, variables, weights.shape)):
            raise InputError(f"the factor on {variables} has shape {weights.shape}, which does not fit its variables")
    return {
        "sizes": [sizes.get(variable, 0) for variable in range(len(sizes))],
        "factors": [(variables, weights.ravel().tolist()) for variables, weights in tables],
        "evidence": list((evidence or {}).items()),
    }


def items(columns: Mapping[str, Any] | Any, capacity: Any) -> Options:
    if is_path(columns):
        return {"file": columns, "capacity": capacity}
    return {"weight": list(columns["weight"]), "value": list(columns["value"]), "capacity": capacity}
