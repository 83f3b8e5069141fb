"""The results of the commands. Their attributes are the JSON keys."""

# Generated from crates/kemeny-commands. Change it there.

from __future__ import annotations

from collections.abc import Hashable
from typing import Any
from numpy.typing import NDArray
from kemeny._figures import Figure, Figures, Record, Table
from kemeny._result import Result, key

# Pickled results look for this name here.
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

    transitions: Figure = key("How many transitions were counted.")
    sequences: Figure = key("How many sequences there were.")
    step: str | None = key("What one step is, lag included: event, row, or a length such as 1month, 7d, 900s or 12row. It is undefined for counts.")
    states: list[Hashable] = key("The states. They follow `states` or an ordered category, and are otherwise in numeric order or in the order met.")
    counts: Table = key("How often each transition was seen.")
    transition: Table = key("The maximum-likelihood estimate of each transition's probability.")
    lower: Table = key("The lower end of each probability's interval. With over 1,000 states, it is listed only for transitions that were seen.")
    upper: Table = key("The upper end of each probability's interval.")
    dead_ends: list[Hashable] = key("The states that were never left.")
    absorbing: list[Hashable] = key("The states that were declared to absorb.")
    left_out: Figure = key("How many records came after an absorbing state.")
    ended: Figures = key("How many sequences ended in each state.")
    needs_ends: bool = key("Whether ending depends so clearly on the state that a chain needs `ends`.")
    weighting: str | None = key("Whether weights were read as repeats or as those of a survey.")
    widened: list[Hashable] = key("The states whose intervals were widened, because their counts are not independent.")
    log_likelihood: Figure = key("The log-likelihood of the estimate.")
    changes: Record = key("The changes of state that were `observed`, and those `expected` of independent states.")
    tests: Record = key("Whether a chain suits the data: the tests of `independence`, of the order, of `stationarity` and of `homogeneity`.")
    orders: list[Any] = key("For each order, its `log_likelihood`, `parameters`, `aic` and `bic`.")
    best_order: Record = key("The order that suits the data best, by `aic` and by `bic`.")
    by_group: Record = key("The estimate in each group.", needs="group=")
    by_time: Record = key("The estimate of the step into each time.", needs="by_time=True")
    stationary: Record = key("The long run: its `distribution`, and the `lower` and `upper` end of each interval.", needs="up to 200 states")
    conversion: Figure = key("The chance that a journey converts.", needs="converted= and lost=")
    removal_effect: Figures = key("The share of conversions that pass through each channel.", needs="converted= and lost=")
    attribution: Figures = key("The conversions, shared out in proportion to the removal effects.", needs="converted= and lost=")
    seed: int = key("The seed that gives this result again.")


class Score(Result):
    """The result of `score`."""

    transitions: Figure = key("How many transitions the data has.")
    impossible: Figure = key("How many of them the chain cannot make.")
    left_out: Figure = key("How many records came after an absorbing state.")
    log_likelihood: Figure = key("The log-likelihood, given each sequence's first state.")
    sequences: Record = key("The `transitions`, `impossible` and `log_likelihood` of each sequence or group.")


class Overview(Result):
    """The result of `analyze`."""

    states: int = key("How many states the chain has.")
    transitions: int = key("How many transitions the chain has.")
    irreducible: bool = key("Whether every state leads to every other.")
    ergodic: bool = key("Whether the chain is irreducible and has no period.")
    classes: list[Any] = key("For each class, by first state: its `states`, whether it is `recurrent`, its `period`, and its `cyclic_classes` if it is periodic.")
    absorbing: list[Hashable] = key("The states that are never left.")
    distribution: Figures = key("The stationary law. It is an error to read it where there are several, and JSON has it as the first of `distributions`.")
    unique: bool = key("Whether there is just one stationary law.")
    distributions: list[Figures] = key("One stationary law for each closed class.")
    return_time: Figures = key("The mean time between visits to each state.")
    reversible: bool = key("Whether every closed class is in detailed balance.")
    entropy_rate: Figure = key("The entropy rate in bits a step, which is undefined with several closed classes.")
    kemeny_constant: Figure = key("The mean time to reach a state drawn from the stationary law, which is undefined with several closed classes.", needs="an irreducible chain of up to 1,000 states, or 30 in fractions")
    probability: Table = key("The chance of each end, by start and then by the first state of each closed class. With a start, it is printed only up to 1e7 entries.", needs="a transient state")
    mean: Figures = key("The mean time until a closed class is entered, by start.", needs="a transient state")
    variance: Figures = key("The variance of the time until a closed class is entered, by start.", needs="a transient state")
    accuracy: Record = key("The `method` that found the figures, and the proved `bound` of any iteration.")
    step: str | None = key("What one step of the fitted chain is.", needs="a fitted chain")
    intervals: Record = key("For each key that holds figures, the `lower` and `upper` ends of their intervals, in the key's own shape.", needs="a fitted chain")


class Classes(Result):
    """The result of `classes`."""

    irreducible: bool = key("Whether every state leads to every other.")
    ergodic: bool = key("Whether the chain is irreducible and has no period.")
    classes: list[Any] = key("For each class, by first state: its `states`, whether it is `recurrent`, its `period`, and its `cyclic_classes` if it is periodic.")
    absorbing: list[Hashable] = key("The states that are never left.")
    canonical_order: list[Hashable] = key("The closed classes, and then each transient class after those that it leads to.")


class Stationary(Result):
    """The result of `stationary`."""

    distribution: Figures = key("The stationary law. It is an error to read it where there are several, and JSON has it as the first of `distributions`.")
    unique: bool = key("Whether there is just one stationary law.")
    distributions: list[Figures] = key("One stationary law for each closed class.")
    return_time: Figures = key("The mean time between visits to each state.")
    reversible: bool = key("Whether every closed class is in detailed balance.")
    entropy_rate: Figure = key("The entropy rate in bits a step, which is undefined with several closed classes.")
    long_run: Figures = key("The long-run share of time in each state, from the start.", needs="start= or initial=")
    mean_reward: Figure = key("The long-run reward per step. With several closed classes it needs a start.", needs="reward=")
    mean_rewards: NDArray[Any] = key("The long-run reward per step in each closed class.", needs="reward=")
    visits_per_cycle: Figures = key("The mean visits to each state between two visits to the chosen one.", needs="cycle=")
    kemeny_constant: Figure = key("The mean time to reach a state drawn from the stationary law, which is undefined with several closed classes.", needs="kemeny=True")
    accuracy: Record = key("The `method` that found the figures, and the proved `bound` of any iteration.")
    step: str | None = key("What one step of the fitted chain is.", needs="a fitted chain")
    intervals: Record = key("For each key that holds figures, the `lower` and `upper` ends of their intervals, in the key's own shape.", needs="a fitted chain")


class Forecast(Result):
    """The result of `forecast`."""

    distribution: Figures = key("The law after so many steps.", needs="steps= with start= or initial=")
    matrix: Table = key("The matrix of so many steps.", needs="steps= without a start")
    probability: Figure = key("The chance of the path, given its first state.", needs="path=")
    accuracy: Record = key("The `method` that found the figures, and the proved `bound` of any iteration.")
    step: str | None = key("What one step of the fitted chain is.", needs="a fitted chain")
    intervals: Record = key("For each key that holds figures, the `lower` and `upper` ends of their intervals, in the key's own shape.", needs="a fitted chain")


class Hitting(Result):
    """The result of `hit`."""

    probability: Figures = key("The chance of ever reaching the target, by start.")
    mean: Figures = key("The mean time until the hit, by start. It is infinite where the target may be missed.")
    variance: Figures = key("The variance of the time until the hit, by start.")
    conditional_mean: Figures = key("The mean time given that there is a hit, by start.")
    reward: Figures = key("The mean total over the steps before the hit, whatever the horizon. Where the target may be missed it is infinite, or undefined if any reward is negative.", needs="reward=")
    mean_visits: Figures = key("The mean number of steps ever spent in the target, before any avoided state.", needs="visits=")
    from_start: Record = key("The `probability`, `mean`, `variance` and `conditional_mean` from the start.", needs="start= or initial=")
    first_passage: NDArray[Any] = key("The chance of a first hit at each step from 0.", needs="horizon= and a start")
    quantiles: Record = key("For each level, the least step by which the chance of a hit reaches it.", needs="quantile= and a start")
    visit_law: NDArray[Any] = key("The chance of each number of steps in the target, from 0.", needs="visits= and a start")
    accuracy: Record = key("The `method` that found the figures, and the proved `bound` of any iteration.")
    step: str | None = key("What one step of the fitted chain is.", needs="a fitted chain")
    intervals: Record = key("For each key that holds figures, the `lower` and `upper` ends of their intervals, in the key's own shape.", needs="a fitted chain")


class Absorption(Result):
    """The result of `absorb`."""

    probability: Table = key("The chance of each end, by start and then by the first state of each closed class. With a start, it is printed only up to 1e7 entries.")
    mean: Figures = key("The mean time until a closed class is entered, by start.")
    variance: Figures = key("The variance of the time until a closed class is entered, by start.")
    reward: Figures = key("The mean total reward until the end, by start.", needs="reward=")
    visits: Figures = key("The mean steps in each transient state, step 0 included.", needs="start= or initial=")
    from_start: Record = key("The `probability` of each end, and the `mean` and `variance` of the time, from the start.", needs="start= or initial=")
    accuracy: Record = key("The `method` that found the figures, and the proved `bound` of any iteration.")
    step: str | None = key("What one step of the fitted chain is.", needs="a fitted chain")
    intervals: Record = key("For each key that holds figures, the `lower` and `upper` ends of their intervals, in the key's own shape.", needs="a fitted chain")


class Mixing(Result):
    """The result of `mixing`."""

    mixing_time: Figure = key("The least step at which the chain is within `epsilon` of its limit, from the start or else from the worst one.")
    worst_start: Hashable = key("The start from which that takes longest.")
    mixing_time_bounds: Record = key("A `lower` and an `upper` bound, in place of the time where it would cost too much.")
    relaxation_time: Figure = key("One over the spectral gap.")
    spectral_gap: Figure = key("The spectral gap, which is undefined where it cannot be had to six digits.")
    no_gap_because: str | None = key("The reason, if the gap is undefined.")
    eigenvalues: Record = key("Their `real` and `imaginary` parts, by falling modulus. They are undefined if rounding would move them.", needs="up to 100 states")
    doeblin_steps: Figure = key("The steps that Doeblin's bound asks for.")
    positive_power: Figure = key("The least power of the matrix with no zero entry.")
    distance: Figure = key("The distance to the limit at that step.", needs="at=")
    doeblin_bound: Figure = key("Doeblin's bound on that distance.", needs="at=")
    entrywise: Record = key("The largest `gap` between an entry and its limit at step T, and its `bound` (1 - min p)^(T-1) * max p.", needs="at=, and up to 1,000 states")
    strong_stationary_time: Record = key("The `mean` time until the first bottom card is put back, the `steps` that its bound asks for, and the chance that it is `beyond` the step `at`.", needs="model:top-to-random")
    curve: Record = key("The `steps`, and the `distance` and its `bound` at each.", needs="curve=True")
    accuracy: Record = key("The `method` that found the figures, and the proved `bound` of any iteration.")
    step: str | None = key("What one step of the fitted chain is.", needs="a fitted chain")


class Coupling(Result):
    """The result of `couple`."""

    mean: Any = key("The mean meeting time, as a figure or, for a large chain, an estimate.")
    apart: Any = key("The chance that the copies have not met, which bounds the distance between their laws.", needs="at=")
    meeting_law: list[Any] = key("The chance of first meeting at each step from 0.", needs="horizon=")
    accuracy: Record = key("The `method` that found the figures, and the proved `bound` of any iteration.", needs="a chain small enough to solve for pairs")
    seed: int = key("The seed that gives this result again.", needs="a chain so large that pairs are simulated")
    step: str | None = key("What one step of the fitted chain is.", needs="a fitted chain")


class Martingale(Result):
    """The result of `martingale`."""

    kind: str | None = key("Martingale, submartingale, supermartingale or neither, if every state has a value.")
    drift: Figures = key("The mean change of the value in one step from each state, if every state has a value.")
    stopped_value: Figures = key("The mean value at the stop, by start. It is undefined where the chain may never stop.", needs="stop=, or values= for only some states")
    stop_probability: Figures = key("The chance of ever stopping, by start.", needs="stop=, or values= for only some states")
    accuracy: Record = key("The `method` that found the figures, and the proved `bound` of any iteration.", needs="stop=, or values= for only some states")


class Distance(Result):
    """The result of `distance`."""

    distance: Figure = key("The total variation distance.")


class Models(Result):
    """The result of `models`."""

    models: list[Any] = key("For each named chain, its `name`, its `parameters` and what it is `about`.")


class Simulation(Result):
    """The result of `simulate`."""

    occupation: Record = key("The share of steps in each state, as a `mean` and a `standard_error`.", needs="summary=True")
    mean_reward: Record = key("The mean reward per step, as an estimate.", needs="summary=True and reward=")
    stopped: Record = key("The share of paths that reached a state of `until`, as an estimate.", needs="summary=True")
    stopping_time: Record = key("The mean time until then, as an estimate, if all paths did.", needs="summary=True")
    no_errors_because: str | None = key("The reason, if the estimates have no standard errors.", needs="summary=True")
    seed: int = key("The seed that gives this result again.")


class Checked(Result):
    """The result of `check`."""

    states: int = key("How many states the chain has.")
    transitions: int = key("How many transitions the chain has.")
    results: list[Any] = key("For each property, its `name`, `value` and `accuracy`, and anything that it `printed`.")
    accuracy: Record = key("The `method` that found the figures, and the proved `bound` of any iteration.")


class Samples(Result):
    """The result of `weights`, `density`, `hard_core`, `factor_graph`, `potts`, `margins`, `knapsack`."""

    estimates: Any = key("Each figure's `mean`, `standard_error`, effective sample size `ess` and `r_hat`. An error of 0 means that the figure is exact.")
    converged: bool = key("Whether the diagnostics passed.")
    chains: int = key("How many chains moved, which is none where the figures were worked out exactly.")
    sweeps: int = key("The sweeps of each chain, burn-in included.")
    burn_in: int = key("How many of those sweeps were left out.")
    draws: NDArray[Any] = key("One draw from each batch of sweeps, by chain, draw and value. JSON leaves them out.", needs="keep_draws=True")
    seed: int = key("The seed that gives this result again.")
    distance_at_burn_in: Record = key("An upper bound on the distance to the target at the end of burn-in, from lagged couplings.")
    marginals: list[Any] = key("The chance of each value, by variable and then by value, as a `mean` and a `standard_error`.")
    moves: str | None = key("How the marginals were found: exact, block, sites or tempering.")
    variables: list[Any] = key("Each variable's `name` and values, in the same order.", needs="a joint law as a table")
    observed: Figure = key("The statistic of the observed table.")
    p_value: Record = key("The chance of a statistic as extreme, as an estimate. It is never 0.")
    best: Record = key("The best load that was found: its `value`, its weight, and its items counted from 0.")
    optimal: bool = key("Whether it is proved that no load is worth more.")
    upper_bound: Figure = key("The best value if items could be cut.")


class Count(Result):
    """The result of `hard_core`, `factor_graph`, `potts`, `margins`, `knapsack`."""

    log10_count: Record = key("The decimal logarithm of the count, as a `mean` and a `standard_error`.")
    count: Figure = key("The count itself, where it is known exactly.")
    converged: bool = key("Whether the logarithm's error is at most 0.003.")
    seed: int = key("The seed that gives this result again.")


class Rasch(Result):
    """The result of `rasch`."""

    difficulty: Figures = key("Each item's difficulty, by conditional likelihood. They add up to 0.")
    standard_error: Figures = key("The standard error of each difficulty.")
    missing: int = key("How many answers are missing, and taken as not asked.")


class Branching(Result):
    """The result of `branching`."""

    mean: Figure = key("The mean number of one individual's children.")
    variance: Figure = key("The variance of that number.")
    criticality: str | None = key("Whether the process is subcritical, critical or supercritical.")
    extinction: Figure = key("The chance of dying out. It is a float with `exact` too, unless it is 0 or 1.")
    survival: Figure = key("The chance of never dying out, which keeps its digits when it is tiny.")
    two_s: Figure = key("Haldane's rule for a mutant gene, which only approximates the survival. It applies to a mean of 1 + s, with s between 0 and 1/2.")
    mean_progeny: Figure = key("The mean number that ever live.")
    extinct_by: NDArray[Any] = key("The chance of having died out by each generation from 0.", needs="generations=")
    size: Record = key("The `mean` and `variance` of the last generation's size.", needs="generations=")
    progeny_law: NDArray[Any] = key("The chance that each number from 0 ever live. These are floats with `exact` too, and 0 below 1e-308.", needs="horizon=")
    size_law: NDArray[Any] = key("The same for the last generation's size, for up to 1e6 founders.", needs="horizon= and generations=")
    paths: NDArray[Any] = key("The simulated paths, each from step 0.", needs="paths=")
    seed: int = key("The seed that gives this result again.", needs="paths=")


class Walk(Result):
    """The result of `walk`."""

    recurrence: str | None = key("Whether the walk is null recurrent or transient.")
    return_probability: Figure = key("The chance of ever coming back to the origin.")
    at_origin: Figure = key("The chance of being at the origin after so many steps.", needs="steps=")
    at_point: Figure = key("The chance of being at the point then.", needs="point=")
    law: Figures = key("The chance of each position then.", needs="law=True")
    first_passage: Record = key("The `probability` of reaching the level, the `mean` time, and the time's law up to the last step.", needs="target=")
    exit: Record = key("The `probability` of reaching the upper end first, and the `mean` and `variance` of the time until either end.", needs="between=")
    paths: NDArray[Any] = key("The simulated paths, each from step 0.", needs="paths=")
    seed: int = key("The seed that gives this result again.", needs="paths=")


class BirthDeath(Result):
    """The result of `birth_death`."""

    recurrence: str | None = key("Positive, null or transient where that is proved, and otherwise undecided.")
    stationary: Figures = key("The stationary law on the leading states, if the chain is positive recurrent.")
    tail: Figure = key("A bound on the share of time beyond those states.")
    truncation_error: Figure = key("A bound on the law's relative error, which is at most 1e-7.")
    harmonic: Figures = key("The harmonic function that is 0 at 0 and 1 at 1.")
    not_exact: list[Any] = key("The keys that are floats all the same.", needs="exact=True")
    exit: Record = key("The `probability` of reaching the upper end first, and the `mean` and `variance` of the time until either end.", needs="between=")


class Price(Result):
    """The result of `price`."""

    sigma: Figure = key("The volatility of one step.")
    drift: Figure = key("The drift of one step, which is negative for prices that rise.")
    up_factor: Figure = key("The factor of a rise.")
    down_factor: Figure = key("The factor of a fall.")
    call: Figure = key("The price of the call.", needs="strike=")
    put: Figure = key("The price of the put.", needs="strike=")
    risk_neutral: Figure = key("The chance of a rise under which the discounted price is a martingale.", needs="strike=")
    hedge: Record = key("For the `call` and the `put`, the `shares` and `cash` that hedge it.", needs="strike=")
    path: Record = key("The `probability` of the moves, and the `price` that they end at.", needs="path=")
    law: Record = key("Each final `price` and its `probability`.", needs="law=True")
    paths: NDArray[Any] = key("The simulated paths, each from step 0.", needs="paths=")
    seed: int = key("The seed that gives this result again.", needs="paths=")


class Integral(Result):
    """The result of `integrate`."""

    integral: Record = key("The integral, as a `mean` and a `standard_error`.")
    seed: int = key("The seed that gives this result again.")


class Converted(Result):
    """The result of `convert`."""

    states: int = key("How many states the chain has.")
    transitions: int = key("How many transitions the chain has.")
