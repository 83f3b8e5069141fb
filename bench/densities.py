"""Densities as formulas, against emcee with a vectorised density. Each time is that of so many effective draws."""

import time

import emcee
import kemeny as km
import numpy as np
from chains import random
from job import Job


def race(formula, names, log_density, walkers, steps, draws_wanted):
    """Our time includes the pilot and burn-in. That of emcee leaves out its burn-in and its diagnostics."""

    def ours():
        over = dict.fromkeys(names, (-np.inf, np.inf))
        found = km.sample.density(formula, over=over, log=True, ess=draws_wanted)
        return [estimate.mean for estimate in found.estimates]

    def peer():
        sampler = emcee.EnsembleSampler(walkers, len(names), log_density, vectorize=True)
        state = sampler.run_mcmc(random.normal(size=(walkers, len(names))), steps // 10)
        sampler.reset()
        start = time.perf_counter()
        sampler.run_mcmc(state, steps)
        seconds = time.perf_counter() - start
        effective = walkers * steps / sampler.get_autocorr_time(tol=0).max()
        draws = sampler.get_chain(flat=True)
        return {"seconds": seconds * draws_wanted / effective, "means": draws.mean(0), "spreads": draws.std(0)}

    def gap(means, theirs):
        return float(np.max(np.abs(means - theirs["means"]) / theirs["spreads"]))

    return Job("emcee", 10, ours, peer, gap, peer_seconds=lambda theirs: theirs["seconds"])


def correlated_normal(draws_wanted):
    """Ten variables of variance 1, each with a correlation of 0.9 to the last."""
    names = [f"x{index}" for index in range(10)]
    squares = "+".join(f"(x{index + 1}-0.9*x{index})^2" for index in range(9))

    def log_density(x):
        return -(x[:, 0] ** 2) / 2 - ((x[:, 1:] - 0.9 * x[:, :-1]) ** 2).sum(axis=1) / 0.38

    return race(f"-x0^2/2 - ({squares})/0.38", names, log_density, 256, 6000, draws_wanted)


def banana(draws_wanted):
    def log_density(x):
        return -(x[:, 0] ** 2) / 2 - 2 * (x[:, 1] - x[:, 0] ** 2) ** 2

    return race("-x^2/2 - 2*(y-x^2)^2", ["x", "y"], log_density, 256, 6000, draws_wanted)


JOBS = {
    "Density, correlated normal in 10 variables, 2,000 effective draws": lambda: correlated_normal(2000),
    "Density, correlated normal in 10 variables, 20,000 effective draws": lambda: correlated_normal(20_000),
    "Density, banana in 2 variables, 2,000 effective draws": lambda: banana(2000),
    "Density, banana in 2 variables, 20,000 effective draws": lambda: banana(20_000),
}
