"""Runs the Python examples of docs/results.md on results with a planted truth."""

import re

import nibabel as nib
import numpy as np
from scipy.spatial.distance import pdist, squareform

import support
from oracles.rsa_data import AFFINE, labels_for, write_features, write_image, write_study


def test_the_python_examples_find_what_was_planted(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    volumes = rng.normal(size=(2, 1, 14, 7, 6, 5))
    volumes[..., 4:7, 1:4, 2] = 9 * rng.normal(size=(14, 3, 3))  # the sphere of 4.5 mm around (5, 2, 2)
    write_study(tmp_path, volumes)
    write_image("mask.nii", np.ones((7, 6, 5)))
    write_features("image.tsv", volumes[0, 0, :, 4:7, 1:4, 2].reshape(14, 9))
    features, responses = rng.normal(size=(100, 3)), rng.normal(size=(100, 6))
    responses[:, 4] += 5 * features[:, 1]
    np.save("x.npy", features)
    np.save("y.npy", responses)
    (tmp_path / "names.txt").write_text("wolf\ndog\ncar\n")
    study = "--study study.tsv --model image=image.tsv --shuffles 100"
    for command in [
        f"searchlight {study} --mask mask.nii --radius-mm 4.5 --out results/maps",
        f"rsa {study} --region-mask back=mask.nii ventral=mask.nii --out results/rsa",
        "encode --responses y.npy --features f=x.npy --feature-names f=names.txt --delays 0"
        " --out results/encode",
    ]:
        support.run(*command.split(), "--no-report")

    found = {}
    for example in re.findall(r"```python\n(.*?)```", (support.ROOT / "docs/results.md").read_text(), re.S):
        exec(example, found)

    assert found["settings"]["radius-mm"] == ["4.5"]
    np.testing.assert_allclose(found["peak_mm"], nib.affines.apply_affine(AFFINE, [5, 2, 2]))
    significant = nib.load("significant.nii.gz").get_fdata()
    assert significant[5, 2, 2] > 0.99 and np.isnan(significant[:2]).all()
    assert found["conditions"] == labels_for(14)
    expected = squareform(pdist(volumes[0, 0].reshape(14, -1), "correlation"))
    np.testing.assert_allclose(found["rdm"], expected, atol=1e-6)
    assert found["best"] == 4 and max(found["tuning"], key=found["tuning"].get) == "dog"
