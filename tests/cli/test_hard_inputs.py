"""Inputs that have broken other tools, where no test of a single command holds them."""

import subprocess

import numpy as np

import support
from encoding_data import Study, encode
from oracles import ridge
from oracles.rsa_data import write_features, write_image, write_study


def test_a_pickled_array_is_refused_with_the_remedy(tmp_path):
    np.save(tmp_path / "betas.npy", {"betasmd": np.ones((3, 4))})
    write_features(tmp_path / "model.tsv", np.eye(3))
    message = support.refusal(
        *"rsa --patterns s=betas.npy --model m=model.tsv --out out".split(), cwd=tmp_path
    )
    assert "betas.npy: holds pickled" in message and "HDF5 or NIfTI" in message


def test_crossnobis_of_two_runs_of_noise_is_centred_on_zero(tmp_path):
    rng = np.random.default_rng(0)
    write_study(tmp_path, rng.normal(size=(1, 2, 40, 6, 6, 6)))
    write_image(tmp_path / "mask.nii", np.ones((6, 6, 6)))
    write_features(tmp_path / "model.tsv", rng.normal(size=(40, 5)))
    words = "rsa --study study.tsv --mask mask.nii --model m=model.tsv --distance crossnobis --shuffles 10"
    support.run(*words.split(), "--out", "out", cwd=tmp_path)
    distances = support.datasets(tmp_path / "out")["item/rdms"]
    assert abs(distances.mean()) < distances.std() / 2 and 0.3 < (distances < 0).mean() < 0.7


def test_ten_positive_subjects_give_one_of_all_sign_flips(tmp_path):
    rng = np.random.default_rng(0)
    patterns = rng.normal(size=(12, 27))
    write_study(tmp_path, (patterns + 0.3 * rng.normal(size=(10, 1, 12, 27))).reshape(10, 1, 12, 3, 3, 3))
    write_image(tmp_path / "mask.nii", np.ones((3, 3, 3)))
    write_features(tmp_path / "model.tsv", patterns)
    words = "searchlight --study study.tsv --mask mask.nii --model m=model.tsv --inference subjects"
    support.run(*words.split(), "--radius-mm", 12, "--out", "out", cwd=tmp_path)
    assert support.datasets(tmp_path / "out")["models/m/p"].tolist() == [1 / 1024] * 27


def test_duplicate_and_empty_features_with_one_tiny_penalty(tmp_path):
    features = np.random.default_rng(0).normal(size=(120, 4))[:, [0, 1, 1, 2, 3, 3]] * [1, 1, 1, 0, 1, 1]
    study = Study([60, 60], features, voxels=8)
    result = encode(tmp_path, *study.save(tmp_path), "--penalties", "1e-6")
    x, _, y, _ = study.prepared()
    assert (result["penalty"] == 1e-6).all()
    np.testing.assert_allclose(result["weights"].reshape(8, -1).T, next(ridge.fits(x, y, [1e-6])), atol=1e-4)


def test_an_hour_of_video_is_streamed(tmp_path):
    """Its frames, at the filters' 96 x 96, would take 1 GB."""
    source = ["-f", "lavfi", "-i", "testsrc=size=16x16:rate=10:duration=3600"]
    subprocess.run(["ffmpeg", "-v", "error", *source, "-c:v", "mpeg4", tmp_path / "hour.mp4"], check=True)
    measured = ["time", "-o", tmp_path / "kilobytes", "-f", "%M"]
    support.run(*"motion-model --video hour.mp4 --tr 2 --out out".split(), cwd=tmp_path, launcher=measured)
    assert support.summary(tmp_path / "out")["samples"] == [1800]
    assert int((tmp_path / "kilobytes").read_text()) < 300_000
