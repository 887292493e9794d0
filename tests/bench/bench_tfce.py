"""Sign flips with TFCE, beside nilearn."""

from pathlib import Path

import harness
import numpy as np
from scipy import ndimage

import support
from oracles import searchlight as oracle

SUBJECTS, CONDITIONS, FLIPS, PEER_FLIPS = 11, 6, 2048, 100
METHOD = """Simulated smooth noise in an ellipsoid of about 20,000 voxels, 11 subjects, all 2,048 sign flips,
with clusters joined by faces. semcortex runs a whole searchlight from NIfTI files, with 6 conditions so that
the flips are most of the work, and integrates exactly. nilearn's `permuted_ols` is handed the finished
maps, and sums 100 steps. Where it is marked as scaled, it ran 100 flips, and only their time is scaled up.
Its t and TFCE maps are checked against ours."""


def write_study(folder):
    draw = np.random.default_rng(0)
    mask = sum(axis**2 for axis in np.ogrid[-1:1:35j, -1:1:42j, -1:1:30j]) < 0.99
    noise = draw.standard_normal((SUBJECTS, 1, CONDITIONS, *mask.shape), np.float32)
    words = oracle.write_study(
        folder, ndimage.gaussian_filter(noise, 0.8, axes=(3, 4, 5)), np.diag([4.0, 4, 4, 1]), mask
    )
    words += ["--model", oracle.write_rows(folder / "m.tsv", draw.normal(size=(CONDITIONS, 5)))]
    return ["searchlight", *words, "--inference", "subjects", "--correction", "tfce", "--out", folder / "out"]


def side_by_side(record, folder, words, sides):
    ours = harness.ours(*words, *["--two-sided"][: sides - 1], repeats=3)
    found = support.datasets(folder / "out")
    flips = FLIPS if harness.is_full() else PEER_FLIPS
    np.savez(folder / "maps.npz", z=np.arctanh(found["models/m/subject_rho"].T), voxels=found["voxels"])
    peer = harness.peer(Path(__file__).with_name("peer_tfce.py"), folder, sides, flips)
    theirs = np.load(folder / "peer.npz")
    np.testing.assert_allclose(found["models/m/t"], theirs["t"], rtol=1e-3, atol=1e-3)
    np.testing.assert_allclose(
        found["models/m/tfce"], theirs["tfce"], rtol=0.05, atol=0.02 * theirs["tfce"].max()
    )
    seconds = peer.seconds + theirs["flip_seconds"] * (FLIPS - flips)
    what = f"{len(found['voxels']):,} spheres, {['one', 'two'][sides - 1]}-sided"
    record.ratio(what, ours.seconds, "nilearn" if flips == FLIPS else "nilearn, scaled", seconds, 25)


def main():
    record = harness.Record("tfce", METHOD)
    with harness.scratch() as folder:
        words = write_study(folder)
        for sides in (1, 2):
            side_by_side(record, folder, words, sides)
    record.save()


if __name__ == "__main__":
    main()
