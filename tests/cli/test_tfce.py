"""The searchlight's TFCE against MNE's sum over small fixed steps."""

import mne
import numpy as np
import pytest
from scipy import ndimage, sparse
from scipy.spatial import cKDTree

import support
from oracles import searchlight as oracle

SUBJECTS, GRID = 6, (6, 5, 4)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("tfce"), np.random.default_rng(0)
    features = draw.normal(size=(8, 3))
    volumes = ndimage.gaussian_filter(draw.normal(size=(SUBJECTS, 1, 8, *GRID)), 0.6, axes=(3, 4, 5))
    volumes[..., :2, :, :] += 0.15 * np.tensordot(features, draw.normal(size=(3, 2, *GRID[1:])), 1)
    words = oracle.write_study(folder, volumes.astype(np.float32), np.diag([3.0, 3, 3, 1]))
    words += ["--model", oracle.write_rows(folder / "m.tsv", features), "--radius-mm", 4.5]
    return ["searchlight", *words, "--inference", "subjects", "--correction", "tfce"]


def by_mne(found, reach, tail, step, flips):
    """MNE's enhanced map and p-values, from the subjects' Fisher z."""
    tree = cKDTree(found["voxels"])
    enhanced, _, p, _ = mne.stats.permutation_cluster_1samp_test(
        np.arctanh(found["models/m/subject_rho"].T.astype(float)),
        threshold={"start": 0, "step": step},
        adjacency=sparse.coo_array(tree.sparse_distance_matrix(tree, reach).toarray() > 0),
        tail=tail,
        n_permutations=flips,
        verbose="error",
    )
    return enhanced, p


@pytest.mark.parametrize(
    ("connectivity", "reach", "tail"), [("face", 1.1, 1), ("edge", 1.5, 0), ("corner", 1.8, 0)]
)
def test_the_enhanced_map_is_the_limit_of_small_steps(study, tmp_path, connectivity, reach, tail):
    sides = [] if tail else ["--two-sided"]
    support.run(*study, *sides, "--connectivity", connectivity, "--out", tmp_path)
    found = support.datasets(tmp_path)
    ours = found["models/m/tfce"]
    assert ours.max() > 20 and (tail or ours.min() < -1)
    np.testing.assert_allclose(ours, by_mne(found, reach, tail, 0.004, 2)[0], rtol=0.01, atol=0.05)


def test_the_p_values_over_all_flips_are_those_of_mne(study, tmp_path):
    support.run(*study, "--two-sided", "--out", tmp_path)
    found = support.datasets(tmp_path)
    difference = np.abs(found["models/m/p_tfce"] - by_mne(found, 1.1, 0, 0.02, "all")[1])
    assert difference.max() < 2 / 31  # MNE counts 31 of the 32 pairs of flips, and a step can pass one more.
    assert found["models/m/p_tfce"].min() < 0.05
