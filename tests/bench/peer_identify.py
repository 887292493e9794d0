"""identify in vectorised float32 NumPy and SciPy, for the study of bench_identify.py."""

import sys

import h5py
import numpy as np
from scipy import linalg
from sklearn.covariance import ledoit_wolf

SIZES, DELAYS, VOXELS, WINDOW = 2 ** np.arange(2, 10), (2, 3, 4), 2000, 9


def delayed(features):
    return np.hstack([np.pad(features[:-delay], ((delay, 0), (0, 0))) for delay in DELAYS])


def centred(series):
    return series - series.mean(0)


def z_scored(series):
    series -= series.mean(0)
    series /= np.sqrt(np.einsum("tv,tv->v", series, series) / len(series))
    return series


def matches(features, test_features, y, y_test, penalties):
    train = delayed(features)
    fitted = len(train) - len(train) // 10
    early, reserved, test = np.split(
        np.vstack([train, delayed(test_features)]) - train.mean(0), [fitted, len(y)]
    )
    if early.shape[1] < fitted:
        values, vectors = linalg.eigh(early.T @ early, driver="evd", check_finite=False)
        projection, readouts = (early @ vectors).T, [later @ vectors for later in (reserved, test)]
    else:
        values, vectors = linalg.eigh(early @ early.T, driver="evd", check_finite=False)
        projection, readouts = vectors.T, [later @ early.T @ vectors for later in (reserved, test)]
    shrunk = projection @ y[:fitted]
    shrunk /= values[:, None] + penalties
    predicted, observed = centred(readouts[0] @ shrunk), centred(y[fitted:])
    dots = [
        np.einsum("tv,tv->v", *pair) for pair in ((predicted, observed), (predicted,) * 2, (observed,) * 2)
    ]
    best = np.argsort(-dots[0] / np.sqrt(dots[1] * dots[2]))[:VOXELS]

    residuals = observed[:, best] - predicted[:, best]
    spread = residuals.std(0)
    factor = linalg.cho_factor(ledoit_wolf(residuals / spread)[0].astype(np.float32), check_finite=False)
    predicted = centred(readouts[1] @ shrunk[:, best]) / spread
    whitened = linalg.cho_solve(factor, predicted.T, check_finite=False)
    scores = centred(y_test[:, best]) / spread @ whitened - np.einsum("tv,vt->t", predicted, whitened) / 2
    windows = len(scores) - WINDOW + 1
    return sum(scores[step : step + windows, step : step + windows] for step in range(WINDOW)).argmax(1)


def resampled_components(weights, random):
    counts = np.bincount(random.integers(len(weights), size=len(weights)), minlength=len(weights)).astype("f")
    drawn = weights[counts > 0]
    drawn -= counts @ weights / len(weights)
    drawn *= np.sqrt(counts[counts > 0])[:, None]
    return linalg.eigh(drawn.T @ drawn, driver="evd", check_finite=False)[1][:, : -SIZES[-1] - 1 : -1].copy()


def main(folder, resamples):
    x, x_test, y, y_test = (np.load(f"{folder}/{name}.npy") for name in ("x", "x_test", "y", "y_test"))
    with (
        h5py.File(f"{folder}/encoding/result.h5") as encoding,
        h5py.File(f"{folder}/space/result.h5") as space,
    ):
        responses = z_scored(y), z_scored(y_test), encoding["penalty"][()].astype("f")
        weights = space["weights"][()]
    random, accuracy = np.random.default_rng(0), []
    for _ in range(int(resamples)):
        components = resampled_components(weights, random)
        train, test = x @ components, x_test @ components
        found = np.array([matches(train[:, :size], test[:, :size], *responses) for size in SIZES])
        accuracy.append((np.abs(found - np.arange(found.shape[1])) <= 1).mean(1))
    np.savez(f"{folder}/peer.npz", matches=matches(x, x_test, *responses), accuracy=accuracy)


if __name__ == "__main__":
    main(*sys.argv[1:])
