"""The chains that the races use."""

import numpy as np
from scipy import sparse, spatial

random = np.random.default_rng(1)


def stochastic(size, sources, targets, weights=None):
    weights = random.random(len(sources)) if weights is None else weights
    matrix = sparse.csr_array((weights, (sources.astype(np.int32), targets.astype(np.int32))), shape=(size, size))
    matrix.data /= np.repeat(matrix.sum(axis=1), np.diff(matrix.indptr))
    return matrix


def dense(size):
    weights = random.random((size, size))
    return weights / weights.sum(axis=1, keepdims=True)


def two_blocks(size):
    """A dense chain whose halves seldom lead to each other."""
    is_first = np.arange(size) < size // 2
    weights = random.random((size, size)) * np.where(is_first[:, None] == is_first, 1, 1e-4)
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


def clusters(size, link, *, is_reversible, count=10):
    """Random graphs of one size, with a link of this weight for every hundred states."""
    own = size // count
    inside = sparse.block_diag([random_graph(own, 4 if is_reversible else 7) for _ in range(count)], format="coo")
    ends = random.integers(size, size=(2, size // 100))
    sources, targets = np.append(inside.row, ends[0]), np.append(inside.col, ends[1])
    weights = np.append(inside.data, np.full(size // 100, link))
    if is_reversible:
        return stochastic(size, np.append(sources, targets), np.append(targets, sources), np.tile(weights, 2))
    return stochastic(size, sources, targets, weights)


def queues(*rooms):
    """Queues in series, at a load of 0.7."""
    index = np.arange(np.prod(rooms)).reshape(rooms)
    moves = []
    for served in range(-1, len(rooms)):
        before, after = [slice(None)] * len(rooms), [slice(None)] * len(rooms)
        if served >= 0:
            before[served], after[served] = slice(1, None), slice(-1)
        if served + 1 < len(rooms):
            before[served + 1], after[served + 1] = slice(-1), slice(1, None)
        sources = index[tuple(before)].ravel()
        moves.append((sources, index[tuple(after)].ravel(), np.full(len(sources), 1.0 if served >= 0 else 0.7)))
    return stochastic(index.size, *map(np.concatenate, zip(*moves, strict=True)))


def neighbours(size):
    """The fifteen nearest neighbours of points in a row of ten clouds that just touch."""
    points = random.normal(size=(size, 5))
    points[:, 0] += 6 * random.integers(10, size=size)
    nearest = spatial.KDTree(points).query(points, 16, workers=-1)[1][:, 1:].ravel()
    each = np.repeat(np.arange(size), 15)
    return stochastic(size, np.append(each, nearest), np.append(nearest, each), np.ones(30 * size))


def two_wells(spins):
    """Single flips of spins that all attract each other."""
    sources = np.repeat(np.arange(2**spins), spins)
    targets = sources ^ (1 << np.tile(np.arange(spins), 2**spins))
    energy = -2 * (2.0 * np.bitwise_count(np.arange(2**spins)) - spins) ** 2 / spins
    return stochastic(2**spins, sources, targets, 1 / (1 + np.exp(energy[targets] - energy[sources])))


def with_ends(matrix, count):
    """The chain with so many random states made absorbing."""
    ends = random.choice(matrix.shape[0], count, replace=False)
    moves = matrix.tocoo()
    kept = ~np.isin(moves.row, ends)
    weights = np.append(moves.data[kept], np.ones(count))
    return stochastic(matrix.shape[0], np.append(moves.row[kept], ends), np.append(moves.col[kept], ends), weights)


def path(size):
    state = np.arange(size)
    targets = np.concatenate([np.maximum(state - 1, 0), np.minimum(state + 1, size - 1)])
    return stochastic(size, np.tile(state, 2), targets, np.ones(2 * size))


def shuffled(matrix):
    order = random.permutation(matrix.shape[0])
    return sparse.csr_array(matrix[order][:, order]).sorted_indices()
