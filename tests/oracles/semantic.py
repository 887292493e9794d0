"""The semantic space's steps in plain NumPy and SciPy, in float64."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from sklearn.covariance import ledoit_wolf
from sklearn.decomposition import PCA

from oracles import ridge


def components(weights, count):
    return PCA(count, svd_solver="full").fit(weights).components_


def gale_shapley(proposers, candidates):
    likeness = np.abs(proposers @ candidates.T)
    wishes = [list(np.argsort(-row)) for row in likeness]
    free, holder = list(range(len(proposers))), {}
    while free:
        proposer = free.pop()
        wish = wishes[proposer].pop(0)
        rivals = sorted({proposer, holder.get(wish, proposer)}, key=lambda rival: -likeness[rival, wish])
        holder[wish] = rivals[0]
        free += rivals[1:]
    return candidates[sorted(holder, key=holder.get)]


def squared_scores(weights, halves, group, stimulus):
    """Voxels x sources x components, (own, its match, group, its match, stimulus), and each voxel's total."""
    centred = weights - weights.mean(0)
    squares = np.empty((len(weights), 5, len(group)))
    for half, own in enumerate(halves[::-1]):
        sets = [
            own,
            gale_shapley(own, stimulus),
            group,
            gale_shapley(group, stimulus),
            stimulus[: len(group)],
        ]
        squares[half::2] = (centred[half::2] @ np.vstack(sets).T).reshape(-1, 5, len(group)) ** 2
    return squares, (centred**2).sum(1)


def shift_p(directions, x, y, penalty, delays, nuisance, shifts=200):
    to_weights = np.linalg.solve(x.T @ x + penalty * np.eye(x.shape[1]), x.T)
    courses = directions @ to_weights[:-nuisance].reshape(delays, -1, len(x)).mean(0)
    variances = np.array(
        [(courses @ np.roll(y, step * len(y) // shifts, 0)).var(1) for step in range(shifts)]
    )
    return (variances >= variances[0]).mean(0)


def identification(x, x_test, y, y_test, penalties, modelled, count, window=9):
    """The likeliest window for each window."""
    fitted = len(x) - len(x) // 10
    (weights,) = ridge.fits(x[:fitted], y[:fitted], [penalties])

    def series(design, responses):
        pair = (
            responses - design[:, modelled:] @ weights[modelled:],
            design[:, :modelled] @ weights[:modelled],
        )
        return [part - part.mean(0) for part in pair]

    observed, predicted = series(x[fitted:], y[fitted:])
    best = np.argsort(-ridge.correlations(observed, predicted))[:count]
    residuals = (observed - predicted)[:, best]
    spread = residuals.std(0)
    whiten = np.linalg.cholesky(np.linalg.inv(ledoit_wolf(residuals / spread)[0]))
    observed, predicted = (
        np.lib.stride_tricks.sliding_window_view(part[:, best] / spread @ whiten, window, 0)
        for part in series(x_test, y_test)
    )
    return np.array([((predicted - one) ** 2).sum((1, 2)).argmin() for one in observed])


def mesh_distances(triangles, voxel_of_vertex, voxels):
    ends = voxel_of_vertex[np.vstack([triangles[:, [0, 1]], triangles[:, [1, 2]], triangles[:, [0, 2]]])]
    ends = ends[(ends >= 0).all(1)]
    graph = sparse.csr_matrix((np.ones(len(ends)), ends.T), (voxels, voxels))
    return dijkstra(graph, directed=False, unweighted=True, limit=10)


def likeness(coordinates, distances, centre):
    """The mean correlation (or, uncentred, cosine) at distances 1 to 10, and over all pairs."""
    units = coordinates - centre * coordinates.mean(1, keepdims=True)
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    pairs = units @ units.T
    return np.array([pairs[distances == d].mean() for d in range(1, 11)]), pairs[distances > 0].mean()


def with_moments_of(wanted, coordinates):
    """Whitens voxels x dimensions, and gives them the mean and covariance of `wanted`."""
    own, theirs = (np.linalg.cholesky(np.cov(values.T)) for values in (coordinates, wanted))
    return (coordinates - coordinates.mean(0)) @ np.linalg.solve(own.T, theirs.T) + wanted.mean(0)
