"""The size of a state space: exact where that is cheap, and otherwise an estimate with a standard error."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _instances
from ._options import Counting, Path, checked
from ._results import Count
from .sample import _sample

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _run(model: str, run: Counting, **instance: Any) -> Count:
    return Count(_sample(model, checked(run, Counting, count=True, **instance))._answer)


def hard_core(
    grid: str | tuple[int, int] | None = None, *, graph: Any = None, fugacity: Any = 1, **run: Unpack[Counting]
) -> Count:
    """The ways of placing particles with no two of them neighbours, each particle weighing `fugacity`."""
    return _run("hard-core", run, **_instances.sites(grid, graph), fugacity=fugacity)


def factor_graph(
    model: _instances.Factors | Path | Any, *, evidence: Mapping[Any, Any] | Path | None = None, **run: Unpack[Counting]
) -> Count:
    """The partition function of a model, as for `sample.factor_graph`."""
    return _run("factor-graph", run, **_instances.factors(model, evidence))


def potts(
    grid: str | tuple[int, int] | None = None,
    *,
    graph: Any = None,
    colours: int = 2,
    coupling: float,
    field: float = 0,
    **run: Unpack[Counting],
) -> Count:
    """The partition function of Potts's model, as for `sample.potts`."""
    return _run("potts", run, **_instances.sites(grid, graph), colours=colours, coupling=coupling, field=field)


def margins(table: Any, **run: Unpack[Counting]) -> Count:
    """The tables of zeros and ones with this one's row and column sums."""
    return _run("margins", run, **_instances.table(table), statistic="s2")


def knapsack(items: Any, capacity: Any = None, *, beta: float | None = None, **run: Unpack[Counting]) -> Count:
    """The loads within a capacity; with `beta`, the sum over them of exp(beta * value)."""
    return _run("knapsack", run, **_instances.items(items, capacity), beta=beta)
