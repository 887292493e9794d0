"""estimate in NumPy with NiBabel, for the study of bench_estimate.py."""

import sys

import nibabel as nib
import numpy as np
from scipy.special import gammainc

TR, HIGH_PASS = 2, 128


def step_response(seconds):
    return (6 * gammainc(6, seconds.clip(0)) - gammainc(16, seconds.clip(0))) / 5


def design(path, volumes):
    """The conditions' regressors, and the drift terms."""
    events = np.genfromtxt(path, names=True, dtype=None, encoding="utf-8")
    since = TR * np.arange(volumes)[:, None] - events["onset"]
    responses = step_response(since) - step_response(since - events["duration"])
    cosines = np.arange(1 + 2 * volumes * TR // HIGH_PASS)
    drift = np.cos(np.pi / volumes * np.outer(np.arange(volumes) + 0.5, cosines))
    return responses @ (events["trial_type"][:, None] == np.unique(events["trial_type"])), drift


def main(folder, runs):
    mask = np.asarray(nib.load(f"{folder}/mask.nii.gz").dataobj) > 0
    inside = np.flatnonzero(mask.T)
    for run in range(int(runs)):
        image = nib.load(f"{folder}/run{run}.nii.gz")
        bold = np.asarray(image.dataobj).T.reshape(image.shape[3], -1).take(inside, 1).astype("f")
        conditions, drift = design(f"{folder}/run{run}.tsv", len(bold))
        maps = np.full((conditions.shape[1], mask.size), np.nan, "f")
        maps[:, inside] = np.linalg.pinv(np.hstack([conditions, drift]))[: len(maps)].astype("f") @ bold
        volumes = maps.reshape(-1, *mask.T.shape).T
        nib.save(nib.Nifti1Image(volumes, image.affine), f"{folder}/peer{run}.nii.gz")


if __name__ == "__main__":
    main(*sys.argv[1:])
