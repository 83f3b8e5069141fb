"""Work on a Dask frame, or on any executor. Each task is a pure function, so one that is lost is simply run again."""

from __future__ import annotations

import secrets
import warnings
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _data, _native
from ._errors import InputError, Notice, notify

if TYPE_CHECKING:
    from ._chain import Chain

Options = dict[str, Any]

_TASKS = 16
_ROW, _KEY = "(row)", "(key)"


def _spans(count: float) -> list[tuple[int, int]]:
    if count < 1 or count % 1:
        raise InputError(f"paths is a whole number from 1, not {count}")
    return [span for span in pairwise(int(count) * task // _TASKS for task in range(_TASKS + 1)) if span[0] < span[1]]


def seeded(options: Options) -> tuple[Any, Options]:
    """The executor, and the other options with a seed that all its tasks share."""
    rest = {"seed": secrets.randbits(32), **options}
    return rest.pop("executor"), rest


def in_parts(executor: Any, work: Callable[..., Any], *arguments: Any) -> list[Any]:
    """What `work` makes of each part, which it is given first as its rank and the number of parts."""
    tasks = [executor.submit(work, (rank, _TASKS), *arguments) for rank in range(_TASKS)]
    return [task.result() for task in tasks]


def _paths(chains: list[Chain], options: Options) -> Any:
    return _native.simulate(chains[0]._chain, {**options, "then": [chain._chain for chain in chains[1:]]})


def simulate(chain: Chain, then: Sequence[Chain], options: Options) -> Any:
    if options["summary"] or {"rule", "output"} & options.keys():
        raise InputError("executor= is for paths as an array")
    executor, options = seeded({**options, "then": None})
    shares = [{**options, "first": first, "paths": end - first} for first, end in _spans(options["paths"])]
    return np.concatenate([task.result() for task in [executor.submit(_paths, [chain, *then], s) for s in shares]])


def _drawn(part: tuple[int, int], chain: Chain, command: str, options: Options) -> Any:
    return _native.ask(chain._chain, command, {**options, "part": part}).get("intervals")


def with_drawn(chain: Chain, command: str, options: Options) -> Options:
    """The options, with the figures of all the chains behind the intervals."""
    if command not in ("analyze", "stationary", "forecast", "hit", "absorb") or options.get("then"):
        raise InputError("executor= is for the intervals of one fitted chain")
    executor, options = seeded(options)
    return {**options, "drawn": [draw for part in in_parts(executor, _drawn, chain, command, options) for draw in part]}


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
