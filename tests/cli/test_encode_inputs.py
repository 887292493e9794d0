"""The forms that encode's inputs take, and its refusals."""

import gzip

import h5py
import nibabel as nib
import numpy as np
import pytest
import scipy.io

from encoding_data import Study, encode, write_table
from oracles import ridge
from support import refusal

SCORES = ("weights", "penalty", "cv_r", "r", "p", "r_ceiling")
GRID = (4, 3, 2)


@pytest.fixture
def study():
    made = Study((40, 30, 50), 5, voxels=24, delays=(-1, 0, 2))
    made.responses = made.responses.astype("f4")
    made.test_responses = made.test_responses.astype("f4")
    return made


def assert_same(result, expected, voxels=slice(None)):
    for name in SCORES:
        np.testing.assert_allclose(result[name], expected[name][voxels], rtol=1e-4, atol=1e-6, err_msg=name)


def named_options(path):
    return [
        *(
            "--responses",
            f"{path}:Y_train",
            "--test-responses",
            f"{path}:Y_test",
            "--runs",
            f"{path}:run_onsets",
        ),
        *(
            "--features",
            f"words={path}:X_train",
            "--test-features",
            f"words={path}:X_test",
            "--delays=-1,0,2",
        ),
    ]


def variables(study):
    return {
        "Y_train": study.responses,
        "Y_test": study.test_responses,
        "X_train": study.features,
        "X_test": study.test_features,
        "run_onsets": study.onsets,
    }


def test_hdf5_and_matlab_match_npy(tmp_path, study):
    expected = encode(tmp_path, *study.save(tmp_path))
    for name, layout in {"plain": {}, "gzip": {"compression": "gzip", "chunks": True}}.items():
        with h5py.File(tmp_path / f"{name}.hdf", "w") as file:
            for key, values in variables(study).items():
                file.create_dataset(key, data=values, **layout)
    scipy.io.savemat(tmp_path / "study.mat", variables(study))
    for name in ("plain.hdf", "gzip.hdf", "study.mat"):
        assert_same(encode(tmp_path, *named_options(tmp_path / name)), expected)


def test_chunks_that_split_every_axis(tmp_path):
    study = Study((20, 20), 3, voxels=34000, delays=(-1, 0, 2))
    expected = encode(tmp_path, *study.save(tmp_path), "--shuffles", "9", "--penalties", "5")
    chunks = {"Y_train": (7, 34000), "Y_test": (3, 64, 15000)}
    with h5py.File(tmp_path / "study.hdf", "w") as file:
        for key, values in variables(study).items():
            file.create_dataset(key, data=values, chunks=chunks.get(key))
    assert_same(
        encode(tmp_path, *named_options(tmp_path / "study.hdf"), "--shuffles", "9", "--penalties", "5"),
        expected,
    )


def save_volumes(path, series):
    image = nib.Nifti1Image(series.T.reshape(*GRID, -1, order="F"), np.diag([2.0, 2, 3, 1]))
    image.header.set_zooms((2, 2, 3, 2))
    image.header.set_xyzt_units("mm", "sec")
    nib.save(image, path)


def save_surface(path, series, encoding="GIFTI_ENCODING_B64GZ", one_array=False):
    arrays = [
        nib.gifti.GiftiDataArray(values, encoding=encoding)
        for values in ([series.T] if one_array else series)
    ]
    image = nib.GiftiImage(
        darrays=arrays, meta=nib.gifti.GiftiMetaData(AnatomicalStructurePrimary="CortexLeft")
    )
    path.write_bytes(gzip.compress(image.to_bytes()) if path.suffix == ".gz" else image.to_bytes())


def table_rows(folder, study, suffix, save):
    trained = zip(
        np.split(study.responses, study.onsets[1:]), np.split(study.features, study.onsets[1:]), strict=True
    )
    runs = [(*run, "train") for run in trained]
    for place, repeat in enumerate(study.test_responses):
        runs.insert(2 * place, (repeat, study.test_features, "test"))
    rows = []
    for number, (series, features, split) in enumerate(runs):
        save(folder / f"run{number}{suffix}", series)
        np.savetxt(folder / f"features{number}.tsv", features, delimiter="\t")
        rows.append({"file": f"run{number}{suffix}", "features": f"features{number}.tsv", "split": split})
    return rows


def test_nifti_runs_give_maps_in_the_mask(tmp_path, study):
    expected = encode(tmp_path, *study.save(tmp_path))
    table = write_table(tmp_path / "runs.tsv", table_rows(tmp_path, study, ".nii.gz", save_volumes))
    inside = np.arange(24) % 5 > 0
    save_volumes(tmp_path / "mask.nii", inside[None].astype("f4"))
    result = encode(tmp_path, "--runs-table", table, "--mask", tmp_path / "mask.nii", "--delays=-1,0,2")
    assert_same(result, expected, inside)
    drawn = nib.load(result["folder"] / "r.nii.gz").get_fdata().ravel(order="F")
    np.testing.assert_allclose(drawn, np.where(inside, expected["r"], np.nan), atol=1e-6)
    assert list(encode(tmp_path, "--runs-table", table)["delays"]) == [2, 3, 4]


def test_a_runs_table_may_take_stacked_features(tmp_path, study):
    expected = encode(tmp_path, *study.save(tmp_path))
    rows = table_rows(tmp_path, study, ".nii", save_volumes)
    table = write_table(tmp_path / "runs.tsv", [{"file": row["file"], "split": row["split"]} for row in rows])
    options = ["--runs-table", table, "--delays=-1,0,2", "--features", f"words={tmp_path}/words.npy"]
    test = ["--test-features", f"words={tmp_path}/words_test.npy"]
    assert_same(encode(tmp_path, *options, *test), expected)
    assert "--test-features words=" in refusal("encode", *options, "--out", tmp_path / "out")
    np.save(tmp_path / "words.npy", study.features[1:])
    assert "has 119 rows" in refusal("encode", *options, *test, "--out", tmp_path / "out")


@pytest.mark.parametrize(
    ("suffix", "form"),
    [(".func.gii", {}), (".gii.gz", {"encoding": "GIFTI_ENCODING_B64BIN", "one_array": True})],
)
def test_gifti_runs_give_gifti_maps(tmp_path, study, suffix, form):
    expected = encode(tmp_path, *study.save(tmp_path))
    rows = table_rows(tmp_path, study, suffix, lambda path, series: save_surface(path, series, **form))
    result = encode(tmp_path, "--runs-table", write_table(tmp_path / "runs.tsv", rows), "--delays=-1,0,2")
    assert_same(result, expected)
    image = nib.load(result["folder"] / "r.func.gii")
    np.testing.assert_array_equal(image.agg_data(), result["r"])
    assert image.meta["AnatomicalStructurePrimary"] == "CortexLeft"


def test_confounds_are_regressed_out(tmp_path, study):
    random = np.random.default_rng(2)
    rows = [row for row in table_rows(tmp_path, study, ".nii", save_volumes) if row["split"] == "train"]
    names = [f"{kind}_{axis}" for kind in ("trans", "rot") for axis in "xyz"] + [
        "framewise_displacement",
        "csf",
    ]
    cleaned = []
    for row, series in zip(rows, np.split(study.responses, study.onsets[1:]), strict=True):
        confounds = random.standard_normal((len(series), 8))
        confounds[0, 6] = confounds[1:, 6].mean()
        lines = [dict(zip(names, values, strict=True)) for values in confounds]
        lines[0]["framewise_displacement"] = "n/a"
        row["confounds"] = write_table(tmp_path / f"{row['file']}.tsv", lines).name
        removed = np.c_[confounds[:, :7], np.ones(len(series))]
        cleaned.append(series - removed @ np.linalg.lstsq(removed, series, rcond=None)[0])
    options = [
        "--runs-table",
        write_table(tmp_path / "runs.tsv", rows),
        "--delays=-1,0,2",
        "--penalties",
        "3",
    ]
    result = encode(tmp_path, *options, "--confound-columns", "trans_*", "rot_*", "framewise_displacement")
    expected = next(ridge.fits(study.prepared()[0], ridge.z_scored(np.vstack(cleaned), study.onsets), [3]))
    np.testing.assert_allclose(result["weights"].reshape(24, -1).T, expected, atol=1e-5)
    assert "no column white_matter" in refusal(
        "encode", *options, "--confound-columns", "white_matter", "--out", tmp_path / "no"
    )


@pytest.mark.parametrize("choice", [(), ("--penalty-per", "all", "--penalties", "30:1e9:2")])
def test_bad_voxels_are_nan_and_affect_no_other(tmp_path, study, choice):
    expected = encode(tmp_path, *study.save(tmp_path), *choice)
    study.responses[7, 0] = np.nan
    study.responses[40:70, 1] = 3
    study.responses[99, 2] = np.inf
    study.test_responses[1, 5, 3] = np.nan
    result = encode(tmp_path, *study.save(tmp_path), *choice)
    assert result["summary"]["excluded_voxels"] == 3
    assert all(np.isnan(result[name][:3]).all() for name in SCORES)
    assert (
        np.isfinite(result["weights"][3]).all()
        and np.isnan([result[name][3] for name in ("r", "p", "q")]).all()
    )
    assert_same({name: result[name][4:] for name in SCORES}, expected, slice(4, None))


def test_a_runs_last_feature_leaves_no_trace_in_the_next(tmp_path, study):
    study.features[:, 0] = 0
    study.features[39, 0] = 1
    study.delays = (1, 2)
    options = study.save(tmp_path, test=False)
    assert np.abs(encode(tmp_path, *options)["weights"][:, :, 0]).max() == 0
    assert np.abs(encode(tmp_path, *options, "--delays-cross-runs")["weights"][:, :, 0]).min() > 0


def test_a_grid_in_the_wrong_range_is_reported(tmp_path, study):
    summary = encode(tmp_path, *study.save(tmp_path), "--penalties", "1e4:1e8:5")["summary"]
    assert summary["share_at_smallest_penalty"] == 1
    assert any("Widen --penalties" in finding for finding in summary["findings"])


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda s: setattr(s, "responses", s.responses.T), (), "24 x 120"),
        (lambda s: setattr(s, "responses", s.responses.T), (), "voxels x time: transpose"),
        (lambda s: setattr(s, "test_responses", s.test_responses[..., 1:]), (), "has 23 voxels"),
        (lambda s: setattr(s, "test_features", s.test_features[:, 1:]), (), "has 4 columns"),
        (lambda s: setattr(s, "onsets", s.onsets + 1), (), "must start at row 0"),
        (lambda s: s.features.__setitem__((3, 2), np.nan), (), "row 3, column 2"),
        (lambda s: s.features.fill(0), (), "no feature varies"),
        (lambda s: s.responses.fill(1), (), "every voxel is constant"),
        (lambda s: None, ("--penalties", "0:6:20"), "not their exponents"),
        (lambda s: None, ("--nuisance", "motion"), "the feature spaces are words"),
        (lambda s: None, ("--detrend-seconds", "120"), "--tr"),
        (lambda s: None, ("--banded",), "two or more feature spaces"),
    ],
)
def test_refusals(tmp_path, study, change, options, message):
    change(study)
    assert message in refusal("encode", *study.save(tmp_path), *options, "--out", tmp_path / "out")
