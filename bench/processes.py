"""Unbounded processes and integration, against vectorised NumPy."""

import kemeny as km
import numpy as np
from chains import random
from job import Job, relative_gap


def last_means(ours, theirs):
    return relative_gap(ours[:, -1].mean(), theirs[:, -1].mean())


def families():
    sizes = np.ones((200_000, 31))
    for generation in range(30):
        sizes[:, generation + 1] = random.poisson(1.2 * sizes[:, generation])
    return sizes


def integral():
    x, y = random.random((2, 10**7))
    values = np.exp(-x * y) * x
    return values.mean(), values.std() / 10**3.5


def our_integral():
    found = km.integrate("exp(-x*y)*x", over={"x": (0, 1), "y": (0, 1)}, draws=10**7).integral
    return found.mean, found.standard_error


JOBS = {
    "Walk, 10,000 paths of 1,000 steps": lambda: Job(
        "NumPy",
        2,
        lambda: km.walk(up=0.6, steps=1000, paths=10_000).paths,
        lambda: (2 * (random.random((10_000, 1000)) < 0.6) - 1).cumsum(axis=1),
        last_means,
    ),
    "Branching, 200,000 paths of 30 generations": lambda: Job(
        "NumPy", 2, lambda: km.branching("poisson:1.2", generations=30, paths=200_000).paths, families, last_means
    ),
    "Integration, 1e7 points": lambda: Job("NumPy", 2, our_integral, integral),
}
