"""Files, frames and sequences, as the native module counts them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from typing import Any

import numpy as np

from . import _frames, _native
from ._errors import InputError

# The options that name columns.
_COLUMNS = ["state", "id", "time", "group", "weight", "path", "converted", "lost", "from_column", "to_column"]


def count(data: Any, options: dict[str, Any]) -> _native.Counts:
    if isinstance(data, Iterator) and not _frames.is_frame(data):
        data = list(data)
    tables = _tables(_frames.collected(data), options)
    if tables is None:
        return _count_sequences(data, options)
    if "weights" in options or "groups" in options:
        raise InputError("for a table, name the columns with weight= and group=")
    return _native.count_tables(tables, options)


def files(data: Any) -> list[Any]:
    """The names of the files that the data is in."""
    if isinstance(data, list | tuple):
        return [item for item in data if isinstance(item, PathLike)]
    return [data] if isinstance(data, str | PathLike) else []


def _is_file(data: Any) -> bool:
    return isinstance(data, PathLike) or (isinstance(data, str) and "." in data)


def _tables(data: Any, options: dict[str, Any]) -> list[Any] | None:
    """The files and frames that the data is in, unless it is plain sequences."""
    if options.get("letters") and not _is_file(data):
        return None
    if isinstance(data, str | PathLike):
        return [data]
    if _frames.is_frame(data):
        return [_frames.native(data, with_index=True if options.get("counts") else None)]
    if isinstance(data, list | tuple) and data and _is_table(data[0]):
        if not all(map(_is_table, data)):
            raise InputError("a list that has a file or a frame must have nothing else")
        return [table for item in data for table in _tables(_frames.collected(item), options) or [item]]
    if isinstance(data, np.ndarray) and data.dtype.names:
        return [_frames.of_columns({name: data[name] for name in data.dtype.names})]
    if isinstance(data, Mapping) and _has_columns(data, options):
        return [_frames.of_columns(data)]
    if isinstance(data, list | tuple) and data and (first := _frames.fields(data[0])) is not None:
        # A named tuple or a data class may be a state, and a dict cannot be.
        is_record = isinstance(data[0], Mapping) or _has_columns(first, options)
        return [_frames.of_records(data)] if is_record else None
    if options.get("counts"):
        return [_frames.of_columns(_listed_counts(data))]
    if _frames.has_labels(data) and not {"weights", "groups"} & options.keys() and not _is_sequence(data.iloc[0]):
        return [_frames.native(data.to_frame(str(options.get("state", "state"))))]
    return None


def _is_table(data: Any) -> bool:
    """In a list, a string is a state."""
    return isinstance(data, PathLike) or hasattr(type(data), "collect_schema") or _frames.is_frame(data)


def _has_columns(data: Mapping[Any, Any], options: dict[str, Any]) -> bool:
    """Whether a mapping's keys name columns, and not sequences or states."""
    names = {str(name).lower() for name in data}
    has_layout = any(name in options for name in [*_COLUMNS, "wide", "columns"])
    return (
        has_layout or bool(names & {"state", "id", "time", "timestamp", "datetime", "date"}) or {"from", "to"} <= names
    )


def _listed_counts(matrix: Any) -> dict[str, Any]:
    """The columns from, to and count of an array, a sparse one, a dict of dicts, or a dict of pairs."""
    if hasattr(matrix, "iloc") and matrix.index.nlevels == 2:
        matrix = matrix.to_dict()
    if isinstance(matrix, Mapping):
        if all(isinstance(row, Mapping) for row in matrix.values()):
            matrix = {(first, second): count for first, row in matrix.items() for second, count in row.items()}
        if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in matrix):
            raise InputError("a dict of counts has a dict for each state, or a count for each pair of states")
        return {"from": [pair[0] for pair in matrix], "to": [pair[1] for pair in matrix], "count": matrix.values()}
    if not hasattr(matrix, "tocoo"):
        matrix = np.asarray(matrix)
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"a matrix of counts is square, and this has shape {matrix.shape}")
    if hasattr(matrix, "tocoo"):
        entries = matrix.tocoo()
        return {"from": entries.row, "to": entries.col, "count": entries.data}
    rows, columns = np.nonzero(matrix != 0)
    return {"from": rows, "to": columns, "count": matrix[rows, columns]}


def _categories(column: Any) -> list[Any]:
    """The values of an ordered categorical of pandas, or of an enum of Polars."""
    kind: Any = getattr(column, "dtype", None)
    return list(kind.categories) if getattr(kind, "ordered", False) or type(kind).__name__ == "Enum" else []


def _count_sequences(data: Any, options: dict[str, Any]) -> _native.Counts:
    if named := [name for name in _COLUMNS if name in options]:
        raise InputError(f"{named[0]}= is for a frame or a file, and this is a plain sequence")
    if not isinstance(data, Iterable):
        raise InputError(f"data is a file, a frame, a sequence or several sequences, not {type(data).__name__}")
    if isinstance(data, Mapping):
        is_text = options.get("letters")
        if not all(is_text or isinstance(own, tuple) or _is_sequence(own) for own in data.values()):
            raise InputError("a dict must give a sequence for each id, or a column for each name")
        if "chain" in options:
            options.setdefault("groups", list(data))
        data = [list(own) if isinstance(own, tuple | Iterator) else own for own in data.values()]
        if not is_text and _look_like_columns(data):
            raise InputError(
                "the dict's values have one length and no state in common, so they may be columns; name the column "
                "of states with state=, or pass list(data.values()) if they are sequences"
            )
    if options.get("letters"):
        data = [list(text) for text in ([data] if isinstance(data, str) else data)]
    categories = _categories(data)
    data = _plain(data)
    is_nested = len(data) > 0 and _is_sequence(data[0])
    options["categories"] = _categories(data[0]) if is_nested else categories
    sequences = [_plain(sequence) for sequence in data] if is_nested and isinstance(data, list) else data
    if not is_nested:
        sequences = [data]
    if "chain" in options:
        options.setdefault("groups", range(len(sequences)))
    for name in ("weights", "groups"):
        if name in options:
            options[name] = list(options[name])
            if len(options[name]) != len(sequences):
                raise InputError(f"{name}= has {len(options[name])} items for {len(sequences)} sequences")
    is_block = is_nested and isinstance(data, np.ndarray) and data.dtype in (np.int64, np.int32) and data.ndim == 2
    is_plain = not {"weights", "groups", "cut", "missing"} & options.keys()
    return _native.count_sequences([data] if is_block and is_plain else sequences, options)


def _look_like_columns(sequences: list[Any]) -> bool:
    if len(sequences) < 2 or len({len(own) for own in sequences}) > 1:
        return False
    seen: set[str] = set()
    for own in sequences:
        labels = set(map(str, own))
        if labels & seen:
            return False
        seen |= labels
    return True


def _is_sequence(item: Any) -> bool:
    """A tuple is a state."""
    return isinstance(item, Iterable) and not isinstance(item, str | bytes | tuple | frozenset)


def _plain(sequence: Any) -> Any:
    """A contiguous array or a list."""
    if np.ma.isMaskedArray(sequence):
        return sequence.tolist()
    if not hasattr(sequence, "__array__"):
        return sequence if isinstance(sequence, list) else list(sequence)
    array = np.ascontiguousarray(sequence)
    return array.astype(np.int64) if array.dtype.kind in "iu" and array.dtype not in (np.int32, np.int64) else array
