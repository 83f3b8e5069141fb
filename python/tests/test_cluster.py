"""A real cluster of worker processes on loopback."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import dask.dataframe as dd
import kemeny as km
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

pytestmark = pytest.mark.filterwarnings("ignore::kemeny.Notice")


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        yield client


def log():
    random = np.random.default_rng(1)
    days, users = np.divmod(np.arange(6000), 100)
    frame = pd.DataFrame(
        {"id": users, "time": pd.to_datetime(days, unit="D"), "state": random.choice(list("cab"), 6000)}
    )
    return frame.sample(frac=0.97, random_state=1).reset_index(drop=True)


def test_a_fit_across_partitions_survives_a_lost_worker(client):
    def slowly(part):
        time.sleep(0.3)
        return part

    frame, worker = dd.from_pandas(log(), npartitions=8), next(iter(client.run(os.getpid).values()))
    (killer := threading.Timer(0.8, os.kill, [worker, signal.SIGKILL])).start()
    fit = km.fit(frame.map_partitions(slowly, meta=frame._meta), seed=1)
    assert not killer.is_alive()
    assert fit.to_json() == km.fit(log(), seed=1).to_json()


def test_an_executor_gives_the_local_result(client):
    chain, executor = km.fit(log()).chain, client.get_executor()
    for call in [
        lambda **where: chain.simulate(50, start="a", paths=40, seed=1, **where).tolist(),
        lambda **where: chain.hit("a", draws=199, seed=1, **where).to_json(),
        lambda **where: km.sample.weights([1, 2], proposal=np.ones((2, 2)) / 2, sweeps=99, seed=1, **where).to_json(),
        lambda **where: km.sample.hard_core(graph=[(0, 1), (1, 2)], seed=1, **where).to_json(),
    ]:
        assert call(executor=executor) == call()


@pytest.mark.parametrize(
    "run",
    [
        partial(km.sample.weights, [1, 2, 3], chains=5),
        partial(km.sample.hard_core, (3, 3), chains=130, keep_draws=True),
        partial(km.sample.hard_core, (3, 3), perfect=True),
        partial(km.sample.potts, (3, 3), coupling=0.4, chains=200),
        partial(km.sample.potts, (3, 3), coupling=0.4, colours=3, moves="tempering"),
        partial(km.sample.factor_graph, [([0, 1], [[1, 0], [0, 2]])]),
        partial(km.sample.margins, np.eye(4) + np.eye(4, k=1)),
        partial(km.sample.knapsack, {"weight": [1, 2, 3], "value": [2, 2, 3]}, 3, beta=1),
    ],
)
def test_the_chains_of_a_fixed_run_are_shared_out(run):
    with ThreadPoolExecutor(2) as executor:
        shared, local = run(sweeps=300, seed=1, executor=executor), run(sweeps=300, seed=1)
    assert shared.to_json() == local.to_json() and np.array_equal(shared.draws, local.draws)


def test_an_iterator_is_read_once():
    chain = km.Chain([[1, 0, 0], [0.5, 0, 0.5], [0, 1, 0]])
    with ThreadPoolExecutor(1) as executor:
        assert list(chain.hit(0, avoid=iter([2]), executor=executor).probability) == [1, 0.5, 0]
