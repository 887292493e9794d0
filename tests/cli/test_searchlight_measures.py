"""The searchlight's distances, comparisons, class level and noise ceilings, against rsatoolbox."""

import warnings

import numpy as np
import pytest
import rsatoolbox
from scipy.spatial.distance import pdist, squareform

from oracles.searchlight import Group, all_orders, search, unit_ranks

# Ours, rsatoolbox's, and its name for what is tested.
COMPARISONS = [
    ("pearson", "corr", "corr"),
    ("rho-a", "rho-a", "rho-a"),
    ("tau-a", "tau-a", "tau-a"),
    ("tau-b", "tau-b", "tau-b"),
    ("cosine", "cosine", "corr"),
    ("whitened-pearson", "corr_cov", "corr_cov"),
    ("whitened-cosine", "cosine_cov", "corr_cov"),
]


@pytest.mark.parametrize(
    "distance, noise",
    [("crossnobis", "none"), ("crossnobis", "diagonal"), ("crossnobis", "shrunk"), ("mahalanobis", "shrunk")],
)
def test_saved_matrices_agree_with_rsatoolbox(tmp_path, distance, noise):
    group = Group(tmp_path, subjects=2, runs=4)
    result = search(tmp_path / "out", *group.words, "--distance", distance, "--noise", noise, "--save-rdms")
    labels = {"condition": np.tile(np.arange(6), 4), "run": np.repeat(np.arange(4), 6)}

    def rdm_of(runs):
        residuals = (runs - runs.mean(0)).reshape(24, -1)
        method = {"diagonal": "diag", "shrunk": "shrinkage_diag"}.get(noise)
        precision = method and rsatoolbox.data.noise.prec_from_residuals(residuals, 18, method)
        data = rsatoolbox.data.Dataset(runs.reshape(24, -1), obs_descriptors=labels)
        return rsatoolbox.rdm.calc_rdm(data, distance, "condition", precision, "run").dissimilarities[0]

    expected = np.array([np.mean([rdm_of(own) for own in s], 0) for s in group.patterns(result)[::5]])
    np.testing.assert_allclose(result["rdms"][::5], expected, 1e-4, 1e-5)
    np.testing.assert_allclose(
        result["models/a/rho"][::5], unit_ranks(expected) @ unit_ranks(group.rdms["a"])
    )


@pytest.mark.parametrize("comparison, shown, tested", COMPARISONS)
def test_each_comparison_agrees_with_rsatoolbox(tmp_path, comparison, shown, tested):
    group = Group(tmp_path, conditions=5, subjects=3, grid=(3, 2, 2))
    words = [*group.words, "--comparison", comparison]
    labels = search(tmp_path / "labels", *words)
    flips = search(tmp_path / "flips", *words, "--inference", "subjects")
    brains, model = group.brain_rdms(labels), group.rdms["a"]

    def compared(rdms, method, models=model[None]):
        return rsatoolbox.rdm.compare(rdms.reshape(-1, 10), models, method).reshape(*rdms.shape[:-1], -1)

    np.testing.assert_allclose(labels["models/a/rho"], compared(brains.mean(1), shown)[:, 0], atol=1e-5)
    shuffled = np.array([squareform(squareform(model)[np.ix_(order, order)]) for order in all_orders(5)])
    null = compared(brains.mean(1)[::4], tested, shuffled)
    np.testing.assert_allclose(labels["models/a/p"][::4], np.mean(null >= null[:, :1] - 1e-7, 1))
    np.testing.assert_allclose(flips["models/a/subject_rho"], compared(brains, shown)[..., 0], atol=1e-5)
    effects = np.arctanh(compared(brains, tested)[..., 0])
    varied = effects.std(1) > 0.01
    t = effects[varied].mean(1) / effects[varied].std(1, ddof=1) * np.sqrt(3)
    np.testing.assert_allclose(flips["models/a/t"][varied], t, 1e-3, 1e-4)


@pytest.mark.parametrize("comparison, method", [("spearman", "spearman"), ("pearson", "corr")])
def test_noise_ceilings_agree_with_rsatoolbox_and_change_no_map(tmp_path, comparison, method):
    group = Group(tmp_path, conditions=8, subjects=4)
    words = [*group.words, "--comparison", comparison, "--shuffles", 50]
    result, plain = search(tmp_path / "out", *words, "--noise-ceiling"), search(tmp_path / "plain", *words)
    with warnings.catch_warnings(action="ignore"):
        expected = [
            rsatoolbox.inference.boot_noise_ceiling(rsatoolbox.rdm.RDMs(rdms), method)
            for rdms in group.brain_rdms(result)[::5]
        ]
    bounds = np.transpose([result["noise_ceiling/lower"], result["noise_ceiling/upper"]])
    np.testing.assert_allclose(bounds[::5], expected, atol=1e-5)
    assert (tmp_path / "out/noise_ceiling_lower.nii.gz").exists()
    for name, values in plain.items():
        if name.startswith("models"):
            np.testing.assert_allclose(result[name], values, atol=1e-6)


def test_the_class_level_averages_patterns_and_features(tmp_path):
    group = Group(tmp_path, conditions=12, subjects=2)
    classes = np.array([*"pqrstpqrst", "n/a", "n/a"])
    result = search(tmp_path / "out", *group.words, *group.write_classes(classes), "--level", "class")

    def rdm_of(rows):
        return pdist([rows[classes == name].mean(0) for name in "pqrst"], "correlation")

    brains = [np.mean([rdm_of(own.mean(0)) for own in sphere], 0) for sphere in group.patterns(result)]
    rho = unit_ranks(brains) @ unit_ranks(rdm_of(group.features["a"]))
    np.testing.assert_allclose(result["models/a/rho"], rho, atol=1e-9)
    assert list(result["conditions"]) == list("pqrst") and len(result["models/a/null_max"]) == 120

    unequal = group.write_classes("ppppqqqqrstu")
    result = search(tmp_path / "unequal", *group.words, *unequal, "--level", "class")
    assert len(result["models/a/null_max"]) == 2 * 24  # Only classes of like size are swapped.
