"""`semcortex rsa` against rsatoolbox, SciPy and enumeration, on simulated inputs."""

import itertools
import warnings

import h5py
import numpy as np
import pytest
import rsatoolbox
import scipy.io
from scipy import stats
from scipy.spatial.distance import pdist, squareform

from oracles.partial import shuffled_partial
from oracles.rsa_data import (
    AFFINE,
    column,
    labels_for,
    rows_of,
    stability,
    write_features,
    write_image,
    write_rdm,
    write_rows,
    write_study,
)
from support import refusal, run

TOOLBOX_NAMES = {
    "spearman": "spearman",
    "pearson": "corr",
    "rho-a": "rho-a",
    "tau-a": "tau-a",
    "tau-b": "tau-b",
    "cosine": "cosine",
    "whitened-pearson": "corr_cov",
    "whitened-cosine": "cosine_cov",
}
ORDERS = [list(order) for order in itertools.permutations(range(5))]


def rdm_options(folder, brains, models):
    options = []
    for number, brain in enumerate(brains, 1):
        options += [
            "--brain-rdm",
            f"s{number}={write_rdm(folder / f's{number}.tsv', brain)}",
        ]
    for name, model in models.items():
        options += ["--model-rdm", f"{name}={write_rdm(folder / f'{name}.tsv', model)}"]
    return options


def reordered(rdm, order):
    return squareform(squareform(rdm)[np.ix_(order, order)])


def stored(out, name):
    with h5py.File(out / "result.h5") as file:
        return file[name][()]


def residual(values, on):
    return values - np.polyval(np.polyfit(on, values, 1), on)


@pytest.mark.parametrize("comparison", TOOLBOX_NAMES)
def test_each_comparison_its_p_and_its_ceiling_agree_with_rsatoolbox(tmp_path, comparison):
    rng = np.random.default_rng(1)
    model = rng.integers(1, 5, 10).astype(float)
    brains = model + rng.integers(0, 6, (4, 10))
    out = tmp_path / "out"
    run(
        "rsa",
        *rdm_options(tmp_path, brains, {"m": model}),
        "--comparison",
        comparison,
        "--out",
        out,
    )

    method = TOOLBOX_NAMES[comparison]
    shuffled = np.array([reordered(model, order) for order in ORDERS])
    null = rsatoolbox.rdm.compare(np.vstack([brains, brains.mean(0)]), shuffled, method)
    np.testing.assert_allclose(column(out / "correlations.tsv", "rho"), null[:, 0], atol=1e-9)
    np.testing.assert_allclose(column(out / "correlations.tsv", "p"), (null >= null[:, :1] - 1e-9).mean(1))
    with warnings.catch_warnings(action="ignore"):
        ceiling = rsatoolbox.inference.boot_noise_ceiling(rsatoolbox.rdm.RDMs(brains), method)
    # rsatoolbox pools before whitening, so its ceiling is only near the optimum.
    np.testing.assert_allclose(
        stored(out, "item/noise_ceiling")[0, 0],
        ceiling,
        atol=0.02 if "whitened" in comparison else 1e-9,
    )


@pytest.mark.parametrize("distance", ["correlation", "cosine", "euclidean", "mahalanobis", "crossnobis"])
def test_each_distance_agrees_with_rsatoolbox(tmp_path, distance):
    rng = np.random.default_rng(2)
    runs = (
        (rng.normal(size=(6, 20)) + rng.normal(size=(4, 6, 20)) * rng.uniform(0.5, 2, 20))
        .astype("f")
        .astype("d")
    )
    tables = [f"s={write_features(tmp_path / f'{i}.tsv', values)}" for i, values in enumerate(runs)]
    model = write_features(tmp_path / "m.tsv", rng.normal(size=(6, 4)))
    whitens = distance in ("mahalanobis", "crossnobis")
    noise = ["--noise", "diagonal"] if whitens else []
    run(
        "rsa",
        "--patterns",
        *tables,
        "--model",
        f"m={model}",
        "--distance",
        distance,
        *noise,
        "--out",
        tmp_path / "out",
    )

    data = rsatoolbox.data.Dataset(
        runs.reshape(24, 20),
        obs_descriptors={
            "conds": np.tile(np.arange(6), 4),
            "run": np.repeat(np.arange(4), 6),
        },
    )
    if distance == "cosine":  # rsatoolbox has none.
        expected = pdist(runs.mean(0), "cosine")
    else:
        precision = np.diag(1 / runs.var(0, ddof=1).mean(0)) if whitens else None
        expected = rsatoolbox.rdm.calc_rdm(data, distance, "conds", precision, "run").dissimilarities[0]
    saved = rsatoolbox.rdm.load_rdm(str(tmp_path / "out/rdms/item_subjects.h5"))
    np.testing.assert_allclose(saved.dissimilarities[0], expected, atol=2e-6)
    assert saved.pattern_descriptors["conds"] == labels_for(6)


@pytest.mark.parametrize("distance", ["mahalanobis", "crossnobis"])
def test_shrunk_noise_agrees_with_rsatoolbox(tmp_path, distance):
    rng = np.random.default_rng(3)
    noise = rng.normal(size=(4, 6, 20)) + rng.normal(size=(4, 6, 1)) * rng.uniform(0.5, 2, 20)
    runs = (rng.normal(size=(6, 20)) + noise).astype("f").astype("d")
    tables = [f"s={write_features(tmp_path / f'{i}.tsv', values)}" for i, values in enumerate(runs)]
    model = write_features(tmp_path / "m.tsv", rng.normal(size=(6, 4)))
    options = ["--distance", distance, "--noise", "shrunk", "--out", tmp_path / "out"]
    run("rsa", "--patterns", *tables, "--model", f"m={model}", *options)

    labels = {"conds": np.tile(np.arange(6), 4), "run": np.repeat(np.arange(4), 6)}
    data = rsatoolbox.data.Dataset(runs.reshape(24, 20), obs_descriptors=labels)
    precision = rsatoolbox.data.noise.prec_from_residuals((runs - runs.mean(0)).reshape(24, 20), dof=18)
    expected = rsatoolbox.rdm.calc_rdm(data, distance, "conds", precision, "run").dissimilarities[0]
    saved = rsatoolbox.rdm.load_rdm(str(tmp_path / "out/rdms/item_subjects.h5"))
    np.testing.assert_allclose(saved.dissimilarities[0], expected, rtol=1e-4)


class Study:
    """6 subjects, 3 runs, 12 words, 4 classes. Model a is planted in LA and RA, and b in LB and RB."""

    REGIONS = ("LA", "RA", "LB", "RB")

    def __init__(self, folder):
        rng = np.random.default_rng(3)
        self.folder = folder
        self.features = {name: rng.normal(size=(12, 6)) for name in "ab"}
        signal = np.concatenate([self.features[m] @ rng.normal(size=(6, 1, 6, 48)) for m in "aabb"], axis=-1)
        self.volumes = (signal + 2 * rng.normal(size=(6, 3, 12, 192))).astype("f").reshape(6, 3, 12, 8, 6, 4)
        self.options = ["--study", write_study(folder, self.volumes)]
        for name, values in self.features.items():
            self.options += [
                "--model",
                f"{name}={write_features(folder / f'{name}.tsv', values)}",
            ]
        # Three times as fine along x and stored the other way round, in two labels for each region.
        values = np.repeat(5401 + np.arange(8), 3)[::-1, None, None] * np.ones((1, 6, 4))
        affine = AFFINE.copy()
        affine[0] = [-1, 0, 0, 10]
        write_image(folder / "atlas.nii.gz", values, affine)
        (folder / "atlas.txt").write_bytes(
            b"".join(b"%d Part_%d %d\r\n" % (i + 1, i, 5401 + i) for i in range(8))
        )
        self.atlas = [
            "--atlas",
            folder / "atlas.nii.gz",
            "--atlas-labels",
            folder / "atlas.txt",
        ]
        unions = [[name, f"part_{2 * i} + PART_{2 * i + 1}"] for i, name in enumerate(self.REGIONS)]
        self.regions = [
            "--regions",
            write_rows(folder / "regions.tsv", [["region", "labels"], *unions]),
        ]
        classes = [[word, f"c{i // 3}"] for i, word in enumerate(labels_for(12))]
        self.classes = [
            "--classes",
            write_rows(folder / "classes.tsv", [["condition", "class"], *classes]),
        ]

    def rdms(self, region, count, level):
        for runs in self.volumes.reshape(6, 3, 12, 4, 48)[..., region, :].astype("d"):
            patterns = runs.mean(0)[:, np.argsort(-stability(runs))[:count]]
            yield self.rdm(patterns, level)

    @staticmethod
    def rdm(patterns, level):
        return pdist(
            patterns if level == "item" else patterns.reshape(4, 3, -1).mean(1),
            "correlation",
        )


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return Study(tmp_path_factory.mktemp("study"))


@pytest.fixture(scope="module")
def whole(study):
    claims = [["region", "prediction"], ["LA", "a > b"], ["LB", "a > b"], ["RB", "a<b"]]
    out = study.folder / "out"
    run(
        "rsa",
        *study.options,
        *study.atlas,
        *study.regions,
        *study.classes,
        "--stable-voxels",
        "20,100",
        "--residuals",
        "--word-length",
        "--hypotheses",
        write_rows(study.folder / "claims.tsv", claims),
        "--out",
        out,
    )
    return out


@pytest.mark.parametrize("level", ["item", "class"])
def test_stable_voxels_of_atlas_regions_agree_with_numpy(study, whole, level):
    for (region, name), count, model in itertools.product(enumerate(study.REGIONS), [20, 100], "ab"):
        brains = list(study.rdms(region, count, level))
        target = study.rdm(study.features[model], level)
        expected = [stats.spearmanr(brain, target).statistic for brain in [*brains, np.mean(brains, 0)]]
        found = column(
            whole / "correlations.tsv",
            "rho",
            level=level,
            region=name,
            voxels=count,
            model=model,
        )
        np.testing.assert_allclose(found, expected, atol=1e-9)


def test_tests_over_subjects_agree_with_scipy(whole):
    cell = {"level": "item", "region": "LA", "voxels": 20}
    a, b = (np.arctanh(column(whole / "correlations.tsv", "rho", model=m, **cell)[:-1]) for m in "ab")
    t = stats.ttest_1samp(b, 0, alternative="greater")
    assert column(whole / "group.tsv", "p_t", model="b", analysis="plain", **cell) == pytest.approx(t.pvalue)
    pair = {"model_a": "a", "model_b": "b", **cell}
    assert column(whole / "differences.tsv", "p_t", **pair) == pytest.approx(stats.ttest_rel(a, b).pvalue)
    flips = stats.permutation_test([a - b], np.mean, permutation_type="samples")
    assert column(whole / "comparisons.tsv", "p_subjects", **pair) == pytest.approx(flips.pvalue)
    for table, family in [
        ("group.tsv", {"analysis": "plain"}),
        ("differences.tsv", {}),
    ]:
        p, q = (column(whole / table, name, level="item", **family) for name in "pq")
        np.testing.assert_allclose(q, stats.false_discovery_control(p))


def test_t2_and_residuals_follow_the_paper(study, whole):
    cell = {"level": "item", "region": "LB", "voxels": 20}
    brain = np.mean(list(study.rdms(2, 20, "item")), 0)
    a, b = (study.rdm(study.features[m], "item") for m in "ab")
    r = stats.spearmanr([brain, a, b], axis=1).statistic
    spread = 2 * np.linalg.det(r) * 65 / 63 + ((r[0, 1] + r[0, 2]) / 2) ** 2 * (1 - r[1, 2]) ** 3
    t2 = (r[0, 1] - r[0, 2]) * np.sqrt(65 * (1 + r[1, 2]) / spread)
    assert column(whole / "comparisons.tsv", "t2", model_a="a", model_b="b", **cell) == pytest.approx(t2)
    left = residual(-np.arctanh(1 - brain), np.arctanh(1 - a))
    found = column(whole / "residuals.tsv", "rho", subject="group", model="b", removed="a", **cell)
    assert found == pytest.approx(stats.spearmanr(left, b).statistic)
    lengths = pdist([[len(word)] for word in labels_for(12)])
    found = column(whole / "correlations.tsv", "rho", subject="group", model="word_length", **cell)
    assert found == pytest.approx(stats.spearmanr(brain, lengths).statistic)


def test_hypotheses_are_judged_by_the_planted_models(whole):
    for region, outcome in [
        ("LA", "supported"),
        ("LB", "contradicted"),
        ("RB", "supported"),
    ]:
        rows = rows_of(whole / "hypotheses.tsv", level="item", region=region)
        assert [row["outcome"] for row in rows if ">" in row["prediction"]] == [outcome] * 4
    assert (
        column(
            whole / "hypothesis_counts.tsv",
            "contradicted",
            analysis="difference",
            evidence="group",
            region="LB",
        )
        >= 2
    )


def test_stacked_results_agree_with_scipy(whole):
    item, of_classes = (stored(whole, f"{level}/rho")[:, 0, :2] for level in ("item", "class"))
    left, right = item[0::2].ravel(), item[1::2].ravel()
    (row,) = rows_of(whole / "hemispheres.tsv", level="item", voxels=20)
    expected = [*stats.spearmanr(left, right), *stats.wilcoxon(left, right)]
    np.testing.assert_allclose([float(row[key]) for key in ("rho", "p_rho", "w", "p_w")], expected, atol=1e-9)
    rho = stats.spearmanr(item.ravel(), of_classes.ravel()).statistic
    assert column(whole / "item_against_class.tsv", "rho", voxels=20) == pytest.approx(rho)


def test_without_a_regions_table_each_named_label_is_a_region(study, tmp_path):
    names = write_rows(
        tmp_path / "dseg.tsv",
        [["index", "name"], [5402, "near side"], [5408, "far"], [9, "absent"]],
    )
    done = run("rsa", *study.options, *study.atlas[:3], names, "--out", tmp_path / "out")
    assert stored(tmp_path / "out", "regions").tolist() == [b"near side", b"far"]
    assert "5401" in done.stderr
    expected = pdist(study.volumes[0, :, :, 7].mean(0).reshape(12, -1), "correlation")
    np.testing.assert_allclose(stored(tmp_path / "out", "item/rdms")[0, 1, 0], expected, atol=1e-6)


def test_volumes_are_standardised_over_the_mask(study, tmp_path):
    inside = np.indices((8, 6, 4))[1] < 4
    region = np.indices((8, 6, 4))[0] < 3
    masks = [
        "--mask",
        write_image(tmp_path / "m.nii", inside),
        "--region-mask",
        f"r={write_image(tmp_path / 'r.nii', region)}",
    ]
    run(
        "rsa",
        *study.options,
        *masks,
        "--zscore-volumes",
        "--distance",
        "euclidean",
        "--out",
        tmp_path / "out",
    )
    patterns = stats.zscore(study.volumes[0][..., inside], axis=-1).mean(0)[:, region[inside]]
    expected = pdist(patterns, "sqeuclidean") / patterns.shape[1]
    np.testing.assert_allclose(stored(tmp_path / "out", "item/rdms")[0, 0, 0], expected, rtol=1e-5)


def test_partial_correlation_has_the_p_of_freedman_and_lane(tmp_path):
    rng = np.random.default_rng(4)
    a, b, noise = rng.uniform(size=(3, 10))
    run(
        "rsa",
        *rdm_options(tmp_path, [a + b + noise], {"a": a, "b": b}),
        "--partial",
        "--out",
        tmp_path / "out",
    )
    tested, null = shuffled_partial(a + b + noise, a, b, ORDERS)
    brain, a, b = stats.rankdata([a + b + noise, a, b], axis=1)
    rho = stats.pearsonr(residual(brain, b), residual(a, b))[0]
    (row,) = rows_of(tmp_path / "out/partial.tsv", subject="group", model="a")
    assert [float(row["rho"]), float(row["p"])] == pytest.approx([rho, (null >= tested - 1e-9).mean()])


def test_shuffling_within_classes_discounts_the_classes(tmp_path):
    rng = np.random.default_rng(5)
    brain, model = 5 * pdist(np.arange(6)[:, None] // 2, "hamming") + rng.uniform(size=(2, 15))
    classes = write_rows(
        tmp_path / "c.tsv",
        [
            ["condition", "class"],
            *([w, "xyz"[i // 2]] for i, w in enumerate(labels_for(6))),
        ],
    )
    run(
        "rsa",
        *rdm_options(tmp_path, [brain], {"m": model}),
        "--classes",
        classes,
        "--shuffle-within-classes",
        "--out",
        tmp_path / "out",
    )
    orders = [np.arange(6) ^ np.repeat(flips, 2) for flips in itertools.product([0, 1], repeat=3)]
    null = np.array([stats.spearmanr(brain, reordered(model, order)).statistic for order in orders])
    assert column(tmp_path / "out/correlations.tsv", "p", level="item")[0] == (null >= null[0] - 1e-12).mean()


def test_the_bootstrap_spread_agrees_with_resampling_in_numpy(tmp_path):
    rng = np.random.default_rng(6)
    a, b = rng.uniform(size=(2, 66))
    brains = rng.uniform(0, 1, (5, 1)) * a + rng.uniform(0, 0.6, (5, 1)) * b + rng.uniform(size=(5, 66))
    run(
        "rsa",
        *rdm_options(tmp_path, brains, {"a": a, "b": b}),
        "--bootstraps",
        4000,
        "--out",
        tmp_path / "out",
    )
    samples = []
    for _ in range(2000):
        drawn = rng.integers(12, size=12)
        rdms = [reordered(rdm, drawn) for rdm in (brains[rng.integers(5, size=5)].mean(0), a, b)]
        r = np.corrcoef(stats.rankdata(np.array(rdms)[:, rdms[0] > 0], axis=1))
        samples.append(np.arctanh(r[0, 1:]))
    estimates = np.arctanh([stats.spearmanr(brains.mean(0), model).statistic for model in (a, b)])
    samples = np.tanh(samples - np.median(samples, 0) + estimates)
    differences = samples[:, 0] - samples[:, 1]
    intervals = [[float(row["low"]), float(row["high"])] for row in rows_of(tmp_path / "out/group.tsv")]
    np.testing.assert_allclose(intervals, np.percentile(samples, [2.5, 97.5], axis=0).T, atol=0.04)
    (row,) = rows_of(tmp_path / "out/differences.tsv")
    np.testing.assert_allclose(
        [float(row["low"]), float(row["high"])],
        np.percentile(differences, [2.5, 97.5]),
        atol=0.07,
    )
    assert float(row["p"]) == pytest.approx(2 * np.mean(np.less_equal(differences, 0)), abs=0.05)


def test_rsatoolbox_files_are_matched_by_label(tmp_path):
    rng = np.random.default_rng(7)
    brains, models = rng.uniform(size=(3, 66)), rng.uniform(size=(2, 66))
    for name, rdms, owners in [
        ("brains", brains, ["ann", "bo", "cy"]),
        ("models", models, ["v1", "it"]),
    ]:
        saved = rsatoolbox.rdm.RDMs(
            rdms.copy(),
            rdm_descriptors={"name": owners},
            pattern_descriptors={"conds": labels_for(12)},
        )
        saved.reorder(rng.permutation(12))
        saved.save(str(tmp_path / f"{name}.h5"))
    options = [
        "rsa",
        "--brain-rdm",
        f"s={tmp_path}/brains.h5",
        "--out",
        tmp_path / "out",
        "--model-rdm",
    ]
    assert "v1, it" in refusal(*options, f"m={tmp_path}/models.h5")
    run(*options, f"m={tmp_path}/models.h5:it")
    assert column(tmp_path / "out/correlations.tsv", "rho", subject="bo") == pytest.approx(
        stats.spearmanr(brains[1], models[1]).statistic
    )


@pytest.mark.parametrize(
    "stack",
    [
        lambda rdms: rdms,
        lambda rdms: np.array([squareform(rdm) for rdm in rdms]),
        lambda rdms: np.dstack([squareform(rdm) for rdm in rdms]),
    ],
)
def test_a_stack_of_rdms_is_several_subjects(tmp_path, stack):
    brains = np.random.default_rng(8).uniform(size=(3, 10))
    np.save(tmp_path / "all.npy", stack(brains))
    words = write_rows(tmp_path / "words.txt", [[word] for word in labels_for(5)])
    run(
        "rsa",
        "--brain-rdm",
        f"s={tmp_path}/all.npy",
        *rdm_options(tmp_path, [], {"m": brains[1]}),
        "--conditions",
        words,
        "--out",
        tmp_path / "out",
    )
    np.testing.assert_array_equal(stored(tmp_path / "out", "item/rdms")[:, 0, 0], brains)


def test_a_cmu_file_gives_a_run_for_each_epoch(tmp_path):
    rng = np.random.default_rng(9)
    runs = rng.normal(size=(3, 6, 30)) + rng.normal(size=(6, 30))
    trials = [(epoch, word) for epoch in range(3) for word in rng.permutation(6)]
    data = np.empty((18, 1), object)
    for trial, at in enumerate(trials):
        data[trial, 0] = runs[at][None]
    info = np.array(
        [("thing", f"w{word + 1}", epoch + 1) for epoch, word in trials],
        [("cond", "O"), ("word", "O"), ("epoch", "O")],
    )
    scipy.io.savemat(
        tmp_path / "P1.mat",
        {"data": data, "info": info, "meta": {"colToCoord": np.ones((30, 3))}},
    )
    model = rdm_options(tmp_path, [], {"m": rng.uniform(size=15)})
    run(
        "rsa",
        "--patterns",
        f"P1={tmp_path}/P1.mat",
        *model,
        "--stable-voxels",
        10,
        "--out",
        tmp_path / "out",
    )
    expected = pdist(runs.mean(0)[:, np.argsort(-stability(runs))[:10]], "correlation")
    np.testing.assert_allclose(stored(tmp_path / "out", "item/rdms")[0, 0, 0], expected, atol=1e-6)


def test_bad_input_is_named(study, tmp_path):
    def error(*options):
        return refusal("rsa", *options, "--out", tmp_path / "out")

    assert "none.nii" in error(
        *study.options,
        "--region-mask",
        f"r={write_image(tmp_path / 'none.nii', np.zeros((8, 6, 4)))}",
    )
    edge = write_image(tmp_path / "edge.nii", np.indices((8, 6, 4))[0] == 0)
    assert "region RA is empty in subject s1" in error(
        *study.options, *study.atlas, *study.regions, "--mask", edge
    )
    misspelt = write_rows(tmp_path / "r.tsv", [["region", "labels"], ["x", "Prat_1"]])
    assert "Part_1" in error(*study.options, *study.atlas, "--regions", misspelt)
    claims = write_rows(tmp_path / "h.tsv", [["region", "prediction"], ["LA", "a > c"]])
    assert "line 2: there is no model named c" in error(
        *study.options, *study.atlas, *study.regions, "--hypotheses", claims
    )
    assert "at least 4" in error(
        *study.options, *study.atlas, "--distance", "crossnobis", "--stable-voxels", 10
    )

    volumes = study.volumes[:1, :1].copy()
    volumes[..., 0, :, :] = np.nan
    single = [
        "--study",
        write_study(tmp_path, volumes),
        *study.options[2:],
        "--region-mask",
        f"r={edge}",
    ]
    assert "one run, but --stable-voxels" in error(*single, "--stable-voxels", 10)
    assert "region r of subject s1 is empty" in error(*single, *study.atlas)

    square = squareform(np.arange(1.0, 67))
    square[2, 5] += 9
    assert "symmetric" in error(*rdm_options(tmp_path, [square], {}), *study.options[2:])
    assert "--brain-similarity" in error(
        *rdm_options(tmp_path, [np.corrcoef(study.features["a"])], {}),
        *study.options[2:],
    )
    assert not (tmp_path / "out/result.h5").exists()
