"""estimate on whole-brain runs, beside NumPy with NiBabel."""

from pathlib import Path

import harness
import nibabel as nib
import numpy as np
import projection

from encoding_data import write_table

GRID, VOLUMES, RUNS, CONDITIONS = (64, 76, 64), 200, 6, 48
PEER = Path(__file__).with_name("peer_estimate.py")
METHOD = """Simulated data: 6 gzipped runs of 200 volumes on a grid of 64 x 76 x 64, with 75,000 voxels in the
mask and 48 conditions of two events each. Both sides write gzipped maps. The peer
(tests/bench/peer_estimate.py) reads and writes with NiBabel, and fits with one float32 product a run."""


def write_study(folder):
    random = np.random.default_rng(0)
    offsets = [np.linspace(-1, 1, side) for side in GRID]
    mask = sum(axis**2 for axis in np.meshgrid(*offsets, indexing="ij")) < 0.615
    nib.save(nib.Nifti1Image(mask.astype("u1"), np.eye(4)), folder / "mask.nii.gz")
    bold = np.zeros((*GRID, VOLUMES), "i2", "F")
    bold[mask] = random.integers(900, 1100, (mask.sum(), VOLUMES), "i2")
    nib.save(nib.Nifti1Image(bold, np.eye(4)), folder / "bold.nii.gz")
    rows = []
    for run in range(RUNS):
        (folder / f"run{run}.nii.gz").write_bytes((folder / "bold.nii.gz").read_bytes())
        order = enumerate(random.permutation(2 * CONDITIONS) % CONDITIONS)
        events = [{"onset": 4 * at, "duration": 2, "trial_type": f"c{one:02}"} for at, one in order]
        rows.append({"file": f"run{run}.nii.gz", "events": write_table(folder / f"run{run}.tsv", events)})
    return write_table(folder / "runs.tsv", rows)


def main():
    record = harness.Record("estimate", METHOD)
    with harness.scratch() as folder:
        words = ["estimate", "--runs-table", write_study(folder), "--mask", folder / "mask.nii.gz", "--tr", 2]
        one, two = (harness.ours(*words, "--out", folder / "out", ranks=n, repeats=2) for n in (1, 2))
        peer = harness.peer(PEER, folder, RUNS)
        maps = (
            nib.load(folder / name).get_fdata()
            for name in ("out/estimates/subject_run-1.nii.gz", "peer0.nii.gz")
        )
        np.testing.assert_allclose(*maps, atol=0.1)
    record.ratio("6 runs", one.seconds, "NumPy", peer.seconds, 2)
    record.ratio("The same on 2 ranks", two.seconds, "1 rank", one.seconds)
    projection.record("estimate", "6 whole-brain runs of 48 conditions", one, two)
    record.save()


if __name__ == "__main__":
    main()
