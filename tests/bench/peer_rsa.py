"""The paper's table of region results with rsatoolbox: STUDY_FOLDER SHUFFLES OUT.npy.

All the brains meet all the shuffled models in one call to `compare`, which is rsatoolbox at its fastest.
"""

import csv
import sys
from pathlib import Path

import nibabel as nib
import numpy as np
from rsatoolbox.data import Dataset
from rsatoolbox.rdm import calc_rdm, compare
from scipy.spatial.distance import squareform

COUNTS = (50, 100, 200, 400)


def table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader((line for line in file if not line.startswith("#")), delimiter="\t"))


def region_voxels(folder, image):
    atlas = nib.load(folder / "atlas.nii.gz")
    ijk = np.indices(image.shape[:3]).reshape(3, -1, order="F").T
    nearest = np.rint(nib.affines.apply_affine(np.linalg.inv(atlas.affine) @ image.affine, ijk)).astype(int)
    labels = np.asarray(atlas.dataobj)[tuple(nearest.T)]
    value = {row["name"].lower(): int(row["index"]) for row in table(folder / "atlas_labels.tsv")}
    unions = [
        [value[name.strip().lower()] for name in row["labels"].split("+")]
        for row in table(folder / "regions.tsv")
    ]
    return [np.flatnonzero(np.isin(labels, union)) for union in unions]


def subject_runs(folder, rows, words, voxels):
    """Runs x words x voxels."""
    volumes = {}
    for name in {row["file"] for row in rows}:
        image = np.asarray(nib.load(folder / name).dataobj, np.float32)
        volumes[name] = image.reshape(-1, image.shape[3], order="F").T[:, voxels]
    at = {(row["run"], row["condition"]): volumes[row["file"]][int(row["volume"])] for row in rows}
    return np.array([[at[run, word] for word in words] for run in sorted({row["run"] for row in rows})])


def both_levels(patterns, to_classes):
    return [
        calc_rdm(Dataset(values), "correlation").dissimilarities[0]
        for values in (patterns, to_classes @ patterns)
    ]


def region_rdms(runs, to_classes):
    runs = runs[..., runs.std((0, 1)) > 0]
    z = (runs - runs.mean(1, keepdims=True)) / runs.std(1, keepdims=True)
    order = np.argsort(-(z.sum(0) ** 2).sum(0))
    mean = runs.mean(0, dtype=float)
    return [both_levels(mean[:, order[:count]], to_classes) for count in COUNTS]


def rho_and_p(brains, model, shuffles):
    square = squareform(model)
    rng = np.random.default_rng(0)
    orders = np.array(
        [
            np.arange(len(square)),
            *(rng.permutation(len(square)) for _ in range(shuffles)),
        ]
    )
    i, j = np.triu_indices(len(square), 1)
    null = compare(brains, square[orders[:, i], orders[:, j]], "spearman")
    return null[:, 0], (null >= null[:, :1]).mean(1)


def main(folder, shuffles, out):
    study = table(folder / "study.tsv")
    class_of = {row["condition"]: row["class"] for row in table(folder / "classes.tsv")}
    words = sorted(class_of)
    to_classes = np.array(
        [[class_of[word] == name for word in words] for name in sorted(set(class_of.values()) - {"n/a", ""})],
        float,
    )
    to_classes /= to_classes.sum(1, keepdims=True)
    regions = region_voxels(folder, nib.load(folder / study[0]["file"]))
    subjects = []
    for subject in sorted({row["subject"] for row in study}):
        runs = subject_runs(
            folder,
            [row for row in study if row["subject"] == subject],
            words,
            np.concatenate(regions),
        )
        parts = np.split(runs, np.cumsum([len(region) for region in regions])[:-1], axis=2)
        subjects.append([cell for part in parts for cell in region_rdms(part, to_classes)])
    models = []
    for name in ("image", "text"):
        features = {
            label: values for label, *values in (row.values() for row in table(folder / f"{name}.tsv"))
        }
        models.append(both_levels(np.array([features[word] for word in words], float), to_classes))
    results = []
    for level in range(2):
        rdms = np.array([[cell[level] for cell in subject] for subject in subjects])
        brains = np.concatenate([rdms, rdms.mean(0, keepdims=True)]).swapaxes(0, 1).reshape(-1, rdms.shape[2])
        results.append(
            np.transpose(
                [rho_and_p(brains, model[level], shuffles) for model in models],
                (2, 0, 1),
            )
        )
    np.save(out, np.reshape(results, (-1, 2)))  # rho and p, in the order of correlations.tsv


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3])
