"""TFCE over sign flips in nilearn: FOLDER SIDES FLIPS."""

import sys
import time

import nibabel as nib
import numpy as np
from nilearn.maskers import NiftiMasker
from nilearn.mass_univariate import permuted_ols


def main(folder, sides, flips):
    given = np.load(f"{folder}/maps.npz")
    masker = NiftiMasker(nib.load(f"{folder}/mask.nii.gz")).fit()
    order = np.lexsort(given["voxels"].T[::-1])
    z = given["z"][:, order]

    def test(count):
        begun = time.perf_counter()
        found = permuted_ols(
            np.ones((len(z), 1)),
            z,
            model_intercept=False,
            n_perm=count,
            two_sided_test=sides == 2,
            masker=masker,
            tfce=True,
            random_state=0,
        )
        return found, time.perf_counter() - begun

    found, seconds = test(flips)
    t, tfce = (found[name][0][np.argsort(order)] for name in ("t", "tfce"))
    step = (np.abs(t) if sides == 2 else t).max() / 100  # nilearn leaves this factor out
    # The observed map is enhanced too, so it counts as one more flip.
    np.savez(f"{folder}/peer.npz", t=t, tfce=tfce * step, flip_seconds=seconds / (flips + 1))


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
