"""The size of a state space: exact where that is cheap, and otherwise an estimate."""

# Generated from crates/kemeny-commands. Change it there.

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from concurrent.futures import Executor
from typing import Any, Literal
from kemeny import _native, _results
from kemeny._types import Number, Path

__all__ = [
    "factor_graph",
    "hard_core",
    "knapsack",
    "margins",
    "potts",
]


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
    by_frequency: bool = False,
    ess: float = 2000,
    max_time: float | None = None,
    chains: int | None = None,
    sweeps: int | None = None,
    scan: Literal["systematic", "random"] = "systematic",
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.Count:
    """Count the ways of placing particles with no two of them neighbours, each particle weighing the fugacity.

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
    by_frequency
        Take one over the frequency of one state, which suits only a tiny space.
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
    return _native.run("count hard-core", _results.Count, (
        exact, method, tolerance, threads, seed, grid, graph, sheet, decimal, distinct_labels, separator, encoding,
        no_header, no_quotes, fugacity, by_frequency, ess, max_time, chains, sweeps, scan,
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
    ess: float = 2000,
    max_time: float | None = None,
    chains: int | None = None,
    sweeps: int | None = None,
    scan: Literal["systematic", "random"] = "systematic",
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.Count:
    """Find the partition function of a factor graph.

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
    return _native.run("count factor-graph", _results.Count, (
        exact, method, tolerance, threads, seed, model, evidence, given, sheet, decimal, distinct_labels, separator,
        encoding, no_header, no_quotes, ess, max_time, chains, sweeps, scan,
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
    ess: float = 2000,
    max_time: float | None = None,
    chains: int | None = None,
    sweeps: int | None = None,
    scan: Literal["systematic", "random"] = "systematic",
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.Count:
    """Find the partition function of Potts's model.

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
    return _native.run("count potts", _results.Count, (
        exact, method, tolerance, threads, seed, grid, graph, sheet, decimal, distinct_labels, separator, encoding,
        no_header, no_quotes, colours, coupling, field, ess, max_time, chains, sweeps, scan,
    ), executor)


def margins(
    table: Any,
    *,
    group: str | Iterable[Hashable] | None = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distinct_labels: bool = False,
    separator: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    no_quotes: bool = False,
    by_frequency: bool = False,
    ess: float = 2000,
    max_time: float | None = None,
    chains: int | None = None,
    sweeps: int | None = None,
    scan: Literal["systematic", "random"] = "systematic",
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.Count:
    """Count the tables of zeros and ones with the same row and column sums.

    Parameters
    ----------
    table
        The observed table of zeros and ones. Give a file, an array or a frame, in which NaN or None is a missing
        answer.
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
    by_frequency
        Take one over the frequency of one state, which suits only a tiny space.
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
    return _native.run("count margins", _results.Count, (
        exact, method, tolerance, threads, seed, table, group, sheet, decimal, distinct_labels, separator, encoding,
        no_header, no_quotes, by_frequency, ess, max_time, chains, sweeps, scan,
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
    by_frequency: bool = False,
    ess: float = 2000,
    max_time: float | None = None,
    chains: int | None = None,
    sweeps: int | None = None,
    scan: Literal["systematic", "random"] = "systematic",
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.Count:
    """Count the loads of a knapsack, or with beta= find their partition function.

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
    by_frequency
        Take one over the frequency of one state, which suits only a tiny space.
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
    return _native.run("count knapsack", _results.Count, (
        exact, method, tolerance, threads, seed, items, capacity, beta, sheet, decimal, distinct_labels, separator,
        encoding, no_header, no_quotes, by_frequency, ess, max_time, chains, sweeps, scan,
    ), executor)
