"""The hard-core gas, Gibbs sampling and fixed margins."""

import shutil
import subprocess
import tempfile

import chains
import dimod
import kemeny as km
import numba
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler
from job import Job, relative_gap


@numba.njit(parallel=True)
def gas(side, count, sweeps, fugacity):
    particles, threshold = np.zeros(count), np.uint64(fugacity / (1 + fugacity) * 2.0**64)
    for chain in numba.prange(count):
        grid, state = np.zeros((side + 2, side + 2), np.uint8), np.uint64(88172645463325252 + 7919 * chain)
        for _ in range(sweeps):
            for i in range(1, side + 1):
                for j in range(1, side + 1):
                    state ^= state << np.uint64(13)
                    state ^= state >> np.uint64(7)
                    state ^= state << np.uint64(17)
                    free = (grid[i - 1, j] | grid[i + 1, j] | grid[i, j - 1] | grid[i, j + 1]) == 0
                    grid[i, j] = free & (state < threshold)
        particles[chain] = grid.sum()
    return particles.mean()


def hard_core(fugacity, target):
    def ours():
        return km.sample.hard_core((200, 200), fugacity=fugacity, chains=128, sweeps=2000).estimates.particles.mean

    return Job("Numba", target, ours, lambda: gas(200, 128, 200, fugacity), work_ratio=10)


def gibbs():
    links = chains.lattice(60, 60).tocoo()
    couplings = {(a, b): chains.random.normal(0, 0.3) for a, b in zip(*links.coords, strict=True) if a < b}
    fields, spins = chains.random.normal(0, 1, 3600), np.array([-1, 1])
    model = dimod.BQM(dict(enumerate(fields)), couplings, 0, "SPIN")
    factors = [([site], np.exp(-field * spins)) for site, field in enumerate(fields)]
    factors += [(pair, np.exp(-coupling * np.outer(spins, spins))) for pair, coupling in couplings.items()]
    schedule = {"beta_schedule_type": "custom", "beta_schedule": [1.0] * 1000, "proposal_acceptance_criteria": "Gibbs"}

    def peer():
        return (SimulatedAnnealingSampler().sample(model, num_reads=64, **schedule).record.sample > 0).mean()

    def ours():
        return np.mean([both[1].mean for both in km.sample.factor_graph(factors, chains=64, sweeps=1000).marginals])

    return Job("dwave-samplers", 4, ours, peer)


def margins(rows, columns, sweeps, target):
    """R's own clock times the peer, so that starting R does not count."""
    if not shutil.which("Rscript"):
        return None
    table = (chains.random.random((rows, columns)) < chains.random.uniform(0.2, 0.6, (rows, 1))).astype(int)
    script = f"""m <- as.matrix(read.table(commandArgs(TRUE))); library(backbone)
        t <- system.time(m <- fastball(m, {sweeps * rows // 2}))[[3]]
        s <- m %*% t(m); cat(t, mean(s[upper.tri(s)]^2))"""

    def peer():
        with tempfile.NamedTemporaryFile() as file:
            np.savetxt(file.name, table, "%d")
            line = ["Rscript", "-e", script.replace("\n", ";"), file.name]
            return list(map(float, subprocess.run(line, capture_output=True, check=True).stdout.split()))

    def ours():
        return km.sample.margins(table, chains=8, sweeps=4 * sweeps).estimates.statistic.mean

    return Job("backbone", target, ours, peer, lambda a, b: relative_gap(a, b[1]), 32, peer_seconds=lambda b: b[0])


JOBS = {
    "Hard-core gas, 200 x 200, fugacity 1": lambda: hard_core(1.0, 10),
    "Hard-core gas, 200 x 200, fugacity 0.7": lambda: hard_core(0.7, 3),
    "Gibbs, 3,600 binary variables, 64 chains": gibbs,
    "Fixed margins, 1000 x 40": lambda: margins(1000, 40, 1000, 10),
    "Fixed margins, 200 x 2000": lambda: margins(200, 2000, 200, 30),
}
