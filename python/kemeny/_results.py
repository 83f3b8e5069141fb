"""The results of the commands. Their attributes are the JSON keys."""

# Generated from crates/kemeny-commands. Change it there.

from __future__ import annotations

from collections.abc import Hashable
from typing import Any
from numpy.typing import NDArray
from kemeny._figures import Figure, Figures, Record, Table
from kemeny._result import Result, key

# Pickled results and pictures look for these names here.
from kemeny._result import Picture as Picture
from kemeny._result import _StoredAnswer as _StoredAnswer

__all__ = [
    "Absorption",
    "BirthDeath",
    "Branching",
    "Checked",
    "Classes",
    "Converted",
    "Count",
    "Coupling",
    "Distance",
    "Estimates",
    "Forecast",
    "Hitting",
    "Integral",
    "Martingale",
    "Mixing",
    "Models",
    "Overview",
    "Price",
    "Rasch",
    "Samples",
    "Score",
    "Simulation",
    "Stationary",
    "Walk",
]


class Estimates(Result):
    """The result of `fit`."""

    read: Record = key("read", "What was read: the `rows`, the `columns` of each role, any `encoding` but UTF-8, the `sheet`, what the `times` were, what was `assumed`, and how many things of each kind were `left_out`.")
    transitions: Figure = key("transitions", "How many transitions were counted.")
    sequences: Figure = key("sequences", "How many sequences there were.")
    step: str | None = key("step", "What one step is, lag included: event, row, or a length such as 1month, 7d, 900s or 12row. It is undefined for counts.")
    states: list[Hashable] = key("states", "The states. They follow `states` or an ordered category, and are otherwise in numeric order or in the order met.")
    counts: Table = key("counts", "How often each transition was seen.")
    transition: Table = key("transition", "The maximum-likelihood estimate of each transition's probability.")
    lower: Table = key("lower", "The lower end of each probability's interval. With over 1,000 states, it is listed only for transitions that were seen.")
    upper: Table = key("upper", "The upper end of each probability's interval.")
    dead_ends: list[Hashable] = key("dead_ends", "The states that were never left.")
    absorbing: list[Hashable] = key("absorbing", "The states that were declared to absorb.")
    left_out: Figure = key("left_out", "How many records came after an absorbing state.")
    ended: Figures = key("ended", "How many sequences ended in each state.")
    needs_ends: bool = key("needs_ends", "Whether ending depends so clearly on the state that a chain needs `ends`.")
    weighting: str | None = key("weighting", "Whether weights were read as repeats or as those of a survey.")
    widened: list[Hashable] = key("widened", "The states whose intervals were widened, because their counts are not independent.")
    log_likelihood: Figure = key("log_likelihood", "The log-likelihood of the estimate.")
    changes: Record = key("changes", "The changes of state that were `observed`, and those `expected` of independent states.")
    tests: Record = key("tests", "Whether a chain suits the data: the tests of `independence`, of the order, of `stationarity` and of `homogeneity`.")
    orders: list[Any] = key("orders", "For each order, its `log_likelihood`, `parameters`, `aic` and `bic`.")
    best_order: Record = key("best_order", "The order that suits the data best, by `aic` and by `bic`.")
    by_group: Record = key("by_group", "The estimate in each group.", "group=")
    by_time: Record = key("by_time", "The estimate of the step into each time.", "by_time=True")
    stationary: Record = key("stationary", "The long run: its `distribution`, and the `lower` and `upper` end of each interval.", "up to 200 states")
    conversion: Figure = key("conversion", "The chance that a journey converts.", "converted= and lost=")
    removal_effect: Figures = key("removal_effect", "The share of conversions that pass through each channel.", "converted= and lost=")
    attribution: Figures = key("attribution", "The conversions, shared out in proportion to the removal effects.", "converted= and lost=")
    seed: int = key("seed", "The seed that gives this result again.")


class Score(Result):
    """The result of `score`."""

    read: Record = key("read", "What was read: the `rows`, the `columns` of each role, any `encoding` but UTF-8, the `sheet`, what the `times` were, what was `assumed`, and how many things of each kind were `left_out`.")
    step: str | None = key("step", "What one step of the data is, as `fit` gives it.")
    transitions: Figure = key("transitions", "How many transitions the data has.")
    impossible: Figure = key("impossible", "How many of them the chain cannot make.")
    left_out: Figure = key("left_out", "How many records came after an absorbing state.")
    log_likelihood: Figure = key("log_likelihood", "The log-likelihood, given each sequence's first state.")
    sequences: Record = key("sequences", "The `transitions`, `impossible` and `log_likelihood` of each sequence or group.")


class Overview(Result):
    """The result of `analyze`."""

    states: int = key("states", "How many states the chain has.")
    transitions: int = key("transitions", "How many transitions the chain has.")
    irreducible: bool = key("irreducible", "Whether every state leads to every other.")
    ergodic: bool = key("ergodic", "Whether the chain is irreducible and has no period.")
    classes: list[Any] = key("classes", "For each class, by first state: its `states`, whether it is `recurrent`, its `period`, and its `cyclic_classes` if it is periodic.")
    absorbing: list[Hashable] = key("absorbing", "The states that are never left.")
    distribution: Figures = key("distribution", "The stationary law. It is an error to read it where there are several, and JSON has it as the first of `distributions`.")
    unique: bool = key("unique", "Whether there is just one stationary law.")
    distributions: list[Figures] = key("distributions", "One stationary law for each closed class.")
    return_time: Figures = key("return_time", "The mean time between visits to each state.")
    reversible: bool = key("reversible", "Whether every closed class is in detailed balance.")
    entropy_rate: Figure = key("entropy_rate", "The entropy rate in bits a step, which is undefined with several closed classes.")
    kemeny_constant: Figure = key("kemeny_constant", "The mean time to reach a state drawn from the stationary law, which is undefined with several closed classes.", "an irreducible chain of up to 1,000 states, or 30 in fractions")
    probability: Table = key("probability", "The chance of each end, by start and then by the first state of each closed class. With a start, it is printed only up to 1e7 entries.", "a transient state")
    mean: Figures = key("mean", "The mean time until a closed class is entered, by start.", "a transient state")
    variance: Figures = key("variance", "The variance of the time until a closed class is entered, by start.", "a transient state")
    accuracy: Record = key("accuracy", "The `method` that found the figures, and the proved `bound` of any iteration.")
    step: str | None = key("step", "What one step of the fitted chain is.", "a fitted chain")
    intervals: Record = key("intervals", "For each key that holds figures, the `lower` and `upper` ends of their intervals, in the key's own shape.", "a fitted chain, and draws= other than 0")


class Classes(Result):
    """The result of `classes`."""

    irreducible: bool = key("irreducible", "Whether every state leads to every other.")
    ergodic: bool = key("ergodic", "Whether the chain is irreducible and has no period.")
    classes: list[Any] = key("classes", "For each class, by first state: its `states`, whether it is `recurrent`, its `period`, and its `cyclic_classes` if it is periodic.")
    absorbing: list[Hashable] = key("absorbing", "The states that are never left.")
    canonical_order: list[Hashable] = key("canonical_order", "The closed classes, and then each transient class after those that it leads to.")


class Stationary(Result):
    """The result of `stationary`."""

    distribution: Figures = key("distribution", "The stationary law. It is an error to read it where there are several, and JSON has it as the first of `distributions`.")
    unique: bool = key("unique", "Whether there is just one stationary law.")
    distributions: list[Figures] = key("distributions", "One stationary law for each closed class.")
    return_time: Figures = key("return_time", "The mean time between visits to each state.")
    reversible: bool = key("reversible", "Whether every closed class is in detailed balance.")
    entropy_rate: Figure = key("entropy_rate", "The entropy rate in bits a step, which is undefined with several closed classes.")
    long_run: Figures = key("long_run", "The long-run share of time in each state, from the start.", "start= or initial=")
    mean_reward: Figure = key("mean_reward", "The long-run reward per step. With several closed classes it needs a start.", "reward=")
    mean_rewards: NDArray[Any] = key("mean_rewards", "The long-run reward per step in each closed class.", "reward=")
    visits_per_cycle: Figures = key("visits_per_cycle", "The mean visits to each state between two visits to the chosen one.", "cycle=")
    kemeny_constant: Figure = key("kemeny_constant", "The mean time to reach a state drawn from the stationary law, which is undefined with several closed classes.", "kemeny=True")
    accuracy: Record = key("accuracy", "The `method` that found the figures, and the proved `bound` of any iteration.")
    step: str | None = key("step", "What one step of the fitted chain is.", "a fitted chain")
    intervals: Record = key("intervals", "For each key that holds figures, the `lower` and `upper` ends of their intervals, in the key's own shape.", "a fitted chain, and draws= other than 0")


class Forecast(Result):
    """The result of `forecast`."""

    distribution: Figures = key("distribution", "The law after so many steps.", "steps= with start= or initial=")
    matrix: Table = key("matrix", "The matrix of so many steps.", "steps= without a start")
    probability: Figure = key("probability", "The chance of the path, given its first state.", "path=")
    accuracy: Record = key("accuracy", "The `method` that found the figures, and the proved `bound` of any iteration.")
    step: str | None = key("step", "What one step of the fitted chain is.", "a fitted chain")
    intervals: Record = key("intervals", "For each key that holds figures, the `lower` and `upper` ends of their intervals, in the key's own shape.", "a fitted chain, and draws= other than 0")


class Hitting(Result):
    """The result of `hit`."""

    probability: Figures = key("probability", "The chance of ever reaching the target, by start.")
    mean: Figures = key("mean", "The mean time until the hit, by start. It is infinite where the target may be missed.")
    variance: Figures = key("variance", "The variance of the time until the hit, by start.")
    conditional_mean: Figures = key("conditional_mean", "The mean time given that there is a hit, by start.")
    reward: Figures = key("reward", "The mean total over the steps before the hit, whatever the horizon. Where the target may be missed it is infinite, or undefined if any reward is negative.", "reward=")
    mean_visits: Figures = key("mean_visits", "The mean number of steps ever spent in the target, before any avoided state.", "visits=")
    from_start: Record = key("from_start", "The `probability`, `mean`, `variance` and `conditional_mean` from the start.", "start= or initial=")
    first_passage: NDArray[Any] = key("first_passage", "The chance of a first hit at each step from 0.", "horizon= and a start")
    quantiles: Record = key("quantiles", "For each level, the least step by which the chance of a hit reaches it.", "quantile= and a start")
    visit_law: NDArray[Any] = key("visit_law", "The chance of each number of steps in the target, from 0.", "visits= and a start")
    accuracy: Record = key("accuracy", "The `method` that found the figures, and the proved `bound` of any iteration.")
    step: str | None = key("step", "What one step of the fitted chain is.", "a fitted chain")
    intervals: Record = key("intervals", "For each key that holds figures, the `lower` and `upper` ends of their intervals, in the key's own shape.", "a fitted chain, and draws= other than 0")


class Absorption(Result):
    """The result of `absorb`."""

    probability: Table = key("probability", "The chance of each end, by start and then by the first state of each closed class. With a start, it is printed only up to 1e7 entries.")
    mean: Figures = key("mean", "The mean time until a closed class is entered, by start.")
    variance: Figures = key("variance", "The variance of the time until a closed class is entered, by start.")
    reward: Figures = key("reward", "The mean total reward until the end, by start.", "reward=")
    visits: Figures = key("visits", "The mean steps in each transient state, step 0 included.", "start= or initial=")
    from_start: Record = key("from_start", "The `probability` of each end, and the `mean` and `variance` of the time, from the start.", "start= or initial=")
    accuracy: Record = key("accuracy", "The `method` that found the figures, and the proved `bound` of any iteration.")
    step: str | None = key("step", "What one step of the fitted chain is.", "a fitted chain")
    intervals: Record = key("intervals", "For each key that holds figures, the `lower` and `upper` ends of their intervals, in the key's own shape.", "a fitted chain, and draws= other than 0")


class Mixing(Result):
    """The result of `mixing`."""

    mixing_time: Figure = key("mixing_time", "The least step at which the chain is within `epsilon` of its limit, from the start or else from the worst one.")
    worst_start: Hashable = key("worst_start", "The start from which that takes longest.")
    mixing_time_bounds: Record = key("mixing_time_bounds", "A `lower` and an `upper` bound, in place of the time where it would cost too much.")
    relaxation_time: Figure = key("relaxation_time", "One over the spectral gap.")
    spectral_gap: Figure = key("spectral_gap", "The spectral gap, which is undefined where it cannot be had to six digits.")
    no_gap_because: str | None = key("no_gap_because", "The reason, if the gap is undefined.")
    eigenvalues: Record = key("eigenvalues", "Their `real` and `imaginary` parts, by falling modulus. They are undefined if rounding would move them.", "up to 100 states")
    doeblin_steps: Figure = key("doeblin_steps", "The steps that Doeblin's bound asks for.")
    positive_power: Figure = key("positive_power", "The least power of the matrix with no zero entry.")
    distance: Figure = key("distance", "The distance to the limit at that step.", "at=")
    doeblin_bound: Figure = key("doeblin_bound", "Doeblin's bound on that distance.", "at=")
    entrywise: Record = key("entrywise", "The largest `gap` between an entry and its limit at step T, and its `bound` (1 - min p)^(T-1) * max p.", "at=, and up to 1,000 states")
    strong_stationary_time: Record = key("strong_stationary_time", "The `mean` time until the first bottom card is put back, the `steps` that its bound asks for, and the chance that it is `beyond` the step `at`.", "model:top-to-random")
    curve: Record = key("curve", "The `steps`, and the `distance` and its `bound` at each.", "curve=True")
    accuracy: Record = key("accuracy", "The `method` that found the figures, and the proved `bound` of any iteration.")
    step: str | None = key("step", "What one step of the fitted chain is.", "a fitted chain")


class Coupling(Result):
    """The result of `couple`."""

    mean: Any = key("mean", "The mean meeting time, as a figure or, for a large chain, an estimate.")
    apart: Any = key("apart", "The chance that the copies have not met, which bounds the distance between their laws.", "at=")
    meeting_law: list[Any] = key("meeting_law", "The chance of first meeting at each step from 0.", "horizon=")
    accuracy: Record = key("accuracy", "The `method` that found the figures, and the proved `bound` of any iteration.", "a chain small enough to solve for pairs")
    seed: int = key("seed", "The seed that gives this result again.", "a chain so large that pairs are simulated")
    step: str | None = key("step", "What one step of the fitted chain is.", "a fitted chain")


class Martingale(Result):
    """The result of `martingale`."""

    kind: str | None = key("kind", "Martingale, submartingale, supermartingale or neither, if every state has a value.")
    drift: Figures = key("drift", "The mean change of the value in one step from each state, if every state has a value.")
    stopped_value: Figures = key("stopped_value", "The mean value at the stop, by start. It is undefined where the chain may never stop.", "stop=, or values= for only some states")
    stop_probability: Figures = key("stop_probability", "The chance of ever stopping, by start.", "stop=, or values= for only some states")
    accuracy: Record = key("accuracy", "The `method` that found the figures, and the proved `bound` of any iteration.", "stop=, or values= for only some states")


class Distance(Result):
    """The result of `distance`."""

    distance: Figure = key("distance", "The total variation distance.")


class Models(Result):
    """The result of `models`."""

    models: list[Any] = key("models", "For each named chain, its `name`, its `parameters` and what it is `about`.")


class Simulation(Result):
    """The result of `simulate`."""

    occupation: Record = key("occupation", "The share of steps in each state, as a `mean` and a `standard_error`.", "summary=True")
    mean_reward: Record = key("mean_reward", "The mean reward per step, as an estimate.", "summary=True and reward=")
    stopped: Record = key("stopped", "The share of paths that reached a state of `until`, as an estimate.", "summary=True")
    stopping_time: Record = key("stopping_time", "The mean time until then, as an estimate, if all paths did.", "summary=True")
    no_errors_because: str | None = key("no_errors_because", "The reason, if the estimates have no standard errors.", "summary=True")
    seed: int = key("seed", "The seed that gives this result again.")


class Checked(Result):
    """The result of `check`."""

    states: int = key("states", "How many states the chain has.")
    transitions: int = key("transitions", "How many transitions the chain has.")
    results: list[Any] = key("results", "For each property, its `name`, `value` and `accuracy`, and anything that it `printed`.")
    accuracy: Record = key("accuracy", "The `method` that found the figures, and the proved `bound` of any iteration.")


class Samples(Result):
    """The result of `weights`, `density`, `hard_core`, `factor_graph`, `potts`, `margins`, `knapsack`."""

    estimates: Any = key("estimates", "Each figure's `mean`, `standard_error`, effective sample size `ess` and `r_hat`. An error of 0 means that the figure is exact.")
    converged: bool = key("converged", "Whether the diagnostics passed.")
    chains: int = key("chains", "How many chains moved, which is none where the figures were worked out exactly.")
    sweeps: int = key("sweeps", "The sweeps of each chain, burn-in included.")
    burn_in: int = key("burn_in", "How many of those sweeps were left out.")
    draws: NDArray[Any] = key("draws", "One draw from each batch of sweeps, by chain, draw and value. JSON leaves them out.", "keep_draws=True")
    seed: int = key("seed", "The seed that gives this result again.")
    distance_at_burn_in: Record = key("distance_at_burn_in", "An upper bound on the distance to the target at the end of burn-in, from lagged couplings.")
    marginals: list[Any] = key("marginals", "The chance of each value, by variable and then by value, as a `mean` and a `standard_error`.")
    moves: str | None = key("moves", "How the marginals were found: exact, block, sites or tempering.")
    variables: list[Any] = key("variables", "Each variable's `name` and values, in the same order.", "a joint law as a table")
    observed: Figure = key("observed", "The statistic of the observed table.")
    p_value: Record = key("p_value", "The chance of a statistic as extreme, as an estimate. It is never 0.")
    best: Record = key("best", "The best load that was found: its `value`, its weight, and its items counted from 0.")
    optimal: bool = key("optimal", "Whether it is proved that no load is worth more.")
    upper_bound: Figure = key("upper_bound", "The best value if items could be cut.")


class Count(Result):
    """The result of `hard_core`, `factor_graph`, `potts`, `margins`, `knapsack`."""

    log10_count: Record = key("log10_count", "The decimal logarithm of the count, as a `mean` and a `standard_error`.")
    count: Figure = key("count", "The count itself, where it is known exactly.")
    converged: bool = key("converged", "Whether the logarithm's error is at most 0.003.")
    seed: int = key("seed", "The seed that gives this result again.")


class Rasch(Result):
    """The result of `rasch`."""

    difficulty: Figures = key("difficulty", "Each item's difficulty, by conditional likelihood. They add up to 0.")
    standard_error: Figures = key("standard_error", "The standard error of each difficulty.")
    missing: int = key("missing", "How many answers are missing, and taken as not asked.")


class Branching(Result):
    """The result of `branching`."""

    mean: Figure = key("mean", "The mean number of one individual's children.")
    variance: Figure = key("variance", "The variance of that number.")
    criticality: str | None = key("criticality", "Whether the process is subcritical, critical or supercritical.")
    extinction: Figure = key("extinction", "The chance of dying out. It is a float with `exact` too, unless it is 0 or 1.")
    survival: Figure = key("survival", "The chance of never dying out, which keeps its digits when it is tiny.")
    two_s: Figure = key("two_s", "Haldane's rule for a mutant gene, which only approximates the survival. It applies to a mean of 1 + s, with s between 0 and 1/2.")
    mean_progeny: Figure = key("mean_progeny", "The mean number that ever live.")
    extinct_by: NDArray[Any] = key("extinct_by", "The chance of having died out by each generation from 0.", "generations=")
    size: Record = key("size", "The `mean` and `variance` of the last generation's size.", "generations=")
    progeny_law: NDArray[Any] = key("progeny_law", "The chance that each number from 0 ever live. These are floats with `exact` too, and 0 below 1e-308.", "horizon=")
    size_law: NDArray[Any] = key("size_law", "The same for the last generation's size, for up to 1e6 founders.", "horizon= and generations=")
    paths: NDArray[Any] = key("paths", "The simulated paths, each from step 0.", "paths=")
    seed: int = key("seed", "The seed that gives this result again.", "paths=")


class Walk(Result):
    """The result of `walk`."""

    recurrence: str | None = key("recurrence", "Whether the walk is null recurrent or transient.")
    return_probability: Figure = key("return_probability", "The chance of ever coming back to the origin.")
    at_origin: Figure = key("at_origin", "The chance of being at the origin after so many steps.", "steps=")
    at_point: Figure = key("at_point", "The chance of being at the point then.", "point=")
    law: Figures = key("law", "The chance of each position then.", "law=True")
    first_passage: Record = key("first_passage", "The `probability` of reaching the level, the `mean` time, and the time's law up to the last step.", "target=")
    exit: Record = key("exit", "The `probability` of reaching the upper end first, and the `mean` and `variance` of the time until either end.", "between=")
    paths: NDArray[Any] = key("paths", "The simulated paths, each from step 0.", "paths=")
    seed: int = key("seed", "The seed that gives this result again.", "paths=")


class BirthDeath(Result):
    """The result of `birth_death`."""

    recurrence: str | None = key("recurrence", "Positive, null or transient where that is proved, and otherwise undecided.")
    stationary: Figures = key("stationary", "The stationary law on the leading states, if the chain is positive recurrent.")
    tail: Figure = key("tail", "A bound on the share of time beyond those states.")
    truncation_error: Figure = key("truncation_error", "A bound on the law's relative error, which is at most 1e-7.")
    harmonic: Figures = key("harmonic", "The harmonic function that is 0 at 0 and 1 at 1.")
    not_exact: list[Any] = key("not_exact", "The keys that are floats all the same.", "exact=True")
    exit: Record = key("exit", "The `probability` of reaching the upper end first, and the `mean` and `variance` of the time until either end.", "between=")


class Price(Result):
    """The result of `price`."""

    read: Record = key("read", "What was read: the `rows`, the `columns` of each role, any `encoding` but UTF-8, the `sheet`, what the `times` were, what was `assumed`, and how many things of each kind were `left_out`.", "a table as history=")
    spot: Figure = key("spot", "The price now.")
    sigma: Figure = key("sigma", "The volatility of one step.")
    drift: Figure = key("drift", "The drift of one step, which is negative for prices that rise.")
    up_factor: Figure = key("up_factor", "The factor of a rise.")
    down_factor: Figure = key("down_factor", "The factor of a fall.")
    call: Figure = key("call", "The price of the call.", "strike=")
    put: Figure = key("put", "The price of the put.", "strike=")
    risk_neutral: Figure = key("risk_neutral", "The chance of a rise under which the discounted price is a martingale.", "strike=")
    hedge: Record = key("hedge", "For the `call` and the `put`, the `shares` and `cash` that hedge it.", "strike=")
    path: Record = key("path", "The `probability` of the moves, and the `price` that they end at.", "path=")
    law: Record = key("law", "Each final `price` and its `probability`.", "law=True")
    paths: NDArray[Any] = key("paths", "The simulated paths, each from step 0.", "paths=")
    seed: int = key("seed", "The seed that gives this result again.", "paths=")


class Integral(Result):
    """The result of `integrate`."""

    integral: Record = key("integral", "The integral, as a `mean` and a `standard_error`.")
    seed: int = key("seed", "The seed that gives this result again.")


class Converted(Result):
    """The result of `convert`."""

    states: int = key("states", "How many states the chain has.")
    transitions: int = key("transitions", "How many transitions the chain has.")
