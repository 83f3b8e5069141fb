"""The commands that take a chain."""

# Generated from crates/kemeny-commands. Change it there.

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from concurrent.futures import Executor
from typing import Any, Literal
from kemeny import _fit, _native, _results
from kemeny._types import Number, Path, States, Values


class Commands:
    """The commands that take a chain."""

    __slots__ = ()

    def score(
        self,
        data: Any,
        *,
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
    ) -> _results.Score:
        """Find how likely each sequence is under a chain. A fitted chain reads them with its own order, lag, ends and
        absorbing states.

        Parameters
        ----------
        data
            CSV, TSV, xlsx, Parquet or text, perhaps compressed, a folder of Parquet files, or - for stdin. It may also
            be a sequence of states, a list or 2-D array of sequences, a pandas, Polars or Arrow table, or a list of
            tables. A fit also takes a Dask frame or `Counts`.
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
        return _fit.score(locals())

    def analyze(
        self,
        *,
        level: float | None = None,
        draws: int | None = None,
        exact: bool = False,
        method: Literal["elimination", "iteration", "exact"] | None = None,
        tolerance: float | None = None,
        threads: int | None = None,
        seed: int | None = None,
        executor: Executor | None = None,
    ) -> _results.Overview:
        """Say what kind of chain this is, and give the figures that matter for that kind.

        Parameters
        ----------
        level
            For a fitted chain, the level of the intervals. Default: as for a fit.
        draws
            For a fitted chain, the posterior draws behind the intervals, or 0 for none. Default: 999 if the chain is
            small.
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
        return _native.run("analyze", _results.Overview, (
            exact, method, tolerance, threads, seed, self, level, draws,
        ), executor)

    def classes(
        self,
        *,
        exact: bool = False,
        method: Literal["elimination", "iteration", "exact"] | None = None,
        tolerance: float | None = None,
        threads: int | None = None,
        seed: int | None = None,
        executor: Executor | None = None,
    ) -> _results.Classes:
        """List the communicating classes, closed or transient, with their periods.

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
        return _native.run("classes", _results.Classes, (
            exact, method, tolerance, threads, seed, self,
        ), executor)

    def stationary(
        self,
        *,
        start: Hashable | None = None,
        initial: Values | None = None,
        reward: Values | None = None,
        cycle: Hashable | None = None,
        kemeny: bool = False,
        level: float | None = None,
        draws: int | None = None,
        exact: bool = False,
        method: Literal["elimination", "iteration", "exact"] | None = None,
        tolerance: float | None = None,
        threads: int | None = None,
        seed: int | None = None,
        executor: Executor | None = None,
    ) -> _results.Stationary:
        """Find the long run: stationary laws, return times and reversibility.

        Parameters
        ----------
        start
            The state to start in.
        initial
            A distribution to start from, with a probability for each state. Give a mapping by label, a sequence in
            order, or a file.
        reward
            Give the long-run reward per step, from a reward for each state. Give a mapping by label, a sequence in
            order, or a file.
        cycle
            Give the mean visits to each state between two visits to this one.
        kemeny
            Give Kemeny's constant.
        level
            For a fitted chain, the level of the intervals. Default: as for a fit.
        draws
            For a fitted chain, the posterior draws behind the intervals, or 0 for none. Default: 999 if the chain is
            small.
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
        return _native.run("stationary", _results.Stationary, (
            exact, method, tolerance, threads, seed, self, start, initial, reward, cycle, kemeny, level, draws,
        ), executor)

    def forecast(
        self,
        steps: int | None = None,
        *,
        then: Sequence[Any] | None = None,
        start: Hashable | None = None,
        initial: Values | None = None,
        path: States | None = None,
        level: float | None = None,
        draws: int | None = None,
        exact: bool = False,
        method: Literal["elimination", "iteration", "exact"] | None = None,
        tolerance: float | None = None,
        threads: int | None = None,
        seed: int | None = None,
        executor: Executor | None = None,
    ) -> _results.Forecast:
        """Find where the chain is after some steps, or the chance of a path.

        Parameters
        ----------
        steps
            How many steps ahead; without a start, give the whole matrix.
        then
            More chains on the same states, which apply in turn after the first, over and over.
        start
            The state to start in.
        initial
            A distribution to start from, with a probability for each state. Give a mapping by label, a sequence in
            order, or a file.
        path
            Give the chance of following these states, given the first. Quote a label that holds a comma, as in CSV.
        level
            For a fitted chain, the level of the intervals. Default: as for a fit.
        draws
            For a fitted chain, the posterior draws behind the intervals, or 0 for none. Default: 999 if the chain is
            small.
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
        return _native.run("forecast", _results.Forecast, (
            exact, method, tolerance, threads, seed, self, then, steps, start, initial, path, level, draws,
        ), executor)

    def hit(
        self,
        target: States,
        *,
        avoid: States | None = None,
        returning: bool = False,
        reward: Values | None = None,
        start: Hashable | None = None,
        initial: Values | None = None,
        horizon: int | None = None,
        quantile: Number | Iterable[Number] | None = None,
        visits: int | None = None,
        level: float | None = None,
        draws: int | None = None,
        exact: bool = False,
        method: Literal["elimination", "iteration", "exact"] | None = None,
        tolerance: float | None = None,
        threads: int | None = None,
        seed: int | None = None,
        executor: Executor | None = None,
    ) -> _results.Hitting:
        """Find whether and when the chain reaches a set of states.

        Parameters
        ----------
        target
            A state to reach. Give one or several.
        avoid
            A state that counts as a miss if it comes first. Give one or several.
        returning
            Count from step 1, so that starting in the target is not yet a hit.
        reward
            Give the total reward until the hit, from a reward for each state. Give a mapping by label, a sequence in
            order, or a file.
        start
            The state to start in.
        initial
            A distribution to start from, with a probability for each state. Give a mapping by label, a sequence in
            order, or a file.
        horizon
            With a start, give the chance of a first hit at each step up to this one.
        quantile
            With a start, give the step by which the chance of a hit reaches this level.
        visits
            Give the mean number of visits to the target and, with a start, the chance of each number up to this one.
        level
            For a fitted chain, the level of the intervals. Default: as for a fit.
        draws
            For a fitted chain, the posterior draws behind the intervals, or 0 for none. Default: 999 if the chain is
            small.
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
        return _native.run("hit", _results.Hitting, (
            exact, method, tolerance, threads, seed, self, target, avoid, returning, reward, start, initial, horizon,
            quantile, visits, level, draws,
        ), executor)

    def absorb(
        self,
        *,
        start: Hashable | None = None,
        initial: Values | None = None,
        reward: Values | None = None,
        level: float | None = None,
        draws: int | None = None,
        exact: bool = False,
        method: Literal["elimination", "iteration", "exact"] | None = None,
        tolerance: float | None = None,
        threads: int | None = None,
        seed: int | None = None,
        executor: Executor | None = None,
    ) -> _results.Absorption:
        """Find which closed class the chain ends in, and when.

        Parameters
        ----------
        start
            The state to start in.
        initial
            A distribution to start from, with a probability for each state. Give a mapping by label, a sequence in
            order, or a file.
        reward
            Give the total reward until the end, from a reward for each state. Give a mapping by label, a sequence in
            order, or a file.
        level
            For a fitted chain, the level of the intervals. Default: as for a fit.
        draws
            For a fitted chain, the posterior draws behind the intervals, or 0 for none. Default: 999 if the chain is
            small.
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
        return _native.run("absorb", _results.Absorption, (
            exact, method, tolerance, threads, seed, self, start, initial, reward, level, draws,
        ), executor)

    def mixing(
        self,
        epsilon: Number | None = None,
        *,
        at: int | None = None,
        curve: bool = False,
        start: Hashable | None = None,
        initial: Values | None = None,
        exact: bool = False,
        method: Literal["elimination", "iteration", "exact"] | None = None,
        tolerance: float | None = None,
        threads: int | None = None,
        seed: int | None = None,
        executor: Executor | None = None,
    ) -> _results.Mixing:
        """Find how soon the chain forgets where it began.

        Parameters
        ----------
        epsilon
            The distance that counts as mixed. Default: 1/4.
        at
            Give the distance at this step.
        curve
            Give the distance at evenly spaced steps, up to at= or to twice the mixing time.
        start
            The state to start in.
        initial
            A distribution to start from, with a probability for each state. Give a mapping by label, a sequence in
            order, or a file.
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
        return _native.run("mixing", _results.Mixing, (
            exact, method, tolerance, threads, seed, self, epsilon, at, curve, start, initial,
        ), executor)

    def couple(
        self,
        start: Hashable,
        other: Hashable,
        *,
        at: int | None = None,
        horizon: int | None = None,
        exact: bool = False,
        method: Literal["elimination", "iteration", "exact"] | None = None,
        tolerance: float | None = None,
        threads: int | None = None,
        seed: int | None = None,
        executor: Executor | None = None,
    ) -> _results.Coupling:
        """Find when two independent copies of the chain first meet.

        Parameters
        ----------
        start
            Where one copy begins.
        other
            Where the other copy begins.
        at
            Give the chance that they have not met by this step.
        horizon
            Give the chance of first meeting at each step up to this one.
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
        return _native.run("couple", _results.Coupling, (
            exact, method, tolerance, threads, seed, self, start, other, at, horizon,
        ), executor)

    def martingale(
        self,
        values: Values | None = None,
        *,
        stop: States | None = None,
        exact: bool = False,
        method: Literal["elimination", "iteration", "exact"] | None = None,
        tolerance: float | None = None,
        threads: int | None = None,
        seed: int | None = None,
        executor: Executor | None = None,
    ) -> _results.Martingale:
        """Find whether values on the states make a fair game, and their mean at a stop.

        Parameters
        ----------
        values
            A value for each state. Values for only some states give their harmonic function. Give a mapping by label, a
            sequence in order, or a file. Default: the labels.
        stop
            A state to stop in. Give one or several.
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
        return _native.run("martingale", _results.Martingale, (
            exact, method, tolerance, threads, seed, self, values, stop,
        ), executor)

    def simulate(
        self,
        steps: int,
        *,
        then: Sequence[Any] | None = None,
        start: Hashable | None = None,
        initial: Values | None = None,
        paths: int = 1,
        until: States | None = None,
        rule: Callable[[list[Hashable]], bool] | None = None,
        summary: bool = False,
        reward: Values | None = None,
        output: Path | None = None,
        exact: bool = False,
        method: Literal["elimination", "iteration", "exact"] | None = None,
        tolerance: float | None = None,
        threads: int | None = None,
        seed: int | None = None,
        executor: Executor | None = None,
    ) -> Any:
        """Draw paths, or estimate figures from them.

        Parameters
        ----------
        steps
            The most steps of a path.
        then
            More chains on the same states, which apply in turn after the first, over and over.
        start
            The state to start in.
        initial
            A distribution to start from, with a probability for each state. Give a mapping by label, a sequence in
            order, or a file.
        paths
            How many paths. In Python they are an array of state indices, with a row for each path. Default: 1.
        until
            A state that ends a path. In an array, the path then stays there. Give one or several.
        rule
            End each path once this function of its states so far is true. The paths are then lists of labels.
        summary
            Give estimates in place of the paths.
        reward
            With summary=True, estimate the mean reward per step, from a reward for each state. Give a mapping by label,
            a sequence in order, or a file.
        output
            Write the paths to a file, as the rows path,step,state.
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
        return _native.run("simulate", _results.Simulation, (
            exact, method, tolerance, threads, seed, self, then, steps, start, initial, paths, until, rule, summary,
            reward, output,
        ), executor)

    def convert(
        self,
        output: Path,
        *,
        shape: Literal["matrix", "edges"] | None = None,
        reverse: bool = False,
        given: States | None = None,
        canonical: bool = False,
        exact: bool = False,
        method: Literal["elimination", "iteration", "exact"] | None = None,
        tolerance: float | None = None,
        threads: int | None = None,
        seed: int | None = None,
        executor: Executor | None = None,
    ) -> _results.Converted:
        """Write the chain in the format that a file's extension gives.

        Parameters
        ----------
        output
            The file to write: .csv, .tsv, .txt, .xlsx, .json, .mtx, .npy, .npz or .dot, perhaps with .gz.
        shape
            Write a table as a matrix or as edges. Default: a matrix, unless the chain is large and sparse.
        reverse
            Write the chain run backwards in time.
        given
            Write the chain given that it reaches this state (Doob's transform). Give one or several.
        canonical
            Put the closed classes first, so that the matrix is block triangular.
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
        return _native.run("convert", _results.Converted, (
            exact, method, tolerance, threads, seed, self, output, shape, reverse, given, canonical,
        ), executor)
