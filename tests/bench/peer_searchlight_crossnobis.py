"""A crossnobis searchlight with rsatoolbox, for evenly spread spheres: PEER STUDY OUT SPHERES."""

import csv
import sys
import time
from pathlib import Path

import nibabel as nib
import numpy as np
import rsatoolbox
from peer_searchlight import MODELS, RADIUS
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist


def read_subjects(study, inside):
    """For each subject, volumes x voxels and the volumes' labels."""
    with open(study / "study.tsv") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    names = dict.fromkeys(row["file"] for row in rows)
    files = {name: np.asarray(nib.load(study / name).dataobj, np.float32)[inside].T for name in names}
    for subject in sorted({row["subject"] for row in rows}):
        own = [row for row in rows if row["subject"] == subject]
        labels = {key: np.array([row[key] for row in own]) for key in ("condition", "run")}
        yield np.array([files[row["file"]][int(row["volume"])] for row in own]), labels


def read_model(path, conditions):
    rows = {row[0]: row[1:] for row in map(str.split, path.read_text().splitlines())}
    return pdist(np.array([rows[condition] for condition in conditions], float), "correlation")


def main(study, out, count):
    study, mask = Path(study), nib.load(Path(study) / "mask.nii.gz")
    inside = mask.get_fdata() > 0
    subjects = list(read_subjects(study, inside))
    conditions = np.unique(subjects[0][1]["condition"])
    models = np.array([read_model(study / f"{name}.tsv", conditions) for name in MODELS])
    points = nib.affines.apply_affine(mask.affine, np.argwhere(inside))
    centres = np.linspace(0, len(points) - 1, int(count)).astype(int)
    spheres = cKDTree(points).query_ball_point(points[centres], RADIUS)

    def rdm_of(volumes, labels):
        data = rsatoolbox.data.Dataset(volumes, obs_descriptors=labels)
        return rsatoolbox.rdm.calc_rdm(data, "crossnobis", "condition", cv_descriptor="run").dissimilarities[
            0
        ]

    begun = time.perf_counter()
    rdms = np.array([rdm_of(own[:, voxels], labels) for voxels in spheres for own, labels in subjects])
    rho = rsatoolbox.rdm.compare(rdms, models, "spearman").reshape(len(spheres), len(subjects), -1).mean(1)
    np.savez(out, voxels=np.argwhere(inside)[centres], rho=rho, seconds=time.perf_counter() - begun)


if __name__ == "__main__":
    main(*sys.argv[1:])
