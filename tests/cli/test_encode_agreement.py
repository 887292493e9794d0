"""encode against himalaya, scikit-learn, plain NumPy and the reference values of real data."""

import h5py
import nibabel as nib
import numpy as np
import pytest
from himalaya.kernel_ridge import KernelRidgeCV
from himalaya.scoring import r2_score_split
from scipy.ndimage import median_filter
from scipy.stats import false_discovery_control
from sklearn.linear_model import Ridge

from encoding_data import Study, encode, haxby_table
from oracles import ridge
from support import data

WIDE_GRID = np.logspace(-3, 20, 24)


def flat(weights):
    """Columns of the design x voxels."""
    return weights.reshape(len(weights), -1).T.astype(float)


def assert_close_by_voxel(found, expected, tolerance=1e-3):
    assert (np.linalg.norm(found - expected, axis=0) / np.linalg.norm(expected, axis=0)).max() < tolerance


def assert_best_or_near_tie(result, losses, grid, tolerance=3e-5):
    chosen = np.abs(np.log(grid[:, None] / result["penalty"])).argmin(0)
    voxels = np.arange(len(chosen))
    np.testing.assert_allclose(result["penalty"], grid[chosen], rtol=1e-12)
    assert (losses[chosen, voxels] - losses.min(0)).max() < tolerance
    return chosen, voxels


@pytest.mark.parametrize(
    ("runs", "features"), [((70, 45, 90, 55), 150), ((70, 45, 90, 55), 60), ((200, 130, 170), 8)], ids=str
)
def test_agrees_with_himalaya_and_scikit_learn(tmp_path, runs, features):
    study = Study(runs, features, voxels=80)
    result = encode(tmp_path, *study.save(tmp_path), "--penalties", "1e-3:1e20:24")
    x, x_test, y, y_test = study.prepared()

    losses, fold_r = ridge.fold_scores(x, y, study.onsets, WIDE_GRID)
    chosen, voxels = assert_best_or_near_tie(result, losses, WIDE_GRID)
    np.testing.assert_allclose(result["cv_r"], fold_r[chosen, voxels], atol=3e-4)

    peer = KernelRidgeCV(alphas=WIDE_GRID, cv=ridge.folds(study.onsets, len(x)), warn=False).fit(x, y)
    same = np.isclose(peer.best_alphas_, result["penalty"])
    assert same[losses.min(0) < 0.99].mean() > 0.95
    assert_close_by_voxel(flat(result["weights"])[:, same], peer.get_primal_coef(x)[:, same])
    weights = Ridge(alpha=result["penalty"], fit_intercept=False, solver="svd").fit(x, y).coef_.T
    assert_close_by_voxel(flat(result["weights"]), weights, 1e-4)
    np.testing.assert_allclose(result["r"], ridge.correlations(x_test @ weights, y_test), atol=1e-5)


@pytest.mark.parametrize("delays", [(0,), (1, 2)], ids=str)
def test_rank_deficient_real_labels(tmp_path, delays):
    with h5py.File(data("hcp7t_wordnet") / "WordNetFeatures.hdf5") as file:
        runs = [file[name][40:200] for name in ("MOVIE1_CC1", "MOVIE2_HO1", "MOVIE3_CC2", "MOVIE4_HO2")]
    study = Study([len(run) for run in runs], np.vstack(runs), voxels=48, delays=delays)
    options = study.save(tmp_path)
    x, _, y, _ = study.prepared()

    result = encode(tmp_path, *options, "--penalties", "1e-3:1e20:24")
    assert_best_or_near_tie(result, ridge.fold_scores(x, y, study.onsets, WIDE_GRID)[0], WIDE_GRID)
    tiny = encode(tmp_path, *options, "--penalties", "1e-3")
    assert (tiny["penalty"] == 1e-3).all()
    assert_close_by_voxel(flat(tiny["weights"]), next(ridge.fits(x, y, [1e-3])))
    np.testing.assert_allclose(tiny["cv_r"], ridge.fold_scores(x, y, study.onsets, [1e-3])[1][0], atol=1e-3)


@pytest.mark.parametrize(("features", "as_given"), [(6, True), (120, True), (6, False), (120, False)])
def test_the_papers_settings_with_a_nuisance(tmp_path, features, as_given):
    study = Study((80, 70, 90), features, voxels=40, delays=(2, 3, 4))
    motion = 1e4 * (5 + np.random.default_rng(1).standard_normal((240, 1)))
    study.responses += 1e-4 * ridge.delayed(motion - motion.mean(), [3], study.onsets)
    np.save(tmp_path / "motion.npy", motion)
    result = encode(
        tmp_path,
        *study.save(tmp_path),
        *("--preset", "huth2012", "--features", f"motion={tmp_path}/motion.npy", "--nuisance", "motion"),
        *("--penalties", "1:1e6:7", *["--nuisance-as-given"] * as_given),
    )
    scale = 1 if as_given else ridge.nuisance_scale(study.features, motion)

    def detrended(run):
        return run - median_filter(run, size=(59, 1), mode="reflect")

    x, x_test, _, _ = study.prepared()
    whole = np.hstack(
        [
            x,
            ridge.design(
                motion if as_given else (motion - motion.mean()) * scale, study.delays, study.onsets
            )[0],
        ]
    )
    y = ridge.z_scored(ridge.by_run(study.responses, study.onsets, detrended), study.onsets)
    grid, modelled = np.logspace(0, 6, 7), slice(x.shape[1])
    best = ridge.fold_scores(whole, y, study.onsets, grid)[1].mean(1).argmax()
    np.testing.assert_allclose(result["penalty"], grid[best])
    weights = next(ridge.fits(whole, y, [grid[best]]))
    assert_close_by_voxel(flat(result["weights"]), weights[modelled])
    assert_close_by_voxel(flat(result["nuisance_weights"]), weights[x.shape[1] :] * scale)
    cv_r = ridge.fold_scores(whole, y, study.onsets, [grid[best]], modelled)[1][0]
    np.testing.assert_allclose(result["cv_r"], cv_r, atol=1e-3)

    repeats = np.array([ridge.z_scored(detrended(repeat)) for repeat in study.test_responses])
    mean = repeats.mean(0)
    np.testing.assert_allclose(result["r"], ridge.correlations(x_test @ weights[modelled], mean), atol=1e-4)
    signal = (len(repeats) * mean.var(0) - 1) / (len(repeats) - 1)
    np.testing.assert_allclose(result["r_ceiling"], np.sqrt(signal.clip(0) / mean.var(0)), atol=1e-3)
    known = np.isfinite(result["r_corrected"])
    assert 0 < known.sum() < len(known)
    np.testing.assert_allclose(
        result["r_corrected"][known], result["r"][known] / result["r_ceiling"][known], 1e-6
    )
    np.testing.assert_allclose(result["q"], false_discovery_control(result["p"]), rtol=1e-5)


def test_banded_ridge_finds_the_space_that_drives_each_voxel(tmp_path):
    study = Study((100, 100, 100), 104, voxels=60, delays=(0,), noise=0.7, active=slice(4))
    options = study.save(tmp_path, spaces={"few": slice(4), "many": slice(4, None)})
    joint, banded = encode(tmp_path, *options), encode(tmp_path, *options, "--banded")
    x, x_test, y, y_test = study.prepared()

    driven = banded["r"] > 0.5
    assert banded["r"][driven].mean() > joint["r"][driven].mean() + 0.02
    assert np.median(banded["space_share"][driven, 0]) > 0.97
    weights = flat(banded["weights"])
    for voxel, penalties in enumerate(banded["space_penalty"]):
        expected = np.linalg.solve(x.T @ x + np.diag(np.repeat(penalties, [4, 100])), x.T @ y[:, voxel])
        assert_close_by_voxel(weights[:, voxel], expected)
    parts = np.array([x_test[:, :4] @ weights[:4], x_test[:, 4:] @ weights[4:]])
    np.testing.assert_allclose(
        banded["space_r2"].T, r2_score_split(y_test, parts - parts.mean(1, keepdims=True)), atol=1e-5
    )

    untested = encode(tmp_path, *options[: options.index("--test-responses")], "--banded")
    np.testing.assert_allclose(untested["cv_r"], banded["cv_r"], atol=1e-3)
    assert np.median(untested["space_share"][driven, 0]) > 0.97


def test_nested_r_is_not_inflated(tmp_path):
    study = Study((40,) * 5, 40, voxels=1500, delays=(0,), active=slice(0), persistence=0)
    options = study.save(tmp_path, test=False)
    result = encode(tmp_path, *options, "--score", "r", "--nested")
    assert result["summary"]["cv_r_is_inflated"]
    assert result["cv_r"].mean() > 0.012
    assert abs(result["cv_r_nested"].mean()) < 0.007
    assert any("--nested" in finding for finding in encode(tmp_path, *options)["summary"]["findings"])


@pytest.mark.parametrize("persistence", [0.3, 0.6, 0.9])
def test_a_twentieth_of_autocorrelated_noise_is_significant(tmp_path, persistence):
    study = Study((150, 150), 10, voxels=4000, active=slice(0), persistence=persistence, test_samples=270)
    result = encode(tmp_path, *study.save(tmp_path), "--shuffles", "2000", "--no-weights")
    assert 0.037 < (result["p"] < 0.05).mean() < 0.063
    assert np.isfinite(result["r_corrected"]).mean() < 0.07
    assert "weights" not in result


@pytest.mark.parametrize(
    ("delays", "mean", "best", "above"), [("0,1,2", 0.1777, 0.7505, 121), ("2,3,4", 0.1264, 0.5931, 69)]
)
def test_haxby_reference(tmp_path, delays, mean, best, above):
    mask = data("haxby2001") / "mask.nii.gz"
    result = encode(
        tmp_path,
        "--runs-table",
        haxby_table(tmp_path),
        "--mask",
        mask,
        "--delays",
        delays,
        "--penalties",
        "10",
    )
    assert result["cv_r"].mean() == pytest.approx(mean, abs=0.003)
    assert result["cv_r"].max() == pytest.approx(best, abs=0.003)
    assert abs((result["cv_r"] > 0.3).sum() - above) <= 1
    image = nib.load(result["folder"] / "cv_r.nii.gz")
    np.testing.assert_array_equal(image.get_fdata()[tuple(result["voxels"].T)], result["cv_r"])
    np.testing.assert_allclose(image.affine, nib.load(mask).affine)


def test_sherlock_reference(tmp_path):
    folder = data("sherlock_pmc")
    subjects = [np.load(folder / f"s{subject}_pmc.npy") for subject in range(1, 6)]
    np.save(tmp_path / "all.npy", np.hstack([*subjects, np.mean(subjects, 0)]))
    np.save(tmp_path / "runs.npy", [0, 946])
    result = encode(
        tmp_path,
        *("--responses", tmp_path / "all.npy", "--runs", tmp_path / "runs.npy"),
        *(
            "--features",
            f"labels={folder}/features.npy",
            "--delays",
            "0",
            "--penalties",
            "100",
            "--folds",
            "8",
        ),
    )
    expected = [0.024, 0.074, 0.063, 0.023, 0.068, 0.111]
    np.testing.assert_allclose(result["cv_r"].reshape(6, -1).mean(1), expected, atol=0.004)
    # The reference centres the features in each fold. Centred once, as here, the values agree closely.
    x = ridge.design(np.load(folder / "features.npy"), [0], [0])[0]
    cv_r = ridge.fold_scores(x, ridge.z_scored(np.mean(subjects, 0), [0, 946]), range(0, 1976, 247), [100])[1]
    np.testing.assert_allclose(result["cv_r"][-481:], cv_r[0], atol=1e-5)


def test_a_nuisance_in_small_units_does_not_leak_into_the_features_that_go_with_it(tmp_path):
    study = Study((200, 200), 30, voxels=20, delays=(0,))
    motion = study.features[:, :1] + np.random.default_rng(1).standard_normal((400, 1))
    study.responses = motion + np.random.default_rng(2).standard_normal((400, 20))
    options = [*study.save(tmp_path, test=False), "--features", f"motion={tmp_path}/motion.npy"]

    def leak(units, *more):
        np.save(tmp_path / "motion.npy", motion * units)
        return encode(tmp_path, *options, "--nuisance", "motion", *more)["weights"][:, 0, 0].mean()

    assert leak(1e-3, "--nuisance-as-given") > 0.3
    assert abs(leak(1e-3)) < 0.02
    assert leak(1e3) == pytest.approx(leak(1e-3), abs=1e-4)


def test_a_nuisance_far_from_zero_does_not_leak_through_the_delays_padding(tmp_path):
    study = Study((200, 200), 30, voxels=20, delays=(2,))
    motion = study.features[:, :1] + np.random.default_rng(1).standard_normal((400, 1))
    study.responses = ridge.delayed(motion, [2], study.onsets) + np.random.default_rng(2).normal(
        size=(400, 20)
    )
    np.save(tmp_path / "motion.npy", motion + 100)
    options = [*study.save(tmp_path, test=False), "--features", f"motion={tmp_path}/motion.npy"]
    assert abs(encode(tmp_path, *options, "--nuisance", "motion")["weights"][:, 0, 0].mean()) < 0.02


def test_a_feature_far_from_zero_is_centred_before_it_is_delayed(tmp_path):
    features = np.random.default_rng(0).standard_normal((180, 3))
    study = Study((60, 60, 60), features - features.mean(0), voxels=20, delays=(2, 3), test_samples=40)
    near = encode(tmp_path, *study.save(tmp_path))
    study.features, study.test_features = (
        part + [100, 0, -50] for part in (study.features, study.test_features)
    )
    far = encode(tmp_path, *study.save(tmp_path))
    assert near["r"].max() > 0.9
    np.testing.assert_allclose(far["r"], near["r"], atol=1e-4)
