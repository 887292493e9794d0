"""Simulated studies for the benchmarks of encode, in the form that encode_peers.py reads."""

from pathlib import Path

import encode_peers
import h5py
import numpy as np

PEERS = Path(encode_peers.__file__)
PAPER_VOXELS = 84000


def save(path, datasets):
    """Returns the options with which encode does what the peers do with this file."""
    with h5py.File(path, "w") as file:
        file.update(datasets)
    grid = datasets["penalties"]
    options = ["encode", "--responses", f"{path}:Y_train", "--runs", f"{path}:run_onsets"]
    options += [
        "--delays",
        ",".join(map(str, datasets["delays"])),
        "--penalties",
        f"{grid[0]}:{grid[-1]}:{len(grid)}",
    ]
    for name in datasets:
        if name.startswith("X_"):
            option = "--features" if name.startswith("X_train") else "--test-features"
            options += [option, f"space{name[-1]}={path}:{name}"]
    return options + (["--test-responses", f"{path}:Y_test"] if "Y_test" in datasets else [])


def responses(random, features, voxels, strongest=0.7):
    """Noise plus a signal that grows from nothing in the first voxel."""
    signal = features @ random.standard_normal((features.shape[1], 256), "f4")
    signal = (signal - signal.mean(0)) / signal.std(0) * np.linspace(0, strongest, 256, dtype="f4")
    noise = random.standard_normal((len(features), voxels), "f4")
    for first in range(0, voxels, 256):
        noise[:, first : first + 256] += signal[:, : voxels - first]
    return noise


def paper_sized(path, voxels):
    """3,600 samples of 1,705 sparse categories at 3 delays, in 12 runs, with 20 penalties."""
    random = np.random.default_rng(0)
    frequency = 0.4 / (1 + np.arange(1705)) ** 0.6
    spells = np.repeat(random.random((1200, 1705)) < frequency, 3, axis=0)
    features = (spells & (random.random(spells.shape) < 0.8)).astype("f4")
    return save(
        path,
        {
            "X_train_1": features,
            "Y_train": responses(random, np.roll(features, 3, axis=0), voxels),
            "run_onsets": np.arange(0, 3600, 300),
            "delays": [2, 3, 4],
            "penalties": np.logspace(0, 6, 20),
        },
    )


def weight_difference(ours, theirs, voxels=1536):
    """The largest relative difference among the first voxels, where both chose the same penalty."""
    same = np.isclose(ours["penalty"][:voxels], theirs["penalty"][:voxels], rtol=1e-4)
    weights = ours["weights"][:voxels].reshape(len(same), -1).T[:, same]
    expected = theirs["weights"][:, :voxels][:, same]
    return (np.linalg.norm(weights - expected, axis=0) / np.linalg.norm(expected, axis=0)).max()


def scaled(seconds, voxels):
    """The time for the paper's voxels, on the line through two measurements."""
    return seconds[1] + (seconds[1] - seconds[0]) / (voxels[1] - voxels[0]) * (PAPER_VOXELS - voxels[1])
