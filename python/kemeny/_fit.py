"""From data to a chain."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from . import _cluster, _data, _native
from ._chain import Chain
from ._figures import Figure, Figures, Record, Table
from ._options import DataOptions, DeadEnds, Path, checked
from ._results import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Counts:
    """All that a fit needs of some data. Counts of separate sequences join with `+`, and can be pickled.

    >>> float(fit(Counts(["a", "b"]) + Counts(["b", "a", "b"])).counts["a", "b"])
    2.0
    """

    def __init__(self, data: Any, **options: Unpack[DataOptions]) -> None:
        count = _cluster.count if hasattr(data, "npartitions") else _data.count
        self._counts: _native.Counts = count(data, checked(options, DataOptions))

    def __add__(self, other: Counts) -> Counts:
        joined = Counts.__new__(Counts)
        joined._counts = self._counts.joined(other._counts)
        return joined

    def __getstate__(self) -> tuple[str, dict[str, Hashable]]:
        return self._counts.saved()

    def __setstate__(self, state: tuple[str, dict[str, Hashable]]) -> None:
        self._counts = _native.Counts.restore(*state)


class Fit(Result):
    """A fitted chain with its intervals and tests, from `fit`."""

    transitions: Figure
    sequences: Figure
    step: str | None
    states: list[Hashable]
    counts: Table
    transition: Table
    lower: Table
    upper: Table
    dead_ends: list[Hashable]
    absorbing: list[Hashable]
    left_out: Figure
    ended: Figures
    needs_ends: bool
    weighting: str | None
    widened: list[Hashable]
    log_likelihood: float
    tests: Record
    orders: list[Record]
    best_order: Record
    stationary: Record
    removal_effect: Figures
    attribution: Figures

    def __init__(self, counts: Counts, options: dict[str, Any]) -> None:
        answer, self._fitted = counts._counts.fit(options)
        super().__init__(answer)
        self._recipe = counts, {**options, "seed": self.seed}

    @cached_property
    def chain(self) -> Chain:
        """The estimate. Its analyses have `intervals` for their figures.

        Where `needs_ends` is true, there is no chain until `ends=` says what the end of a sequence means.
        """
        return Chain._of(self._fitted.chain({}))

    def __reduce__(self) -> tuple[Any, ...]:
        return Fit, self._recipe


def fit(
    data: Any,
    *,
    level: float = 0.95,
    prior: float = 0,
    dead_ends: DeadEnds = None,
    unseen: Literal["possible", "impossible"] = "possible",
    weighting: Literal["repeats", "survey"] | None = None,
    exact: bool = False,
    seed: int | None = None,
    output: Path | None = None,
    **options: Unpack[DataOptions],
) -> Fit:
    """Estimates a chain by maximum likelihood.

    `data` is a sequence of states, a list or 2-D array of sequences, a pandas, Polars, Arrow or Dask table, a file's
    name, a list of tables or of `pathlib.Path`s, or `Counts`. The options say how a table is laid out.

    >>> fit(["dry", "dry", "wet", "dry"], exact=True).transition["dry", "wet"]
    Fraction(1, 2)
    """
    if isinstance(data, Counts) and options.keys() - {"threads"}:
        raise TypeError("the options of reading go to Counts(...)")
    counts = data if isinstance(data, Counts) else Counts(data, **options)
    fitting = {"level": level, "prior": prior, "dead_ends": dead_ends, "exact": exact, "seed": seed}
    result = Fit(counts, {**fitting, "unseen": unseen, "weighting": weighting, "threads": options.get("threads")})
    if output is not None:
        result._fitted.write(output, _data.files(data), {})
    return result
