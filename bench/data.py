"""Fitting and simulation."""

import json
import subprocess
import tempfile
from pathlib import Path

import chains
import duckdb
import kemeny as km
import numpy as np
import quantecon
from job import Job, relative_gap

FOLDER = tempfile.TemporaryDirectory()


def simulation(size, paths, steps, target):
    matrix, starts = chains.dense(size), np.zeros(paths, int)

    def shares(states):
        return np.bincount(states.ravel(), minlength=size)

    return Job(
        "QuantEcon",
        target,
        lambda: km.Chain(matrix).simulate(steps, start=0, paths=paths),
        lambda: quantecon.MarkovChain(matrix).simulate_indices(steps + 1, init=starts),
        lambda ours, theirs: relative_gap(shares(ours), shares(theirs)),
    )


def integers():
    states = chains.random.integers(50, size=5 * 10**7)
    return Job(
        "numpy.bincount",
        3,
        lambda: np.asarray(km.fit(states).counts),
        lambda: np.bincount(50 * states[:-1] + states[1:], minlength=2500).reshape(50, 50),
    )


def event_log(order, rows=10**7, states=20, spare=""):
    path = Path(FOLDER.name, "log.csv")
    duckdb.sql(f"""copy (
        select 'u' || hash(i) % 500000 as id, timestamp '2024-01-01' + to_seconds(i) as time,
            'page' || hash(i + 1e9) % {states} as state, {spare}
        from range({rows}) rows(i) order by {order}) to '{path}'""")

    def ours():
        printed = subprocess.run(["kemeny", "fit", path, "--json"], capture_output=True, check=True).stdout
        return [count for _, row in sorted(json.loads(printed)["counts"].items()) for _, count in sorted(row.items())]

    query = f"""select count(*) from (
        select state, lead(state) over (partition by id order by time) as next from '{path}')
        where next is not null group by state, next order by state, next"""
    return Job("DuckDB", 3, ours, lambda: np.ravel(duckdb.sql(query).fetchall()))


JOBS = {
    "Simulation, one path of 1e7 steps, 10 states": lambda: simulation(10, 1, 10**7, 4),
    "Simulation, one path of 1e7 steps, 100 states": lambda: simulation(100, 1, 10**7, 4),
    "Simulation, 5,000 paths of 2,000 steps, 1,000 states": lambda: simulation(1000, 5000, 2000, 10),
    "Fitting, 5e7 integers, 50 states": integers,
    "Fitting, log of 1e7 rows, in order": lambda: event_log("i"),
    "Fitting, log of 1e7 rows, shuffled": lambda: event_log("hash(i + 7e9)"),
    "Fitting, log of 6e6 rows, shuffled, 90 states and a spare column": lambda: event_log(
        "hash(i + 7e9)", 6 * 10**6, 90, "hash(i + 3e9) % 1000 as amount"
    ),
}
