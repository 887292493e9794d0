"""Small simulated studies for the tests and benchmarks of encode."""

import json
import tempfile
from pathlib import Path

import h5py
import numpy as np
from scipy.signal import lfilter

from oracles import ridge
from support import data, run


def autocorrelated(random, shape, persistence):
    """AR(1) along the last axis but one, with variance 1."""
    draws = random.standard_normal(shape)
    draws[..., 1:, :] *= np.sqrt(1 - persistence**2)
    return lfilter([1], [1, -persistence], draws, axis=-2)


class Study:
    """Voxels from pure noise to a strong signal. `features` is their number, or the features themselves."""

    def __init__(
        self,
        runs,
        features,
        voxels,
        delays=(0, 1),
        noise=1,
        active=slice(None),
        persistence=0.3,
        test_samples=64,
    ):
        random = np.random.default_rng(0)
        self.onsets = np.cumsum([0, *runs[:-1]])
        self.delays = delays
        if np.isscalar(features):
            features = 2 + autocorrelated(random, (sum(runs) + test_samples, features), 0.8)
            features[0] = 0  # So that the zeros of the delays are a value like any other.
            self.features, self.test_features = np.split(features, [sum(runs)])
        else:
            self.features, self.test_features = features, features[:test_samples]
        x, x_test = ridge.design(self.features, delays, self.onsets, self.test_features)
        weights = np.zeros((len(delays), self.features.shape[1], voxels))
        weights[:, active] = random.standard_normal(weights[:, active].shape)
        weights = weights.reshape(-1, voxels)
        weights *= np.linspace(0, 1.7, voxels) ** 2 / (x @ weights).std(0).clip(1e-9)
        self.responses = x @ weights + noise * autocorrelated(random, (len(x), voxels), persistence)
        self.test_responses = x_test @ weights + noise * autocorrelated(
            random, (3, test_samples, voxels), persistence
        )

    def prepared(self):
        """The training and test designs, and the training and test responses."""
        x, x_test = ridge.design(self.features, self.delays, self.onsets, self.test_features)
        mean = np.mean([ridge.z_scored(repeat) for repeat in self.test_responses], 0)
        return x, x_test, ridge.z_scored(self.responses, self.onsets), ridge.z_scored(mean)

    def save(self, folder, spaces=None, test=True):
        """Writes .npy files, and returns the options that name them, those of the test data last."""

        def saved(name, values):
            np.save(folder / f"{name}.npy", values)
            return f"{folder}/{name}.npy"

        spaces = spaces or {"words": slice(None)}
        options = ["--responses", saved("y", self.responses), "--runs", saved("runs", self.onsets)]
        options += ["--delays=" + ",".join(map(str, self.delays))]
        for name, columns in spaces.items():
            options += ["--features", f"{name}=" + saved(name, self.features[:, columns])]
        if test:
            options += ["--test-responses", saved("y_test", self.test_responses)]
            for name, columns in spaces.items():
                options += [
                    "--test-features",
                    f"{name}=" + saved(f"{name}_test", self.test_features[:, columns]),
                ]
        return options


def encode(parent, *options):
    """Runs encode into a new folder. Returns its top-level datasets, its summary and the folder."""
    out = Path(tempfile.mkdtemp(dir=parent))
    run("encode", *options, "--out", out)
    with h5py.File(out / "result.h5") as file:
        datasets = {name: item[()] for name, item in file.items() if isinstance(item, h5py.Dataset)}
    return datasets | {"summary": json.loads((out / "summary.json").read_text()), "folder": out}


def write_table(path, rows):
    """`rows` are dicts with the same keys."""
    lines = [rows[0].keys(), *(row.values() for row in rows)]
    path.write_text("".join("\t".join(map(str, line)) + "\n" for line in lines))
    return path


def haxby_table(folder):
    haxby = data("haxby2001")
    rows = [
        {"file": haxby / f"run{number:02}_bold_1slice.nii.gz", "events": haxby / f"run{number:02}_events.tsv"}
        for number in range(1, 13)
    ]
    return write_table(folder / "haxby.tsv", rows)
