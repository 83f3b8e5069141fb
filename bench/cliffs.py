"""Prints the time of jobs that have no peer to race, and that a poor choice of method would make very slow."""

import pickle
import time
import warnings

import chains
import kemeny as km
import pandas as pd


def clusters():
    return chains.clusters(10**5, 1e-12, is_reversible=True)


def graph():
    return chains.random_graph(10**5, 5)


def journeys():
    paths = [" > ".join(f"c{channel}" for channel in chains.random.integers(1000, size=5)) for _ in range(20_000)]
    return pd.DataFrame({"path": paths, "won": 1, "lost": 2})


def variance(matrix):
    return km.Chain(matrix).hit([matrix.shape[0] - 1]).variance


def quantile(matrix, level):
    return km.Chain(matrix).hit([matrix.shape[0] - 1], start=0, quantile=level).quantiles


def meeting(matrix):
    return km.Chain(matrix).couple(0, 2).mean


def rewards(matrix):
    chain = km.Chain(matrix)
    return [chain.hit([0], reward=chains.random.random(len(chain))).reward for _ in range(100)]


def simulations(matrix):
    chain = km.Chain(matrix)
    return [chain.simulate(100, start=0) for _ in range(100)]


JOBS = {
    "Stationary law, clusters, 1e5 states, links of 1e-12": (clusters, lambda p: km.Chain(p).stationary().distribution),
    "Variance of the time from well to well, 16 spins": (lambda: chains.two_wells(16), variance),
    "Variance of the time to fill 5 queues of 10": (lambda: chains.queues(*[10] * 5), variance),
    "Forecast of 5,000 steps, random graph, 1e5 states": (
        graph,
        lambda p: km.Chain(p).forecast(5000, start=0).distribution,
    ),
    "The matrix of 2 steps of the same": (graph, lambda p: km.Chain(p).forecast(2).matrix.to_scipy()),
    "The same reversed": (graph, lambda p: km.Chain(p).reversed()),
    "A median hitting time on the same": (graph, lambda p: quantile(p, 0.5)),
    "The 99% quantile of a hitting time, 100 x 100 lattice": (
        lambda: chains.lattice(100, 100),
        lambda p: quantile(p, 0.99),
    ),
    "Mean meeting time, random graph, 250 states": (lambda: chains.random_graph(250, 5), meeting),
    "Mean meeting time, 19 x 19 lattice": (lambda: chains.lattice(19, 19), meeting),
    "Attribution, 1,000 channels": (
        journeys,
        lambda log: km.fit(log, path="path", converted="won", lost="lost").removal_effect,
    ),
    "100 rewards, 100 x 100 lattice": (lambda: chains.lattice(100, 100), rewards),
    "100 short simulations, 1e6 states": (lambda: chains.random_graph(10**6, 5), simulations),
    "Pickling and unpickling 1e6 states": (
        lambda: chains.random_graph(10**6, 5),
        lambda p: pickle.loads(pickle.dumps(km.Chain(p))),
    ),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", km.Notice)
    print("| Job | Time |\n|---|---|")
    for name, (prepare, run) in JOBS.items():
        given = prepare()
        start = time.perf_counter()
        run(given)
        print(f"| {name} | {time.perf_counter() - start:.2g} s |", flush=True)
