"""semantic-space and smoothness in vectorised float32 NumPy and SciPy. Each saves its answers, and the time
of the loop that the benchmark scales up."""

import sys
import time

import h5py
import nibabel as nib
import numpy as np
from scipy import linalg, sparse

from oracles import ridge


def read(path, *names):
    with h5py.File(path) as file:
        return [file[name][()] for name in names]


def scatter(weights):
    centred = weights - weights.mean(0)
    return centred.T @ centred


def leading(matrix, count):
    return linalg.eigh(matrix, subset_by_index=[len(matrix) - count, len(matrix) - 1], check_finite=False)[
        1
    ].T[::-1]


def shift_p(courses, y):
    shifted = np.vstack([np.roll(courses, -(step * len(y) // 200), 1) for step in range(200)])
    variances = (shifted @ y).var(1).reshape(200, -1)
    return (variances >= variances[0]).mean(0)


def space(folder, resamples):
    from oracles.semantic import squared_scores

    random = np.random.default_rng(0)
    features, onsets = read(f"{folder}/features.h5", "train", "onsets")
    entails, dimensions = read(f"{folder}/features.h5", "entails", "dimensions")
    stimulus = leading(scatter(features), features.shape[1])
    x = np.hstack(
        [
            np.roll(features, delay, 0) * (np.arange(len(features)) % onsets[1] >= delay)[:, None]
            for delay in (2, 3, 4)
        ]
    )
    x = x - x.mean(0, dtype=float)
    kernel = x @ x.T + 100 * np.eye(len(x))
    to_weights = linalg.solve(kernel, x.reshape(len(x), 3, -1).mean(1), assume_a="pos").T.astype(np.float32)
    parts = [read(f"{folder}/s{number}/result.h5", "weights")[0].mean(1) for number in range(5)]
    products, pooled = [part.T @ part for part in parts], np.vstack(parts)

    def components(subjects):
        count, total = sum(len(parts[at]) for at in subjects), sum(parts[at].sum(0) for at in subjects)
        return leading(sum(products[at] for at in subjects) - np.outer(total, total) / count, 20)

    axes, shares = components(range(5))[:4], []
    for at, weights in enumerate(parts):
        components([at])
        group = components([other for other in range(5) if other != at])
        halves = [leading(scatter(weights[half::2]), 20) for half in (0, 1)]
        squares, totals = squared_scores(weights, halves, group, stimulus)
        shares.append(squares.sum(0) / totals.sum())
        counts = np.array(
            [
                np.bincount(random.integers(len(totals), size=len(totals)), minlength=len(totals))
                for _ in range(1000)
            ]
        )
        np.quantile(
            counts @ squares.reshape(len(totals), -1) / (counts @ totals)[:, None], [0.005, 0.995], axis=0
        )
        y = ridge.z_scored(
            np.load(f"{folder}/y{at}.npy", mmap_mode="r")[:, :: len(totals) // 1000], onsets
        ).astype(np.float32)
        half = len(y) // 2
        shift_p(group @ to_weights, y)
        early = (to_weights[:, :half] @ y[:half]).T
        own = leading(scatter(early), 20)
        map_courses = y[half:] @ ((early - early.mean(0)) @ own.T)
        np.fft.irfft(np.fft.rfft(map_courses.T) * np.fft.rfft(own @ to_weights[:, half:]).conj())

    begun = time.perf_counter()
    for _ in range(resamples):
        counts = np.bincount(random.integers(len(pooled), size=len(pooled)), minlength=len(pooled)).astype(
            np.float32
        )
        drawn = pooled[counts > 0]
        drawn -= counts @ pooled / len(pooled)
        drawn *= np.sqrt(counts[counts > 0])[:, None]
        np.corrcoef(leading(drawn.T @ drawn, 4) @ entails.T, dimensions)
    return {"axes": axes, "shares": shares, "loop_seconds": time.perf_counter() - begun}


def rings_of(triangles, voxels):
    """For each distance, the upper triangle of a sparse matrix of pairs."""
    step = sparse.csr_matrix(
        (np.ones(triangles.size, bool), (triangles.ravel(), np.roll(triangles, 1, 1).ravel())),
        (voxels, voxels),
    )
    step = step + step.T
    before, ring, rings = (
        sparse.csr_matrix(step.shape, dtype=bool),
        sparse.eye(voxels, dtype=bool, format="csr"),
        [],
    )
    for _ in range(10):
        before, ring = ring, (ring @ step) > (ring + before)
        rings.append(sparse.triu(ring, format="csr").astype(np.float32))
    return rings


def smoothness(folder, spaces):
    random = np.random.default_rng(0)
    weights = read(f"{folder}/sheet/result.h5", "weights")[0].mean(1)
    rings = rings_of(nib.load(f"{folder}/sheet.surf.gii").agg_data("triangle"), len(weights))

    weights /= np.abs(weights).max(1, keepdims=True)
    tested = read(f"{folder}/space/result.h5", "components")[0][:4] @ weights.T
    centre, root = (
        tested.mean(1, keepdims=True),
        np.linalg.cholesky(np.cov(tested, bias=True)).astype(np.float32),
    )

    def matched(directions):
        """Spaces x 4 x features to spaces x 4 x voxels, with the tested space's mean and covariance."""
        spaces = (np.vstack(directions) @ weights.T).reshape(len(directions), 4, -1)
        spaces -= spaces.mean(2, keepdims=True)
        own_roots = np.linalg.cholesky(spaces @ spaces.swapaxes(1, 2) / len(weights))
        return root @ np.linalg.inv(own_roots) @ spaces + centre

    def measure(spaces):
        """Spaces x 4 x voxels to measures x distances x spaces."""
        coordinates = np.ascontiguousarray(spaces.T)
        means = []
        for values in (coordinates - coordinates.mean(1, keepdims=True), coordinates):
            units = (values / np.sqrt(np.einsum("vds,vds->vs", values, values))[:, None]).reshape(
                len(weights), -1
            )
            overall = ((units.sum(0).reshape(4, -1) ** 2).sum(0) - len(units)) / (
                len(units) * (len(units) - 1)
            )
            means.append(
                [
                    np.einsum("vc,vc->c", units, ring @ units).reshape(4, -1).sum(0) / ring.nnz - overall
                    for ring in rings
                ]
            )
        return np.array(means)

    observed = measure(tested[None])[..., 0]
    begun = time.perf_counter()
    for _ in range(spaces // 50):
        measure(
            matched(
                np.linalg.qr(random.standard_normal((50, weights.shape[1], 4), np.float32))[0].swapaxes(1, 2)
            )
        )
    return {"observed": observed, "loop_seconds": time.perf_counter() - begun}


if __name__ == "__main__":
    name, folder, count = sys.argv[1:]
    np.savez(f"{folder}/peer.npz", **{"space": space, "smoothness": smoothness}[name](folder, int(count)))
