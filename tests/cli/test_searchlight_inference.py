"""Sign flips, clusters, TFCE, partial maps and restricted shuffles, against plain sums and nilearn."""

import itertools
import warnings

import nibabel as nib
import numpy as np
import pytest
from nilearn.maskers import NiftiMasker
from nilearn.mass_univariate import permuted_ols
from scipy import stats
from scipy.spatial.distance import squareform

import support
from oracles import map_tests
from oracles import searchlight as oracle
from oracles.partial import shuffled_partial
from oracles.searchlight import Group, search, unit_ranks

SPATIAL = ["--correction", "cluster,tfce", "--cluster-threshold", 0.1]


def assert_maps(result, name, atol=1e-9, **expected):
    for key, values in expected.items():
        np.testing.assert_allclose(
            result[f"models/{name}/{key}"], values, 1e-4, atol, err_msg=f"{name} {key}"
        )


def assert_clusters(result, name, null, threshold, rank=1, two_sided=False):
    label = map_tests.on_lattice(result["voxels"], rank)
    found = np.array([map_tests.extents(values, threshold, label, two_sided) for values in null])
    size, mass = (map_tests.counted(found[:, kind])[1] for kind in range(2))
    assert mass.min() < 1
    assert_maps(result, name, p_cluster=mass, p_cluster_size=size)


def residual(values, control):
    left = values - (values @ control)[..., None] * control
    return left / np.linalg.norm(left, axis=-1, keepdims=True)


def relabelled(rdm, orders):
    return np.array([squareform(squareform(rdm)[np.ix_(order, order)]) for order in orders])


@pytest.mark.parametrize("connectivity, rank, two_sided", [("face", 1, 0), ("edge", 2, 1), ("corner", 3, 0)])
def test_every_statistic_when_all_flips_are_listed(tmp_path, connectivity, rank, two_sided):
    group = Group(tmp_path, conditions=8)
    words = ["--inference", "subjects", "--partial", "--differences", "--connectivity", connectivity]
    result = search(tmp_path / "out", *group.words, *words, *SPATIAL, *["--two-sided"] * two_sided)
    brains, a, b = (unit_ranks(rdms) for rdms in (group.brain_rdms(result), *group.rdms.values()))
    rho = {"a": brains @ a, "b": brains @ b, "a_partial": residual(brains, b) @ residual(a, b)}
    effects = {name: np.arctanh(values) for name, values in rho.items()}
    rho["a_minus_b"], effects["a_minus_b"] = rho["a"] - rho["b"], effects["a"] - effects["b"]
    assert list(result["maps"]) == ["a", "b", "a_partial", "b_partial", "a_minus_b"]
    for name, own in effects.items():
        both = bool(two_sided) or name == "a_minus_b"
        null, t = map_tests.all_flips(own), stats.ttest_1samp(own, 0, axis=1).statistic
        z = stats.norm.isf(stats.t.sf(t, 5))
        assert_maps(result, name, 1e-5, subject_rho=rho[name], rho=rho[name].mean(1), t=t, z=z)
        p, p_fwe = map_tests.counted(null, both)
        assert_maps(result, name, p=p, p_fwe=p_fwe, q=stats.false_discovery_control(p))
        assert_clusters(result, name, null, stats.t.isf(0.05 if both else 0.1, 5), rank, both)
        if name.endswith("b"):
            label = map_tests.on_lattice(result["voxels"], rank)
            enhanced = np.array([map_tests.tfce(values, label, both) for values in null])
            assert_maps(result, name, tfce=enhanced[0] * np.sign(t), p_tfce=map_tests.counted(enhanced)[1])
    assert "other subjects" in support.summary(tmp_path / "out")["findings"][0]
    image = nib.load(tmp_path / "out/a_t.nii.gz").get_fdata()
    np.testing.assert_allclose(image[tuple(result["voxels"].T)], result["models/a/t"], 1e-6)


@pytest.mark.parametrize("two_sided", [False, True])
def test_sign_flips_and_clusters_agree_with_nilearn(tmp_path, two_sided):
    flips = 1500
    group = Group(tmp_path, conditions=8, subjects=14, grid=(10, 6, 3), radius=4.5, strength=0.11)
    words = ["--inference", "subjects", "--correction", "cluster", "--cluster-threshold", 0.05]
    result = search(tmp_path / "out", *group.words, *words, "--shuffles", 12000, *["--two-sided"] * two_sided)
    order = np.lexsort(result["voxels"].T[::-1])  # A masker's voxels are in C order.
    effects = np.arctanh(unit_ranks(group.brain_rdms(result)) @ unit_ranks(group.rdms["a"]))[order]
    with warnings.catch_warnings(action="ignore"):
        theirs = permuted_ols(
            np.ones((14, 1)),
            effects.T,
            model_intercept=False,
            n_perm=flips,
            two_sided_test=two_sided,
            random_state=0,
            masker=NiftiMasker(tmp_path / "mask.nii.gz").fit(),
            threshold=0.05,
        )
    np.testing.assert_allclose(result["models/a/t"][order], theirs["t"][0], 1e-4, 1e-5)
    for own, name in [("p_fwe", "t"), ("p_cluster_size", "size"), ("p_cluster", "mass")]:
        p, other = result[f"models/a/{own}"][order], 10 ** -theirs[f"logp_max_{name}"][0]
        tested = theirs[name][0] != 0
        assert np.any((p > 0.02) & (p < 0.9)), own
        assert np.all((np.abs(p - other) < 4 * np.sqrt((p * (1 - p) + 2 / flips) / flips))[tested]), own


@pytest.mark.parametrize("comparison", ["spearman", "pearson"])
def test_clusters_when_all_label_orders_are_listed(tmp_path, comparison):
    group = Group(tmp_path, conditions=5, subjects=3, grid=(6, 3, 2), strength=1)
    result = search(tmp_path / "out", *group.words, *SPATIAL, "--comparison", comparison)
    unit = unit_ranks if comparison == "spearman" else lambda rdms: stats.zscore(rdms, -1) / np.sqrt(10)
    rho = relabelled(unit(group.rdms["a"]), oracle.all_orders(5)) @ unit(group.brain_rdms(result).mean(1)).T
    z = rho / rho.std(0)
    p, p_fwe = map_tests.counted(rho if comparison == "spearman" else z)
    assert_maps(result, "a", 1e-5, rho=rho[0], z=z[0], p=p, p_fwe=p_fwe)
    assert_clusters(result, "a", z, stats.norm.isf(0.1))
    enhanced = np.array([map_tests.tfce(values, map_tests.on_lattice(result["voxels"])) for values in z])
    assert_maps(result, "a", 1e-6, tfce=enhanced[0], p_tfce=map_tests.counted(enhanced)[1])


def test_partial_maps_shuffle_the_residual_of_the_brain(tmp_path):
    group = Group(tmp_path, subjects=2)
    result = search(tmp_path / "out", *group.words, "--partial")
    brains, a, b = (unit_ranks(rdms) for rdms in (group.brain_rdms(result).mean(1), *group.rdms.values()))
    orders = list(oracle.all_orders(6))
    tested, null = zip(*(shuffled_partial(brain, *group.rdms.values(), orders) for brain in brains))
    tested, null = np.array(tested), np.array(null).T
    textbook = (brains @ a - brains @ b * (a @ b)) / np.sqrt((1 - (brains @ b) ** 2) * (1 - (a @ b) ** 2))
    z = (tested - null.mean(0)) / null.std(0)
    assert_maps(result, "a_partial", 1e-5, rho=textbook, z=z, p=np.mean(null >= tested - 1e-6, 0))
    assert_maps(
        result, "a_partial", 1.1 / 720, p_fwe=np.mean(stats.zscore(null).max(1)[:, None] >= z - 1e-5, 0)
    )


@pytest.mark.parametrize(
    "words",
    [
        [],
        ["--comparison", "pearson", "--partial"],
        ["--inference", "subjects", "--two-sided", "--differences"],
    ],
)
def test_spheres_that_are_undefined_change_no_other(tmp_path, words):
    group = Group(tmp_path, conditions=8, grid=(9, 3, 2), radius=4.5)
    mask = np.zeros((9, 3, 2), np.uint8)
    mask[2:7] = 1
    results = []
    for lone in (0, 1):
        mask[0, 0, 0] = mask[8, 2, 1] = lone
        nib.save(nib.Nifti1Image(mask, group.AFFINE), tmp_path / "mask.nii.gz")
        results.append(search(tmp_path / str(lone), *group.words, *words, *SPATIAL, "--shuffles", 200))
    plain, padded = results
    for name in (name for name in plain if name.startswith("models") and not name.endswith("rdm")):
        np.testing.assert_allclose(
            padded[name][... if "null" in name else np.s_[1:-1]], plain[name], 1e-4, 1e-5, err_msg=name
        )
        if padded[name].dtype == float and "null" not in name:
            assert np.isnan(padded[name][[0, -1]]).all(), name


def in_two_runs(group, runs):
    """Rewrites the study so that each subject saw each condition in just the run that `runs` gives."""
    table = group.folder / "study.tsv"
    header, *rows = (line.split("\t") for line in table.read_text().splitlines())
    for row in rows:
        row[2] = str(runs[int(row[0][1:])][int(row[4])])
    table.write_text("\n".join(map("\t".join, [header, *rows])))


@pytest.mark.parametrize("blocks", ["classes", "runs"])
def test_shuffles_stay_within_blocks(tmp_path, blocks):
    group, marks = Group(tmp_path, conditions=7, subjects=2, runs=1), np.array([0, 1, 0, 1, 0, 1, 0])
    words = group.write_classes(marks) if blocks == "classes" else []
    in_two_runs(group, [marks, 1 - marks])
    result = search(tmp_path / "out", *group.words, *words, f"--shuffle-within-{blocks}")
    orders = [order for order in oracle.all_orders(7) if np.array_equal(marks[list(order)], marks)]
    rho = relabelled(unit_ranks(group.rdms["a"]), orders) @ unit_ranks(group.brain_rdms(result).mean(1)).T
    z = stats.zscore(rho)
    assert len(result["models/a/null_max"]) == 24 * 6
    assert_maps(result, "a", 1e-5, rho=rho[0], z=z[0], p=map_tests.counted(rho)[0])
    assert_maps(result, "a", p_fwe=map_tests.counted(z)[1])


def test_pairs_of_one_run_are_left_out_subject_by_subject(tmp_path):
    group = Group(tmp_path, subjects=3, runs=1)
    runs = np.array([[0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 0, 1], [0, 0, 1, 1, 1, 1]])
    in_two_runs(group, runs)
    kept = np.array([[one != other for one, other in itertools.combinations(own, 2)] for own in runs])
    result = search(tmp_path / "flips", *group.words, "--between-runs", "--inference", "subjects")
    brains, model = group.brain_rdms(result), group.rdms["a"]
    own = [unit_ranks(brains[:, i, keep]) @ unit_ranks(model[keep]) for i, keep in enumerate(kept)]
    assert_maps(result, "a", 1e-6, subject_rho=np.transpose(own))

    result = search(tmp_path / "labels", *group.words, "--between-runs", "--save-rdms")
    some = kept.any(0)
    mean = (brains * kept).sum(1)[:, some] / kept.sum(0)[some]
    np.testing.assert_allclose(result["rdms"][:, some], mean, atol=1e-5)
    assert np.isnan(result["rdms"][:, ~some]).all() and (~some).any()
    rho = unit_ranks(relabelled(model, oracle.all_orders(6))[:, some]) @ unit_ranks(mean).T
    assert_maps(result, "a", 1e-6, rho=rho[0], p=map_tests.counted(rho)[0])


@pytest.mark.parametrize(
    "subjects, words, warning",
    [
        (4, [], "4 subjects have 16 sign flips, which give no p-value under 0.0625, so nothing"),
        (5, ["--differences"], "no p-value under 0.0625, so no difference"),
        (6, ["--shuffles", 10], "10 sign flips give no p-value under 0.0909"),
        (5, [], None),
    ],
)
def test_a_level_out_of_reach_is_said_before_any_work(tmp_path, subjects, words, warning):
    group = Group(tmp_path, subjects=subjects)
    stderr = support.run(*group.words, "--inference", "subjects", *words, "--check").stderr
    assert warning in stderr if warning else stderr == ""


@pytest.mark.parametrize(
    "words, cause",
    [
        (["--differences"], "--differences needs --inference subjects"),
        (["--inference", "subjects"], "has one subject"),
        (["--noise-ceiling"], "has one subject"),
        (["--partial", "--comparison", "tau-a"], "Kendall"),
        (["--level", "class"], "needs --classes"),
        (["--between-runs"], "0 pairs of conditions that share no run"),
        (["--correction", "max,max"], "each correction once"),
    ],
)
def test_a_test_that_cannot_be_made_is_refused(tmp_path, words, cause):
    assert cause in support.refusal(*Group(tmp_path, subjects=1).words, *words, "--check")
