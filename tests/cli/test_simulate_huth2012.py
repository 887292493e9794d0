import h5py
import nibabel as nib
import numpy as np
import pytest
from scipy.linalg import subspace_angles

from encoding_data import encode
from oracles import ridge
from support import run


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("huth2012") / "data"
    run("simulate", "huth2012", "--out", folder)
    return folder


def test_layout_and_hierarchy(study):
    with h5py.File(study / "responses/S05_responses.hdf") as file:
        assert file["Y_train"].shape == (1200, 1600) and file["Y_test"].shape == (5, 270, 1600)
        silent = file["Y_train"][:, 39::40]
    assert 0.3 < ridge.correlations(silent[1:], silent[:-1]).mean() < 0.4
    with h5py.File(study / "features/wordnet.hdf") as file:
        features = file["X_train"][()]
    names = (study / "utils/wordnet_categories.txt").read_text().split()
    assert len(names) == features.shape[1] == 200
    assert features.any(0).all() and np.median(features.mean(0)) < 0.05
    assert (features[:, names.index("organism.n.01")] >= features[:, names.index("animal.n.01")]).all()
    points, triangles = nib.load(study / "surface.surf.gii").agg_data()
    assert points.shape == (1600, 3) and triangles.shape == (2 * 39 * 39, 3)


def test_encode_recovers_what_was_planted(tmp_path, study):
    result = encode(tmp_path, "--config", study / "S01.ini", "--shuffles", "1000")
    with h5py.File(study / "result.h5") as truth, h5py.File(study / "features/wordnet.hdf") as file:
        semantic, motion = truth["truth/S01/semantic_gain"][()], truth["truth/S01/motion_gain"][()]
        planted, features = truth["truth/dimensions"][()], file["X_train"][()]
    assert (result["q"][semantic == 1] < 0.05).mean() > 0.95
    assert (result["p"][semantic + motion == 0] < 0.05).mean() < 0.1
    assert abs(result["cv_r"][(semantic == 0) & (motion == 1)].mean()) < 0.1
    weights = result["weights"].mean(1)[result["p"] < 0.05]
    _, sizes, components = np.linalg.svd(weights - weights.mean(0), full_matrices=False)
    assert sizes[3] > 1.5 * sizes[4]
    features -= features.mean(0)
    assert np.cos(subspace_angles(features @ components[:4].T, features @ planted.T)).min() > 0.9
