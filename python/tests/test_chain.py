import doctest
import importlib
import json
import multiprocessing
import pickle
import pkgutil
import signal
import subprocess
import sys
import time
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import kemeny as km
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

P = np.array([[0.7, 0.3, 0], [0.1, 0.6, 0.3], [0.2, 0, 0.8]])
LAW = np.array([8, 6, 9]) / 23
EDGES = [("abc"[i], "abc"[j], P[i, j]) for i, j in zip(*P.nonzero(), strict=True)]


def unsorted_with_duplicates():
    data, columns = [0.3, 0.35, 0.35, 0, 0.3, 0.1, 0.6, 0.8, 0.2], [1, 0, 0, 2, 2, 0, 1, 2, 0]
    return sparse.csr_array((data, np.array(columns, np.int64), np.array([0, 4, 7, 9], np.int64)))


@pytest.mark.parametrize(
    "matrix",
    [
        P,
        P.tolist(),
        P.astype(np.float32),
        np.asfortranarray(P),
        np.repeat(P, 2, axis=1)[:, ::2],
        (100 * P).round().astype(np.int16),
        P.astype(">f8"),
        P.astype(str),
        sparse.csc_matrix(P),
        sparse.coo_array(P.astype(np.float32)),
        unsorted_with_duplicates(),
    ],
)
def test_every_array_gives_the_same_law_and_is_left_alone(matrix):
    before = pickle.dumps(matrix)
    assert np.allclose(km.Chain(matrix).stationary().distribution, LAW, rtol=1e-14, atol=0)
    assert pickle.dumps(matrix) == before


@pytest.mark.parametrize(
    "matrix",
    [
        pd.DataFrame(P, index=list("abc"), columns=list("abc")),
        pd.DataFrame(P, index=list("abc"), columns=list("abc"))[list("cab")],
        pd.DataFrame(P, columns=list("abc")),
        pd.DataFrame(EDGES, columns=["From", "To", "Probability"]),
        pl.DataFrame({"state": list("abc"), "b": P[:, 1], "a": P[:, 0], "c": P[:, 2]}),
        pl.DataFrame(EDGES, schema=["from", "to", "weight"], orient="row"),
        {a: {b: p for source, b, p in EDGES if source == a} for a in "abc"},
        nx.DiGraph((a, b, {"weight": p}) for a, b, p in EDGES),
        km.Chain(P, list("abc")).matrix,
    ],
)
def test_labels_come_with_their_input(matrix):
    assert km.Chain(matrix).stationary().distribution.to_dict() == pytest.approx(dict(zip("abc", LAW, strict=True)))


def test_fractions_go_in_and_come_out():
    assert km.Chain([[1, 2], [1, 0]], normalize=True).stationary(exact=True).distribution[0] == Fraction(3, 5)
    chain = km.Chain([[Fraction(1, 3), Fraction(2, 3)], [1, 0]])
    assert list(chain.hit(1).mean) == [Fraction(3, 2), 0]
    assert chain.forecast(10_000, start=0).distribution[0].denominator == 3**10_000


def test_results_have_the_keys_of_the_commands():
    chain = km.Chain(P, list("abc"))
    hitting = chain.hit("c", start="a", horizon=2, quantile=0.05)
    assert (hitting.first_passage.tolist(), hitting.quantiles[0.05]) == (pytest.approx([0, 0, 0.09]), 2)
    assert hitting.accuracy.method == json.loads(hitting.to_json())["accuracy"]["method"] == "elimination"
    assert chain.forecast(2).matrix["a", "c"] == pytest.approx(0.09)
    assert chain.stationary(reward={"b": 23}).mean_reward == pytest.approx(6)
    assert chain.stationary().return_time.to_pandas()["b"] == pytest.approx(23 / 6)
    assert chain.classes().classes[0].states == list("abc")
    assert "ergodic" in repr(chain.analyze())


def test_a_figure_beyond_a_float_is_a_decimal():
    mean = km.Chain([[1, 1e-200, 0], [1, 0, 1e-200], [0, 0, 1]]).hit(2).mean
    assert abs(np.asarray(mean)[0] / Decimal("1e400") - 1) < 1e-14


def test_errors_are_ours_and_name_keywords():
    with pytest.raises(km.InputError, match="normalize=True"):
        km.Chain([[1, 2], [3, 4]])
    with pytest.raises(km.DeadEndError, match="dead_ends='absorb'"):
        km.Chain({"a": {"b": 1}}).stationary()
    with pytest.raises(km.UnknownStateError, match="did you mean 'a'"):
        km.Chain(P, list("abc")).hit("A")
    with pytest.raises(km.KemenyError, match="distributions"):
        _ = km.Chain(np.eye(2)).stationary().distribution
    with pytest.raises(TypeError, match="normalise"):
        km.Chain(P, normalise=True)
    with pytest.warns(km.Notice, match="rescaled"):
        km.Chain(np.full((3, 3), 0.33))


def test_explore_keeps_its_states_and_its_limit():
    def step(state):
        yield ((state[0] + 1) % 3, "x"), 1

    assert km.Chain.explore((0, "x"), step).hit((2, "x")).mean.to_dict() == {(0, "x"): 2, (1, "x"): 1, (2, "x"): 0}
    with pytest.raises(km.LimitError, match="more than 100 states"):
        km.Chain.explore(0, lambda n: [(n + 1, 1)], limit=100)


def test_chains_and_results_are_pickled():
    chain = pickle.loads(pickle.dumps(km.Chain(P, [(0, 1), "2", 3])))
    assert chain.states == [(0, 1), "2", 3]
    assert pickle.loads(pickle.dumps(chain.stationary())).distribution[0, 1] == pytest.approx(LAW[0])
    assert pickle.loads(pickle.dumps(chain.forecast(1))).matrix[3, 3] == 0.8


def uniform_share(size):
    return km.Chain(np.ones((size, size)), normalize=True).stationary().distribution[0]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_work_goes_on_after_a_fork():
    uniform_share(300)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(uniform_share, [400]).get(60) == pytest.approx(1 / 400)


def test_ctrl_c_stops_long_work():
    script = (
        "import kemeny as km, numpy as np\n"
        "chain = km.Chain(np.random.rand(400, 400), normalize=True, exact=True)\n"
        "print(flush=True); chain.stationary()"
    )
    child = subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    child.stdout.readline()
    time.sleep(0.3)
    child.send_signal(signal.SIGINT)
    assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]


def test_the_command_comes_with_the_package():
    line = [sys.executable, "-m", "kemeny", "classes", "-", "--json"]
    assert json.loads(subprocess.run(line, input=b"0 1\n1 0", capture_output=True).stdout)["irreducible"]


def test_docstring_examples():
    for module in pkgutil.iter_modules(km.__path__, "kemeny."):
        assert doctest.testmod(importlib.import_module(module.name)).failed == 0


def test_mixing_coupling_and_martingales():
    assert km.read("model:riffle", set={"cards": 52}).mixing().mixing_time == 8
    assert len(km.read("model:riffle", set={"cards": 3})) == 6
    weather = km.read("model:weather")
    assert weather.couple("dry", "wet").mean == pytest.approx(2.315315315315315)
    assert weather.mixing(0.1, exact=True).worst_start == "dry"
    game = km.read("model:gambler", set={"goal": 4})
    assert list(game.martingale({0: 0, 4: 1}).stopped_value) == [0, 0.25, 0.5, 0.75, 1]
    assert km.distance({"a": 1}, {"a": 0.25, "b": 0.75}) == 0.75


def test_prism_models():
    [found] = km.check("examples/queue.prism", property='S=? [ "full" ]', set={"size": 1}, exact=True).results
    assert found.value == Fraction(15, 29)
    pumps = km.read("examples/pumps.prism")
    assert pumps.hit("outage").mean["init"] == pumps.hit("!works1 & !works2").mean["works1=true&works2=true"]


def test_ctrl_c_leaves_no_file(tmp_path):
    line = "-m kemeny simulate model:weather --start dry --steps 1e11 --output paths.csv"
    child = subprocess.Popen([sys.executable, *line.split()], cwd=tmp_path)
    while child.poll() is None and not any(file.stat().st_size for file in tmp_path.iterdir()):
        time.sleep(0.01)
    child.send_signal(signal.SIGINT)
    assert child.wait() == 130 and not list(tmp_path.iterdir())


def test_pickling_keeps_the_fractions_or_says_so():
    small = pickle.loads(pickle.dumps(km.Chain([[1, 2, 4], [1, 0, 0], [3, 3, 5]], normalize=True)))
    assert small.stationary(exact=True).distribution[0] == Fraction(21, 55)
    with pytest.raises(km.KemenyError, match="pickling"):
        pickle.loads(pickle.dumps(km.Chain(np.ones((101, 101)), normalize=True))).stationary(exact=True)


@pytest.mark.parametrize("name", ["edges.csv", "matrix.csv", "matrix.xlsx", "edges.xlsx"])
def test_labels_that_read_as_comments_or_formulas_come_back(tmp_path, name):
    labels = ["# 1", "% up", "// b", "=1+1"]
    km.Chain(np.roll(np.eye(4), 1, axis=1), labels).convert(tmp_path / name, shape=name.split(".")[0])
    assert km.read(tmp_path / name).states == labels


def test_a_pickled_model_keeps_its_labels():
    pumps = km.read(Path(__file__).parents[2] / "examples/pumps.prism")
    assert list(pickle.loads(pickle.dumps(pumps)).hit("outage").mean) == list(pumps.hit("outage").mean)


@pytest.mark.parametrize(
    "matrix",
    [
        pd.DataFrame(P, index=list("abc"), columns=list("abc")),
        pd.DataFrame(P, columns=list("abc")),
        pl.DataFrame(P, schema=list("abc"), orient="row"),
        km.Chain(P, states=list("abc")).forecast(steps=1).matrix,
    ],
)
def test_states_reorder_labels_and_never_replace_them(matrix):
    law = km.Chain(matrix, states=list("cab")).stationary().distribution
    assert law.states == list("cab")
    assert np.allclose(law, LAW[[2, 0, 1]])
    for states in ("cxb", "CAB", "cabd", "ca"):
        with pytest.raises(km.InputError, match="states= "):
            km.Chain(matrix, states=list(states))


@pytest.mark.parametrize("frame", [pd.DataFrame(P), pl.DataFrame(P, orient="row")])
def test_states_label_a_frame_that_has_no_labels(frame):
    assert km.Chain(frame, states=[1, 2, 3]).stationary().distribution[1] == pytest.approx(LAW[0])


def test_arithmetic_with_pandas_goes_by_label():
    law = km.Chain(P, states=list("abc")).stationary().distribution
    costs = pd.Series({"c": 100.0, "a": 1.0, "b": 10.0})
    products = dict(zip("abc", LAW * [1, 10, 100], strict=True))
    for found in (law * costs, costs * law, np.multiply(costs, law), costs.mul(law)):
        assert found.to_dict() == pytest.approx(products)
    assert (costs - law)["c"] == pytest.approx(100 - LAW[2])
    for mean in (law @ costs, np.dot(law, costs), np.dot(costs, law), np.average(costs, weights=law)):
        assert mean == pytest.approx(968 / 23)
    frame = pd.DataFrame({"cost": costs})
    assert (law @ frame)["cost"] == pytest.approx(968 / 23)
    assert (frame.T * law).loc["cost"].to_dict() == pytest.approx(products)
    assert np.allclose(pd.Series([1, 10, 100]) * law, list(products.values()))
    assert costs.sort_index() @ law == pytest.approx(968 / 23)
    for shuffled in (costs, frame.T):
        with pytest.raises(km.InputError, match="another order"):
            shuffled @ law
    for wrong in (costs.rename({"c": "x"}), costs[:2], pd.concat([costs, costs])):
        with pytest.raises(km.InputError, match="labels"):
            wrong * law
        with pytest.raises(km.InputError, match="labels"):
            law * wrong


def test_a_filter_prints_its_values(tmp_path):
    model = tmp_path / "coin.prism"
    model.write_text("dtmc module m x : [0..2]; [] x=0 -> 0.25:(x'=1) + 0.75:(x'=2); [] x>0 -> true; endmodule")
    checked = km.check(model, property=["filter(print, P=? [ F x=1 ])", "filter(printall, x=1, x>0)", "x=0"])
    assert checked.results[0].printed[0].to_dict() == {"x=0": 0.25, "x=1": 1}
    assert dict(checked.results[1].printed[0]) == {"x=1": True, "x=2": False}
    assert "printed" not in checked.results[2]
    assert "x=1" in str(checked).split("prints:")[1]
