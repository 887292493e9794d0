"""encode on a tall design, a small one and banded ridge, beside himalaya and scikit-learn."""

import h5py
import nibabel as nib
import numpy as np
from encode_studies import PEERS, responses, save, weight_difference
from harness import Record, is_full, ours, peer, scratch

import support
from oracles.ridge import correlations

record = Record(
    "encode_shapes",
    """Whole processes on one core each, with 20 penalties chosen for each voxel and weights written. The
    peers work in float32: himalaya's RidgeCV and GroupRidgeCV on the same folds, and scikit-learn's RidgeCV,
    which leaves out single samples. The Haxby data are real; the others are simulated. For banded ridge,
    himalaya's random candidates are doubled from 5 until its mean held-out r is within 0.001 of ours, but
    to at most 10 (40 with `--full`). If it is still behind then, the ratio is a lower bound.""",
)
random = np.random.default_rng(0)
GRID = np.logspace(0, 7, 20)


def against_both(what, folder, datasets, repeats=1, one_fold=False):
    timing = ours(*save(folder / "study.hdf", datasets), "--out", folder / "out", repeats=repeats)
    result = support.datasets(folder / "out")
    himalaya = ("himalaya, on one fold only", "primal_ridge", 1) if one_fold else ("himalaya", "primal_ridge")
    for name, solver, *folds in (("scikit-learn", "leave_one_sample_out"), himalaya):
        theirs = peer(PEERS, solver, folder / "study.hdf", folder / "peer.npz", *folds, repeats=repeats)
        record.ratio(what, timing.seconds, name, theirs.seconds, goal=2)
        assert weight_difference(result, np.load(folder / "peer.npz")) < 1e-2


def tall(folder):
    features = random.standard_normal((20000, 300), "f4")
    datasets = {"X_train_1": features, "Y_train": responses(random, features, 2000), "delays": [0]}
    against_both(
        "20,000 x 300, 2,000 voxels",
        folder,
        datasets | {"run_onsets": range(0, 20000, 2000), "penalties": GRID},
        one_fold=not is_full(),
    )


def haxby(folder):
    data = support.DATA / "haxby2001"
    inside = nib.load(data / "mask.nii.gz").get_fdata() > 0
    runs = [
        nib.load(path).get_fdata(dtype="f4")[inside].T
        for path in sorted(data.glob("run*_bold_1slice.nii.gz"))
    ]
    labels = np.loadtxt(data / "attributes_literal.txt", dtype=str)[:, 0]
    features = (labels[:, None] == np.setdiff1d(labels, ["rest"])).astype("f4")
    datasets = {"X_train_1": features, "Y_train": np.vstack(runs), "delays": [0, 1, 2], "penalties": GRID}
    against_both("Haxby", folder, datasets | {"run_onsets": range(0, 1452, 121)}, repeats=3)


def banded(folder):
    spaces = [random.standard_normal((1800, width), "f4") for width in (20, 180)]
    y = np.hstack([responses(random, features, 512) for features in (*spaces, np.hstack(spaces))])
    datasets = {"Y_train": y[:1500], "Y_test": y[1500:], "run_onsets": range(0, 1500, 300), "delays": [0, 1]}
    for number, features in enumerate(spaces):
        datasets |= {f"X_train_{number}": features[:1500], f"X_test_{number}": features[1500:]}
    timing = ours(
        *save(folder / "study.hdf", datasets | {"penalties": GRID}), "--banded", "--out", folder / "out"
    )
    with h5py.File(folder / "out/result.h5") as result:
        our_r = result["r"][()].mean()
    for iterations in (5, 10, 20, 40) if is_full() else (5, 10):
        theirs = peer(PEERS, "banded_ridge", folder / "study.hdf", folder / "peer.npz", iterations)
        their_r = correlations(np.load(folder / "peer.npz")["predicted"].astype(float), y[1500:]).mean()
        if their_r > our_r - 0.001:
            break
    assert our_r > their_r - 0.001, (our_r, their_r)
    what = "Banded, 1,500 x (40 + 360), 1,536 voxels"
    record.ratio(what, timing.seconds, f"himalaya, {iterations} candidates", theirs.seconds, goal=2)
    record.figure("Banded: mean held-out r, ours and himalaya's", f"{our_r:.4f}, {their_r:.4f}")


for workload in (tall, banded, *([haxby] if support.DATA.is_dir() else [])):
    with scratch() as scratch_folder:
        workload(scratch_folder)
record.save()
