"""Files, frames and sequences, as the native module counts them."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import Any

import numpy as np

from . import _native
from ._errors import InputError

_COLUMNS = ["state", "id", "time", "group", "weight", "path", "converted", "lost"]
# The columns that hold times without being named.
TIMES = ["time", "timestamp", "datetime", "date"]


def count(data: Any, options: dict[str, Any]) -> _native.Counts:
    if not isinstance(options.get("states", ""), str):
        options["states"] = list(options["states"])
    if options.get("letters") and not _is_file(data):
        return _count_sequences([list(text) for text in ([data] if isinstance(data, str) else data)], options)
    tables = (
        data
        if isinstance(data, list | tuple) and data and not isinstance(data[0], str) and all(map(_is_table, data))
        else [data]
    )
    if options.get("counts") and not _is_file(tables[0]) and not hasattr(tables[0], "columns"):
        return _native.count_tables([_as_csv(data)], options)
    if not _is_table(tables[0]):
        return _count_sequences(data, options)
    if "weights" in options or "groups" in options:
        raise InputError("for a table, name the columns with weight= and group=")
    return _native.count_tables([_prepared(table, options) for table in tables], options)


def files(data: Any) -> list[Any]:
    """The names of the files that the data is in."""
    if isinstance(data, list | tuple):
        return [item for item in data if isinstance(item, PathLike)]
    return [data] if isinstance(data, str | PathLike) else []


def _is_file(data: Any) -> bool:
    return isinstance(data, PathLike) or (isinstance(data, str) and "." in data)


def _is_table(data: Any) -> bool:
    return isinstance(data, str | PathLike) or hasattr(data, "columns")


def _as_csv(matrix: Any) -> bytes:
    return "\n".join(",".join(map(str, row)) for row in np.asarray(matrix).tolist()).encode()


def _prepared(table: Any, options: dict[str, Any]) -> Any:
    """pandas gives Arrow only through pyarrow, and only for columns of one type. CSV does for the rest."""
    if not hasattr(table, "iloc"):
        return table
    is_matrix = options.get("counts") and not {"from", "to"} <= {str(name).lower() for name in table.columns}
    if is_matrix:
        return table.to_csv().encode()
    asked = {options.get(name, name) for name in _COLUMNS} | set(TIMES)
    table = table.reset_index([name for name in table.index.names if name in asked and name not in table.columns])
    table = table.reset_index(drop=True).rename(columns=lambda name: str(name))
    periods = [name for name, kind in table.dtypes.items() if str(kind).startswith("period")]
    table = table.assign(**{name: table[name].dt.to_timestamp() for name in periods})
    try:
        import pyarrow

        return pyarrow.Table.from_pandas(table, preserve_index=False)
    except (ImportError, TypeError, ValueError):
        name = str(options.get("state", "state")).lower()
        state = next((column for column in table.columns if column.lower() == name), table.columns[-1])
        options["categories"] = _categories(table[state])
        return table.to_csv(index=False).encode()


def _categories(column: Any) -> list[Any]:
    """The values of an ordered categorical of pandas, or of an enum of Polars."""
    kind: Any = getattr(column, "dtype", None)
    return list(kind.categories) if getattr(kind, "ordered", False) or type(kind).__name__ == "Enum" else []


def _count_sequences(data: Any, options: dict[str, Any]) -> _native.Counts:
    if named := [name for name in _COLUMNS if name in options]:
        raise InputError(f"{named[0]}= is for a frame or a file, and this is a plain sequence")
    if not isinstance(data, Iterable):
        raise InputError(f"data is a file, a frame, a sequence or several sequences, not {type(data).__name__}")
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
