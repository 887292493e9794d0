"""Encoding models the slow and plain way, in float64: every fold and penalty is fitted from scratch."""

import numpy as np


def by_run(series, onsets, step):
    return np.vstack([step(run) for run in np.split(np.asarray(series, dtype=float), onsets[1:])])


def z_scored(series, onsets=(0,)):
    return by_run(series, onsets, lambda run: (run - run.mean(0)) / run.std(0))


def delayed(features, delays, onsets=(0,)):
    """Columns are delays x features."""
    return by_run(
        features, onsets, lambda run: np.hstack([np.eye(len(run), k=-delay) @ run for delay in delays])
    )


def design(features, delays, onsets, test_features=None):
    train = delayed(features, delays, onsets)
    test = None if test_features is None else delayed(test_features, delays) - train.mean(0)
    return train - train.mean(0), test


def folds(onsets, samples):
    rows = np.arange(samples)
    return [(np.delete(rows, held_out), held_out) for held_out in np.split(rows, onsets[1:])]


def correlations(a, b):
    a, b = a - a.mean(0), b - b.mean(0)
    return (a * b).sum(0) / np.sqrt((a * a).sum(0) * (b * b).sum(0))


def fits(x, y, penalties):
    """Yields the weights for each penalty, which may be one number or one for each voxel."""
    left, values, right = np.linalg.svd(x, full_matrices=False)
    projected = left.T @ y
    for penalty in penalties:
        yield right.T @ (values[:, None] / (values[:, None] ** 2 + penalty) * projected)


def fold_scores(x, y, onsets, penalties, predicting=slice(None)):
    """Mean squared error and r, each penalties x voxels. r uses only the columns `predicting`."""
    errors, rs = [], []
    for train, test in folds(onsets, len(x)):
        weights = list(fits(x[train], y[train], penalties))
        errors.append([((y[test] - x[test] @ w) ** 2).mean(0) for w in weights])
        rs.append([correlations(x[test][:, predicting] @ w[predicting], y[test]) for w in weights])
    return np.mean(errors, 0), np.mean(rs, 0)


def nuisance_scale(modelled, single_nuisance):
    return 5 * np.sqrt(modelled.var(0).sum()) / single_nuisance.std()
