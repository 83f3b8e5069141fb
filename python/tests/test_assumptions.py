"""What a fit assumes: ends, steps, declared states, weights and lags."""

import json
import pickle
from fractions import Fraction
from pathlib import Path

import kemeny as km
import numpy as np
import pandas as pd
import polars as pl
import pytest

# Of 100 fines, 40 are paid at once, 30 are paid after a reminder, and 30 are never paid.
FINES = [["fine", "paid"]] * 39 + [["fine", "paid", "paid", "paid"]] + [["fine", "sent", "paid"]] * 30
FINES += [["fine", "sent"]] * 30
RATINGS = pd.DataFrame(
    [("top", "top", 95), ("top", "mid", 5), ("mid", "mid", 90), ("mid", "top", 5), ("mid", "lost", 5)],
    columns=["from", "to", "count"],
)


def log(sequences, times=None):
    rows = [(f"u{id}", time, state) for id, states in enumerate(sequences) for time, state in enumerate(states)]
    frame = pd.DataFrame(rows, columns=["id", "time", "state"])
    return frame if times is None else frame.assign(time=np.asarray(times)[frame.time])


@pytest.mark.parametrize(
    "data", [FINES, log(FINES), log([[None, *fine, None] for fine in FINES]), log(FINES).sample(frac=1, random_state=1)]
)
@pytest.mark.filterwarnings("ignore::kemeny.Notice")
def test_sequences_that_finish_need_a_decision(data, tmp_path):
    fit = km.fit(data)
    assert fit.needs_ends and fit.sequences == 100 and fit.ended.to_dict() == {"fine": 0, "paid": 70, "sent": 30}
    assert "given that the sequence goes on" in " ".join(str(fit).split())
    for refused in [lambda: fit.chain, lambda: fit.stationary, lambda: km.fit(data, output=tmp_path / "c.json")]:
        with pytest.raises(km.InputError, match="ends='add'"):
            refused()
    assert km.fit(data, ends="ignore").chain.hit("paid").probability["fine"] == 1
    for order in [1, 2]:
        chain = km.fit(data, ends="add", order=order, exact=True).chain
        assert chain.hit("paid", start="(start)").from_start.probability == Fraction(7, 10)
        assert chain.score(data).impossible == 0


@pytest.mark.parametrize(
    ("times", "options", "step", "words"),
    [
        (pd.date_range("2024-01-01", periods=9, freq="MS"), {}, "1month", "2 months"),
        (pd.date_range("2024-01-01", periods=9, freq="YS"), {}, "12month", "2 years"),
        (pd.date_range("2024-01-01", periods=9, freq="D"), {"lag": 2}, "2d", "4 days or 2 steps"),
        (pd.date_range("2024-01-01", periods=9, freq="15min"), {}, "900s", "30 minutes or 2 steps"),
        ([0, 3, 5, 11, 13, 20, 24, 31, 33], {}, "event", "2 events"),
        (range(9), {"time": ""}, "row", "2 steps from"),
    ],
)
def test_a_saved_chain_knows_its_step(times, options, step, words, tmp_path):
    assert km.fit(log(["aabbabaab"], times), output=tmp_path / "c.json", **options).step == step
    forecast = km.read(tmp_path / "c.json").forecast(2, start="a")
    assert forecast.step == step and f"After {words}" in str(forecast)


def test_uneven_waves_need_a_step():
    panel = log(["aabba", "abbab", "bbaaa"], [2011, 2013, 2015, 2018, 2020])
    with pytest.raises(km.InputError, match="step='2'"):
        km.fit(panel)
    with pytest.warns(km.Notice, match="gaps"):
        assert km.fit(panel, step=2).transitions == 9
    assert km.fit(panel, step="any").transitions == 12


def test_a_score_reads_data_as_the_fit_did(tmp_path):
    data = np.random.default_rng(1).integers(3, size=(4, 200))
    fit = km.fit(data, order=2, lag=3, output=tmp_path / "c.json")
    assert km.read(tmp_path / "c.json").score(data).log_likelihood == pytest.approx(fit.log_likelihood)
    monthly = km.fit(log(["aabbabaab"], pd.date_range("2024-01-01", periods=9, freq="MS"))).chain
    with pytest.raises(km.InputError, match="1month"):
        monthly.score(log(["abba"], pd.date_range("2024-01-01", periods=4)))


@pytest.mark.parametrize("declared", [{"absorbing": "lost"}, {"dead_ends": "absorb"}])
def test_a_prior_leaves_absorption_alone(declared):
    fit = km.fit(RATINGS, counts=True, prior=0.5, exact=True, **declared)
    assert fit.chain.matrix["lost", "lost"] == 1 and fit.chain.matrix["top", "lost"] == Fraction(1, 203)


def test_a_prior_does_not_open_a_state_that_only_stays():
    counts = pd.concat([RATINGS, pd.DataFrame([("lost", "lost", 30)], columns=RATINGS.columns)])
    assert km.fit(counts, counts=True, prior=0.5, dead_ends="absorb").chain.matrix["lost", "lost"] == 1
    with pytest.raises(km.InputError, match="absorbing="):
        _ = km.fit(counts, counts=True, prior=0.5).chain


def test_records_after_an_absorbing_state_are_left_out():
    fit = km.fit(["a", "a", "gone", "a", "gone"], absorbing="gone")
    assert (fit.transitions, fit.left_out, fit.dead_ends, fit.lower["gone", "gone"]) == (2, 2, [], 1)
    with pytest.raises(km.InputError, match="did you mean 'gone'"):
        km.fit(["a", "gone"], absorbing="gome")


def test_a_lag_counts_every_step_that_ends_in_absorption():
    stopped = [list("aaaaaaa"), list("aaad"), list("aaaaad")]
    filled = [states + ["d"] * (7 - len(states)) for states in stopped]
    assert km.fit(stopped, lag=3, absorbing="d").counts["a"].to_dict() == km.fit(filled, lag=3).counts["a"].to_dict()
    with pytest.raises(km.InputError, match="absorbing="):
        _ = km.fit(stopped, lag=3, dead_ends="absorb").chain
    with pytest.raises(km.InputError, match="absorbing="):
        km.fit(stopped * 5, lag=3)


@pytest.mark.filterwarnings("ignore::kemeny.Notice")
@pytest.mark.parametrize(("term", "entries", "kept"), [(13, 200, 1), (24, 200, 1), (40, 1, 0.95), (999, 60, 1)])
def test_a_lag_weighs_absorbed_and_lasting_records_alike(term, entries, kept):
    random = np.random.default_rng(1)
    frame = log([(["a"] * life + ["d"])[:term] for life in random.geometric(0.05, 8000)])
    frame["time"] += random.integers(entries, size=8000)[frame.id.factorize()[0]]
    frame = frame[(random.random(len(frame)) < kept) & ((frame.time < 60) | (term < 999))]
    assert km.fit(frame, absorbing="d", lag=12).transition["a", "d"] == pytest.approx(1 - 0.95**12, abs=0.015)


@pytest.mark.parametrize("lag", [1, 3])
def test_added_ends_raise_no_false_alarms(lag):
    random = np.random.default_rng(1)
    sequences = [random.choice(list("ab"), life).tolist() for life in random.geometric(1 / 6, 5000)]
    for data in [sequences, log(sequences)]:
        tests = km.fit(data, ends="add", lag=lag).tests
        assert min(tests.independence.p_value, tests.order.p_value, tests.stationarity.p_value) > 0.001


def test_added_ends_are_refused_where_gaps_hide_the_other_steps():
    with pytest.warns(km.Notice), pytest.raises(km.InputError, match="overstate"):
        _ = km.fit([["a", None, "a", "a"]] * 100, ends="add").chain


def test_declared_states():
    fit = km.fit([3, 1, 1, 3], states=[3, 2, 1])
    assert (fit.states, fit.dead_ends) == ([3, 2, 1], [2])
    with pytest.raises(km.InputError, match="'4'"):
        km.fit([3, 1, 4], states=[3, 2, 1])


def test_states_follow_an_ordered_category(tmp_path):
    order, states = ["low", "mid", "unused", "high"], ["high", "low", "mid", "high"]
    column = pd.Series(pd.Categorical(states, order, ordered=True), name="state")
    column.to_frame().to_parquet(tmp_path / "log.parquet")
    enum = pl.Series("state", states, pl.Enum(order))
    for data in [column, column.array, column.to_frame(), tmp_path / "log.parquet", enum, enum.to_frame()]:
        assert km.fit(data).states == ["low", "mid", "high"]


def test_unseen_transitions_are_possible_unless_declared():
    def upper(**options):
        chain = km.fit(RATINGS, counts=True, absorbing="lost", **options).chain
        return chain.forecast(1, start="top", seed=1).intervals.distribution.upper["lost"]

    assert upper() == pytest.approx(1 - 0.025**0.01, rel=0.03) and upper(unseen="impossible") == 0
    never = km.fit(["b", "a", "a", "a"]).chain.hit("b", start="a", seed=1)
    assert never.intervals.from_start.lower.mean < 3 and "never reached" not in str(never)


def test_every_figure_has_an_interval_of_its_own_shape():
    def shape(value):
        if isinstance(value, dict):
            return {key: shape(part) for key, part in value.items()}
        return [shape(part) for part in value] if isinstance(value, list) else None

    chain, ending = km.fit(list("aabcabbcaacb")).chain, km.fit(RATINGS, counts=True, absorbing="lost").chain
    for result in [
        chain.hit("c", start="a", reward=[1, 2, 3], horizon=3, quantile=0.5, visits=2),
        chain.stationary(start="a", reward=[1, 2, 3], cycle="a", kemeny=True),
        chain.forecast(2),
        ending.absorb(start="top"),
    ]:
        answer = json.loads(result.to_json())
        for key in answer.keys() - {"intervals", "accuracy", "step", "unique", "reversible", "visits"}:
            assert shape(answer["intervals"][key]["lower"]) == shape(answer[key]), key
    visits = ending.absorb(start="top").intervals.visits
    assert visits.lower["mid"] < 20 < visits.upper["mid"]


def test_weights_are_repeats_or_a_survey():
    sequences = [list("ab"), list("aa"), list("aa"), list("ba")]
    repeated = km.fit([sequences[0]] * 3 + sequences[1:], seed=1)
    weighted = km.fit(sequences, weights=[3, 1, 1, 1], seed=1)
    assert (weighted.weighting, weighted.sequences, weighted.lower["a", "b"]) == (
        "repeats",
        6,
        repeated.lower["a", "b"],
    )
    # Kish's size of the weights 3, 1 and 1 is 25/11, whatever their unit.
    kish = km.fit([[10 / 11, 15 / 11], [1, 0]], counts=True, weighting="repeats").lower[0, 1]
    for options in [{"weights": [0.3, 0.1, 0.1, 0.1]}, {"weights": [300, 100, 100, 100], "weighting": "survey"}]:
        assert km.fit(sequences, **options).lower["a", "b"] == pytest.approx(kish)
    with pytest.raises(km.InputError, match="weight="):
        km.fit(log(sequences).assign(weight=2))


def test_subjects_who_differ_widen_their_rows_in_any_order(tmp_path):
    random = np.random.default_rng(1)
    frame = log(np.cumsum(random.random((60, 40)) < random.choice([0.05, 0.6], (60, 1)), axis=1) % 2)
    fit, shuffled = km.fit(frame, output=tmp_path / "c.json"), km.fit(frame.sample(frac=1, random_state=1))
    plain = km.fit(np.asarray(fit.counts), counts=True)
    assert fit.widened == [0, 1] and fit.lower[0, 1] == shuffled.lower[0, 1] < plain.lower[0, 1] - 0.02
    assert km.fit(tmp_path / "c.json", counts=True).lower[0, 1] == pytest.approx(fit.lower[0, 1])
    saved = km.read(tmp_path / "c.json").forecast(1, start=0, seed=1).intervals.distribution
    assert saved.lower[1] == pytest.approx(fit.lower[0, 1], abs=0.015)


@pytest.mark.parametrize("strays", [1, 300])
def test_stray_dates_do_not_hide_a_break(strays):
    random = np.random.default_rng(1)
    states = np.cumsum(random.random(40_000) < np.repeat([0.2, 0.3], 20_000)) % 2
    times = np.cumsum(random.integers(2, 9, len(states)))
    times[-strays:] = np.sort(random.integers(10**9, 10**15, strays))
    assert km.fit(pd.DataFrame({"time": times, "state": states})).tests.stationarity.p_value < 1e-50


def test_a_column_of_dates_orders_the_rows():
    frame = pd.DataFrame({"date": ["2024-01-03", "2024-01-02", "2024-01-01"], "state": list("cba")})
    assert km.fit(frame).counts["a", "b"] == km.fit(frame, time="").counts["b", "a"] == 1


def test_a_simulated_p_value_at_its_floor_is_a_bound():
    fit = km.fit(list("abc" * 100 + "d"), seed=1)
    assert fit.tests.independence.is_bound and "p < 0.0001" in " ".join(str(fit).split())


def test_sentences_say_which_figure_they_give():
    chain = km.Chain([[0, 1 - 1e-20, 1e-20], [0, 1, 0], [0, 0, 1]])
    said = " ".join(str(chain.hit(1, start=0, reward=[1, 0, 0], horizon=3)).split())
    assert "just short of 1" in said and "1e-20" in said and "after the horizon" in said
    assert "0.99999999 " in str(km.Chain([[0.99999999, 1e-8], [0, 1]]).forecast(1))
    assert "after the last the first again" in " ".join(str(chain.forecast(3, then=[chain])).split())


def test_gains_and_losses_that_cancel_leave_no_noise():
    chain = km.Chain([[0.1, 0.2, 0.7]] * 3)
    assert chain.stationary(reward=[0.7, 0.7, -0.3]).mean_reward == 0
    assert km.Chain([[0, 0.3, 0.7], [0, 0, 1], [0, 0, 1]]).hit(2, reward=[-0.09, 0.3, 0]).reward[0] == 0


def test_a_fit_pickled_by_the_first_release_opens():
    fit = pickle.loads((Path(__file__).parent / "saved" / "fit-0.1.0.pickle").read_bytes())
    assert np.asarray(fit.counts).tolist() == [[2, 3], [2, 1]] and fit.by_group["x"]["a", "b"] == 0.5
    assert fit.tests.stationarity.df == 2
