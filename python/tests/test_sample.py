import arviz
import kemeny as km
import networkx as nx
import numpy as np
import pytest


def near(estimate, truth):
    return abs(estimate.mean - truth) <= 4 * estimate.standard_error


@pytest.mark.parametrize("memory", [0, 0.9, -0.3])
def test_diagnostics_match_arviz(memory):
    draws = np.random.default_rng(1).standard_t(5, (4, 1000))
    for step in range(1, 1000):
        draws[:, step] += memory * draws[:, step - 1]
    found = km.sample.diagnose(draws)
    assert found.r_hat == pytest.approx(arviz.rhat(draws), rel=1e-9)
    for kind in ("mean", "bulk", "tail"):
        assert found[f"ess_{kind}"] == pytest.approx(arviz.ess(draws, method=kind), rel=1e-6)


@pytest.mark.parametrize("batch", [False, True])
def test_tempering_crosses_between_modes(batch):
    def log_weight(x):
        return np.logaddexp(-((x + 6) ** 2) / 2, np.log(3) - (x - 6) ** 2 / 2)

    def propose(x, generator):
        return x + 2 * generator.standard_normal(np.shape(x))

    found = km.sample.metropolis(log_weight, propose, [-6, 6] * 2, betas=[1, 0.3, 0.05], batch=batch, ess=300, seed=1)
    assert near(found.estimates[0], 3) and found.draws.shape[0] == 4 and found.draws.ndim == 2


def test_gibbs_annealing_and_exceptions():
    found = km.sample.gibbs(lambda x, site, g: g.normal(1 + x[1 - site] / 2), [[-9, 9], [9, -9]], ess=500, seed=1)
    assert near(found.estimates[1], 2) and found.draws.shape[2] == 2
    assert km.sample.anneal(lambda n: -abs(n - 7), lambda n, g: n + g.choice([-1, 1]), 0, steps=2000, seed=1) == (7, 0)
    with pytest.raises(ZeroDivisionError):
        km.sample.metropolis(lambda x: 1 / x, lambda x, g: x, [0, 1])


def test_built_in_models():
    assert near(km.sample.weights({"a": 1, "b": 3}, neighbours=[("a", "b")], seed=1).estimates["b"], 0.75)
    assert near(km.sample.hard_core(graph=nx.cycle_graph(5), perfect=True, seed=1).estimates.particles, 15 / 11)
    assert near(km.sample.factor_graph([([0, 1], [[1, 2], [3, 4]])], evidence={0: 1}, seed=1).marginals[1][0], 3 / 7)
    assert near(km.sample.margins(np.eye(3), np.trace, seed=1).p_value, 1 / 6)
    assert km.sample.knapsack({"weight": [0.1, 0.2, 0.25], "value": [2, 2, 3]}, 0.3).best.items == [0, 1]
    assert km.count.hard_core((2, 2)).count == 7


def test_rasch_difficulties():
    # With two items, the difference is the log-ratio of the two mixed answers.
    assert km.sample.rasch([[1, 0]] * 4 + [[0, 1], [1, 1]]).difficulty[1] == pytest.approx(np.log(4) / 2)
    answers = km.sample.rasch_responses(np.linspace(-2, 2, 20_000), [-1, 0.2, 0.8], seed=1)
    assert np.allclose(km.sample.rasch(answers).difficulty, [-1, 0.2, 0.8], atol=0.05)


def test_files_are_read_as_the_command_reads_them(tmp_path):
    for name, text in {"w": "0,1\n1,1\n2,2\n", "g": "0,1\n1,2\n", "k": "weight,value\n1,2\n1,3\n"}.items():
        (tmp_path / name).write_text(text)
    assert near(km.sample.weights(tmp_path / "w", neighbours=tmp_path / "g", seed=1).estimates[2], 0.5)
    assert km.sample.knapsack(tmp_path / "k", 1).best.value == 3
    with pytest.raises(km.KemenyError, match="written over"):
        km.sample.weights(tmp_path / "w", output=tmp_path / "w")


def test_a_callback_may_call_the_library():
    chain = km.Chain([[0.5, 0.5], [0.5, 0.5]])
    found = km.integrate(lambda x: x * chain.forecast(2, start=0).distribution[0], draws=10**6, seed=1)
    assert near(found.integral, 0.25)


def test_a_rejected_move_is_undone_in_a_nested_state():
    def flip(state, random):
        state["spin"][0] ^= 1
        return state

    def log_weight(state):
        return -2.0 * state["spin"][0]

    starts = [{"spin": [spin]} for spin in (0, 1, 0, 1)]
    up = km.sample.metropolis(log_weight, flip, starts, observe=lambda state: state["spin"], seed=1).estimates[0]
    assert abs(up.mean - 1 / (1 + np.exp(2))) < 4 * up.standard_error < 0.05
    assert km.sample.anneal(log_weight, flip, starts[1], steps=100, seed=1) == ({"spin": [0]}, 0)


def test_a_run_that_accepts_nothing_is_refused():
    with pytest.raises(km.KemenyError, match="nothing varied"):
        km.sample.metropolis(lambda x: -x * x, lambda x, _: 1e9, [1.0, 1.0], observe=lambda x: x > 0, ess=20)


def test_draws_must_be_finite_to_be_diagnosed():
    with pytest.raises(km.InputError, match="finite"):
        km.sample.diagnose([[0, 1, np.nan, 3] * 5] * 2)


def test_a_knapsack_is_solved_exactly_from_its_text_form(tmp_path):
    path = tmp_path / "items.txt"
    path.write_text("3 5\n3 2\n4 3\n6 5\n")
    values = np.array([0, 3, 4, 6, 7])
    found = km.sample.knapsack(path, beta=0.5)
    assert (found.best.value, found.optimal, found.estimates["value"].standard_error) == (7, True, 0)
    assert found.estimates["value"].mean == pytest.approx(np.average(values, weights=np.exp(values / 2)), rel=1e-13)
    assert km.count.knapsack(path, beta=0.5).log10_count.mean == pytest.approx(np.log10(np.exp(values / 2).sum()))
    assert km.sample.knapsack(path, 4).best.value == 4
    path.write_text("3 5\n3 2\n4 3\n")
    with pytest.raises(km.InputError, match="promises 3 items"):
        km.sample.knapsack(path)


def test_rasch_takes_missing_answers_as_not_asked():
    # Four people against one give the log-odds a variance of 1/4 + 1/1, and each difficulty is half of them.
    answers = [[1, 0]] * 4 + [[0, 1], [1, None], [np.nan, 1]]
    found = km.sample.rasch(answers)
    assert (found.difficulty[1], found.standard_error[1]) == pytest.approx((np.log(4) / 2, np.sqrt(1.25) / 2))
    assert found.missing == 2
    with pytest.raises(km.InputError, match="row 6"):
        km.sample.margins(answers)
