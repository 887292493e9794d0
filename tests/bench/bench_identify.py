"""identify at the size of Huth et al. 2012, beside NumPy and scikit-learn."""

import json
from pathlib import Path

import h5py
import harness
import numpy as np
import projection

FEATURES, SAMPLES, TESTED, VOXELS, POOLED, DELAYS = 1705, 3600, 270, 30_000, 40_000, [2, 3, 4]
PEER = Path(__file__).with_name("peer_identify.py")
METHOD = """Simulated data: 30,000 voxels, whose penalties lie in a bell over a grid of 20, 3,600 training and
270 test samples, and 1,705 categories at 3 delays. The space has 40,000 voxels. Both sides fit the full model
and, for each of {} resamples of the space, models of 4 to 512 components (`--full` makes that the default
ten). The peer is float32 NumPy and SciPy with scikit-learn's Ledoit-Wolf (tests/bench/peer_identify.py). It
decomposes each model once for all penalties, and draws resamples of its own."""


def stored_result(folder, command, settings, datasets):
    folder.mkdir()
    with h5py.File(folder / "result.h5", "w") as file:
        file.attrs.update(
            command=command, format_version=1.0, settings=json.dumps(settings), inputs="{}", summary="{}"
        )
        file.update(datasets | {"feature_names": [f"feature {at}" for at in range(FEATURES)]})


def write_study(folder):
    """Neither encode nor semantic-space is what is timed, so their results are drawn."""
    random = np.random.default_rng(0)
    spells = random.random(((SAMPLES + TESTED) // 3, FEATURES)) < 0.5 / np.sqrt(np.arange(1, FEATURES + 1))
    x = spells.repeat(3, 0).astype(np.float32)
    axes = random.standard_normal((32, FEATURES), np.float32) / np.arange(2, 34, dtype=np.float32)[:, None]
    signal = np.roll(x, 3, 0) @ axes.T
    y = random.standard_normal((len(x), VOXELS), np.float32)
    y += (0.045 * signal) @ (
        random.standard_normal((32, VOXELS), np.float32) * random.random(VOXELS, np.float32)
    )
    for name, values in {"x": x, "y": y}.items():
        np.save(folder / f"{name}.npy", values[:SAMPLES])
        np.save(folder / f"{name}_test.npy", values[SAMPLES:])
    settings = {"delays": list(map(str, DELAYS))}
    for prefix, ending in (("", ".npy"), ("test-", "_test.npy")):
        settings |= {
            f"{prefix}responses": [f"{folder}/y{ending}"],
            f"{prefix}features": [f"a={folder}/x{ending}"],
        }
    penalty = np.logspace(1, 6, 20)[random.binomial(19, 0.5, VOXELS)]
    stored_result(
        folder / "encoding", "encode", settings, {"delays": DELAYS, "penalty": penalty, "p": np.zeros(VOXELS)}
    )
    weights = random.standard_normal((POOLED, 32), np.float32) @ axes
    weights += 0.3 * random.standard_normal(weights.shape, np.float32)
    space = {
        "weights": weights,
        "components": axes,
        "subject_voxels": [POOLED],
        "subject_identities": ["others"],
    }
    stored_result(folder / "space", "semantic-space", {}, space)


def main():
    resamples = 10 if harness.is_full() else 2
    record = harness.Record("identify", METHOD.format(resamples))
    with harness.scratch() as folder:
        write_study(folder)
        words = [
            "identify",
            "--encoding",
            folder / "encoding",
            "--space",
            folder / "space",
            "--resamples",
            resamples,
        ]
        one, two = (harness.ours(*words, "--out", folder / "out", ranks=ranks) for ranks in (1, 2))
        peer = harness.peer(PEER, folder, resamples)
        theirs = np.load(folder / "peer.npz")
        with h5py.File(folder / "out" / "result.h5") as file:
            same = np.mean(file["matches"][()] == theirs["matches"])
            gap = np.abs(file["component_accuracy"][()].mean(1) - theirs["accuracy"].mean(0)).max()
        # Rounding can swap the last few of the chosen voxels, and that moves matches that were guesses.
        assert same > 0.9 and gap < 0.1, (same, gap)
    record.ratio(f"{1 + 8 * resamples} models", one.seconds, "NumPy", peer.seconds, 2)
    record.ratio("The same on 2 ranks", two.seconds, "1 rank", one.seconds, 1.8)
    record.figure("Windows for which the full models choose the same match", f"{same:.1%}")
    record.figure("Largest difference in a component model's mean accuracy", f"{100 * gap:.1f} points")
    record.figure("Peak memory, ours and NumPy's", f"{one.peak_mb:.0f} MB, {peer.peak_mb:.0f} MB")
    projection.record("identify", f"30,000 voxels, {1 + 8 * resamples} models", one, two)
    record.save()


if __name__ == "__main__":
    main()
