"""Searchlight RSA the plain way, in float64, and small studies to try it on."""

import itertools

import nibabel as nib
import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist, squareform
from scipy.stats import rankdata

import support


def spheres(ijk, affine, radius):
    points = nib.affines.apply_affine(affine, ijk)
    return cKDTree(points).query_ball_point(points, radius + 1e-4)


def unit_ranks(rdms):
    ranks = rankdata(rdms, axis=-1)
    ranks -= ranks.mean(-1, keepdims=True)
    return ranks / np.linalg.norm(ranks, axis=-1, keepdims=True)


def group_ranks(patterns, members, metric="correlation"):
    """`patterns` is subjects x conditions x voxels."""
    patterns = patterns.astype(float)
    return unit_ranks([np.mean([pdist(own[:, voxels], metric) for own in patterns], 0) for voxels in members])


def null_of(brain_ranks, model, orders):
    """Spheres x orders."""
    square = squareform(unit_ranks(model))
    upper = np.triu_indices(len(square), 1)
    return brain_ranks @ np.array([square[np.ix_(order, order)][upper] for order in orders]).T


def all_orders(conditions):
    return itertools.permutations(range(conditions))


def write_study(folder, volumes, affine, mask=None, labels=None, save=None):
    """`volumes` is subjects x runs x conditions x grid. Returns the options that name the files."""
    subjects, runs, conditions = volumes.shape[:3]
    labels = labels or [f"w{i}" for i in range(conditions)]
    folder.mkdir(exist_ok=True)
    rows = ["subject\tcondition\trun\tfile\tvolume"]
    for subject, run in np.ndindex(subjects, runs):
        image, path = np.moveaxis(volumes[subject, run], 0, -1), folder / f"s{subject}_r{run}.nii"
        if save:
            path = save(image, affine, path)
        else:
            nib.save(nib.Nifti1Image(image.astype(np.float32), affine), path)
        rows += [f"s{subject}\t{label}\t{run}\t{path.name}\t{i}" for i, label in enumerate(labels)]
    (folder / "study.tsv").write_text("\n".join(rows) + "\n")
    mask = np.ones(volumes.shape[3:]) if mask is None else mask
    nib.save(nib.Nifti1Image(mask.astype(np.uint8), affine), folder / "mask.nii.gz")
    return ["--study", folder / "study.tsv", "--mask", folder / "mask.nii.gz"]


def write_rows(path, rows, labels=None, square=False):
    labels = labels or [f"w{i}" for i in range(len(rows))]
    lines = ["\t".join(["", *labels])] if square else []
    lines += ["\t".join([label, *map(repr, row.tolist())]) for label, row in zip(labels, rows)]
    path.write_text("\n".join(lines) + "\n")
    return f"{path.stem}={path}"


def write_rdm(path, rdm, labels=None):
    return write_rows(path, squareform(np.asarray(rdm, float)), labels, square=True)


class Group:
    """A small simulated study. Model a is planted at one end of the grid and b at the other."""

    AFFINE = np.diag([3.0, 3.0, 6.0, 1.0])

    def __init__(self, folder, conditions=6, subjects=6, runs=2, grid=(6, 4, 2), radius=6, strength=0.4):
        draw = np.random.default_rng([conditions, subjects])
        self.folder, self.radius = folder, radius
        self.features = {name: draw.normal(size=(conditions, 4)) for name in "ab"}
        self.rdms = {name: pdist(rows, "correlation") for name, rows in self.features.items()}
        volumes = draw.normal(size=(subjects, runs, conditions, *grid))
        for rows, part in zip(self.features.values(), (np.s_[: grid[0] // 3], np.s_[-(grid[0] // 3) :])):
            loadings = draw.normal(size=(subjects, 4, *grid))
            signal = np.einsum("cf,sfxyz->scxyz", rows - rows.mean(1, keepdims=True), loadings)
            volumes[:, :, :, part] += strength * signal[:, None, :, part]
        self.volumes = volumes.astype(np.float32)
        self.words = ["searchlight", *write_study(folder, self.volumes, self.AFFINE), "--radius-mm", radius]
        self.words += [
            "--model",
            *(write_rows(folder / f"{n}.tsv", rows) for n, rows in self.features.items()),
        ]

    def patterns(self, result):
        """For each sphere of a result, subjects x runs x conditions x voxels."""
        inside = self.volumes.astype(float)[(..., *result["voxels"].T)]
        return [inside[..., voxels] for voxels in spheres(result["voxels"], self.AFFINE, self.radius)]

    def brain_rdms(self, result):
        """Spheres x subjects x pairs."""
        return np.array([[pdist(own.mean(0), "correlation") for own in s] for s in self.patterns(result)])

    def write_classes(self, classes):
        rows = [f"w{item}\t{name}\n" for item, name in enumerate(classes)]
        (self.folder / "classes.tsv").write_text("".join(["condition\tclass\n", *rows]))
        return ["--classes", self.folder / "classes.tsv"]


def search(out, *words, **how):
    support.run(*words, "--no-report", "--out", out, **how)
    return support.datasets(out)
