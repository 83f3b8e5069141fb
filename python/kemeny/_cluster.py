"""Work on a Dask frame, or on any executor. Each task is a pure function, so one that is lost is simply run again."""

from __future__ import annotations

import secrets
from collections.abc import Iterator
from typing import Any

import numpy as np

from . import _frames, _native

Options = dict[str, Any]

_TASKS = 16
# How many rows the columns' roles are told from.
_HEAD_ROWS = 1000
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


def _head(frame: Any) -> Any:
    import pandas as pd

    heads = []
    for part in frame.map_partitions(lambda part: part.head(_HEAD_ROWS), meta=frame._meta).to_delayed():
        heads.append(part.compute())
        if sum(map(len, heads)) >= _HEAD_ROWS:
            break
    return pd.concat(heads).head(_HEAD_ROWS)


def _column(part: Any, name: str) -> Any:
    """The column or the index that the native module knows by this name."""
    labels = {str(label): label for label in part.columns}
    if name in labels:
        return part[labels[name]]
    levels = [str(level) for level in part.index.names]
    return part.index.get_level_values(levels.index(name) if name in levels else 0).to_series()


def _keyed(part: Any, id: str, partition_info: Any = None) -> Any:
    """With each row's place in the whole frame, and its id without the spaces round it, which never count."""
    rows = np.arange(len(part)) + (partition_info or {"number": 0})["number"] * 2**40
    return part.assign(**{_ROW: rows, _KEY: _column(part, id).astype(str).str.strip().array})


def _in_order(part: Any) -> Any:
    return part.sort_values(_ROW).drop(columns=[_ROW, _KEY])


def _count_part(part: Any, options: Options, assumed: str) -> str | None:
    return _native.count_part(_frames.native(part), options, assumed) if len(part) else None


def _states_met(part: Any, name: str) -> list[Any]:
    return list(_column(part, name).dropna().unique().tolist())


def count(frame: Any, options: Options) -> _native.Counts:
    """Each sequence's rows go to one partition. The native module judges all partitions together."""
    import dask

    head = _frames.native(_head(frame))
    sharing = _native.Sharing(head, options)
    rows = frame.repartition(npartitions=1) if sharing.is_whole else frame
    if sharing.id is not None:
        rows = rows.map_partitions(_keyed, sharing.id).shuffle(_KEY).map_partitions(_in_order)

    def read(assumed: str) -> list[str]:
        tasks = [dask.delayed(_count_part)(part, options, assumed) for part in rows.to_delayed()]
        return [part for part in dask.compute(*tasks) if part is not None]

    counts = _native.count_parts(head, options, sharing, read)
    if sharing.id is None or sharing.state is None or "cut" in options:
        return counts
    # The shuffle has lost the order in which the states were met.
    met = dask.compute(*[dask.delayed(_states_met)(part, sharing.state) for part in frame.to_delayed()])
    return counts.ordered([state for part in met for state in part])
