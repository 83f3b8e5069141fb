"""Chains with infinitely many states, and integrals."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import InputError
from ._options import checked
from ._results import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Common(TypedDict, total=False):
    """`paths` asks for so many simulated paths, as the attribute of that name."""

    exact: bool
    paths: int
    seed: int
    threads: int


def _ask(command: str, common: Common, **question: Any) -> Result:
    return Result(_native.process(command, checked(common, Common, **question)))


def branching(
    offspring: str | Iterable[Any],
    *,
    generations: int | None = None,
    founders: int = 1,
    horizon: int | None = None,
    **common: Unpack[Common],
) -> Result:
    """Whether a family dies out. `offspring` is the chances of 0, 1, ... children, or a law such as "poisson:1.1".

    >>> branching([0.25, 0, 0.75], generations=1).extinct_by.tolist()
    [0.0, 0.25]
    """
    law = offspring if isinstance(offspring, str) else ",".join(map(str, offspring))
    return _ask("branching", common, offspring=law, generations=generations, founders=founders, horizon=horizon)


def walk(
    dimension: int = 1,
    *,
    up: Any = None,
    steps: int | None = None,
    point: Sequence[int] | None = None,
    law: bool = False,
    target: int | None = None,
    between: tuple[int, int] | None = None,
    **common: Unpack[Common],
) -> Result:
    """Whether and when a random walk comes back, reaches a `target`, or leaves an interval."""
    passages = {"target": target, "between": between}
    return _ask("walk", common, dimension=dimension, up=up, steps=steps, point=point, law=law, **passages)


def birth_death(
    up: Any,
    down: Any,
    *,
    states: int = 20,
    between: tuple[int, int] | None = None,
    start: int | None = None,
    **common: Unpack[Common],
) -> Result:
    """A chain on 0, 1, 2, ... whose chances are numbers, formulas in k, or functions. Functions prove no recurrence."""
    if (between is None) != (start is None):
        raise InputError("between= and start= go together")
    return _ask(
        "birth-death", common, chances=(up, down), states=states, exit=between and (between[0], start, between[1])
    )


def price(
    *,
    spot: Any = None,
    strike: Any = None,
    steps: int,
    up_factor: Any = None,
    down_factor: Any = None,
    sigma: float | None = None,
    drift: float | None = None,
    history: Iterable[Any] | None = None,
    implied: Any = None,
    rate: Any = 0,
    up: Any = None,
    law: bool = False,
    path: str | None = None,
    **common: Unpack[Common],
) -> Result:
    """European options on a binomial tree, given by its factors, `sigma`, past prices, or an `implied` price."""
    factors = {"up_factor": up_factor, "down_factor": down_factor, "sigma": sigma, "drift": drift}
    market = {"spot": spot, "strike": strike, "rate": rate, "history": history, "implied": implied}
    return _ask("price", common, steps=steps, up=up, law=law, path=path, **factors, **market)


def integrate(
    function: str | Callable[..., Any],
    *,
    over: Mapping[str, tuple[float, float]] | None = None,
    draws: int = 1_000_000,
    hit_or_miss: bool = False,
    height: float = 1,
    **common: Unpack[Common],
) -> Result:
    """The `integral` over a box, by default x from 0 to 1, whose sides may be infinite.

    A function takes an array for each variable, in order. An integral that diverges is refused.
    """

    def batch(*columns: NDArray[np.float64]) -> NDArray[np.float64]:
        assert callable(function)
        # Tails are probed far out, where overflow is usual. Values that matter are checked by the caller.
        with np.errstate(all="ignore"):
            try:
                return np.asarray(function(*columns), float).ravel()
            except TypeError as error:
                raise TypeError(f"the function must take an array for each variable, as NumPy's do: {error}") from error

    box = over or {"x": (0, 1)}
    sides = {
        "names": list(box),
        "sides": [tuple(side) for side in box.values()],
        "height": height if hit_or_miss else None,
    }
    return _ask("integrate", common, function=batch if callable(function) else function, draws=draws, **sides)
