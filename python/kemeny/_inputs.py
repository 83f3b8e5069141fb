"""Arrays, frames, mappings and graphs, as the arrays that the native module takes."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from itertools import chain
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from . import _frames, _native
from ._errors import InputError
from ._figures import Figures, Table, is_default_index

Options = dict[str, Any]

_WEIGHTS = ["probability", "weight", "count"]


def build(matrix: Any, options: Options) -> _native.Chain:
    if type(matrix) is np.ndarray:
        return _from_array(matrix, options)
    matrix = _frames.collected(matrix)
    if hasattr(matrix, "_chain"):
        return _from_chain(matrix._chain, options)
    if isinstance(matrix, Table):
        if matrix.rows != matrix.columns:
            raise InputError("the table's rows and columns are not the same states")
        return _from_labelled(np.asarray(matrix) if _is_exact(matrix) else _compressed(matrix), matrix.rows, options)
    if hasattr(matrix, "state_values") and hasattr(matrix, "P"):
        return _from_quantecon(matrix, options)
    if hasattr(matrix, "tocsr"):
        return _from_sparse(matrix, options)
    if hasattr(matrix, "is_directed"):
        return _from_graph(matrix, options)
    if isinstance(matrix, Mapping):
        return _from_mapping(matrix, options)
    if hasattr(matrix, "columns"):
        return _from_frame(matrix, options)
    if np.ma.is_masked(matrix):
        raise InputError("the matrix has masked entries; fill them first")
    try:
        array = np.asarray(matrix)
    except ValueError:
        raise InputError("the rows of the matrix differ in length") from None
    return _from_array(array, options)


def _is_exact(table: Table) -> bool:
    return isinstance(table[table.rows[0]][table.columns[0]], Fraction)


def _from_chain(other: _native.Chain, options: Options) -> _native.Chain:
    """The chain keeps what it knows of its fit and of its fractions."""
    if rules := [name for name, value in options.items() if name not in ("states", "exact") and value]:
        raise InputError(f"{rules[0]}= is for a matrix, and this is a chain; pass its .matrix")
    return other.reordered(options.get("states", other.states()), options) if options else other


def _from_quantecon(chain: Any, options: Options) -> _native.Chain:
    if chain.state_values is None:
        return build(chain.P, options)
    labels = [tuple(value) if isinstance(value, list) else value for value in chain.state_values.tolist()]
    return _from_labelled(chain.P, labels, options)


def _from_labelled(matrix: Any, labels: list[Hashable], options: Options, is_default: bool = False) -> _native.Chain:
    """The option `states` reorders the labels. It replaces them only where they are a library's default numbering."""
    states = options.get("states", labels)
    places = {str(label): place for place, label in enumerate(labels)}
    given = set(map(str, states))
    if given != set(places):
        is_numbered = labels == list(range(len(labels))) and given.isdisjoint(places)
        if not is_default and not is_numbered:
            lacking = places.keys() - given
            fault = f"lacks '{min(lacking)}'" if lacking else f"adds '{min(given - places.keys())}'"
            raise InputError(
                f"states= {fault}, and must list the matrix's own labels; to replace them by position, pass an array"
            )
    elif states != labels and len(states) == len(labels) == matrix.shape[0]:
        order = [places[str(state)] for state in states]
        matrix = matrix[order][:, order]
    return build(matrix, {**options, "states": states})


def _has_default_columns(frame: Any) -> bool:
    """Whether pandas or Polars made the names up."""
    if is_default_index(frame.columns):
        return True
    return list(frame.columns) == [f"column_{place}" for place in range(len(frame.columns))]


def _compressed(table: Table) -> Any:
    return np.asarray(table) if len(table) < 1000 else table.to_scipy()


def _floats(array: NDArray[Any], options: Options) -> NDArray[np.float64]:
    if array.dtype != np.float64:
        if array.dtype.kind not in "biuf":
            raise InputError(f"entries must be real numbers, not {array.dtype}")
        options["single"] = array.dtype.kind == "f" and array.dtype.itemsize == 4
    return np.require(array, np.float64, ["C", "A"])


def _needs_objects(array: NDArray[Any]) -> bool:
    """Whether floats would not hold the entries."""
    return array.dtype.kind in "OU" or (array.dtype.kind in "iu" and array.max(initial=0) > 2**53)


def _check_square(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"the matrix must be square, and has shape {shape}")


def _from_array(array: NDArray[Any], options: Options) -> _native.Chain:
    _check_square(array.shape)
    if not _needs_objects(array):
        return cast(_native.Chain, _native.from_dense(_floats(array, options), options))
    sources, targets = np.indices(array.shape).reshape(2, -1)
    return _from_indices(len(array), sources, targets, array.ravel(), options)


def _from_sparse(matrix: Any, options: Options) -> _native.Chain:
    _check_square(matrix.shape)
    if matrix.format == "coo":
        # SciPy would add up duplicates in the entries' own type, which may overflow.
        return _from_indices(matrix.shape[0], matrix.row, matrix.col, matrix.data, options)
    rows = matrix.tocsr()
    count = rows.indptr[-1]
    columns = np.ascontiguousarray(rows.indices[:count])
    columns = columns.view(np.uint32) if columns.dtype == np.int32 else columns.clip(-1, 2**32 - 1).astype(np.uint32)
    return _native.from_compressed(rows.indptr.astype(np.uintp), columns, _floats(rows.data[:count], options), options)


def _from_indices(size: int, sources: Any, targets: Any, weights: NDArray[Any], options: Options) -> _native.Chain:
    sources, targets = np.ascontiguousarray(sources, np.uintp), np.ascontiguousarray(targets, np.uintp)
    entries: Any = weights.tolist() if _needs_objects(weights) else _floats(weights, options)
    if isinstance(entries, list) and Fraction in map(type, entries):
        options = {**options, "exact": True}
    return _native.from_edges(size, sources, targets, entries, options)


def _from_labels(
    known: Iterable[Hashable], sources: list[Hashable], targets: list[Hashable], weights: Any, options: Options
) -> _native.Chain:
    ends = list(chain.from_iterable(zip(sources, targets, strict=True)))
    met = {label: rank for rank, label in enumerate(dict.fromkeys(chain(known, ends)))}
    return _from_codes(np.fromiter(map(met.__getitem__, ends), np.uintp, len(ends)), list(met), weights, options)


def _from_codes(ends: NDArray[Any], met: list[Hashable], weights: Any, options: Options) -> _native.Chain:
    """`ends` has each edge's two places in `met`. The option `states` orders the labels, and must hold them all."""
    by_text: dict[str, Hashable] = {}
    for label in met:
        if not isinstance(label, str) and str(label) in ("None", "nan", "<NA>", "NaT"):
            raise InputError("a state's label is missing")
        by_text.setdefault(str(label), label)
    states = options.get("states", list(by_text.values()))
    places = {str(state): rank for rank, state in enumerate(states)}
    if lacking := by_text.keys() - places.keys():
        raise InputError(f"states= lacks '{min(lacking)}', which the matrix has")
    ends = np.array([places[str(label)] for label in met], np.uintp)[ends]
    return _from_indices(len(states), ends[::2], ends[1::2], np.asarray(weights), {**options, "states": states})


def _from_triples(known: Iterable[Hashable], triples: list[tuple[Any, Any, Any]], options: Options) -> _native.Chain:
    sources, targets, weights = ([triple[part] for triple in triples] for part in range(3))
    return _from_labels(
        known, sources, targets, np.array(weights, float if set(map(type, weights)) == {float} else object), options
    )


def _from_mapping(rows: Mapping[Hashable, Any], options: Options) -> _native.Chain:
    if not all(isinstance(row, Mapping | Figures) for row in rows.values()):
        raise InputError("a mapping must give, for each state, a mapping from next states to probabilities")
    return _from_triples(rows, [(a, b, weight) for a, row in rows.items() for b, weight in row.items()], options)


def _from_graph(graph: Any, options: Options) -> _native.Chain:
    names = set(chain.from_iterable(data for _, _, data in graph.edges(data=True)))
    name = next((name for name in _WEIGHTS if name in names), "weight")
    if names and name not in names and not options.get("normalize"):
        found = ", ".join(sorted(map(str, names)))
        raise InputError(
            f"the edges have {found}; call their numbers probability, weight or count, "
            "or give normalize=True to count each edge once"
        )
    triples = list(iter(graph.edges(data=name, default=1 if name == "weight" else None)))
    if any(weight is None for _, _, weight in triples):
        raise InputError(f"some edges have a {name} and some do not")
    if name != "probability":
        options = {"normalize": True, **options}
    return _from_triples(graph.nodes, triples, options if graph.is_directed() else {**options, "undirected": True})


def _from_frame(frame: Any, options: Options) -> _native.Chain:
    """The plainest frames go as arrays, which is quickest. Any other is read just as a file would be."""
    columns = list(getattr(frame, "column_names", frame.columns))
    if not columns or not len(frame):
        raise InputError("the frame is empty")
    if len(set(columns)) < len(columns):
        raise InputError("two columns of the frame have the same name")
    index = frame.index.tolist() if hasattr(frame, "index") else []
    header = _native.edge_header([str(name) for name in columns])
    if not hasattr(frame, "to_numpy"):
        return _from_table(frame, [], options)
    if header and header[2] is not None and not {columns[header[0]], columns[header[1]]} & set(index):
        return _from_edge_columns(
            *(frame[columns[place]] for place in (header[0], header[1], header[2])), options=options
        )

    has_labels = bool(index) and (not is_default_index(frame.index) or set(map(str, index)) == set(map(str, columns)))
    if len(frame) == len(columns):
        entries = frame.to_numpy()
        if has_labels and list(map(str, index)) == list(map(str, columns)) and _is_plain(entries):
            return _from_labelled(entries, index, options, _has_default_columns(frame))
        if not has_labels and _is_plain(entries) and not _may_be_labels(frame[columns[0]].to_list(), columns):
            return _from_labelled(entries, columns, options, _has_default_columns(frame))
    labels = index if has_labels else frame[columns[0]].to_list()
    if header and not has_labels:
        return _from_table(frame, frame[columns[header[0]]].to_list() + frame[columns[header[1]]].to_list(), options)
    return _from_table(frame, columns + labels, options, has_labels)


def _is_plain(entries: NDArray[Any]) -> bool:
    """Whether no entry is missing, and the last row is too small to hold totals."""
    if entries.dtype.kind not in "iuf":
        return True
    may_have_totals = (
        len(entries) > 2 and (entries[-1] >= entries.max(axis=0)).all() and entries[-1, -1] > entries[0, -1]
    )
    return not may_have_totals and not np.isnan(entries.sum())


def _may_be_labels(cells: list[Any], names: list[Hashable]) -> bool:
    """Whether a first column has text, or the names of the other columns."""
    is_named = isinstance(names[0], str) and set(map(str, cells)) & set(map(str, names[1:]))
    return isinstance(cells[0], str) or bool(is_named)


def _from_edge_columns(sources: Any, targets: Any, weights: Any, *, options: Options) -> _native.Chain:
    if not hasattr(sources, "factorize") or sources.dtype != targets.dtype:
        return _from_labels([], sources.to_list(), targets.to_list(), weights.to_numpy(), options)
    import pandas as pd

    in_turn = np.arange(2 * len(sources)).reshape(2, -1).T.ravel()
    ends, met = pd.concat([sources, targets], ignore_index=True).take(in_turn).factorize(use_na_sentinel=False)
    return _from_codes(ends, met.tolist(), weights.to_numpy(), options)


def _from_table(frame: Any, labels: list[Hashable], options: Options, has_index: bool = False) -> _native.Chain:
    rules = {name: value for name, value in options.items() if name != "states"}
    if has_index and frame.index.nlevels > 1:
        frame = frame.set_axis(frame.index.to_flat_index())
    chain = _native.read_frame(_frames.native(frame, with_index=has_index), list(dict.fromkeys(labels)), rules)
    return chain.reordered(options["states"], {}) if "states" in options else chain
