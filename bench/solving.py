"""Stationary laws and mean hitting times."""

import chains
import kemeny as km
import numpy as np
import pypardiso
from job import Job
from scipy import sparse
from scipy.sparse.linalg import spsolve


def our_law(matrix):
    return lambda: np.asarray(km.Chain(matrix).stationary().distribution)


def pardiso(matrix, right):
    solver = pypardiso.PyPardisoSolver()
    solution = solver.solve(sparse.csr_matrix(matrix), right)
    solver.free_memory(everything=True)
    return solution


def dense_law(size):
    matrix = chains.dense(size)

    def peer():
        system, right = matrix.T - np.eye(size), np.zeros(size)
        system[-1] = right[-1] = 1
        return np.linalg.solve(system, right)

    return Job("numpy.linalg.solve", 2, our_law(matrix), peer)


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
    "Stationary law, dense, 12 states": lambda: dense_law(12),
    "Stationary law, dense, 3,000 states": lambda: dense_law(3000),
    "Stationary law, tandem, 1000 x 1000": lambda: sparse_law(chains.tandem(1000)),
    "Stationary law, tandem, 600 x 600, shuffled": lambda: sparse_law(chains.shuffled(chains.tandem(600))),
    "Stationary law, 3-D lattice, 135,000 states": lambda: sparse_law(chains.lattice(45, 50, 60)),
    "Stationary law, random graph, 1e6 states": lambda: expander_law(chains.random_graph(10**6)),
    "Mean hitting time, 2-D lattice, 720,000 states": lambda: hitting(chains.lattice(800, 900), "PARDISO", pardiso),
    "Mean hitting time, path, 3e6 states": lambda: hitting(chains.path(3 * 10**6), "SuperLU", spsolve),
}
