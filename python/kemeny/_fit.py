"""The commands that take data. Frames and sequences are counted first, and the command then gets the counts."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _cluster, _data, _native
from ._generated.options import DataOptions
from ._results import Estimates, Score
from ._types import checked

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._chain import Chain


def _count(data: Any, options: dict[str, Any]) -> _native.Counts:
    if not isinstance(options.get("states", ""), str):
        options["states"] = list(options["states"])
    return (_cluster.count if hasattr(type(data), "npartitions") else _data.count)(data, options)


class Counts:
    """All that a fit needs of some data. It takes the options of `fit` that say how data is laid out.

    Counts of separate sequences join with `+`, and can be pickled.

    >>> from kemeny import fit
    >>> float(fit(Counts(["a", "b"]) + Counts(["b", "a", "b"])).counts["a", "b"])
    2.0
    """

    def __init__(self, data: Any, **options: Unpack[DataOptions]) -> None:
        self._counts = _count(data, checked(options, DataOptions))

    def __add__(self, other: Counts) -> Counts:
        joined = Counts.__new__(Counts)
        joined._counts = self._counts.joined(other._counts)
        return joined

    def __getstate__(self) -> tuple[str, dict[str, Hashable], str]:
        return self._counts.saved()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._counts = _native.Counts.restore(*state)


class Fit(Estimates):
    """A fitted chain with its intervals and tests, from `fit`."""

    def __init__(self, counts: Counts, options: dict[str, Any], files: Sequence[Any] = ()) -> None:
        found: Any = _native.run("fit", Estimates, {**options, "data": (counts._counts, list(files))})
        answer, self._fitted = found
        super().__init__(answer)
        self._recipe = counts, {**options, "seed": self.seed, "output": None}

    @cached_property
    def chain(self) -> Chain:
        """The estimate. Its analyses have `intervals` for their figures.

        Where `needs_ends` is true, there is no chain until `ends=` says what the end of a sequence means.
        """
        from ._chain import Chain

        return Chain._of(self._fitted.chain({}))

    def __reduce__(self) -> tuple[Any, ...]:
        return Fit, self._recipe


def _take_reading(arguments: dict[str, Any]) -> dict[str, Any]:
    """Takes the options of reading out of the arguments, and returns those that were given."""
    reading = {name: arguments.pop(name) for name in DataOptions.__optional_keys__ - {"threads"}}
    return {name: value for name, value in reading.items() if value is not None and value is not False}


def fit(arguments: dict[str, Any]) -> Fit:
    if (executor := arguments.pop("executor", None)) is not None:
        fitted: Fit = executor.submit(fit, arguments).result()
        return fitted
    data = arguments.pop("data")
    reading = _take_reading(arguments)
    if isinstance(data, Counts) and reading:
        raise TypeError("the options of reading go to Counts(...)")
    counts = data if isinstance(data, Counts) else Counts(data, threads=arguments["threads"], **reading)
    return Fit(counts, arguments, _data.files(data))


def score(arguments: dict[str, Any]) -> Score:
    if (executor := arguments.pop("executor", None)) is not None:
        scored: Score = executor.submit(score, arguments).result()
        return scored
    chain = arguments.pop("self")
    reading = {**_take_reading(arguments), "threads": arguments["threads"], "chain": chain}
    counts = _count(arguments["data"], reading)
    return _native.run("score", Score, {**arguments, "chain": chain, "data": (counts, [])})
