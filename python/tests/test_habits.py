"""What a user of NumPy and pandas expects of a chain and its figures."""

from fractions import Fraction
from types import SimpleNamespace

import kemeny as km
import networkx as nx
import numpy as np
import pandas as pd
import pytest

P = np.array([[0.75, 0.25], [0.5, 0.5]])
WEATHER = km.Chain(P, ["dry", "wet"])


def test_a_chain_is_a_matrix():
    assert np.array_equal(np.asarray(WEATHER), P)
    assert np.array_equal(np.asarray(WEATHER**3), P @ P @ P) and (WEATHER**0).states == ["dry", "wet"]
    swap = km.Chain({"wet": {"dry": 1}, "dry": {"wet": 1}})
    assert np.array_equal(np.asarray(WEATHER @ swap), P[:, ::-1])
    assert np.array_equal(np.array([1, 0]) @ WEATHER, P[0]) and np.array_equal(WEATHER @ [0, 1], P[:, 1])
    assert (km.Chain(P, exact=True) ** 2).matrix[0, 0] == Fraction(11, 16)


def test_products_go_by_label():
    rain = pd.Series({"wet": 1, "dry": 0})
    assert np.array_equal(WEATHER @ rain, P[:, 1])
    with pytest.raises(km.InputError, match="another order"):
        rain @ WEATHER
    law = WEATHER.stationary().distribution
    assert law @ WEATHER == pytest.approx([2 / 3, 1 / 3])
    with pytest.raises(km.InputError, match="different states"):
        law @ WEATHER.rename(str.upper)


def test_chains_are_equal_by_label():
    assert WEATHER == km.Chain(P[::-1, ::-1], ["wet", "dry"]) == km.Chain(P, ["dry", "wet"], exact=True)
    assert km.Chain(P) != WEATHER != WEATHER**2
    assert len({WEATHER, km.Chain(WEATHER)}) == 1


def test_a_chain_comes_from_another():
    assert km.Chain(WEATHER, states=["wet", "dry"]).matrix.rows == ["wet", "dry"]
    assert km.Chain(km.fit(list("aababba")).chain).stationary(seed=1).intervals.level == 0.95
    # These are the two attributes of QuantEcon's MarkovChain.
    assert km.Chain(SimpleNamespace(P=P, state_values=np.array(["dry", "wet"]))) == WEATHER
    assert km.Chain(SimpleNamespace(P=P, state_values=None)) == km.Chain(P)


def test_a_chain_is_edited_into_a_new_one():
    assert WEATHER.rename({"dry": "sun"}) == km.Chain(P, ["sun", "wet"])
    assert WEATHER.replace({"wet": {"dry": 1}}) == km.Chain([[0.75, 0.25], [1, 0]], ["dry", "wet"])
    assert km.Chain(P, exact=True).replace({1: {0: "1/3", 1: "2/3"}}).matrix[1, 0] == Fraction(1, 3)
    for edit in [lambda: WEATHER.rename({"dry": "wet"}), lambda: WEATHER.replace({"wet": {"dry": 0.5}})]:
        with pytest.raises(km.InputError):
            edit()
    with pytest.raises(km.UnknownStateError):
        WEATHER.rename({"damp": "wet"})


def test_figures_slice_add_up_and_make_a_dict():
    time = km.Chain({"a": {"b": 1}, "b": {"c": 1}, "c": {"c": 1}}).hit("c").mean
    assert dict(time) == {"a": 2, "b": 1, "c": 0} and time.sum() == np.sum(time) == 3
    assert dict(time[1:]) == dict(time["b":"c"]) == dict(time[["b", "c"]]) == {"b": 1, "c": 0}
    assert time[::-1].states == ["c", "b", "a"] and len(time[:0]) == 0


def test_edges_without_probabilities_count_as_they_weigh():
    assert list(km.Chain(nx.path_graph(3)).stationary().distribution) == [0.25, 0.5, 0.25]
    assert km.Chain(nx.DiGraph([(0, 1, {"weight": 3}), (0, 0, {"weight": 1}), (1, 0)])).matrix[0, 1] == 0.75
    assert km.Chain(pd.DataFrame({"from": list("aab"), "to": list("aba")})).matrix["a", "b"] == 0.5
    with pytest.raises(km.InputError, match="normalize=True"):
        km.Chain(nx.DiGraph([(0, 0, {"probability": 0.5})]))


def test_an_edited_chain_keeps_its_fractions():
    chain = km.Chain([[1, 2, 4], [1, 1, 1], [3, 3, 7]], normalize=True)
    share = Fraction(63, 265)
    for same in [chain**2, chain @ chain, km.Chain(chain, states=[2, 1, 0]), chain.rename({1: "b"})]:
        assert same.stationary(exact=True).distribution[0] == share
    thirds = chain.replace({1: dict.fromkeys(range(3), Fraction(1, 3))})
    assert thirds.stationary(exact=True).distribution[0] == share and type(thirds.matrix[0, 0]) is float


def test_labels_and_positions_are_never_confused():
    law = km.Chain(P, [10, 20]).stationary().distribution
    for mixed in [lambda: law[10:20], lambda: km.distance(law, [2 / 3, 1 / 3])]:
        with pytest.raises(km.InputError):
            mixed()
    assert km.distance(km.Chain(P).stationary().distribution, [0.5, 0.5]) == pytest.approx(1 / 6)


def test_pandas_takes_figures_by_label():
    law = km.Chain(P, [1, 0]).stationary().distribution
    frame = pd.DataFrame({"x": [1, 1]})
    frame["p"] = law
    by_state = pytest.approx([1 / 3, 2 / 3])
    assert frame["p"].tolist() == by_state and pd.Series([0, 1]).map(law).tolist() == by_state
    assert frame[["x"]].mul(law, axis=0)["x"].tolist() == by_state and pd.Series(law).index.tolist() == [1, 0]
    with pytest.raises(km.InputError, match="another order"):
        WEATHER.matrix @ km.Chain(WEATHER, states=["wet", "dry"])
    with pytest.raises(km.InputError, match="have prob;"):
        km.Chain(nx.DiGraph([(0, 0, {"prob": 1})]))
