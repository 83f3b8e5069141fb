import pickle
from fractions import Fraction

import kemeny as km
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

SEQUENCES = [[10, 2, 2, 10], [2, 10, 10, 10]]
COUNTS = [[1, 2], [1, 2]]
LOG = pd.DataFrame(
    {
        "user": np.repeat(["x", "y"], 4),
        "at": [*pd.date_range("2024-01-30", periods=4, tz="CET")] * 2,
        "page": np.ravel(SEQUENCES),
    }
).iloc[::-1]


@pytest.mark.parametrize(
    "data", [SEQUENCES, np.array(SEQUENCES), np.array(SEQUENCES, float), [np.array(s, np.uint8) for s in SEQUENCES]]
)
def test_sequences_of_any_type(data):
    assert np.asarray(km.fit(data).counts).tolist() == COUNTS


@pytest.mark.parametrize("convert", [lambda x: x, pl.from_pandas, pa.Table.from_pandas, lambda x: x.set_index("at")])
def test_frames_of_any_library(convert):
    assert np.asarray(km.fit(convert(LOG), id="user", time="at", state="page").counts).tolist() == COUNTS


def test_parquet(tmp_path):
    LOG.to_parquet(tmp_path / "log.parquet")
    assert np.asarray(km.fit(tmp_path / "log.parquet", id="user", time="at", state="page").counts).tolist() == COUNTS


def test_counts_join_and_travel():
    parts = [pickle.loads(pickle.dumps(km.Counts(sequence))) for sequence in SEQUENCES]
    joined, whole = km.fit(parts[0] + parts[1], seed=1), km.fit(SEQUENCES, seed=1)
    assert pickle.loads(pickle.dumps(joined)).to_json() == whole.to_json()


def test_a_saved_fit_keeps_its_counts(tmp_path):
    km.fit([[186, 123], [128, 643]], counts=True, output=tmp_path / "fit.json")
    chain = km.read(tmp_path / "fit.json")
    assert chain.stationary(exact=True).distribution[0] == Fraction(13184, 44795)
    interval = chain.stationary(seed=1).intervals.distribution
    assert 0.24 < interval.lower[0] < 0.27 < 0.32 < interval.upper[0] < 0.35
    assert km.fit(tmp_path / "fit.json", counts=True).counts[1, 1] == 643


def test_bins_priors_and_scores():
    with pytest.warns(km.Notice, match="missing"):
        fit = km.fit([0.0, 1.0, np.nan, 3.5, 0.2], cut=1, labels=["dry", "wet"], prior=1, exact=True)
    assert fit.transition["dry", "wet"] == Fraction(2, 3)
    assert fit.chain.score([["dry", "wet"], ["dry", "dry"]]).sequences[1].log_likelihood == pytest.approx(np.log(1 / 3))


def test_simulation():
    chain = km.Chain([[0.5, 0.5], [0.5, 0.5]], ["h", "t"])
    paths = chain.simulate(1000, start="h", paths=8, seed=1)
    assert paths.shape == (8, 1001)
    assert (chain.simulate(1000, start="h", paths=100, seed=1, threads=1)[:8] == paths).all()
    [past] = chain.simulate(1000, start="h", seed=1, rule=lambda past: past[-2:] == ["t", "t"])
    assert past == ["ht"[state] for state in paths[0, : len(past)]]
    time = chain.simulate(1000, start="h", paths=10_000, until="t", summary=True, seed=1).stopping_time
    assert abs(time.mean - 2) < 4 * time.standard_error


@pytest.mark.parametrize("order", [1, 2, 3])
def test_long_arrays_are_counted_as_lists_are(order):
    states = np.random.default_rng(1).integers(-2, 3, size=140_001)
    states[77_777] = 4
    quick, plain = (km.fit(data, order=order) for data in (states, states.tolist()))
    assert np.array_equal(quick.counts, plain.counts) and quick.orders[-1].aic == pytest.approx(plain.orders[-1].aic)


def test_arrays_are_binned_as_lists_are():
    values = [0.2, 1, 3.5, np.nan, 1, 0.99]
    with pytest.warns(km.Notice):
        quick, plain = (km.fit(data, cut=[1, 2]).counts for data in (np.array(values), values))
    assert np.asarray(quick).tolist() == np.asarray(plain).tolist() == [[0, 1, 0], [1, 0, 1], [0, 0, 0]]


def test_a_target_names_every_history_that_ends_in_it():
    mean = km.fit(list("aabbabaa"), order=2).chain.hit("b").mean
    assert (mean["a > b"], mean["b > b"], mean["a > a"]) == (0, 0, 1)
