import math

import kemeny as km
import numpy as np
import pytest

LINE = (-math.inf, math.inf)


def near(estimate, truth):
    return abs(estimate.mean - truth) <= 4 * estimate.standard_error


def test_the_means_of_formulas_come_in_order():
    found = km.sample.density("x^2*exp(-x)", over={"x": (0, math.inf)}, observe=["x^2", "x", "x > 5"], seed=1)
    assert len(found.estimates) == 3
    for estimate, truth in zip(found.estimates, [12, 3, 18.5 * math.exp(-5)], strict=True):
        assert near(estimate, truth)


def test_the_variables_are_observed_and_saved_by_default(tmp_path):
    path = tmp_path / "draws.csv"
    over = {"a": LINE, "b": (-math.inf, 1)}
    found = km.sample.density("b - (a-5)^2", log=True, over=over, keep_draws=True, output=path, seed=1)
    assert near(found.estimates[0], 5) and near(found.estimates[1], 0)
    assert found.draws.shape[::2] == (16, 2) and found.draws[..., 1].max() < 1
    assert path.read_text().startswith("chain,sweep,a,b\n")


@pytest.mark.parametrize(
    ("formula", "options", "reason"),
    [
        ("1/(1+x^2)", {}, "no mean"),
        ("1/(1+abs(x))", {}, "normalised"),
        ("1-x^2", {}, "negative"),
        ("1", {"over": {"x": (1, 0)}}, "low to high"),
        ("exp(-x^2)", {"observe": "sqrt(x)"}, "finite"),
        ("exp(-x^2)", {"max_time": 1e-9}, "max.time"),
        (math.exp, {}, "formula"),
    ],
)
def test_refusals(formula, options, reason):
    with pytest.raises(km.KemenyError, match=reason):
        km.sample.density(formula, seed=1, **options)


def test_a_function_is_integrated_over_infinite_limits():
    found = km.integrate(lambda x, y: x**2 * np.exp(-x - y * y), over={"x": (0, math.inf), "y": LINE}, seed=1).integral
    assert near(found, 2 * math.sqrt(math.pi)) and found.standard_error < 0.01
    with pytest.raises(km.KemenyError, match="diverges"):
        km.integrate(lambda x: 1 / x, seed=1)


def test_few_draws_and_few_hits_have_honest_errors():
    few = km.integrate("x", draws=100, seed=1).integral
    assert near(few, 0.5) and few.standard_error == pytest.approx(math.sqrt(1 / 1200), rel=0.2)
    none = km.integrate("2e-4", draws=1000, hit_or_miss=True, seed=1).integral
    assert near(none, 2e-4)
    with pytest.raises(km.InputError, match="finite box"):
        km.integrate("exp(-x)", over={"x": (0, math.inf)}, hit_or_miss=True)
