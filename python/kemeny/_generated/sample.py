"""The built-in samplers."""

# Generated from crates/kemeny-commands. Change it there.

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import Executor
from typing import Any, Literal
from numpy.typing import NDArray
from kemeny import _native, _results
from kemeny._types import Number, Path, Values

__all__ = [
    "density",
    "factor_graph",
    "hard_core",
    "knapsack",
    "margins",
    "potts",
    "weights",
]


def weights(
    weights: Values,
    *,
    proposal: Any | None = None,
    neighbours: Any | None = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distinct_labels: bool = False,
    separator: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    no_quotes: bool = False,
    ess: float = 2000,
    max_time: float | None = None,
    chains: int | None = None,
    sweeps: int | None = None,
    scan: Literal["systematic", "random"] = "systematic",
    output: Path | None = None,
    keep_draws: bool = False,
    kernel: Path | None = None,
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.Samples:
    """Sample states in proportion to their weights, by Metropolis-Hastings.

    Parameters
    ----------
    weights
        A weight for each state. Give a mapping by label, a sequence in order, or a file.
    proposal
        Propose by a step of this chain. Default: any state.
    neighbours
        Propose a neighbour in this graph. Give a file, a networkx graph, a matrix, or a list of pairs.
    sheet
        The sheet of a workbook.
    decimal
        The decimal mark, where the numbers leave it open: point or comma.
    distinct_labels
        Labels that differ only in letter case are different states.
    separator
        What stands between cells: one mark such as ; or |, tab or space. Default: told from the first rows.
    encoding
        The encoding of text, such as utf-8, utf-16, latin1 or shift_jis. Default: told from the first megabyte.
    no_header
        The first row is data, and columns go by their numbers, from 1.
    no_quotes
        Quotation marks are data, and do not enclose cells.
    ess
        The effective draws that every figure needs. Default: 2000.
    max_time
        The seconds after which the run ends. Default: 60, or no limit with sweeps=.
    chains
        How many chains.
    sweeps
        Fix the sweeps of each chain, half of them burn-in; the diagnostics then only report.
    scan
        The order in which sites are updated: systematic or random. Default: systematic.
    output
        Save one draw from each batch of sweeps, as the rows chain,sweep,....
    keep_draws
        Keep those draws in the result.
    kernel
        Write the exact transition matrix of one sweep, for up to 2,000 states.
    exact
        Compute in fractions, which JSON gives as strings such as "7/8".
    method
        Force a method: elimination, iteration or exact. Default: by predicted cost.
    tolerance
        The relative error that iteration must prove for every figure. Default: 1e-6.
    threads
        How many threads to use; results do not depend on it. Default: one a core.
    seed
        The seed of anything random. Default: drawn, and reported.
    executor
        Shares the work out, and gives the result that this process would.
    """
    return _native.run("sample weights", _results.Samples, (
        exact, method, tolerance, threads, seed, weights, proposal, neighbours, sheet, decimal, distinct_labels,
        separator, encoding, no_header, no_quotes, ess, max_time, chains, sweeps, scan, output, keep_draws, kernel,
    ), executor)


def density(
    formula: str,
    *,
    over: Mapping[str, tuple[Any, Any]] | None = None,
    observe: str | Iterable[str] | None = None,
    log: bool = False,
    ess: float = 2000,
    max_time: float | None = None,
    chains: int | None = None,
    sweeps: int | None = None,
    scan: Literal["systematic", "random"] = "systematic",
    output: Path | None = None,
    keep_draws: bool = False,
    kernel: Path | None = None,
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.Samples:
    """Sample real variables whose density is a formula.

    Parameters
    ----------
    formula
        The density, up to a constant factor.
    over
        A variable and its range, whose ends may be -inf and inf. Give a dict from each variable to its low and high
        end. Default: x=-inf:inf.
    observe
        A formula whose mean is wanted, or a condition whose chance is. The estimates are a list in this order.
        Default: the variables.
    log
        The formula is the logarithm of the density.
    ess
        The effective draws that every figure needs. Default: 2000.
    max_time
        The seconds after which the run ends. Default: 60, or no limit with sweeps=.
    chains
        How many chains.
    sweeps
        Fix the sweeps of each chain, half of them burn-in; the diagnostics then only report.
    scan
        The order in which sites are updated: systematic or random. Default: systematic.
    output
        Save one draw from each batch of sweeps, as the rows chain,sweep,....
    keep_draws
        Keep those draws in the result.
    kernel
        Write the exact transition matrix of one sweep, for up to 2,000 states.
    exact
        Compute in fractions, which JSON gives as strings such as "7/8".
    method
        Force a method: elimination, iteration or exact. Default: by predicted cost.
    tolerance
        The relative error that iteration must prove for every figure. Default: 1e-6.
    threads
        How many threads to use; results do not depend on it. Default: one a core.
    seed
        The seed of anything random. Default: drawn, and reported.
    executor
        Shares the work out, and gives the result that this process would.
    """
    return _native.run("sample density", _results.Samples, (
        exact, method, tolerance, threads, seed, formula, over, observe, log, ess, max_time, chains, sweeps, scan,
        output, keep_draws, kernel,
    ), executor)


def hard_core(
    grid: str | Iterable[Any] | None = None,
    *,
    graph: Any | None = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distinct_labels: bool = False,
    separator: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    no_quotes: bool = False,
    fugacity: Number = 1,
    perfect: bool = False,
    ess: float = 2000,
    max_time: float | None = None,
    chains: int | None = None,
    sweeps: int | None = None,
    scan: Literal["systematic", "random"] = "systematic",
    output: Path | None = None,
    keep_draws: bool = False,
    kernel: Path | None = None,
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.Samples:
    """Sample particles on a graph, no two of them neighbours.

    Parameters
    ----------
    grid
        A grid with so many rows and columns. The parts may be given as a sequence.
    graph
        Any graph, as an edge list or an adjacency matrix. Give a file, a networkx graph, a matrix, or a list of
        pairs.
    sheet
        The sheet of a workbook.
    decimal
        The decimal mark, where the numbers leave it open: point or comma.
    distinct_labels
        Labels that differ only in letter case are different states.
    separator
        What stands between cells: one mark such as ; or |, tab or space. Default: told from the first rows.
    encoding
        The encoding of text, such as utf-8, utf-16, latin1 or shift_jis. Default: told from the first megabyte.
    no_header
        The first row is data, and columns go by their numbers, from 1.
    no_quotes
        Quotation marks are data, and do not enclose cells.
    fugacity
        The weight of each particle. Default: 1.
    perfect
        Make exact independent draws, by coupling from the past.
    ess
        The effective draws that every figure needs. Default: 2000.
    max_time
        The seconds after which the run ends. Default: 60, or no limit with sweeps=.
    chains
        How many chains.
    sweeps
        Fix the sweeps of each chain, half of them burn-in; the diagnostics then only report.
    scan
        The order in which sites are updated: systematic or random. Default: systematic.
    output
        Save one draw from each batch of sweeps, as the rows chain,sweep,....
    keep_draws
        Keep those draws in the result.
    kernel
        Write the exact transition matrix of one sweep, for up to 2,000 states.
    exact
        Compute in fractions, which JSON gives as strings such as "7/8".
    method
        Force a method: elimination, iteration or exact. Default: by predicted cost.
    tolerance
        The relative error that iteration must prove for every figure. Default: 1e-6.
    threads
        How many threads to use; results do not depend on it. Default: one a core.
    seed
        The seed of anything random. Default: drawn, and reported.
    executor
        Shares the work out, and gives the result that this process would.
    """
    return _native.run("sample hard-core", _results.Samples, (
        exact, method, tolerance, threads, seed, grid, graph, sheet, decimal, distinct_labels, separator, encoding,
        no_header, no_quotes, fugacity, perfect, ess, max_time, chains, sweeps, scan, output, keep_draws, kernel,
    ), executor)


def factor_graph(
    model: Any,
    *,
    evidence: Path | Mapping[Any, Any] | None = None,
    given: Mapping[Any, Any] | None = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distinct_labels: bool = False,
    separator: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    no_quotes: bool = False,
    moves: Literal["exact", "block", "sites", "tempering"] | None = None,
    ess: float = 2000,
    max_time: float | None = None,
    chains: int | None = None,
    sweeps: int | None = None,
    scan: Literal["systematic", "random"] = "systematic",
    output: Path | None = None,
    keep_draws: bool = False,
    kernel: Path | None = None,
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.Samples:
    """Find the law of each variable of a factor graph, exactly where elimination can afford that.

    Parameters
    ----------
    model
        A file in the UAI format, or a table with a column for each variable and one of probabilities or weights. It
        may also be a frame, a dict of columns, or pairs of some variables' numbers and an array with an axis for
        each.
    evidence
        The observed values, in the UAI format. It may also be a dict from variables to their values.
    given
        An observed value. Give a dict from names to values.
    sheet
        The sheet of a workbook.
    decimal
        The decimal mark, where the numbers leave it open: point or comma.
    distinct_labels
        Labels that differ only in letter case are different states.
    separator
        What stands between cells: one mark such as ; or |, tab or space. Default: told from the first rows.
    encoding
        The encoding of text, such as utf-8, utf-16, latin1 or shift_jis. Default: told from the first megabyte.
    no_header
        The first row is data, and columns go by their numbers, from 1.
    no_quotes
        Quotation marks are data, and do not enclose cells.
    moves
        exact, block, sites or tempering. Default: exact where affordable, else sites unless they stick.
    ess
        The effective draws that every figure needs. Default: 2000.
    max_time
        The seconds after which the run ends. Default: 60, or no limit with sweeps=.
    chains
        How many chains.
    sweeps
        Fix the sweeps of each chain, half of them burn-in; the diagnostics then only report.
    scan
        The order in which sites are updated: systematic or random. Default: systematic.
    output
        Save one draw from each batch of sweeps, as the rows chain,sweep,....
    keep_draws
        Keep those draws in the result.
    kernel
        Write the exact transition matrix of one sweep, for up to 2,000 states.
    exact
        Compute in fractions, which JSON gives as strings such as "7/8".
    method
        Force a method: elimination, iteration or exact. Default: by predicted cost.
    tolerance
        The relative error that iteration must prove for every figure. Default: 1e-6.
    threads
        How many threads to use; results do not depend on it. Default: one a core.
    seed
        The seed of anything random. Default: drawn, and reported.
    executor
        Shares the work out, and gives the result that this process would.
    """
    return _native.run("sample factor-graph", _results.Samples, (
        exact, method, tolerance, threads, seed, model, evidence, given, sheet, decimal, distinct_labels, separator,
        encoding, no_header, no_quotes, moves, ess, max_time, chains, sweeps, scan, output, keep_draws, kernel,
    ), executor)


def potts(
    grid: str | Iterable[Any] | None = None,
    *,
    graph: Any | None = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distinct_labels: bool = False,
    separator: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    no_quotes: bool = False,
    colours: int = 2,
    coupling: float,
    field: float = 0,
    moves: Literal["exact", "block", "sites", "tempering"] | None = None,
    ess: float = 2000,
    max_time: float | None = None,
    chains: int | None = None,
    sweeps: int | None = None,
    scan: Literal["systematic", "random"] = "systematic",
    output: Path | None = None,
    keep_draws: bool = False,
    kernel: Path | None = None,
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.Samples:
    """Find the law of each site's colour in Potts's model.

    Parameters
    ----------
    grid
        A grid with so many rows and columns. The parts may be given as a sequence.
    graph
        Any graph, as an edge list or an adjacency matrix. Give a file, a networkx graph, a matrix, or a list of
        pairs.
    sheet
        The sheet of a workbook.
    decimal
        The decimal mark, where the numbers leave it open: point or comma.
    distinct_labels
        Labels that differ only in letter case are different states.
    separator
        What stands between cells: one mark such as ; or |, tab or space. Default: told from the first rows.
    encoding
        The encoding of text, such as utf-8, utf-16, latin1 or shift_jis. Default: told from the first megabyte.
    no_header
        The first row is data, and columns go by their numbers, from 1.
    no_quotes
        Quotation marks are data, and do not enclose cells.
    colours
        How many colours there are. Default: 2.
    coupling
        What each pair of equal neighbours adds to the log-weight; -inf forbids them.
    field
        What each site of colour 0 adds to the log-weight. Default: 0.
    moves
        exact, block, sites or tempering. Default: exact where affordable, else sites unless they stick.
    ess
        The effective draws that every figure needs. Default: 2000.
    max_time
        The seconds after which the run ends. Default: 60, or no limit with sweeps=.
    chains
        How many chains.
    sweeps
        Fix the sweeps of each chain, half of them burn-in; the diagnostics then only report.
    scan
        The order in which sites are updated: systematic or random. Default: systematic.
    output
        Save one draw from each batch of sweeps, as the rows chain,sweep,....
    keep_draws
        Keep those draws in the result.
    kernel
        Write the exact transition matrix of one sweep, for up to 2,000 states.
    exact
        Compute in fractions, which JSON gives as strings such as "7/8".
    method
        Force a method: elimination, iteration or exact. Default: by predicted cost.
    tolerance
        The relative error that iteration must prove for every figure. Default: 1e-6.
    threads
        How many threads to use; results do not depend on it. Default: one a core.
    seed
        The seed of anything random. Default: drawn, and reported.
    executor
        Shares the work out, and gives the result that this process would.
    """
    return _native.run("sample potts", _results.Samples, (
        exact, method, tolerance, threads, seed, grid, graph, sheet, decimal, distinct_labels, separator, encoding,
        no_header, no_quotes, colours, coupling, field, moves, ess, max_time, chains, sweeps, scan, output,
        keep_draws, kernel,
    ), executor)


def margins(
    table: Any,
    statistic: str | Callable[[NDArray[Any]], float] = "s2",
    *,
    group: str | Iterable[Hashable] | None = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distinct_labels: bool = False,
    separator: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    no_quotes: bool = False,
    switches: bool = False,
    ess: float = 2000,
    max_time: float | None = None,
    chains: int | None = None,
    sweeps: int | None = None,
    scan: Literal["systematic", "random"] = "systematic",
    output: Path | None = None,
    keep_draws: bool = False,
    kernel: Path | None = None,
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.Samples:
    """Test a table of zeros and ones against others with the same row and column sums.

    Parameters
    ----------
    table
        The observed table of zeros and ones. Give a file, an array or a frame, in which NaN or None is a missing
        answer.
    statistic
        s2, c-score, checkerboards, combinations, nodf, local-dependence or subgroup. It may also be a function of
        the table, whose high values are extreme. Default: s2.
    group
        The column that puts each row in one of two groups, and so is no part of the table. For an array or a frame,
        give each row's group.
    sheet
        The sheet of a workbook.
    decimal
        The decimal mark, where the numbers leave it open: point or comma.
    distinct_labels
        Labels that differ only in letter case are different states.
    separator
        What stands between cells: one mark such as ; or |, tab or space. Default: told from the first rows.
    encoding
        The encoding of text, such as utf-8, utf-16, latin1 or shift_jis. Default: told from the first megabyte.
    no_header
        The first row is data, and columns go by their numbers, from 1.
    no_quotes
        Quotation marks are data, and do not enclose cells.
    switches
        Move by 2 by 2 switches, and not by curveball trades.
    ess
        The effective draws that every figure needs. Default: 2000.
    max_time
        The seconds after which the run ends. Default: 60, or no limit with sweeps=.
    chains
        How many chains.
    sweeps
        Fix the sweeps of each chain, half of them burn-in; the diagnostics then only report.
    scan
        The order in which sites are updated: systematic or random. Default: systematic.
    output
        Save one draw from each batch of sweeps, as the rows chain,sweep,....
    keep_draws
        Keep those draws in the result.
    kernel
        Write the exact transition matrix of one sweep, for up to 2,000 states.
    exact
        Compute in fractions, which JSON gives as strings such as "7/8".
    method
        Force a method: elimination, iteration or exact. Default: by predicted cost.
    tolerance
        The relative error that iteration must prove for every figure. Default: 1e-6.
    threads
        How many threads to use; results do not depend on it. Default: one a core.
    seed
        The seed of anything random. Default: drawn, and reported.
    executor
        Shares the work out, and gives the result that this process would.
    """
    return _native.run("sample margins", _results.Samples, (
        exact, method, tolerance, threads, seed, table, group, sheet, decimal, distinct_labels, separator, encoding,
        no_header, no_quotes, statistic, switches, ess, max_time, chains, sweeps, scan, output, keep_draws, kernel,
    ), executor)


def knapsack(
    items: Any,
    capacity: Number | None = None,
    *,
    beta: float | None = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distinct_labels: bool = False,
    separator: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    no_quotes: bool = False,
    ess: float = 2000,
    max_time: float | None = None,
    chains: int | None = None,
    sweeps: int | None = None,
    scan: Literal["systematic", "random"] = "systematic",
    output: Path | None = None,
    keep_draws: bool = False,
    kernel: Path | None = None,
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.Samples:
    """Find the best load of a knapsack, and with beta= the mean value of a load.

    Parameters
    ----------
    items
        The columns weight and value, or a line with the count and the capacity and then each value and weight. Give
        a file, a frame, or a dict of columns.
    capacity
        The most that a load may weigh, unless the file says.
    beta
        Weigh each load by exp(beta * value).
    sheet
        The sheet of a workbook.
    decimal
        The decimal mark, where the numbers leave it open: point or comma.
    distinct_labels
        Labels that differ only in letter case are different states.
    separator
        What stands between cells: one mark such as ; or |, tab or space. Default: told from the first rows.
    encoding
        The encoding of text, such as utf-8, utf-16, latin1 or shift_jis. Default: told from the first megabyte.
    no_header
        The first row is data, and columns go by their numbers, from 1.
    no_quotes
        Quotation marks are data, and do not enclose cells.
    ess
        The effective draws that every figure needs. Default: 2000.
    max_time
        The seconds after which the run ends. Default: 60, or no limit with sweeps=.
    chains
        How many chains.
    sweeps
        Fix the sweeps of each chain, half of them burn-in; the diagnostics then only report.
    scan
        The order in which sites are updated: systematic or random. Default: systematic.
    output
        Save one draw from each batch of sweeps, as the rows chain,sweep,....
    keep_draws
        Keep those draws in the result.
    kernel
        Write the exact transition matrix of one sweep, for up to 2,000 states.
    exact
        Compute in fractions, which JSON gives as strings such as "7/8".
    method
        Force a method: elimination, iteration or exact. Default: by predicted cost.
    tolerance
        The relative error that iteration must prove for every figure. Default: 1e-6.
    threads
        How many threads to use; results do not depend on it. Default: one a core.
    seed
        The seed of anything random. Default: drawn, and reported.
    executor
        Shares the work out, and gives the result that this process would.
    """
    return _native.run("sample knapsack", _results.Samples, (
        exact, method, tolerance, threads, seed, items, capacity, beta, sheet, decimal, distinct_labels, separator,
        encoding, no_header, no_quotes, ess, max_time, chains, sweeps, scan, output, keep_draws, kernel,
    ), executor)
