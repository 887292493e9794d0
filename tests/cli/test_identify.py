"""identify agrees with NumPy on each of its routes through the algebra."""

import numpy as np
import pytest

from encoding_data import Study, encode
from oracles import semantic
from support import datasets, run


@pytest.mark.parametrize(
    ("modelled", "nuisance", "penalties"),
    [(4, 0, "1:1e4:5"), (40, 2, "30"), (150, 2, "10:1e4:4"), (10, 60, "1:1e12:7")],
)
def test_matches_agree_with_numpy(tmp_path, modelled, nuisance, penalties):
    study = Study([100, 100], modelled + nuisance, 300, delays=(0,), noise=6, test_samples=32)
    spaces = {"words": slice(modelled)} | ({"other": slice(modelled, None)} if nuisance else {})
    options = ["--nuisance", "other", "--nuisance-as-given"] if nuisance else []
    fit = encode(
        tmp_path, *study.save(tmp_path, spaces), *options, "--penalties", penalties, "--shuffles", 20
    )
    run("identify", "--encoding", fit["folder"], "--voxels", 15, "--window", 2, "--out", tmp_path / "out")
    expected = semantic.identification(*study.prepared(), fit["penalty"], modelled, 15, window=2)
    assert np.mean(expected == np.arange(31)) < 0.9, "perfect matches would hide a wrong choice of voxels"
    np.testing.assert_array_equal(datasets(tmp_path / "out")["matches"], expected)
