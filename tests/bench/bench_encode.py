"""encode at the paper's size, beside himalaya."""

import h5py
import numpy as np
from encode_studies import PAPER_VOXELS, PEERS, paper_sized, scaled, weight_difference
from harness import Record, is_full, ours, peer, scratch

WORKLOAD = """Simulated data: a design of 3,600 x 5,115, 84,000 voxels, 12 folds, 20 penalties, weights
written. The peer is himalaya's KernelRidgeCV in float32. One core each."""
SCALING = """Both times are scaled. Ours lies on the line through runs of 1,536 and 12,288 voxels. himalaya
ran one fold and the refit for 1,536 voxels. Its fastest batch of each is scaled to 84,000 voxels, and the
fold to 12. `--full` runs both whole."""
VOXELS = (1536, 12288)


def compare(record, folder):
    theirs = np.load(folder / "peer.npz")
    with h5py.File(folder / "out/result.h5") as result:
        error = weight_difference(result, theirs)
        same = np.isclose(result["penalty"][()], theirs["penalty"], rtol=1e-4)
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
    laps = np.load(folder / "peer.npz")
    more_batches = (PAPER_VOXELS - VOXELS[0]) / 512
    fold = laps["scored"][-1] + np.diff(laps["scored"]).min() * more_batches
    rest = theirs.seconds - laps["scored"][-1] + laps["refitted"].min() * more_batches
    our_seconds = scaled((small.seconds, large.seconds), VOXELS)
    record.ratio("84,000 voxels, scaled", our_seconds, "himalaya", 12 * fold + rest, goal=4)
    return large


record = Record("encode", WORKLOAD + ("" if is_full() else " " + SCALING))
with scratch() as scratch_folder:
    largest = (whole if is_full() else in_part)(record, scratch_folder)
record.figure("Peak memory of a rank (goal: 1,536 MB)", f"{largest.peak_mb:.0f} MB")
record.save()
