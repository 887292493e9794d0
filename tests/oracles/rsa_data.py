"""Small simulated inputs for `rsa` and `decode`, and readers for what they write."""

import csv
from pathlib import Path

import nibabel as nib
import numpy as np
from scipy.spatial.distance import pdist, squareform

AFFINE = np.array([[3.0, 0, 0, -12], [0, 3, 0, -9], [0, 0, 6, -6], [0, 0, 0, 1]])


def labels_for(count):
    return [f"w{i + 1}" for i in range(count)]


def write_rows(path, rows):
    Path(path).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return path


def write_features(path, values, labels=None):
    labels = labels or labels_for(len(values))
    return write_rows(
        path,
        [[label, *row] for label, row in zip(labels, values.tolist(), strict=True)],
    )


def write_rdm(path, rdm, labels=None):
    square = squareform(rdm) if rdm.ndim == 1 else rdm
    labels = labels or labels_for(len(square))
    rows = [[label, *row] for label, row in zip(labels, square.tolist(), strict=True)]
    return write_rows(path, [["", *labels], *rows])


def write_image(path, values, affine=AFFINE):
    nib.save(nib.Nifti1Image(np.asarray(values, np.float32), affine), path)
    return path


def write_study(folder, volumes):
    """`volumes` is subjects x runs x conditions x three axes of space."""
    rows = [["subject", "condition", "run", "file", "volume"]]
    for subject, runs in enumerate(volumes, 1):
        for run, conditions in enumerate(runs, 1):
            name = f"s{subject}_{run}.nii"
            write_image(folder / name, np.moveaxis(conditions, 0, -1))
            rows += [[f"s{subject}", w, run, name, i] for i, w in enumerate(labels_for(len(conditions)))]
    return write_rows(folder / "study.tsv", rows)


def rows_of(path, **wanted):
    """The rows of a result table that have the wanted cells."""
    with open(path, newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [row for row in rows if all(row[key] == str(value) for key, value in wanted.items())]


def column(path, name, **wanted):
    values = np.array([float(row[name]) for row in rows_of(path, **wanted)])
    assert values.size, f"no row of {path} has {wanted}"
    return values


def stability(runs):
    """`runs` is runs x conditions x voxels."""
    z = (runs - runs.mean(1, keepdims=True)) / runs.std(1, keepdims=True)
    return np.mean([(z[a] * z[b]).mean(0) for a in range(len(z)) for b in range(a)], axis=0)


def planted_pair(rng, items, r, classes=0):
    """A brain RDM that correlates exactly `r` with that of 50 Gaussian features; returns both."""
    features = rng.normal(size=(items, 50))
    if classes:
        features += 2 * rng.normal(size=(classes, 50))[np.arange(items) % classes]
    model = pdist(features, "correlation")
    signal = (model - model.mean()) / np.linalg.norm(model - model.mean())
    noise = pdist(rng.normal(size=(items, 50)), "correlation")
    noise -= noise.mean() + (noise @ signal) * signal
    return 1 + r * signal + np.sqrt(1 - r * r) * noise / np.linalg.norm(noise), model


def read_qap(path):
    """The best known cost of a QAPLIB problem, and its two matrices."""
    numbers = np.array(Path(path).read_text().split(), float)
    size = int(numbers[0])
    return numbers[1], *numbers[2:].reshape(2, size, size)


def qap_options(folder, a, b):
    model = b.max() - b
    np.fill_diagonal(model, 0)
    brain_file, model_file = (
        write_rdm(folder / "a.tsv", a),
        write_rdm(folder / "b.tsv", model),
    )
    return ["--brain-rdm", f"a={brain_file}", "--model-rdm", f"b={model_file}"]


def decoded_order(out):
    """For conditions named by `labels_for`."""
    return np.array([int(row["decoded"][1:]) - 1 for row in rows_of(out / "assignment.tsv")])
