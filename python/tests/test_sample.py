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
