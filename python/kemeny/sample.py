"""Markov chain Monte Carlo that runs until its diagnostics pass, or fails with the reason."""

from __future__ import annotations

import copy
import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _cluster, _instances, _native
from ._chain import Chain
from ._errors import InputError
from ._figures import Record
from ._options import Path, Sampling, checked
from ._results import Result, Samples

if TYPE_CHECKING:
    from typing_extensions import Unpack

Generator = np.random.Generator
Grid = str | tuple[int, int] | None
_UNCHANGING = {int, float, bool, str, np.float64, np.int64}
Moves = Literal["sites", "tempering", "block", "exact"] | None


def _run(model: str, run: Sampling, **instance: Any) -> Samples:
    options = checked(run, Sampling, **instance)
    if "executor" not in options:
        return _sample(model, options)
    executor, options = _cluster.seeded(options)
    if "sweeps" not in options or "kernel" in options:
        return cast(Samples, executor.submit(_sample, model, options).result())
    shared = {**options, "keep_draws": options.get("keep_draws") or "output" in options}
    return _sample(model, {**options, "parts": _cluster.in_parts(executor, _part, model, shared)})


def _as_native(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value._chain if isinstance(value, Chain) else value for name, value in options.items()}


def _sample(model: str, options: dict[str, Any]) -> Samples:
    return Samples(*_native.sample_model(model, _as_native(options)))


def _part(part: tuple[int, int], model: str, options: dict[str, Any]) -> str:
    return _native.sample_part(model, *part, _as_native(options))


def weights(weights: Any, *, proposal: Any = None, neighbours: Any = None, **run: Unpack[Sampling]) -> Samples:
    """States in proportion to weights, listed or in a file. A `proposal` is a chain; `neighbours` a graph."""
    if proposal is not None and neighbours is not None:
        raise InputError("give proposal= or neighbours=, not both")
    graph = neighbours if _instances.is_path(neighbours) else _instances.links(neighbours)
    moves = {"proposal": _instances.links(proposal, normalize=False), "neighbours": graph}
    return _run("weights", run, **_instances.weights(weights), **moves)


def density(
    formula: str,
    *,
    over: Mapping[str, tuple[float, float]] | None = None,
    observe: str | Sequence[str] = (),
    log: bool = False,
    **run: Unpack[Sampling],
) -> Samples:
    """Real variables whose density, or with `log` its logarithm, is a formula up to a constant.

    `over` gives each variable's range, by default the whole line for x. `estimates` is a list, with the mean of each
    formula in `observe`, or else of each variable.
    """
    if not isinstance(formula, str):
        raise InputError("the density must be a formula; km.sample.metropolis takes a function")
    box = over or {"x": (-np.inf, np.inf)}
    sides = [tuple(side) for side in box.values()]
    figures = [observe] if isinstance(observe, str) else list(observe)
    return _run("density", run, formula=formula, variables=list(box), sides=sides, observe=figures, log=log)


def hard_core(
    grid: Grid = None, *, graph: Any = None, fugacity: Any = 1, perfect: bool = False, **run: Unpack[Sampling]
) -> Samples:
    """Particles on a grid or a graph, no two of them neighbours. `perfect` draws by coupling from the past."""
    return _run("hard-core", run, **_instances.sites(grid, graph), fugacity=fugacity, perfect=perfect)


def factor_graph(
    model: _instances.Factors | Path | Any,
    *,
    evidence: Mapping[Any, Any] | Path | None = None,
    moves: Moves = None,
    **run: Unpack[Sampling],
) -> Samples:
    """The `marginals` of a model, which are exact where elimination can afford that and no draws are asked for.

    The model is a UAI file; or pairs of some variables' numbers and an array with an axis for each; or a joint law,
    as a file, frame or dict with a column for each variable and one called `probability` or `weight`.
    """
    return _run("factor-graph", run, **_instances.factors(model, evidence), moves=moves)


def potts(
    grid: Grid = None,
    *,
    graph: Any = None,
    colours: int = 2,
    coupling: float,
    field: float = 0,
    moves: Moves = None,
    **run: Unpack[Sampling],
) -> Samples:
    """Equal neighbours add `coupling` to the log-weight, and each site of colour 0 adds `field`."""
    return _run(
        "potts", run, **_instances.sites(grid, graph), colours=colours, coupling=coupling, field=field, moves=moves
    )


def margins(
    table: Any,
    statistic: str | Callable[[NDArray[np.int64]], float] = "s2",
    *,
    group: Any = None,
    switches: bool = False,
    **run: Unpack[Sampling],
) -> Samples:
    """The `p_value` of a statistic among 0/1 tables with the same margins. High is extreme."""
    return _run("margins", run, **_instances.table(table, group), statistic=statistic, switches=switches)


def knapsack(items: Any, capacity: Any = None, *, beta: float | None = None, **run: Unpack[Sampling]) -> Samples:
    """The `best` load of items with a `weight` and a `value`; with `beta`, the mean value under exp(beta * value)."""
    return _run("knapsack", run, **_instances.items(items, capacity), beta=beta)


def rasch(table: Any) -> Result:
    """The `difficulty` of each column in Rasch's model, and its `standard_error`. NaN or None is a missing answer."""
    return Result(_native.rasch(_instances.table(table)))


def rasch_responses(abilities: ArrayLike, difficulties: ArrayLike, *, seed: int | None = None) -> NDArray[np.int64]:
    """A simulated row of answers for each ability."""
    parameters = {"abilities": np.ravel(abilities).tolist(), "difficulties": np.ravel(difficulties).tolist()}
    return _native.rasch_responses({**parameters, "seed": seed})


def diagnose(draws: ArrayLike) -> Record:
    """Rank-normalised split R-hat and effective sample sizes, of draws shaped (chain, draw)."""
    found = _native.diagnose(np.atleast_2d(draws).tolist())
    return Record(dict(zip(["r_hat", "ess_mean", "ess_bulk", "ess_tail"], found, strict=True)))


def _copy(state: Any) -> Any:
    """A deep copy, made quickly for a number or a flat list."""
    if type(state) in _UNCHANGING:
        return state
    if type(state) in (list, tuple) and _UNCHANGING.issuperset(map(type, state)):
        return state[:]
    return copy.deepcopy(state)


class _Target:
    """The user's functions, as the native engine calls them."""

    def __init__(self, seed: int | None, **functions: Any) -> None:
        self.seed = secrets.randbits(32) if seed is None else seed
        self.random, self.given = np.random.default_rng(self.seed), functions

    def _each(self, name: str, states: list[Any], *more: Any) -> list[Any]:
        function = self.given[name]
        return (
            list(function(np.array(states), *more)) if self.given.get("batch") else [function(x, *more) for x in states]
        )

    def log_weights(self, states: list[Any]) -> list[Any]:
        return self._each("log_weight", states)

    def proposals(self, states: list[Any]) -> list[tuple[Any, float]]:
        # A proposal that changed its argument would undo every rejection.
        proposed = self._each("propose", [_copy(state) for state in states], self.random)
        if (density := self.given.get("log_proposal")) is None:
            return [(state, 0.0) for state in proposed]
        return [(new, density(new, old) - density(old, new)) for old, new in zip(states, proposed, strict=True)]

    def update(self, state: Any, site: int) -> None:
        state[site] = self.given["conditional"](state, site, self.random)

    def figures(self, state: Any) -> NDArray[np.float64]:
        return np.asarray(state if self.given["observe"] is None else self.given["observe"](state), float)

    def observe(self, states: list[Any]) -> list[float]:
        return self.figures(states[0]).ravel().tolist()

    def run(self, starts: Sequence[Any], run: Sampling, **options: Any) -> Samples:
        if len(starts) < 2 or {"chains", "kernel", "output", "executor"} & run.keys():
            raise InputError("give at least two starts, far apart, and no chains, kernel, output or executor")
        given = {"keep_draws": True, **checked(run, Sampling, **options), "seed": self.seed, "threads": 1}
        answer, draws = _native.sample_own(self, [copy.deepcopy(start) for start in starts], given)
        return Samples(
            answer, None if draws is None else draws.reshape(draws.shape[:2] + self.figures(starts[0]).shape)
        )


def metropolis(
    log_weight: Callable[[Any], Any],
    propose: Callable[[Any, Generator], Any],
    starts: Sequence[Any],
    *,
    log_proposal: Callable[[Any, Any], float] | None = None,
    observe: Callable[[Any], ArrayLike] | None = None,
    betas: Sequence[float] = (1,),
    batch: bool = False,
    **run: Unpack[Sampling],
) -> Samples:
    """Metropolis-Hastings, with one chain for each start. `draws` is shaped (chain, draw, ...).

    `propose(state, generator)` gives a next state. Unless it is symmetric, `log_proposal(a, b)` is the log-density of
    proposing b from a. `observe` gives the numbers to average, by default the state itself. `betas` that fall from 1
    temper the chains. With `batch`, `log_weight` and `propose` take an array of all the states at once.
    """
    functions = {"log_weight": log_weight, "propose": propose, "log_proposal": log_proposal, "observe": observe}
    return _Target(run.get("seed"), batch=batch, **functions).run(starts, run, betas=list(betas))


def gibbs(
    conditional: Callable[[Any, int, Generator], Any],
    starts: Sequence[Any],
    *,
    observe: Callable[[Any], ArrayLike] | None = None,
    **run: Unpack[Sampling],
) -> Samples:
    """Gibbs sampling of lists of sites. `conditional(state, site, generator)` draws one site given the rest."""
    states = [list(start) for start in starts]
    return _Target(run.get("seed"), conditional=conditional, observe=observe).run(states, run, sites=len(states[0]))


def anneal(
    log_weight: Callable[[Any], float],
    propose: Callable[[Any, Generator], Any],
    start: Any,
    *,
    steps: int = 100_000,
    betas: tuple[float, float] = (0.01, 100),
    seed: int | None = None,
) -> tuple[Any, float]:
    """The heaviest state met and its log-weight, as the inverse temperature rises from the first beta to the second."""
    target = _Target(seed, log_weight=log_weight, propose=propose)
    return _native.anneal(target, start, {"steps": steps, "betas": betas, "seed": target.seed, "threads": 1})
