"""Closed forms against simulation, the finite solver and other closed forms."""

import math
from fractions import Fraction

import kemeny as km
import numpy as np
import pytest
from pytest import approx
from scipy import special, stats


def agrees(draws, mean):
    return abs(np.mean(draws) - mean) <= 4.5 * stats.sem(draws)


@pytest.mark.parametrize("law", ["0.25,0.25,0.5", "poisson:1.3", "geometric:0.45", "binomial:3,0.3", "observed:0,1,4"])
def test_branching_against_simulation(law):
    found = km.branching(law, generations=5, founders=2, horizon=40, paths=100_000, seed=1)
    last = found.paths[:, -1]
    assert agrees(last, found.size.mean) and agrees((last - found.size.mean) ** 2, found.size.variance)
    assert agrees(last == 0, found.extinct_by[5]) and agrees(last == 3, found.size_law[3])
    assert agrees((found.paths.sum(axis=1) == 4) & (last == 0), found.progeny_law[4])
    assert km.branching(law, generations=3000, founders=2).extinct_by[-1] == approx(found.extinction, rel=1e-12)


def test_tiny_chances_and_huge_generations():
    assert km.branching("poisson:50").extinction == approx(math.exp(-50), rel=1e-13, abs=0)
    assert km.branching("geometric:0.499999999999").survival == approx(2e-12 / 0.500000000001, rel=1e-12, abs=0)
    assert (km.branching([0, 1]).survival, km.branching([1]).survival) == (1, 0)
    assert km.branching([0, 0.5, 0.5], generations=200, paths=1, seed=1).paths[0, -1] > 1e30


def test_walks():
    assert km.walk(3, steps=4, exact=True).at_origin == Fraction(90, 6**4)
    assert km.walk(8).return_probability == approx(0.0729126, rel=1e-6)
    for dimension, point in [(2, (2, 0)), (4, (1, -1, 0, 0))]:
        found = km.walk(dimension, steps=6, point=point, paths=200_000, seed=1)
        assert agrees((found.paths[:, -1] == point).all(axis=1), found.at_point)
    biased = km.walk(up=0.6, steps=9, target=3, between=(-2, 3), law=True, paths=100_000, seed=1)
    assert agrees(biased.paths[:, -1] == -1, biased.law[-1])
    assert agrees(biased.paths.max(axis=1) >= 3, biased.first_passage.law.sum())
    assert (biased.first_passage.mean, biased.exit.probability) == approx((15, (1 - (2 / 3) ** 2) / (1 - (2 / 3) ** 5)))


@pytest.mark.parametrize(
    ("shift", "recurrence"), [("-0.6", "positive"), ("-0.5", "null"), ("0.5", "null"), ("0.500001", "transient")]
)
def test_gauss_decides_fading_drift(shift, recurrence):
    assert km.birth_death(f"(1 + {shift}/(k+1))/2", f"(1 - {shift}/(k+1))/2").recurrence == recurrence


def test_stationary_laws_of_birth_and_death():
    truncated = km.read("model:birth-death", set={"size": 200, "up": 0.3, "down": "k/(2*k+2)"}).stationary()
    assert np.allclose(km.birth_death(0.3, "k/(2*k+2)").stationary, list(truncated.distribution)[:20], 1e-12, 0)
    # The weights are 1/(k+1)^2.
    heavy = km.birth_death("(k+1)^2/(k+2)^2/2", 0.5)
    assert heavy.stationary[0] == approx(6 / np.pi**2, rel=1e-11) and heavy.truncation_error < 1e-11
    assert heavy.tail >= special.zeta(2, 21) * 6 / np.pi**2
    assert km.birth_death(lambda k: 0.5, "0.5*exp(-1/k)").recurrence == "undecided"
    assert km.birth_death("(3-k)/6", "k/6").stationary[1] == approx(3 / 8)
    with pytest.raises(km.InputError, match="k = 71"):
        km.birth_death(0.3, "k/100")


def test_prices():
    steps = 10**6
    tree = {"spot": 100, "strike": 105, "steps": steps, "rate": 0.03 / steps}
    found, d = km.price(**tree, sigma=0.2 / steps**0.5), (math.log(100 / 105) + 0.05) / 0.2
    assert found.call == approx(100 * special.ndtr(d) - 105 * math.exp(-0.03) * special.ndtr(d - 0.2), rel=1e-6)
    assert found.hedge.call.shares == approx(special.ndtr(d), rel=1e-5)
    small = {"spot": 4, "strike": 5, "steps": 1, "rate": 0.25}
    exact = km.price(**small, up_factor=2, down_factor=0.5, exact=True)
    assert (exact.call, exact.hedge.call.shares, exact.hedge.call.cash) == (Fraction(6, 5), 0.5, Fraction(-4, 5))
    assert km.price(**small, implied=1.2).sigma == approx(math.log(2))
    moves = km.price(spot=1, steps=50_000, sigma=0.01, paths=1, seed=1).paths[0]
    assert km.price(history=moves, steps=1).sigma == approx(0.01, rel=1e-3)


def test_integrals():
    box = {"x": (0, np.pi), "y": (0, 1)}
    by_function = km.integrate(lambda x, y: np.sin(x) * y, over=box, seed=1).integral
    assert by_function.mean == approx(km.integrate("sin(x)*y", over=box, seed=1, threads=1).integral.mean)
    assert abs(by_function.mean - 1) < 4 * by_function.standard_error
    with pytest.raises(km.InputError, match="height"):
        km.integrate("2*x", hit_or_miss=True)
    with pytest.raises(km.InputError, match="finite"):
        km.integrate("sqrt(x-0.5)")


def test_figures_that_cancellation_would_spoil():
    assert km.branching("1e-20,0.99999999999999999899,1e-18").extinction == approx(0.01, rel=1e-12)
    assert km.branching("1e-250,0.5,0.5").extinction == approx(2e-250, rel=1e-12, abs=0)
    many = km.branching("0.9999999999999,0.0000000000001", founders=10**12, generations=1)
    assert many.extinct_by[1] == approx(math.exp(-0.1), rel=1e-12)
    for strike, steps in [(100, 400), (1e20, 12), (1e-9, 12)]:
        tree = {"spot": 100, "strike": strike, "steps": steps, "up_factor": 2, "down_factor": 0.5}
        ours, exact = km.price(**tree).hedge, km.price(**tree, exact=True).hedge
        for option, part in [("call", "cash"), ("call", "shares"), ("put", "cash"), ("put", "shares")]:
            assert ours[option][part] == approx(float(exact[option][part]), rel=1e-11, abs=0)


def test_underflow_proves_nothing():
    assert km.birth_death(up="exp(-k)/2", down="exp(-k)/2").recurrence == "undecided"
    with pytest.raises(km.KemenyError):
        km.birth_death(up="0.3", down="0.5-k/1e4")
    with pytest.raises(km.KemenyError, match="finite"):
        km.integrate("min(1,sqrt(x-2))", over={"x": (0, 1)})


def test_a_trillion_steps_of_a_small_model(tmp_path):
    (path := tmp_path / "m.prism").write_text(
        "dtmc module m up : bool init true; [] up -> 1e-12 : (up'=false) + 1-1e-12 : true; [] !up -> true; endmodule"
        " rewards up : 1; endrewards"
    )
    failed, hours = km.check(path, property=["P=? [ F<=1000000000000 !up ]", "R=? [ C<=1000000000000 ]"]).results
    assert failed.value == approx(1 - math.exp(-1), rel=1e-11)
    assert hours.value == approx(1e12 * (1 - math.exp(-1)), rel=1e-11)


def test_offspring_are_rescaled_only_for_rounding_and_with_a_notice():
    with pytest.warns(km.Notice, match="sums to 0.99, which rounding explains"):
        assert km.branching([0.33, 0.33, 0.33]).mean == 1
    for law in ("0.330,0.330,0.330", "0.25,0,0.74"):
        with pytest.raises(km.InputError, match=r"sums to 0\.99, not 1"):
            km.branching(law)


def test_birth_and_death_in_fractions():
    queue = km.birth_death(0.3, 0.5, states=3, exact=True)
    assert list(queue.stationary) == [Fraction(2, 5) * Fraction(3, 5) ** k for k in range(3)]
    assert list(queue.harmonic) == [0, 1, Fraction(8, 3)]
    assert (queue.tail, queue.not_exact) == (Fraction(27, 125), [])
    # The weights are 1/k!, which add up to e.
    poisson = km.birth_death("1/(2*k+2)", 0.5, exact=True)
    assert poisson.stationary[0] == approx(1 / math.e, rel=1e-14)
    assert "stationary" in poisson.not_exact
    assert "not exact" in str(poisson)


def test_a_slowly_falling_law_is_normalised_or_refused():
    # The weights are (k + 1) r^k, which add up to 1/(1 - r)^2.
    assert km.birth_death("(1-1e-5)*(k+2)/(k+1)/4", 0.25).stationary[0] == approx(1e-10, rel=1e-10, abs=0)
    # The weights are r^k/(k + 1), which add up to -ln(1 - r)/r.
    found = km.birth_death("(1-5e-5)*(k+1)/(k+2)/2", 0.5)
    assert found.stationary[0] == approx((1 - 5e-5) / -math.log(5e-5), rel=1e-7)
    with pytest.raises(km.LimitError, match="falls too slowly"):
        km.birth_death("(1-2e-7)*(k+1)/(k+2)/2", 0.5)
