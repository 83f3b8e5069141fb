"""The chains that the races use."""

import numpy as np
from scipy import sparse

random = np.random.default_rng(1)


def stochastic(size, sources, targets, weights=None):
    weights = random.random(len(sources)) if weights is None else weights
    matrix = sparse.csr_array((weights, (sources.astype(np.int32), targets.astype(np.int32))), shape=(size, size))
    matrix.data /= np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
    return matrix


def dense(size):
    weights = random.random((size, size))
    return weights / weights.sum(axis=1, keepdims=True)


def tandem(side):
    state = np.arange(side * side)
    first, second = divmod(state, side)
    moves = [
        np.where(first + 1 < side, state + side, state),
        np.where((first > 0) & (second + 1 < side), state - side + 1, state),
        np.where(second > 0, state - 1, state),
    ]
    return stochastic(side * side, np.tile(state, 3), np.concatenate(moves), np.repeat([1, 1.02, 1.03], side * side))


def lattice(*shape):
    index = np.arange(np.prod(shape)).reshape(shape)
    low = np.concatenate([np.delete(index, -1, axis).ravel() for axis in range(len(shape))])
    high = np.concatenate([np.delete(index, 0, axis).ravel() for axis in range(len(shape))])
    return stochastic(index.size, np.concatenate([low, high]), np.concatenate([high, low]))


def random_graph(size, degree=8):
    state = np.arange(size)
    targets = np.concatenate([(state + 1) % size, random.integers(size, size=(degree - 1) * size)])
    return stochastic(size, np.tile(state, degree), targets)


def path(size):
    state = np.arange(size)
    targets = np.concatenate([np.maximum(state - 1, 0), np.minimum(state + 1, size - 1)])
    return stochastic(size, np.tile(state, 2), targets, np.ones(2 * size))


def shuffled(matrix):
    order = random.permutation(matrix.shape[0])
    return sparse.csr_array(matrix[order][:, order]).sorted_indices()
