"""The searchlight workload with NumPy or BrainIAK: peer_searchlight.py PEER STUDY OUT SHUFFLES [SPHERES]."""

import csv
import sys
import time
from collections import defaultdict
from pathlib import Path

import nibabel as nib
import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import pdist, squareform
from scipy.stats import false_discovery_control, rankdata

MODELS = ("image", "text")
RADIUS = 9 + 1e-4


def unit_ranks(rdms):
    ranks = rankdata(rdms, axis=-1).astype(np.float32)
    ranks -= ranks.mean(-1, keepdims=True)
    return ranks / np.linalg.norm(ranks, axis=-1, keepdims=True)


def read_patterns(study, inside):
    """Subjects x voxels x conditions, and the conditions."""
    with open(study / "study.tsv") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    subjects, conditions = (sorted({row[key] for row in rows}) for key in ("subject", "condition"))
    by_file = defaultdict(list)
    for row in rows:
        by_file[row["file"]].append(row)
    sums = np.zeros((len(subjects), len(conditions), inside.sum()), np.float32)
    offsets = np.ravel_multi_index(np.nonzero(inside), inside.shape, order="F")
    for name, own in by_file.items():
        volumes = np.asarray(nib.load(study / name).dataobj, np.float32).T.reshape(-1, inside.size)
        for row in own:
            place = subjects.index(row["subject"]), conditions.index(row["condition"])
            sums[place] += volumes[int(row["volume"])].take(offsets)
    return np.ascontiguousarray(sums.transpose(0, 2, 1)), conditions


def shuffled_models(study, conditions, shuffles):
    """(Models x (1 + shuffles)) x pairs, each model as labelled first."""
    n = len(conditions)
    orders = np.vstack([np.arange(n), np.random.default_rng(0).random((shuffles, n)).argsort(1)])
    first, second = np.triu_indices(n, 1)
    places = orders[:, first] * n + orders[:, second]
    stacks = []
    for name in MODELS:
        rows = {row[0]: row[1:] for row in map(str.split, (study / f"{name}.tsv").read_text().splitlines())}
        features = np.array([rows[condition] for condition in conditions], float)
        stacks.append(squareform(unit_ranks(pdist(features, "correlation"))).take(places))
    return np.vstack(stacks)


def group_rdms(spheres):
    """From spheres x subjects x voxels x conditions, with the subjects' mean taken inside one product."""
    spheres = spheres - spheres.mean(2, keepdims=True)
    spheres /= np.sqrt(np.einsum("bsvc,bsvc->bsc", spheres, spheres))[:, :, None]
    stacked = spheres.reshape(len(spheres), -1, spheres.shape[-1])
    first, second = np.triu_indices(spheres.shape[-1], 1)
    return -(stacked.transpose(0, 2, 1) @ stacked)[:, first, second]


def against_models(rdms, models):
    """Each sphere's rho and count of shuffles, and each shuffle's largest rho, for every model."""
    null = (unit_ranks(rdms) @ models.T).reshape(len(rdms), len(MODELS), -1)
    return null[..., 0].copy(), np.count_nonzero(null[..., 1:] >= null[..., :1], axis=2), null[..., 1:].max(0)


def with_numpy(patterns, mask, models, count):
    points = nib.affines.apply_affine(mask.affine, np.argwhere(mask.get_fdata()))
    members = cKDTree(points).query_ball_point(points[:count], RADIUS)
    by_size = np.argsort([len(voxels) for voxels in members], kind="stable")
    subjects = np.arange(len(patterns))[:, None]
    rho, reached, largest = np.empty((count, 2)), np.empty((count, 2)), -1
    for batch in np.array_split(by_size, -(-count // 1024)):
        alike = defaultdict(list)
        for sphere in batch:
            alike[len(members[sphere])].append(members[sphere])
        # Few spheres at a time keep the patterns in the cache.
        parts = [np.array(same[i : i + 4]) for same in alike.values() for i in range(0, len(same), 4)]
        rdms = np.vstack([group_rdms(patterns[subjects, part[:, None]]) for part in parts])
        rho[batch], reached[batch], maxima = against_models(rdms, models)
        largest = np.maximum(largest, maxima)
    return rho, reached, largest


def with_brainiak(patterns, mask, models, count):
    from brainiak.searchlight.searchlight import Searchlight

    inside, reach = mask.get_fdata() > 0, 3
    steps = np.indices((2 * reach + 1,) * 3).transpose(1, 2, 3, 0) - reach
    ball = np.linalg.norm(steps @ mask.affine[:3, :3].T, axis=-1) <= RADIUS
    volumes = np.zeros((len(patterns), *inside.shape, patterns.shape[-1]), np.float32)
    volumes[:, inside] = patterns
    chosen = np.zeros_like(inside)
    chosen[tuple(np.argwhere(inside)[:count].T)] = True
    searchlight = Searchlight(sl_rad=reach, pool_size=1)
    # The centres are a subset, so the members come from where the patterns are not zero.
    searchlight.distribute(
        [np.pad(own, [(reach, reach)] * 3 + [(0, 0)]) for own in volumes], np.pad(chosen, reach)
    )
    searchlight.broadcast((ball, models))
    found = searchlight.run_searchlight(brainiak_sphere, pool_size=1)[np.pad(chosen, reach)]
    rho, reached, maxima = zip(*found)
    return np.vstack(rho), np.vstack(reached), np.max(maxima, 0)


def brainiak_sphere(subjects, _centres, _radius, shared):
    ball, models = shared
    members = ball & (subjects[0][..., 0] != 0)
    return against_models(group_rdms(np.stack([own[members] for own in subjects])[None]), models)


def main(peer, study, out, shuffles, count=None):
    study, out, shuffles = Path(study), Path(out), int(shuffles)
    mask = nib.load(study / "mask.nii.gz")
    inside = mask.get_fdata() > 0
    count = int(count or inside.sum())
    patterns, conditions = read_patterns(study, inside)
    models = shuffled_models(study, conditions, shuffles)
    begun = time.perf_counter()
    rho, reached, largest = {"numpy": with_numpy, "brainiak": with_brainiak}[peer](
        patterns, mask, models, count
    )
    out.mkdir(exist_ok=True)
    (out / "search_seconds.txt").write_text(str(time.perf_counter() - begun))
    for i, name in enumerate(MODELS):
        p = (reached[:, i] + 1) / (shuffles + 1)
        p_fwe = (shuffles - np.searchsorted(np.sort(largest[i]), rho[:, i]) + 1) / (shuffles + 1)
        for kind, values in {
            "rho": rho[:, i],
            "p": p,
            "q": false_discovery_control(p),
            "p_fwe": p_fwe,
        }.items():
            volume = np.full(inside.shape, np.nan, np.float32)
            volume[tuple(np.argwhere(inside)[:count].T)] = values
            nib.save(nib.Nifti1Image(volume, mask.affine), out / f"{name}_{kind}.nii.gz")


if __name__ == "__main__":
    main(*sys.argv[1:])
