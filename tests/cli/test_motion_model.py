"""`motion-model` against pymoten, and the same film stored in different ways."""

import subprocess

import h5py
import numpy as np
import pytest
from PIL import Image

from oracles import pymoten_energy
from oracles.made_up_stimuli import wandering_film
from support import assert_identical, data, datasets, refusal, run, summary


def saved(path, frames):
    np.save(path, frames)
    return path


def encoded(path, frames, *options, rate=15):
    raw = [
        "-f",
        "rawvideo",
        "-pix_fmt",
        "rgb24",
        "-s",
        f"{frames.shape[2]}x{frames.shape[1]}",
        "-r",
        str(rate),
    ]
    subprocess.run(
        ["ffmpeg", "-v", "error", *raw, "-i", "-", *options, path], input=frames.tobytes(), check=True
    )
    return path


def features_of(folder, *options, tr=1):
    run("motion-model", "--video", *options, "--tr", tr, "--out", folder / "out", "--force")
    return datasets(folder / "out")["features"]


@pytest.mark.parametrize(("clip", "fps", "count"), [("car", 12, 6555), ("worker-zone", 15, 2139)])
def test_filters_agree_with_pymoten_on_real_clips(tmp_path, clip, fps, count):
    file = data("video_clips") / f"{clip}-detection_96x96.npy"
    found = features_of(tmp_path, file, "--fps", fps, "--filters", count, tr=1 / fps)
    np.testing.assert_allclose(datasets(tmp_path / "out")["total"], found.mean(axis=1), rtol=1e-4)

    filters = pymoten_energy.filters_of(count, fps)
    assert len(filters) == found.shape[1] == count
    expected = pymoten_energy.project(pymoten_energy.lightness(np.load(file)), filters[::7])
    assert pymoten_energy.correlations(found[:, ::7], expected).min() > 0.9999
    assert np.median(np.abs(found[:, ::7] - expected)) < 1e-3


def test_a_grating_that_drifts_up_and_right_is_named_so(tmp_path):
    frame, y, x = np.meshgrid(np.arange(45), *[np.linspace(0, 1, 96)] * 2, indexing="ij")
    patch = np.hypot(x - 0.3, y - 0.7) < 0.1
    film = 0.5 + 0.4 * patch * np.sin(2 * np.pi * (12 * (x - y) / np.sqrt(2) - 4 * frame / 15))
    found = features_of(tmp_path, saved(tmp_path / "grating.npy", film), "--fps", 15)[1]
    names = datasets(tmp_path / "out")["filters"]
    found[
        ["_sf0_" in name or "_tf0_" in name or "sigma0.3_" in name or "sigma0.2_" in name for name in names]
    ] = -np.inf
    assert names[found.argmax()] == "x0.3_y0.7_sigma0.05_sf12_tf4_dir45"


def test_arrays_and_lossless_videos_give_the_same_runs(tmp_path):
    film = wandering_film(45)
    with h5py.File(tmp_path / "film.h5", "w") as file:
        file.create_dataset("stimuli", data=film, chunks=(7, 50, 50, 1), compression="gzip")
    videos = [
        saved(tmp_path / "film.npy", film),
        saved(tmp_path / "floats.npy", np.asfortranarray(film / 255)),
        saved(tmp_path / "alpha.npy", np.concatenate([film, film[..., :1]], axis=3)),
        f"{tmp_path}/film.h5:stimuli",
        encoded(tmp_path / "it's $a film.mkv", film, "-c:v", "ffv1"),
        encoded(tmp_path / "film.avi", film, "-c:v", "png"),
    ]
    runs = features_of(tmp_path, *videos, "--fps", 15).reshape(6, 3, -1)
    np.testing.assert_array_equal(runs, runs[[0] * 6])
    assert list(datasets(tmp_path / "out")["run_onsets"]) == [0, 3, 6, 9, 12, 15]


@pytest.mark.parametrize(("fit", "box"), [("stretch", (0, 0, 250, 150)), ("crop", (50, 0, 200, 150))])
def test_pictures_are_resampled_as_pillow_does_it(tmp_path, fit, box):
    film = wandering_film(15, 150, 250)
    small = np.stack(
        [Image.fromarray(frame).crop(box).resize((96, 96), Image.Resampling.LANCZOS) for frame in film]
    )
    videos = [saved(tmp_path / "small.npy", small), saved(tmp_path / "large.npy", film)]
    videos.append(encoded(tmp_path / "large.mkv", film, "-c:v", "ffv1"))
    expected, *found = features_of(tmp_path, *videos, "--fps", 15, "--fit", fit)
    assert np.abs(found - expected).mean(axis=1).max() < 0.02


def test_seeking_in_a_video_finds_the_frames_that_reading_it_through_does(tmp_path):
    film = wandering_film(2300, 32, 48)
    indexed = encoded(tmp_path / "film.mp4", film, "-c:v", "mpeg4", "-bf", "2", "-g", "50", rate="30000/1001")
    subprocess.run(["ffmpeg", "-v", "error", "-i", indexed, "-c", "copy", tmp_path / "film.nut"], check=True)
    run("motion-model", "--video", indexed, "--tr", 0.72, "--out", tmp_path / "two", ranks=2)
    run("motion-model", "--video", indexed, "--tr", 0.72, "--out", tmp_path / "one")
    assert_identical(tmp_path / "one", tmp_path / "two")
    assert (summary(tmp_path / "one")["frames"], summary(tmp_path / "one")["samples"]) == ([2300], [106])
    whole = features_of(tmp_path, tmp_path / "film.nut", tr=0.72)
    np.testing.assert_allclose(datasets(tmp_path / "one")["features"], whole, atol=1e-4)


def test_faults_are_named(tmp_path):
    def refused(video, *options, **how):
        return refusal(
            "motion-model", "--video", video, "--tr", 1, *options, "--force", "--out", tmp_path / "out", **how
        )

    film = wandering_film(20)
    array, video = saved(tmp_path / "film.npy", film), encoded(tmp_path / "film.mkv", film, "-c:v", "ffv1")
    assert "--fps" in refused(array)
    assert "need over 8" in refused(array, "--fps", 8)
    assert "too short" in refused(array, "--fps", 15, "--samples", 3)
    assert "20 x 3 x 96 x 96" in refused(
        saved(tmp_path / "turned.npy", film.transpose(0, 3, 1, 2)), "--fps", 15
    )
    assert "--white" in refused(saved(tmp_path / "floats.npy", film * 1.0), "--fps", 15)
    assert "Install FFmpeg" in refused(video, env={"PATH": str(tmp_path)})
    video.write_bytes(video.read_bytes()[:-50_000])
    assert "film.mkv: is damaged" in refused(video)
