"""Python and the command line are two faces of the same commands."""

import inspect
import json
import pydoc
import re
import subprocess
import sys
from pathlib import Path

import kemeny as km
import pytest

ROOT = Path(__file__).parents[2]
# The reference has each command's example, and these calls ask the same.
EXAMPLES = dict(re.findall(r"^## (.*)\n\n.*\n\n```sh\nkemeny (.*)", (ROOT / "docs/reference.md").read_text(), re.M))
LAWN = {"model": "examples/lawn.csv", "given": {"lawn": "wet"}}


def ratings():
    return km.read("examples/ratings.csv")


CALLS = {
    "fit": lambda **seed: km.fit("examples/subscribers.csv", **seed),
    "score": lambda **seed: km.read("examples/subscribers.json").score("examples/subscribers.csv", **seed),
    "analyze": lambda **seed: ratings().analyze(**seed),
    "classes": lambda **seed: ratings().classes(**seed),
    "stationary": lambda **seed: km.read("examples/machine.csv").stationary(
        reward="examples/machine-costs.csv", **seed
    ),
    "forecast": lambda **seed: ratings().forecast(10, start="BBB", **seed),
    "hit": lambda **seed: ratings().hit("Default", start="BBB", quantile=0.5, **seed),
    "absorb": lambda **seed: ratings().absorb(start="BBB", **seed),
    "mixing": lambda **seed: km.read("model:riffle", set={"cards": 52}).mixing(at=7, **seed),
    "couple": lambda **seed: km.read("model:weather").couple("dry", "wet", at=3, **seed),
    "martingale": lambda **seed: km.read("model:gambler", set={"goal": 10}).martingale(stop=[2, 8], **seed),
    "distance": lambda **seed: km.distance("examples/portfolio.csv", "examples/benchmark.csv", **seed),
    "models": km.models,
    "simulate": lambda **seed: ratings().simulate(1000, start="BBB", paths=1e4, until="Default", summary=True, **seed),
    "check": lambda **seed: km.check("examples/queue.prism", "examples/queue.props", set={"size": 20}, **seed),
    "sample weights": lambda **seed: km.sample.weights("examples/portfolio.csv", **seed),
    "sample density": lambda **seed: km.sample.density(
        "x^2*exp(-x)", over={"x": (0, float("inf"))}, observe=["x", "x>5"], **seed
    ),
    "sample hard-core": lambda **seed: km.sample.hard_core((10, 10), perfect=True, **seed),
    "sample factor-graph": lambda **seed: km.sample.factor_graph(**LAWN, **seed),
    "sample potts": lambda **seed: km.sample.potts("4x4", colours=3, coupling=0.9, field=0.1, **seed),
    "sample margins": lambda **seed: km.sample.margins("examples/islands.csv", "c-score", **seed),
    "sample knapsack": lambda **seed: km.sample.knapsack("examples/cargo.csv", 20, beta=0.5, **seed),
    "count hard-core": lambda **seed: km.count.hard_core((10, 10), **seed),
    "count factor-graph": lambda **seed: km.count.factor_graph(**LAWN, **seed),
    "count potts": lambda **seed: km.count.potts((6, 6), colours=3, coupling=-float("inf"), **seed),
    "count margins": lambda **seed: km.count.margins("examples/islands.csv", **seed),
    "count knapsack": lambda **seed: km.count.knapsack("examples/cargo.csv", 20, **seed),
    "rasch": lambda **seed: km.sample.rasch("examples/islands.csv", **seed),
    "branching": lambda **seed: km.branching("poisson:1.1", generations=10, **seed),
    "walk": lambda **seed: km.walk(3, steps=100, **seed),
    "birth-death": lambda **seed: km.birth_death(0.3, "k/(2*k+2)", **seed),
    "price": lambda **seed: km.price(spot=100, strike=105, steps=12, up_factor=1.1, down_factor=0.9, rate=0.01, **seed),
    "integrate": lambda **seed: km.integrate("sin(x)*y", over={"x": (0, "pi"), "y": (0, 1)}, draws=1e6, **seed),
    "convert": lambda **seed: ratings().convert("ratings.json", **seed),
}


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.filterwarnings("ignore::kemeny.Notice")
def test_both_give_the_same_answer(name, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    line = f"{sys.executable} -m kemeny {EXAMPLES[name]} --seed 1 --json"
    printed = json.loads(subprocess.run(line, shell=True, capture_output=True, check=True).stdout)
    found = CALLS[name](seed=1)
    assert printed == ({"distance": found} if name == "distance" else json.loads(found.to_json()))
    if name != "distance":
        assert all(hasattr(type(found), key) for key in found._answer.keys())  # noqa: SIM118


def test_every_command_is_compared():
    assert EXAMPLES.keys() == CALLS.keys()


def test_both_refuse_the_same():
    with pytest.raises(km.InputError, match="start= or initial="):
        km.Chain({"init": {"init": 1}}).simulate(1)
    with pytest.raises(km.InputError, match="height= needs hit_or_miss=True") as refusal:
        km.integrate("x", height=2)
    assert refusal.value.option == "height"
    with pytest.raises(TypeError, match="level"):
        km.Chain([[1]]).classes(level=0.9)


def test_help_names_every_option_and_explains_every_figure():
    text = pydoc.render_doc(km.fit, renderer=pydoc.plaintext)
    for name in inspect.signature(km.fit).parameters:
        assert re.search(rf"^ +{name}\n +\w", text, re.M), name
    assert "date_format" in text and "--" not in text.replace("----------", "")
    assert "given that there is a hit" in pydoc.render_doc(km.Hitting, renderer=pydoc.plaintext)


def test_keys_complete_and_a_missing_one_names_its_argument():
    hit = km.Chain([[0.5, 0.5], [0, 1]]).hit(1, start=0)
    assert "conditional_mean" in dir(hit.from_start) and "from_start" in dir(hit) and "quantiles" not in dir(hit)
    with pytest.raises(AttributeError, match="it needs horizon="):
        _ = hit.first_passage


@pytest.mark.parametrize(
    "call",
    [
        lambda chain: chain.hit(1, start=0, quantile=2),
        lambda chain: chain.hit(1, horizon=-1, start=0),
        lambda chain: chain.hit(1, horizon=3),
        lambda chain: chain.hit(1, reward=[1, 2, 3]),
        lambda chain: chain.hit(1, returning="no"),
        lambda chain: chain.hit(None),
        lambda chain: chain.forecast(1, initial=[0.5, 0.1]),
        lambda chain: chain.forecast(1.5),
        lambda chain: chain.mixing(2),
        lambda chain: chain.stationary(method="guess"),
        lambda chain: chain.stationary(level=0.9),
        lambda chain: km.walk(2, steps=2, law=True),
    ],
)
def test_a_bad_argument_raises_at_the_call(call):
    with pytest.raises(km.InputError):
        call(km.Chain([[0.5, 0.5], [0, 1]]))
