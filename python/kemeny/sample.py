"""Markov chain Monte Carlo that runs until its diagnostics pass, or fails with the reason."""

from __future__ import annotations

import copy
import secrets
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import InputError
from ._figures import Record
from ._generated import sample as _built_in
from ._generated.functions import rasch
from ._generated.options import Sampling
from ._generated.sample import *  # noqa: F403
from ._results import Samples
from ._types import checked

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["anneal", "diagnose", "gibbs", "metropolis", "rasch", "rasch_responses"]
__all__ += _built_in.__all__

Generator = np.random.Generator
_UNCHANGING = {int, float, bool, str, np.float64, np.int64}


def rasch_responses(abilities: ArrayLike, difficulties: ArrayLike, *, seed: int | None = None) -> NDArray[np.int64]:
    """A simulated row of answers for each ability."""
    table: NDArray[np.int64] = rasch(abilities=np.ravel(abilities), difficulties=np.ravel(difficulties), seed=seed)
    return table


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
        if len(starts) < 2 or {"chains", "kernel", "output"} & run.keys():
            raise InputError("give at least two starts, far apart, and no chains, kernel or output")
        given = {"keep_draws": True, **checked(run, Sampling, **options), "seed": self.seed}
        samples = Samples(_native.sample_own(self, [copy.deepcopy(start) for start in starts], given))
        if samples.draws is not None:
            samples.draws = samples.draws.reshape(samples.draws.shape[:2] + self.figures(starts[0]).shape)
        return samples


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
    return _native.anneal(target, start, (betas[0], betas[1]), int(steps), target.seed)
