"""The peers of encode, as whole programs: python encode_peers.py SOLVER STUDY.hdf OUT.npz

STUDY.hdf is in the shortclips layout, with the datasets `delays` and `penalties` too. All work in float32,
which is their fastest.
"""

import sys
import time

import h5py
import numpy as np


def z_scored(series, onsets):
    for run in np.split(series, onsets[1:]):
        run -= run.mean(0)
        run /= run.std(0)
    return series


def delayed(features, delays, onsets):
    shifted = np.zeros((len(features), len(delays), features.shape[1]), "f4")
    for run, out in zip(np.split(features, onsets[1:]), np.split(shifted, onsets[1:]), strict=True):
        for index, delay in enumerate(delays):
            out[delay:, index] = run[: len(run) - delay]
    return shifted.reshape(len(features), -1)


class Problem:
    def __init__(self, path):
        with h5py.File(path) as file:
            onsets, delays, self.penalties = (
                file[name][()] for name in ("run_onsets", "delays", "penalties")
            )
            self.y = z_scored(file["Y_train"][()], onsets)
            self.spaces = [
                delayed(file[name][()], delays, onsets) for name in file if name.startswith("X_train")
            ]
            self.test_spaces = [
                delayed(file[name][()], delays, [0]) for name in file if name.startswith("X_test")
            ]
        for space, test in zip(self.spaces, self.test_spaces, strict=False):
            test -= space.mean(0)
        for space in self.spaces:
            space -= space.mean(0)
        rows = np.arange(len(self.y))
        self.folds = [(np.delete(rows, test), test) for test in np.split(rows, onsets[1:])]


def kernel_ridge(problem, fold_count=None):
    """Also reports when each batch of voxels was scored and how long its refit took, for scaling."""
    from himalaya.backend import get_backend
    from himalaya.kernel_ridge import KernelRidgeCV
    from himalaya.scoring import l2_neg_loss

    scored, refitted = [], []

    def matmul(left, right):
        begun = time.perf_counter()
        product = np.matmul(left, right)
        if right.shape == (len(problem.y), 512):
            refitted.append(time.perf_counter() - begun)
        return product

    get_backend().matmul = matmul

    def score(observed, predicted):
        loss = l2_neg_loss(observed, predicted)
        scored.append(time.perf_counter())
        return loss

    settings = {"n_targets_batch": 512, "n_targets_batch_refit": 512, "score_func": score}
    model = KernelRidgeCV(
        problem.penalties, kernel="precomputed", cv=problem.folds[:fold_count], solver_params=settings
    )
    x = problem.spaces[0]
    kernel = x @ x.T
    start = time.perf_counter()
    model.fit(kernel, problem.y)
    return {
        "weights": x.T @ model.dual_coef_,
        "penalty": model.best_alphas_,
        "refitted": refitted,
        "scored": np.array(scored) - start,
    }


def primal_ridge(problem, fold_count=None):
    from himalaya.ridge import RidgeCV

    model = RidgeCV(problem.penalties, cv=problem.folds[:fold_count], solver_params={"warn": False})
    model.fit(problem.spaces[0], problem.y)
    return {"weights": model.coef_, "penalty": model.best_alphas_}


def leave_one_sample_out(problem):
    """scikit-learn can choose a penalty for each voxel only in this way."""
    from sklearn.linear_model import RidgeCV

    model = RidgeCV(problem.penalties, fit_intercept=False, alpha_per_target=True).fit(
        problem.spaces[0], problem.y
    )
    return {"weights": model.coef_.T, "penalty": model.alpha_}


def banded_ridge(problem, iterations):
    from himalaya.ridge import GroupRidgeCV

    settings = {
        "n_iter": iterations,
        "alphas": problem.penalties,
        "n_targets_batch": 512,
        "progress_bar": False,
    }
    model = GroupRidgeCV(groups="input", cv=problem.folds, solver_params=settings, random_state=0)
    model.fit(problem.spaces, problem.y)
    return {"weights": model.coef_, "predicted": model.predict(problem.test_spaces)}


SOLVERS = {
    solver.__name__: solver for solver in (kernel_ridge, primal_ridge, leave_one_sample_out, banded_ridge)
}

if __name__ == "__main__":
    name, study, out, *numbers = sys.argv[1:]
    np.savez(out, **SOLVERS[name](Problem(study), *map(int, numbers)))
