"""Stationary laws, passages and forecasts."""

import chains
import kemeny as km
import numpy as np
import pypardiso
from job import Job, relative_gap
from scipy import sparse
from scipy.sparse.linalg import bicgstab, eigs, splu, spsolve


def our_law(matrix):
    return lambda: np.asarray(km.Chain(matrix).stationary().distribution)


def pardiso(matrix, right):
    solver = pypardiso.PyPardisoSolver()
    solution = solver.solve(sparse.csr_matrix(matrix), right)
    solver.free_memory(everything=True)
    return solution


def dense_law(matrix, target=2):
    size = len(matrix)

    def peer():
        system, right = matrix.T - np.eye(size), np.zeros(size)
        system[-1] = right[-1] = 1
        return np.linalg.solve(system, right)

    return Job("numpy.linalg.solve", target, our_law(matrix), peer)


def sparse_law(matrix):
    def peer():
        system = sparse.eye_array(matrix.shape[0] - 1) - matrix[1:, 1:].T
        law = np.append(1, pardiso(system, matrix[[0], 1:].toarray()[0]))
        return law / law.sum()

    return Job("PARDISO", 2, our_law(matrix), peer)


def expander_law(matrix):
    def peer():
        law, backward = np.full(matrix.shape[0], 1 / matrix.shape[0]), matrix.T.tocsr()
        while np.abs((later := backward @ law) - law).sum() > 1e-12:
            law = later
        return later

    return Job("SciPy power loop", 1, our_law(matrix), peer)


def hitting(matrix, name, solve):
    def peer():
        size = matrix.shape[0] - 1
        return np.append(0, solve(sparse.eye_array(size, format="csr") - matrix[1:, 1:], np.ones(size)))

    return Job(name, 2, lambda: np.asarray(km.Chain(matrix).hit([0]).mean), peer)


def arpack_law(matrix, target):
    def peer():
        vector = eigs(matrix.T, k=1, which="LR")[1][:, 0].real
        return vector / vector.sum()

    return Job("ARPACK, with no bound", target, our_law(matrix), peer)


def small_hitting():
    matrix = chains.dense(9)
    return Job(
        "numpy.linalg.solve",
        1.5,
        lambda: np.asarray(km.Chain(matrix).hit([0]).mean),
        lambda: np.linalg.solve(np.eye(8) - matrix[1:, 1:], np.ones(8)),
        lambda ours, theirs: relative_gap(ours[1:], theirs),
    )


def by_bicgstab(system, columns):
    return np.transpose([bicgstab(system, column, rtol=1e-10)[0] for column in columns.T])


def by_factors(system, columns):
    return splu(system.tocsc()).solve(columns)


def absorption(matrix, name, solve):
    goes_on = matrix.diagonal() < 1

    def peer():
        rows = matrix[goes_on]
        return solve(sparse.eye_array(rows.shape[0], format="csr") - rows[:, goes_on], rows[:, ~goes_on].toarray())

    def ours():
        return np.asarray(km.Chain(matrix).absorb().probability)

    return Job(name, 2, ours, peer, lambda ours, theirs: relative_gap(ours[goes_on], theirs))


def forecast(matrix, steps):
    def peer():
        law, backward = np.eye(1, matrix.shape[0])[0], matrix.T.tocsr()
        for _ in range(steps):
            law = backward @ law
        return law

    return Job("SciPy products", 2, lambda: np.asarray(km.Chain(matrix).forecast(steps, start=0).distribution), peer)


def small_power():
    matrix = chains.dense(9)
    return Job(
        "numpy.linalg.matrix_power",
        1.5,
        lambda: np.asarray(km.Chain(matrix).forecast(25).matrix),
        lambda: np.linalg.matrix_power(matrix, 25),
    )


def mixing(matrix):
    def peer():
        system, right = matrix.T - np.eye(len(matrix)), np.zeros(len(matrix))
        system[-1] = right[-1] = 1
        law, powers = np.linalg.solve(system, right), [matrix]
        while np.abs(powers[-1] - law).sum(axis=1).max() > 0.5:
            powers.append(powers[-1] @ powers[-1])
        now, steps = powers[-2], 2 ** (len(powers) - 2)
        for bit in reversed(range(len(powers) - 2)):
            if np.abs((later := now @ powers[bit]) - law).sum(axis=1).max() > 0.5:
                now, steps = later, steps + 2**bit
        return steps + 1

    return Job("NumPy, squaring and bisection", 2, lambda: km.Chain(matrix).mixing().mixing_time, peer)


JOBS = {
    "Mixing time, lazy lattice, 1,440 states": lambda: mixing((chains.lattice(36, 40).toarray() + np.eye(1440)) / 2),
    "Mixing time, dense and slow, 1,440 states": lambda: mixing(0.002 * chains.dense(1440) + 0.998 * np.eye(1440)),
    "Stationary law, dense, 12 states": lambda: dense_law(chains.dense(12)),
    "Stationary law, dense, 3,000 states": lambda: dense_law(chains.dense(3000)),
    "Stationary law, dense and slow, 2,800 states": lambda: dense_law(chains.two_blocks(2800), 1.2),
    "Stationary law, clusters, 1e5 states, reversible, links of 1e-2": lambda: arpack_law(
        chains.clusters(10**5, 1e-2, is_reversible=True), 1
    ),
    "Stationary law, clusters, 1e5 states, not reversible, links of 1e-6": lambda: arpack_law(
        chains.clusters(10**5, 1e-6, is_reversible=False), 1
    ),
    "Stationary law, 4 queues of 15 to 18": lambda: arpack_law(chains.queues(15, 16, 17, 18), 2),
    "Stationary law, tandem, 1000 x 1000": lambda: sparse_law(chains.tandem(1000)),
    "Stationary law, tandem, 600 x 600, shuffled": lambda: sparse_law(chains.shuffled(chains.tandem(600))),
    "Stationary law, 3-D lattice, 135,000 states": lambda: sparse_law(chains.lattice(45, 50, 60)),
    "Stationary law, random graph, 1e6 states": lambda: expander_law(chains.random_graph(10**6)),
    "Mean hitting time, 2-D lattice, 720,000 states": lambda: hitting(chains.lattice(800, 900), "PARDISO", pardiso),
    "Mean hitting time, path, 3e6 states": lambda: hitting(chains.path(3 * 10**6), "SuperLU", spsolve),
    "Mean hitting time, 9 states": small_hitting,
    "Absorption, nearest neighbours, 1e5 states, 5 ends": lambda: absorption(
        chains.with_ends(chains.neighbours(10**5), 5), "SciPy BiCGSTAB", by_bicgstab
    ),
    "Absorption, 2-D lattice, 90,000 states, 150 ends": lambda: absorption(
        chains.with_ends(chains.lattice(300, 300), 150), "SuperLU", by_factors
    ),
    "Forecast, 2-D lattice, 160,000 states, 600 steps": lambda: forecast(chains.lattice(400, 400), 600),
    "Forecast, 9 states, the matrix of 25 steps": small_power,
}
