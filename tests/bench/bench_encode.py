"""encode at the paper's size, beside himalaya."""

import h5py
import numpy as np
from encode_studies import PAPER_VOXELS, PEERS, paper_sized, scaled
from harness import Record, is_full, ours, peer, scratch

WORKLOAD = """Simulated data: a design of 3,600 x 5,115, 84,000 voxels, 12 folds, 20 penalties, weights
written. The peer is himalaya's KernelRidgeCV in float32. One core each."""
SCALING = """Both times are scaled. Ours lies on the line through runs of 1,536 and 12,288 voxels.
himalaya ran one fold of 1,536 voxels, and only its cross-validation is scaled up to 12 folds and 84,000
voxels. Its refit counts as it was for 1,536 voxels, so the ratio is a lower bound. `--full` runs both
whole."""
VOXELS = (1536, 12288)


def compare(record, folder):
    theirs = np.load(folder / "peer.npz")
    with h5py.File(folder / "out/result.h5") as result:
        same = np.isclose(result["penalty"][:1536], theirs["penalty"][:1536], rtol=1e-4)
        weights = result["weights"][:1536].reshape(1536, -1).T[:, same]
    expected = theirs["weights"][:, :1536][:, same]
    error = (np.linalg.norm(weights - expected, axis=0) / np.linalg.norm(expected, axis=0)).max()
    assert error < 1e-2, error  # The peer's float32 decomposition is the less precise side.
    record.figure("Largest relative difference in weights, where the penalties are the same", f"{error:.1e}")
    if is_full():
        record.figure("Voxels with the same penalty", f"{same.mean():.1%}")


def whole(record, folder):
    timing = ours(*paper_sized(folder / "study.hdf", PAPER_VOXELS), "--out", folder / "out")
    theirs = peer(PEERS, "kernel_ridge", folder / "study.hdf", folder / "peer.npz")
    compare(record, folder)
    record.ratio("84,000 voxels", timing.seconds, "himalaya", theirs.seconds, goal=4)
    return timing


def in_part(record, folder):
    small = ours(*paper_sized(folder / "study.hdf", VOXELS[0]), "--out", folder / "out")
    theirs = peer(PEERS, "kernel_ridge", folder / "study.hdf", folder / "peer.npz", 1)
    compare(record, folder)
    large = ours(*paper_sized(folder / "study.hdf", VOXELS[1]), "--out", folder / "out")
    scored = np.load(folder / "peer.npz")["scored"]
    per_batch = np.diff(scored).min()
    fold = scored[0] + per_batch * (PAPER_VOXELS / 512 - 1)
    our_seconds = scaled((small.seconds, large.seconds), VOXELS)
    record.ratio(
        "84,000 voxels, scaled", our_seconds, "himalaya", theirs.seconds - scored[-1] + 12 * fold, goal=4
    )
    return large


record = Record("encode", WORKLOAD + ("" if is_full() else " " + SCALING))
with scratch() as scratch_folder:
    largest = (whole if is_full() else in_part)(record, scratch_folder)
record.figure("Peak memory of a rank (goal: 1,536 MB)", f"{largest.peak_mb:.0f} MB")
record.save()
