"""The keyword arguments of the calls that are not commands."""

# Generated from crates/kemeny-commands. Change it there.

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Literal, TypedDict
from kemeny._types import Path, States


class Settings(TypedDict, total=False):
    """The options of every command.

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
    """

    exact: bool | None
    method: Literal["elimination", "iteration", "exact"] | None
    tolerance: float | None
    threads: int | None
    seed: int | None


class Rules(TypedDict, total=False):
    """What a matrix's numbers mean.

    normalize
        Entries are weights or counts: divide each row by its sum.
    transpose
        Columns are the state left.
    undirected
        Each edge goes both ways.
    dead_ends
        What happens in a state with no way out: absorb (stay), restart (jump to any state) or drop (remove it).
    exact
        Compute in fractions, which JSON gives as strings such as "7/8".
    """

    normalize: bool | None
    transpose: bool | None
    undirected: bool | None
    dead_ends: Literal["absorb", "restart", "drop"] | None
    exact: bool | None


class Reading(TypedDict, total=False):
    """How a chain is read.

    set
        A model's parameters, or a PRISM file's constants. Give a dict from names to values.
    normalize
        Entries are weights or counts: divide each row by its sum.
    transpose
        Columns are the state left.
    undirected
        Each edge goes both ways.
    dead_ends
        What happens in a state with no way out: absorb (stay), restart (jump to any state) or drop (remove it).
    layout
        What an ambiguous table is: edges, or a matrix with labels on both sides, the top, the left, or bare.
    totals
        Whether a last row and column that hold the sums of the others are a state to keep, or totals to drop.
    from_column
        In an edge list, the column of the state left. Default: from, or source.
    to_column
        In an edge list, the column of the state entered. Default: to, or target.
    weight_column
        In an edge list, the column of numbers. Default: probability, weight or count.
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
    """

    set: Mapping[Any, Any] | None
    normalize: bool | None
    transpose: bool | None
    undirected: bool | None
    dead_ends: Literal["absorb", "restart", "drop"] | None
    layout: Literal["edges", "both", "top", "left", "bare"] | None
    totals: Literal["keep", "drop"] | None
    from_column: Hashable | None
    to_column: Hashable | None
    weight_column: Hashable | None
    sheet: str | None
    decimal: Literal["point", "comma"] | None
    distinct_labels: bool | None
    separator: str | None
    encoding: str | None
    no_header: bool | None
    no_quotes: bool | None
    exact: bool | None


class DataOptions(TypedDict, total=False):
    """How data is laid out, and what is counted in it.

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
    threads
        How many threads to use; results do not depend on it. Default: one a core.
    """

    state: Hashable | None
    id: Hashable | None
    id_scope: Literal["file", "group"] | None
    time: Hashable | None
    group: Hashable | None
    weight: Hashable | None
    wide: bool | None
    columns: str | None
    lines: bool | None
    letters: bool | None
    path: Hashable | None
    converted: Hashable | None
    lost: Hashable | None
    counts: bool | None
    transpose: bool | None
    from_column: Hashable | None
    to_column: Hashable | None
    totals: Literal["keep", "drop"] | None
    cut: float | Iterable[float] | None
    labels: States | None
    missing: States | None
    step: Hashable | None
    ties: Literal["file", "reverse", "once"] | None
    date_format: str | None
    order: int | None
    max_order: int | None
    lag: int | None
    by_time: bool | None
    ends: Literal["add", "ignore"] | None
    absorbing: States | None
    states: States | None
    weights: float | Iterable[float] | None
    groups: States | None
    sheet: str | None
    decimal: Literal["point", "comma"] | None
    distinct_labels: bool | None
    separator: str | None
    encoding: str | None
    no_header: bool | None
    no_quotes: bool | None
    threads: int | None


class Sampling(TypedDict, total=False):
    """How long to sample, and what to keep.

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
    threads
        How many threads to use; results do not depend on it. Default: one a core.
    seed
        The seed of anything random. Default: drawn, and reported.
    """

    ess: float | None
    max_time: float | None
    chains: int | None
    sweeps: int | None
    scan: Literal["systematic", "random"] | None
    output: Path | None
    keep_draws: bool | None
    kernel: Path | None
    threads: int | None
    seed: int | None
