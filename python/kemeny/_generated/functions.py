"""The commands that take no chain."""

# Generated from crates/kemeny-commands. Change it there.

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from concurrent.futures import Executor
from typing import Any, Literal
from kemeny import _fit, _native, _results
from kemeny._types import Number, Path, States, Values

__all__ = [
    "birth_death",
    "branching",
    "check",
    "distance",
    "fit",
    "integrate",
    "models",
    "price",
    "rasch",
    "walk",
]


def fit(
    data: Any,
    *,
    level: float = 0.95,
    prior: float = 0,
    dead_ends: Literal["absorb", "restart", "drop"] | None = None,
    unseen: Literal["possible", "impossible"] = "possible",
    weighting: Literal["repeats", "survey"] | None = None,
    output: Path | None = None,
    state: Hashable | None = None,
    id: Hashable | None = None,
    id_scope: Literal["file", "group"] | None = None,
    time: Hashable | None = None,
    group: Hashable | None = None,
    weight: Hashable | None = None,
    wide: bool = False,
    columns: str | None = None,
    lines: bool = False,
    letters: bool = False,
    path: Hashable | None = None,
    converted: Hashable | None = None,
    lost: Hashable | None = None,
    counts: bool = False,
    transpose: bool = False,
    from_column: Hashable | None = None,
    to_column: Hashable | None = None,
    totals: Literal["keep", "drop"] | None = None,
    cut: float | Iterable[float] | None = None,
    labels: States | None = None,
    missing: States | None = None,
    step: Hashable | None = None,
    ties: Literal["file", "reverse", "once"] | None = None,
    date_format: str | None = None,
    order: int | None = None,
    max_order: int | None = None,
    lag: int | None = None,
    by_time: bool = False,
    ends: Literal["add", "ignore"] | None = None,
    absorbing: States | None = None,
    states: States | None = None,
    weights: float | Iterable[float] | None = None,
    groups: States | None = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distinct_labels: bool = False,
    separator: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    no_quotes: bool = False,
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _fit.Fit:
    """Estimate a chain from data, with intervals and tests.

    Parameters
    ----------
    data
        CSV, TSV, xlsx, Parquet or text, perhaps compressed, a folder of Parquet files, or - for stdin. It may also
        be a sequence of states, a list or 2-D array of sequences, a pandas, Polars or Arrow table, or a list of
        tables. A fit also takes a Dask frame or `Counts`.
    level
        The level of the intervals. Default: 0.95.
    prior
        A count to add to every cell, as a symmetric Dirichlet prior. Default: 0.
    dead_ends
        What happens in a state that was never left: absorb, restart or drop.
    unseen
        Whether a transition that was never seen is possible, which intervals then allow for, or impossible.
        Default: possible.
    weighting
        What a weight stands for: repeats, or survey. Default: repeats if all are whole numbers.
    output
        Save the chain; .json keeps its counts, from which other commands give intervals.
    state
        A row is an event, whose state is in this column. Default: state, or a lone column.
    id
        The column that tells sequences apart. Default: id.
    id_scope
        Ids start again in each file or in each group, so that the same id there is another subject.
    time
        The column that orders events. Default: time, timestamp, datetime or date, or else the file's order.
    group
        The column of groups to compare. Default: group.
    weight
        The column that says how often a row counts.
    wide
        A row is a sequence.
    columns
        The columns of that sequence.
    lines
        A line is a sequence, split at commas if the file has any and otherwise at white space.
    letters
        A line is a sequence of letters.
    path
        A row is a journey such as a > b > c, in this column.
    converted
        The column of how many such journeys converted.
    lost
        The column of how many did not.
    counts
        The file is a matrix or edge list of counts.
    transpose
        In those counts, columns are the state left.
    from_column
        In a list of counts, the column of the state left. Default: from, or source.
    to_column
        In a list of counts, the column of the state entered. Default: to, or target.
    totals
        In a matrix of counts, whether a last row and column of sums are a state to keep, or totals to drop.
    cut
        Bin numbers at these values; one on a cut goes up.
    labels
        The names of the bins.
    missing
        The cells that, like an empty one, break a sequence. Default: `NA,NaN,nan,<NA>,NaT`.
    step
        The gap that makes a step, such as 1d, 1month or 5; other gaps break a sequence. With any, none does. For
        data without times, it names the step.
    ties
        Events at one time follow the order of the file, or its reverse; with once, a repeated record counts once.
    date_format
        The spelling of the times, such as '%d/%m/%Y'.
    order
        How many past states the next one depends on. Default: 1, or that of the chain to be scored.
    max_order
        The highest order that a fit's AIC and BIC compare. Default: one above order=.
    lag
        How many observations make one step. Default: 1, or that of the chain to be scored.
    by_time
        Let a fit also estimate the step into each time.
    ends
        What a sequence's end means: add gives it the states (start) and (end), and ignore says only its record
        stops.
    absorbing
        A state that is never left, after which records are left out. Give one or several.
    states
        All the states, in order; any other is an error.
    weights
        How often each plain sequence counts.
    groups
        The group of each plain sequence. Give one or several.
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
    return _fit.fit(locals())


def distance(
    first: Values,
    second: Values,
    *,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distinct_labels: bool = False,
    separator: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    no_quotes: bool = False,
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> Any:
    """Find the total variation distance between two laws.

    Parameters
    ----------
    first
        One law, with a probability for each state. Give a mapping by label, a sequence in order, or a file.
    second
        The other law. Give a mapping by label, a sequence in order, or a file.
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
    return _native.run("distance", _results.Distance, (
        exact, method, tolerance, threads, seed, first, second, sheet, decimal, distinct_labels, separator,
        encoding, no_header, no_quotes,
    ), executor).distance


def models(
    *,
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.Models:
    """List the named chains.

    Parameters
    ----------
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
    return _native.run("models", _results.Models, (
        exact, method, tolerance, threads, seed,
    ), executor)


def check(
    model: Path,
    properties: Path | None = None,
    *,
    property: str | Iterable[str] | None = None,
    set: Mapping[Any, Any] | None = None,
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.Checked:
    """Build a PRISM model, and answer its properties.

    Parameters
    ----------
    model
        The file of a dtmc in the PRISM language.
    properties
        A file of properties.
    property
        A property, such as `P=? [ F "full" ]`.
    set
        The model's constants. Give a dict from names to values.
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
    return _native.run("check", _results.Checked, (
        exact, method, tolerance, threads, seed, model, properties, property, set,
    ), executor)


def rasch(
    table: Any | None = None,
    *,
    abilities: float | Iterable[float] | None = None,
    difficulties: float | Iterable[float] | None = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distinct_labels: bool = False,
    separator: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    no_quotes: bool = False,
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> Any:
    """Fit the difficulties of Rasch's model to a table of answers, or simulate such a table.

    Parameters
    ----------
    table
        A row of zeros and ones for each person, with a blank or NA for an answer that is missing. Give a file, an
        array or a frame, in which NaN or None is a missing answer.
    abilities
        Simulate a row of answers for each of these abilities.
    difficulties
        Give those rows an item for each of these difficulties.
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
    return _native.run("rasch", _results.Rasch, (
        exact, method, tolerance, threads, seed, table, abilities, difficulties, sheet, decimal, distinct_labels,
        separator, encoding, no_header, no_quotes,
    ), executor)


def branching(
    offspring: str | Iterable[Any],
    *,
    generations: int | None = None,
    founders: int = 1,
    horizon: int | None = None,
    paths: int | None = None,
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.Branching:
    """Find whether a family dies out.

    Parameters
    ----------
    offspring
        The chances of 0, 1, ... children, poisson:MEAN, geometric:P0, binomial:N,P, or family sizes as
        observed:2,0,1. The parts may be given as a sequence.
    generations
        Follow so many generations, up to 1e6.
    founders
        The size of generation 0. Default: 1.
    horizon
        Give the laws of the last generation's size and of the total progeny, up to this size of at most 1,000.
    paths
        Simulate so many paths.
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
    return _native.run("branching", _results.Branching, (
        exact, method, tolerance, threads, seed, offspring, generations, founders, horizon, paths,
    ), executor)


def walk(
    dimension: int = 1,
    *,
    up: Number | None = None,
    steps: int | None = None,
    point: int | Iterable[int] | None = None,
    law: bool = False,
    target: int | None = None,
    between: str | Iterable[Any] | None = None,
    paths: int | None = None,
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.Walk:
    """Find whether and when a random walk comes back.

    Parameters
    ----------
    dimension
        The number of coordinates. Default: 1.
    up
        In one dimension, the chance of a step up. Default: 1/2.
    steps
        Give the chance of being at the origin after so many steps.
    point
        Give the chance of being at this point then.
    law
        In one dimension, give the chance of every point then.
    target
        In one dimension, give the first passage to this level.
    between
        In one dimension, give the exit from this interval. The parts may be given as a sequence.
    paths
        Simulate so many paths.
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
    return _native.run("walk", _results.Walk, (
        exact, method, tolerance, threads, seed, dimension, up, steps, point, law, target, between, paths,
    ), executor)


def birth_death(
    up: Number | Callable[[int], Any],
    down: Number | Callable[[int], Any],
    *,
    states: int = 20,
    between: str | Iterable[Any] | None = None,
    start: int | None = None,
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.BirthDeath:
    """Find the long run of a chain on 0, 1, 2, ... that moves one step at a time.

    Parameters
    ----------
    up
        The chance of a step up, as a formula in k. It may also be a function, which proves no recurrence.
    down
        The chance of a step down, which is 0 at k = 0. It may also be a function, which proves no recurrence.
    states
        How many leading states to list. Default: 20.
    between
        Give the exit from this interval. The parts may be given as a sequence.
    start
        The state within that interval to start in.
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
    return _native.run("birth-death", _results.BirthDeath, (
        exact, method, tolerance, threads, seed, up, down, states, between, start,
    ), executor)


def price(
    *,
    spot: Number | None = None,
    strike: Number | None = None,
    steps: int,
    up_factor: Number | None = None,
    down_factor: Number | None = None,
    sigma: float | None = None,
    drift: float | None = None,
    history: Any | None = None,
    column: str = "close",
    time: Hashable | None = None,
    date_format: str | None = None,
    implied: Number | None = None,
    rate: Number = 0,
    up: Number | None = None,
    law: bool = False,
    path: str | None = None,
    paths: int | None = None,
    sheet: str | None = None,
    decimal: Literal["point", "comma"] | None = None,
    distinct_labels: bool = False,
    separator: str | None = None,
    encoding: str | None = None,
    no_header: bool = False,
    no_quotes: bool = False,
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.Price:
    """Price European options on a binomial tree.

    Parameters
    ----------
    spot
        The price now. Default: the latest of the history.
    strike
        The options' strike.
    steps
        The steps until expiry.
    up_factor
        The factor of a rise.
    down_factor
        The factor of a fall.
    sigma
        Take exp(sigma - drift) and exp(-sigma - drift) as the factors.
    drift
        The drift for sigma= or implied=. Default: 0.
    history
        Take sigma and the drift from past prices, which have dates or are oldest first.It is a file, a frame, a
        series or a list.
    column
        The column of those prices in a file. Default: close.
    time
        The column of their dates. Default: the first that has dates.
    date_format
        The spelling of those dates, such as '%d/%m/%Y'.
    implied
        Take the sigma at which the call has this price.
    rate
        Simple interest for each step. Default: 0.
    up
        The real-world chance of a rise, for law=True, path= and paths=. Default: 1/2.
    law
        Give the law of the final price.
    path
        Give the chance of these moves.
    paths
        Simulate so many paths.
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
    return _native.run("price", _results.Price, (
        exact, method, tolerance, threads, seed, spot, strike, steps, up_factor, down_factor, sigma, drift, history,
        column, time, date_format, implied, rate, up, law, path, paths, sheet, decimal, distinct_labels, separator,
        encoding, no_header, no_quotes,
    ), executor)


def integrate(
    function: str | Callable[..., Any],
    *,
    over: Mapping[str, tuple[Any, Any]] | None = None,
    draws: int = 1000000,
    hit_or_miss: bool = False,
    height: float | None = None,
    exact: bool = False,
    method: Literal["elimination", "iteration", "exact"] | None = None,
    tolerance: float | None = None,
    threads: int | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
) -> _results.Integral:
    """Estimate an integral over a box, whose sides may be infinite.

    Parameters
    ----------
    function
        The function. Give a formula, or a function that takes an array for each variable.
    over
        A variable and its range, whose ends may be -inf and inf. Give a dict from each variable to its low and high
        end. Default: x=0:1.
    draws
        How many points. Default: 1000000.
    hit_or_miss
        Count the points under the function, which must lie from 0 to the height.
    height
        The height of the box for hit_or_miss=True. Default: 1.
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
    return _native.run("integrate", _results.Integral, (
        exact, method, tolerance, threads, seed, function, over, draws, hit_or_miss, height,
    ), executor)
