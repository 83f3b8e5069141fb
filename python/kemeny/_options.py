"""The keyword arguments that several calls share."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from os import PathLike
from typing import Any, Literal, TypedDict

from numpy.typing import ArrayLike

from ._figures import Figures

Path = str | PathLike[str]
# One state, or several.
States = Hashable | Iterable[Hashable]
# A number for each state: by label, where states left out get 0, or in order.
Values = Mapping[Any, Any] | Figures | ArrayLike
DeadEnds = Literal["absorb", "restart", "drop"] | None


class Rules(TypedDict, total=False):
    """What a matrix's numbers mean."""

    normalize: bool
    transpose: bool
    undirected: bool
    dead_ends: DeadEnds
    exact: bool


class TableOptions(TypedDict, total=False):
    """What a table in a file may leave open."""

    sheet: str
    decimal: Literal["point", "comma"]
    distinct_labels: bool


class Reading(Rules, TableOptions, total=False):
    """How a chain is read."""

    set: dict[str, Any]
    layout: Literal["edges", "both", "top", "left", "bare"]


class Settings(TypedDict, total=False):
    """How a question is answered. `level`, `draws` and `seed` are for the intervals of a fitted chain."""

    exact: bool
    method: Literal["elimination", "iteration", "exact"] | None
    tolerance: float
    threads: int
    level: float
    draws: int
    seed: int
    executor: Executor


class DataOptions(TableOptions, total=False):
    """How data is laid out, as on the command line. `weights` and `groups` have one item for each plain sequence."""

    state: Hashable
    id: Hashable
    time: Hashable
    group: Hashable
    weight: Hashable
    wide: bool
    columns: str
    lines: bool
    letters: bool
    path: Hashable
    converted: Hashable
    lost: Hashable
    counts: bool
    transpose: bool
    cut: float | Sequence[float]
    labels: Sequence[str]
    missing: Sequence[Hashable]
    step: str | float
    date_format: str
    order: int
    max_order: int
    lag: int
    by_time: bool
    ends: Literal["add", "ignore"]
    absorbing: States
    states: str | Iterable[Hashable]
    weights: Sequence[float]
    groups: Sequence[Hashable]
    threads: int


class Run(TypedDict, total=False):
    """The limits of a random computation."""

    max_time: float
    seed: int
    threads: int


class Counting(Run, TableOptions, total=False):
    """How a count is made."""

    by_frequency: bool
    chains: int
    sweeps: int


class Sampling(Run, TableOptions, total=False):
    """How long to sample, and what to keep."""

    ess: float
    chains: int
    sweeps: int
    scan: Literal["systematic", "random"]
    keep_draws: bool
    output: Path
    kernel: Path
    executor: Executor


def checked(given: Mapping[str, Any], kind: Any, /, **named: Any) -> dict[str, Any]:
    """The options of a call that are not `None`. Those given by `**` must be among the keys of `kind`."""
    for name in given:
        if name not in kind.__optional_keys__:
            raise TypeError(f"unexpected keyword argument '{name}'")
    return {name: value for name, value in {**given, **named}.items() if value is not None}
