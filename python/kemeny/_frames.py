"""Tables of any library, in the form that the native module reads. What their columns mean is decided there."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from . import _native
from ._errors import InputError


def collected(data: Any) -> Any:
    """A lazy frame of Polars as a whole one, and anything else as it is."""
    return data.collect() if hasattr(type(data), "collect_schema") and hasattr(type(data), "collect") else data


def is_frame(data: Any) -> bool:
    return hasattr(data, "columns") or (hasattr(data, "schema") and hasattr(data, "__arrow_c_stream__"))


def has_labels(series: Any) -> bool:
    """Whether this is a pandas series whose index has a name, holds times or has several levels."""
    if not hasattr(series, "iloc"):
        return False
    is_named = series.index.nlevels > 1 or series.index.name is not None
    return bool(is_named or series.index.inferred_type.startswith(("date", "period", "timedelta")))


def native(frame: Any, *, with_index: bool | None = None) -> _native.Frame:
    """Unless `with_index` says, a pandas index is kept if it is more than a numbering of the rows."""
    if hasattr(frame, "iloc"):
        return _of_pandas(frame, with_index)
    if hasattr(frame, "get_columns"):
        return _native.Frame.of_stream(_without_objects(frame))
    return _native.Frame.of_stream(frame)


def of_columns(columns: Mapping[Any, Any]) -> _native.Frame:
    for name, column in columns.items():
        if isinstance(column, str | bytes) or not isinstance(column, Iterable):
            raise InputError(f"the column '{name}' must be a sequence, not {type(column).__name__}")
    return _native.Frame.of_columns([(str(name), _coded(column)) for name, column in columns.items()], [])


def fields(record: Any) -> Mapping[str, Any] | None:
    """The fields of a dict, a named tuple or a data class."""
    if isinstance(record, Mapping):
        return record
    if dataclasses.is_dataclass(record):
        return {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}
    return record._asdict() if hasattr(record, "_asdict") else None


def of_records(records: Iterable[Any]) -> _native.Frame:
    rows = []
    for record in records:
        if (row := fields(record)) is None:
            raise InputError(f"a list of records must have nothing else, and this has {record!r}")
        rows.append(row)
    names = dict.fromkeys(name for row in rows for name in row)
    return of_columns({name: [row.get(name) for row in rows] for name in names})


def _coded(values: Any) -> tuple[Any, list[Any], bool]:
    """Each value's place among the distinct ones, and those. None has the place -1."""
    if hasattr(values, "iloc"):
        values = values.astype(object).where(values.notna(), None)
    elif isinstance(values, np.ndarray) and values.dtype.kind in "mM":
        values = values.astype(f"{values.dtype.kind}8[us]")
    places: dict[Any, int] = {None: -1}
    codes = []
    for value in values.tolist() if hasattr(values, "tolist") else values:
        try:
            codes.append(places.setdefault(value, len(places) - 1))
        except TypeError:
            codes.append(places.setdefault(str(value), len(places) - 1))
    return np.array(codes, np.int64), list(places)[1:], False


def _without_objects(frame: Any) -> Any:
    """Polars cannot give Python's objects to Arrow, so they go as their text."""
    columns = [column for column in frame.get_columns() if str(column.dtype) == "Object"]
    texts = [type(column)(column.name, [None if cell is None else str(cell) for cell in column]) for column in columns]
    return frame.with_columns(texts) if texts else frame


def _of_pandas(frame: Any, with_index: bool | None) -> _native.Frame:
    index = frame.index
    if with_index is None:
        with_index = index.nlevels > 1 or index.name is not None or index.dtype.kind not in "iu"
    levels = [index.get_level_values(level) for level in range(index.nlevels) if with_index]
    labels = [
        ("" if level.name is None else str(level.name), level.to_series())
        for level in levels
        if level.name is None or level.name not in frame.columns
    ]
    columns = [(str(name), column) for name, column in frame.items()]
    converted = [(name, _of_series(column)) for name, column in labels + columns]
    return _native.Frame.of_columns(converted, [name for name, _ in labels])


def _of_series(column: Any) -> Any:
    """pandas gives Arrow only through pyarrow, and only for columns of one plain type."""
    kind = str(column.dtype)
    if kind == "category":
        return column.cat.codes.to_numpy(np.int64), column.cat.categories.tolist(), bool(column.cat.ordered)
    if kind.startswith("period"):
        column = column.dt.to_timestamp()
    try:
        import pyarrow

        array = pyarrow.array(column, from_pandas=True)
    except Exception:
        return _coded(column)
    if pyarrow.types.is_nested(array.type) or isinstance(array.type, pyarrow.BaseExtensionType):
        return _coded(column)
    return array.combine_chunks() if isinstance(array, pyarrow.ChunkedArray) else array
