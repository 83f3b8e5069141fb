"""Work on a Dask frame, or on any executor. Each task is a pure function, so one that is lost is simply run again."""

from __future__ import annotations

import secrets
import warnings
from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np

from . import _data, _native
from ._errors import InputError, Notice, notify

Options = dict[str, Any]

_TASKS = 16
_ROW, _KEY = "(row)", "(key)"


def _whole(command: str, result: type, arguments: Options) -> Any:
    return _native.run(command, result, arguments)


def _part(command: str, arguments: Options, index: int) -> bytes | None:
    return _native.make_part(command, arguments, index, _TASKS)


def run(command: str, result: type, arguments: Options, executor: Any) -> Any:
    """Runs a command in parts if it has any, and otherwise as one task. All tasks share one seed."""
    # The arguments are read more than once, which would use an iterator up.
    arguments = {name: list(value) if isinstance(value, Iterator) else value for name, value in arguments.items()}
    if arguments["seed"] is None:
        arguments["seed"] = secrets.randbits(32)
    if not _native.has_parts(command, arguments):
        return executor.submit(_whole, command, result, arguments).result()
    tasks = [executor.submit(_part, command, arguments, index) for index in range(_TASKS)]
    parts = [part for task in tasks if (part := task.result()) is not None]
    return _native.run(command, result, arguments, None, parts)


def _numbered(part: Any, partition_info: Any = None) -> Any:
    return part.assign(**{_ROW: np.arange(len(part)) + (partition_info or {"number": 0})["number"] * 2**40})


def _by_id(rows: Any, column: Any) -> Any:
    """Spaces around an id do not count, as in any table."""
    return rows.assign(**{_KEY: rows[column].astype(str).str.strip()}).shuffle(_KEY).drop(columns=_KEY)


def _count_part(part: Any, options: Options) -> tuple[Any, str, list[str]] | None:
    part = part.sort_values(_ROW).drop(columns=_ROW)
    with warnings.catch_warnings(record=True) as notices:
        warnings.simplefilter("always", Notice)
        counts = _data.count(part, dict(options)) if len(part) else None
    return counts and (counts.saved(), counts.gaps(), [str(notice.message) for notice in notices])


def count(frame: Any, options: Options) -> _native.Counts:
    """Each sequence's events go to one partition. The whole log's gaps decide which of them break a sequence."""
    import dask

    def column(role: str) -> Any:
        return next((name for name in frame.columns if str(name).lower() == str(options.get(role, role)).lower()), None)

    def count_all(**more: Any) -> list[Any]:
        tasks = [dask.delayed(_count_part)(part, {**options, **more}) for part in rows.to_delayed()]
        return [found for found in dask.compute(*tasks) if found]

    is_log = not any(options.get(layout) for layout in ("wide", "columns", "path", "counts"))
    rows = frame.map_partitions(_numbered)
    if is_log:
        rows = rows.repartition(npartitions=1) if column("id") is None else _by_id(rows, column("id"))
    times = ["time"] if "time" in options else _data.TIMES
    has_open_step = is_log and any(column(name) is not None for name in times) and "step" not in options
    parts = count_all(step="any") if has_open_step else count_all()
    if has_open_step and _native.has_breaks(gaps := [part[1] for part in parts]):
        parts = count_all(gaps=gaps)
    if not parts:
        raise InputError("there are no rows")
    for notice in {notice.split(":")[0]: None for part in parts for notice in part[2]}:
        notify(f"in some partitions: {notice}")
    counts = reduce(_native.Counts.joined, (_native.Counts.restore(*part[0]) for part in parts))
    if not is_log or column("state") is None or "cut" in options:
        return counts
    return counts.ordered(frame[column("state")].map_partitions(lambda part: part.drop_duplicates()).compute().tolist())
