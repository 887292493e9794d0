"""The searchlight against published-data values and an independent computation."""

import nibabel as nib
import numpy as np
import pytest
import rsatoolbox
from scipy.spatial.distance import pdist
from scipy.stats import false_discovery_control, norm, spearmanr

import support
from oracles import searchlight as oracle
from support import datasets, summary

AFFINE = np.diag([3.0, 3.0, 6.0, 1.0])


def search(out, *words, **how):
    support.run("searchlight", *words, "--out", out, **how)
    return datasets(out)


def simulated(folder, conditions, subjects=3, runs=2, grid=(5, 4, 3), baseline=0):
    """A group with some signal, a feature model and a heavily tied one."""
    draw = np.random.default_rng(conditions)
    features = draw.normal(size=(conditions, 5))
    signal = np.tensordot(features, draw.normal(size=(5, *grid)), 1) * 0.1
    volumes = draw.normal(size=(subjects, runs, conditions, *grid)) + signal
    volumes = (volumes + baseline * draw.uniform(0.5, 1.5, grid)).astype(np.float32)
    rdms = {"plain": pdist(features, "correlation"), "tied": pdist(np.arange(conditions)[:, None] % 3) > 0}
    words = oracle.write_study(folder, volumes, AFFINE)
    words += ["--model", oracle.write_rows(folder / "plain.tsv", features)]
    words += ["--model-rdm", oracle.write_rdm(folder / "tied.tsv", rdms["tied"])]
    return volumes, rdms, words


def brain_ranks(volumes, result, metric="correlation"):
    patterns = volumes.astype(float).mean(1)[(..., *result["voxels"].T)]
    members = oracle.spheres(result["voxels"], AFFINE, 9)
    np.testing.assert_array_equal(result["sphere_size"], [len(voxels) for voxels in members])
    return oracle.group_ranks(patterns, members, metric)


def test_connolly_s01_with_masks_and_maps_stored_in_opposite_directions(tmp_path):
    folder = support.data("connolly2012_ak6")
    labels = ["monkey", "lemur", "mallard", "warbler", "ladybug", "luna moth"]
    rows = [
        f"s01\t{label}\t{run}\t{folder}/s01/glm_T_stats_{run}.nii.gz\t{i}"
        for run in ("even", "odd")
        for i, label in enumerate(labels)
    ]
    (tmp_path / "study.tsv").write_text("subject\tcondition\trun\tfile\tvolume\n" + "\n".join(rows))
    (tmp_path / "order.txt").write_text("\n".join(labels))
    result = search(
        tmp_path / "out",
        *("--study", tmp_path / "study.tsv", "--mask", folder / "{subject}/brain_mask.nii.gz"),
        *("--model-rdm", f"behav={folder}/models/behav_sim.mat:behav"),
        *("--model-rdm", f"v1={folder}/models/v1_model.mat:v1_model"),
        *("--conditions", tmp_path / "order.txt"),
    )
    sizes = result["sphere_size"]
    assert (len(sizes), sizes.min(), sizes.max(), round(sizes.mean(), 2)) == (43822, 26, 123, 111.52)
    for name, mean, largest, significant in [("behav", 0.1648, 0.9821, 2009), ("v1", 0.1479, 0.9429, 1226)]:
        rho = result[f"models/{name}/rho"]
        assert (rho.mean(), rho.max()) == pytest.approx((mean, largest), abs=6e-5)
        assert np.sum(result[f"models/{name}/p"] <= 0.01) == pytest.approx(significant, abs=3)
        assert len(result[f"models/{name}/null_max"]) == 720

    mask, image = nib.load(folder / "s01/brain_mask.nii.gz"), nib.load(tmp_path / "out/v1_rho.nii.gz")
    np.testing.assert_allclose(image.get_sform(), mask.affine, atol=1e-4)
    np.testing.assert_allclose(image.get_qform(), mask.affine, atol=1e-2)
    np.testing.assert_array_equal(np.isnan(image.get_fdata()), mask.get_fdata() == 0)
    np.testing.assert_allclose(image.get_fdata()[tuple(result["voxels"].T)], rho, atol=1e-7)


@pytest.mark.parametrize("conditions", [3, 4, 6, 7])
def test_every_statistic_when_all_orders_are_listed(tmp_path, conditions):
    volumes, rdms, words = simulated(tmp_path, conditions)
    if conditions == 3:  # Three classes of one would be a constant model.
        words, rdms = words[:-2], {"plain": rdms["plain"]}
    result = search(tmp_path / "out", *words)
    brains = brain_ranks(volumes, result)
    for name, rdm in rdms.items():
        null = oracle.null_of(brains, rdm, oracle.all_orders(conditions))
        rho = null[:, :1]
        p = np.mean(null >= rho - 1e-12, 1)
        expected = {"rho": rho[:, 0], "z": rho[:, 0] / null.std(1), "p": p, "q": false_discovery_control(p)}
        expected["p_fwe"] = np.mean(null.max(0) >= rho - 1e-12, 1)
        for statistic, values in expected.items():
            np.testing.assert_allclose(result[f"models/{name}/{statistic}"], values, atol=1e-9)
        np.testing.assert_allclose(
            np.sort(result[f"models/{name}/null_max"]), np.sort(null.max(0)), atol=1e-9
        )


@pytest.mark.parametrize("conditions, shuffles", [(51, 2000), (92, 1000), (300, 300)])
def test_drawn_shuffles_agree_with_independent_draws(tmp_path, conditions, shuffles):
    volumes, rdms, words = simulated(tmp_path, conditions, subjects=2, grid=(4, 4, 2))
    result = search(tmp_path / "out", *words, "--shuffles", shuffles)
    brains, draw = brain_ranks(volumes, result), np.random.default_rng(0)
    for name, rdm in rdms.items():
        ours = {key: result[f"models/{name}/{key}"] for key in ("rho", "z", "p", "p_fwe", "null_max")}
        rho = brains @ oracle.unit_ranks(rdm)
        np.testing.assert_allclose(ours["rho"], rho, atol=1e-5)
        null = oracle.null_of(brains, rdm, (draw.permutation(conditions) for _ in range(shuffles)))
        np.testing.assert_allclose(ours["z"], rho / null.std(1), rtol=4 / np.sqrt(shuffles), atol=0.01)
        for key, values in [("p", null), ("p_fwe", null.max(0))]:
            p = (np.sum(values >= rho[:, None], 1) + 1) / (shuffles + 1)
            assert np.all(np.abs(ours[key] - p) < 4 * np.sqrt(2 * (p * (1 - p) + 2 / shuffles) / shuffles))
        error = null.max(0).std() * np.sqrt(2 / shuffles)
        assert ours["null_max"].mean() == pytest.approx(null.max(0).mean(), abs=4 * error)


@pytest.mark.parametrize("distance", ["correlation", "cosine", "euclidean"])
def test_distances_keep_their_digits_on_a_raw_baseline(tmp_path, distance):
    volumes, rdms, words = simulated(tmp_path, 20, runs=1, baseline=1000)
    result = search(tmp_path / "out", *words, "--shuffles", 20, "--distance", distance)
    brains = brain_ranks(volumes, result, distance.replace("euclidean", "sqeuclidean"))
    np.testing.assert_allclose(
        result["models/plain/rho"], brains @ oracle.unit_ranks(rdms["plain"]), atol=6e-4
    )


def test_crossnobis_agrees_with_rsatoolbox(tmp_path):
    volumes, rdms, words = simulated(tmp_path, 8, subjects=1, runs=3)
    result = search(tmp_path / "out", *words, "--shuffles", 20, "--distance", "crossnobis")
    patterns = volumes[0][(..., *result["voxels"].T)].reshape(24, -1).astype(float)
    labels = {"condition": np.tile(np.arange(8), 3), "run": np.repeat(np.arange(3), 8)}
    for rho, voxels in list(zip(result["models/plain/rho"], oracle.spheres(result["voxels"], AFFINE, 9)))[
        ::7
    ]:
        data = rsatoolbox.data.Dataset(patterns[:, voxels], obs_descriptors=labels)
        rdm = rsatoolbox.rdm.calc_rdm(data, "crossnobis", "condition", cv_descriptor="run")
        assert rho == pytest.approx(spearmanr(rdm.dissimilarities[0], rdms["plain"])[0])


def test_the_preset_follows_the_paper(tmp_path):
    volumes, rdms, words = simulated(tmp_path, 12, baseline=2)
    result = search(tmp_path / "out", *words, "--preset", "anderson2015")
    scored = (volumes - volumes.mean((3, 4, 5), keepdims=True)) / volumes.std((3, 4, 5), keepdims=True)
    rho = brain_ranks(scored, result) @ oracle.unit_ranks(rdms["plain"])
    np.testing.assert_allclose(result["models/plain/rho"], rho, atol=1e-3)
    np.testing.assert_allclose(result["models/plain/p"], norm.sf(result["models/plain/z"]))
    assert summary(tmp_path / "out")["shuffles"] == 500


def test_a_block_model_equal_to_the_brain_ties_with_eight_orders(tmp_path):
    volumes = np.random.default_rng(0).normal(size=(2, 3, 3, 2))[[0, 0, 1, 1]][None, None]
    words = oracle.write_study(tmp_path, volumes, AFFINE)
    model = oracle.write_rdm(tmp_path / "block.tsv", [0, 1, 1, 1, 1, 0])
    result = search(tmp_path / "out", *words, "--model-rdm", model)
    np.testing.assert_allclose(result["models/block/rho"], 1)
    np.testing.assert_allclose(result["models/block/p"], 8 / 24)


def test_extending_equals_one_long_run(tmp_path):
    _, _, words = simulated(tmp_path, 10)
    search(tmp_path / "whole", *words, "--shuffles", 70000)
    search(tmp_path / "grown", *words, "--shuffles", 101)
    search(tmp_path / "grown", *words, "--shuffles", 70000)
    support.assert_identical(tmp_path / "whole", tmp_path / "grown")
