"""semantic-space, identify and smoothness, on simulated subjects, on noise and on real ones."""

import csv
from types import SimpleNamespace

import h5py
import nibabel as nib
import numpy as np
import pytest
from scipy import linalg, sparse, stats

from encoding_data import autocorrelated, write_table
from oracles import ridge, semantic
from support import assert_identical, blocks_reused, data, datasets, refusal, run, summary

SUBJECTS = [f"S0{number}" for number in range(1, 6)]


def table(path):
    with open(path) as file:
        return list(csv.DictReader(file, delimiter="\t"))


def result(command, out, *options, **how):
    run(command, "--out", out, "--force", *options, **how)
    return SimpleNamespace(folder=out, summary=summary(out), data=datasets(out))


def encode_arrays(folder, x, y, x_test, y_test, *options):
    inputs = folder.with_name(folder.name + "_inputs")
    inputs.mkdir()
    for name, values in {
        "features": x,
        "responses": y,
        "test-features": x_test,
        "test-responses": y_test,
    }.items():
        np.save(inputs / f"{name}.npy", values.astype(np.float32))
        options += (f"--{name}", f"{'labels=' * ('features' in name)}{inputs / name}.npy")
    run("encode", "--out", folder, "--shuffles", 500, *options)
    return folder


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    root = tmp_path_factory.mktemp("huth")
    run("simulate", "huth2012", "--out", root / "data")
    truth = datasets(root / "data")
    for name in SUBJECTS:
        run("encode", "--config", root / "data" / f"{name}.ini", "--shuffles", 500, "--out", root / name)
    hypotheses = write_table(
        root / "own.tsv", [{"dimension": "built", "category": "structure.n.01", "value": 2}]
    )
    encodings = ["--encoding", *(root / name for name in SUBJECTS)]
    mappers = [root / "data" / "mappers" / f"{name}_mappers.hdf" for name in SUBJECTS]
    space = result(
        "semantic-space",
        root / "space",
        *encodings,
        "--mapper",
        *mappers,
        "--voxel",
        "S01=820",
        "--hypotheses",
        hypotheses,
    )

    def stored(file, *names):
        with h5py.File(root / "data" / file) as opened:
            return [opened[name][()].astype(float) for name in names]

    features = stored("features/wordnet.hdf", "X_train", "X_test")
    motion = stored("features/motion_energy.hdf", "X_train", "X_test")
    motion = [(part - motion[0].mean()) * ridge.nuisance_scale(features[0], motion[0]) for part in motion]
    y, y_test = stored("responses/S01_responses.hdf", "Y_train", "Y_test")
    first = datasets(root / "S01")
    onsets = first["run_onsets"]

    def design(components=None):
        modelled = features if components is None else [part @ components.T for part in features]
        both = [ridge.design(train, first["delays"], onsets, test) for train, test in (modelled, motion)]
        return [np.hstack(parts) for parts in zip(*both, strict=True)]

    return SimpleNamespace(
        root=root,
        truth=truth,
        space=space,
        encodings=encodings,
        mappers=mappers,
        first=first,
        features=features[0],
        design=design,
        y=ridge.z_scored(y, onsets),
        y_test=ridge.z_scored(np.mean([ridge.z_scored(one) for one in y_test], 0)),
        one=["--encoding", root / "S01", "--space", root / "space"],
        surface=root / "data" / "surface.surf.gii",
    )


def pooled_parts(space):
    return np.split(space.data["weights"].astype(float), np.cumsum(space.data["subject_voxels"])[:-1])


def assert_same_axes(found, expected):
    np.testing.assert_allclose(np.abs((found * expected).sum(1)), 1, atol=1e-4)


def test_exactly_the_planted_components_are_found(study):
    assert study.space.summary["significant_group_components"] == 4
    centred = study.features - study.features.mean(0)
    angles = linalg.subspace_angles(
        centred @ study.space.data["components"][:4].T, centred @ study.truth["truth/dimensions"].T
    )
    assert np.cos(angles).min() > 0.9
    assert all(own["significant_own_components"] == 4 for own in study.space.summary["subjects"].values())


def test_weights_are_refitted_on_one_scale(study):
    space, voxels = study.space, np.flatnonzero(study.first["p"] < 0.05)
    np.testing.assert_array_equal(space.data["subjects/S01/voxels"], voxels)
    assert space.summary["refitted"]
    (weights,) = ridge.fits(study.design()[0], study.y, [space.summary["penalty"]])
    weights = weights[:-3].reshape(3, -1, weights.shape[1]).mean(0).T
    np.testing.assert_allclose(pooled_parts(space)[0], weights[voxels], atol=1e-5)
    np.testing.assert_allclose(
        space.data["subjects/S01/coordinates"], weights @ space.data["components"][:4].T, atol=1e-4
    )


def test_components_agree_with_scikit_learn(study):
    found, parts = study.space.data, pooled_parts(study.space)
    np.testing.assert_allclose(found["components"][:6], semantic.components(np.vstack(parts), 6), atol=1e-3)
    assert_same_axes(found["subjects/S02/components"][:6], semantic.components(parts[1], 6))
    assert_same_axes(found["subjects/S01/group_components"][:6], semantic.components(np.vstack(parts[1:]), 6))
    assert_same_axes(found["subjects/S01/stimulus_components"][:6], semantic.components(study.features, 6))


def test_variance_and_its_tests_agree_with_numpy(study):
    found, parts = study.space.data, pooled_parts(study.space)
    group = semantic.components(np.vstack(parts[1:]), 20)
    halves = [semantic.components(parts[0][half::2], 20) for half in (0, 1)]
    squares, totals = semantic.squared_scores(
        parts[0], halves, group, semantic.components(study.features, None)
    )
    np.testing.assert_allclose(found["subjects/S01/share"], squares.sum(0) / totals.sum(), rtol=5e-3)
    counts = np.random.default_rng(0).multinomial(len(totals), np.ones(len(totals)) / len(totals), 2000)
    low, high = np.quantile(counts @ squares[:, 2] / (counts @ totals)[:, None], [0.005, 0.995], axis=0)
    np.testing.assert_allclose(
        (found["subjects/S01/share_high"] - found["subjects/S01/share_low"])[2], high - low, rtol=0.2
    )

    voxels = found["subjects/S01/voxels"]
    count = min(len(voxels), 1000)
    y = study.y[:, voxels[np.arange(count) * len(voxels) // count]]
    expected = semantic.shift_p(
        group[:8], study.design()[0], y, study.space.summary["penalty"], 3, nuisance=3
    )
    np.testing.assert_allclose(found["subjects/S01/group_p_shift"][:8], expected, atol=0.011)


def test_categories_regions_and_hypotheses_agree_with_numpy(study):
    found, names = study.space.data, list(study.space.data["feature_names"])
    links = study.truth["hierarchy/links"]
    parents = sparse.csr_matrix((np.ones(len(links)), links.T), (len(names),) * 2)
    entails = np.isfinite(sparse.csgraph.dijkstra(parents)).astype(float)
    coordinates = entails @ found["components"][:4].T
    np.testing.assert_allclose(found["categories/coordinates"], coordinates, atol=1e-5)
    np.testing.assert_array_equal(
        found["categories/colours"] > 0.5, found["categories/coordinates"][:, 1:] > 1e-7
    )

    weights, region = study.first["weights"].mean(1), study.truth["truth/S01/semantic_gain"] > 0.5
    responses = dict(zip(found["responses/regions"], found["responses/values"], strict=True))
    np.testing.assert_allclose(responses["S01:voxel_820"], entails @ weights[820], atol=1e-5)
    np.testing.assert_allclose(responses["S01:semantic"], entails @ weights[region].mean(0), atol=1e-5)
    prediction = study.space.summary["prediction"]["S01"]["semantic"]
    assert prediction["share_significant"] == pytest.approx(np.mean(study.first["p"][region] < 0.01))
    assert prediction["share_above_044"] == pytest.approx(np.mean(study.first["r_corrected"][region] > 0.44))

    assert len(found["hypotheses/names"]) == 10
    built = entails[:, names.index("structure.n.01")]
    np.testing.assert_array_equal(found["hypotheses/values"][9], 2 * built)

    def explained(weights):
        axes = np.linalg.eigh(np.cov(weights.T))[1][:, :-5:-1]
        return np.corrcoef(built, (entails @ axes).T)[0, 1:] ** 2

    pooled, random = found["weights"].astype(float), np.random.default_rng(0)
    np.testing.assert_allclose(found["hypotheses/explained"][:, 9], explained(pooled), atol=1e-3)
    errors = np.std([explained(random.choice(pooled, len(pooled))) for _ in range(60)], 0)
    np.testing.assert_allclose(found["hypotheses/standard_error"][:, 9], errors, rtol=0.5)


def test_a_model_without_ancestors_is_compared(study, tmp_path):
    config = (study.root / "data" / "S01.ini").read_text().replace("wordnet.hdf", "wordnet_labelled.hdf")
    (study.root / "data" / "labelled.ini").write_text(config)
    labelled = result(
        "encode", tmp_path / "labelled", "--config", study.root / "data" / "labelled.ini", "--shuffles", 500
    )
    space = result(
        "semantic-space", tmp_path / "space", "--encoding", study.root / "S01", "--baseline", labelled.folder
    )
    (row,) = table(space.folder / "comparison.tsv")
    assert float(row["ratio"]) == pytest.approx(
        (study.first["p"] < 0.01).sum() / (labelled.data["p"] < 0.01).sum()
    )
    assert space.summary["significant_group_components"] is None
    assert "same responses" in refusal(
        "semantic-space", "--out", tmp_path / "x", "--encoding", study.root / "S01", labelled.folder
    )


def test_each_subject_has_a_region_mask_of_its_own(study, tmp_path):
    for name, count in (("S01", 700), ("S02", 900)):
        np.savetxt(tmp_path / f"{name}.txt", np.arange(1600) < count, "%d")
    options = [*study.encodings[:3], "--region-mask", f"top={tmp_path}/{{subject}}.txt"]
    prediction = result("semantic-space", tmp_path / "out", *options).summary["prediction"]
    assert prediction["S01"]["top"]["mean_r"] == pytest.approx(study.first["r"][:700].mean(), abs=1e-6)
    assert prediction["S02"]["top"]["voxels"] == 900


def test_identification_agrees_with_numpy_and_grows_with_components(study, tmp_path):
    found = result(
        "identify",
        tmp_path / "all",
        *study.one,
        "--components",
        "1,2,4,64",
        "--resamples",
        2,
        "--voxels",
        150,
    )
    expected = semantic.identification(
        *study.design(), study.y, study.y_test, study.first["penalty"], 600, 150
    )
    assert np.mean(found.data["matches"] == expected) > 0.98
    assert found.summary["accuracy"] == pytest.approx(
        np.mean(np.abs(expected - np.arange(262)) <= 1), abs=0.02
    )
    assert found.summary["chance"] == pytest.approx(3 / 262, rel=0.01)
    assert found.summary["accuracy"] > 0.5 and found.summary["subject_left_out"]
    by_size = found.data["component_accuracy"].mean(1)
    assert np.all(np.diff(by_size) >= 0) and by_size[-1] > by_size[0] + 0.3
    design = study.design(study.space.data["subjects/S01/group_components"][:2])
    expected = semantic.identification(*design, study.y, study.y_test, study.first["penalty"], 6, 150)
    assert by_size[1] == pytest.approx(np.mean(np.abs(expected - np.arange(262)) <= 1), abs=0.1)


def test_the_planted_map_is_smooth_and_agrees_with_numpy(study, tmp_path):
    found = result("smoothness", tmp_path / "gifti", *study.one, "--surface", study.surface)
    assert found.summary["correlation"]["significant_distances"][:2] == [1, 2]
    vertices, triangles = nib.load(study.surface).agg_data(("pointset", "triangle"))
    distances = semantic.mesh_distances(triangles, np.arange(1600), 1600)
    coordinates = (
        study.first["weights"].mean(1, dtype=float) @ study.space.data["subjects/S01/group_components"][:4].T
    )
    for measure, centre in (("correlation", 1), ("cosine", 0)):
        by_distance, overall = semantic.likeness(coordinates, distances, centre)
        np.testing.assert_allclose(found.data[f"{measure}/observed"], by_distance - overall, atol=1e-4)
    assert [int(row["pairs"]) for row in table(found.folder / "smoothness.tsv")] == [
        (distances == d).sum() // 2 for d in range(1, 11)
    ]

    nib.freesurfer.write_geometry(tmp_path / "lh.white", vertices, triangles)
    assert_identical(
        found.folder,
        result("smoothness", tmp_path / "fs", *study.one, "--surface", tmp_path / "lh.white").folder,
    )
    flat = result("smoothness", tmp_path / "flat", *study.one, "--mapper", study.mappers[0])
    assert flat.summary["adjacency"] == "flat map" and flat.data["pairs"][0] == 2 * 40 * 39


def test_vertices_find_their_voxels_through_the_affine(study, tmp_path):
    vertices, triangles = nib.load(study.surface).agg_data(("pointset", "triangle"))
    affine = np.diag([4.0, 2, 2, 1])
    affine[:3, 3] = [11, -20, 30]
    nib.Nifti1Image(np.ones((40, 40, 1), np.uint8), affine).to_filename(tmp_path / "mask.nii")
    axes = dict(zip(("xras", "yras", "zras"), np.eye(3), strict=True))
    info = {
        "head": [2, 0, 20],
        "valid": "1",
        "filename": "a",
        "volume": [9] * 3,
        "voxelsize": [1] * 3,
        **axes,
        "cras": [10, -20, 30],
    }
    nib.freesurfer.write_geometry(tmp_path / "lh.white", vertices, triangles, volume_info=info)
    found = result(
        "smoothness",
        tmp_path / "out",
        *study.one,
        "--surface",
        tmp_path / "lh.white",
        "--mask",
        tmp_path / "mask.nii",
    )
    row, column = np.divmod(np.arange(1600), 40)
    distances = semantic.mesh_distances(triangles, 40 * row + column // 2, 1600)
    np.testing.assert_array_equal(found.data["pairs"], [(distances == d).sum() // 2 for d in range(1, 11)])


@pytest.mark.parametrize("command", ["semantic-space", "identify", "smoothness"])
def test_resuming_on_more_ranks_changes_nothing(study, tmp_path, command):
    options = {
        "semantic-space": study.encodings[:3],
        "identify": [*study.one, "--components", 4, "--resamples", 2],
        "smoothness": [*study.one, "--surface", study.surface],
    }[command]
    run(command, *options, "--out", tmp_path / "whole")
    run(command, *options, "--out", tmp_path / "split", "--stop-after", 0.001, expect=75)
    run(command, *options, "--out", tmp_path / "split", ranks=2)
    assert blocks_reused(tmp_path / "split") > 0
    assert_identical(tmp_path / "whole", tmp_path / "split")


def test_bad_input_is_refused_with_its_cause(study, tmp_path):
    random = np.random.default_rng(0)
    other = encode_arrays(
        tmp_path / "other", *(random.standard_normal((80, size)) for size in (5, 30, 5, 30)), "--delays", 0
    )
    space, out = ["semantic-space", "--out", tmp_path / "out", "--encoding"], ["--out", tmp_path / "out"]
    assert "different features" in refusal(*space, study.root / "S01", other)
    assert "different features" in refusal(
        "identify", *out, "--encoding", other, "--space", study.space.folder
    )
    assert "too few voxels are predicted" in refusal(*space, other)
    rules = write_table(tmp_path / "rules.tsv", [{"dimension": "a", "category": "wollf.n.01", "value": 1}])
    assert "wolf.n.01" in refusal(*space, study.root / "S01", "--hypotheses", rules)
    rules.write_text("dimension\tcategory\tvalue\nbuilt\troad.n.01\t1\nBuilt\tbridge.n.01\t1\n")
    assert '"Built" and "built"' in refusal(*space, study.root / "S01", "--hypotheses", rules)
    assert "--surface" in refusal("smoothness", *out, *study.one)
    assert "FreeSurfer" in refusal("smoothness", *out, *study.one, "--surface", rules)
    nib.freesurfer.write_geometry(tmp_path / "lh.white", np.eye(3), np.array([[0, 1, 2]]))
    assert "3 vertices" in refusal("smoothness", *out, *study.one, "--surface", tmp_path / "lh.white")
    (tmp_path / "lh.white").write_bytes((tmp_path / "lh.white").read_bytes()[:-5])
    assert "cut short" in refusal("smoothness", *out, *study.one, "--surface", tmp_path / "lh.white")


@pytest.fixture(scope="module")
def movie():
    """Real labels, two seconds a sample, and a real left hemisphere."""
    with h5py.File(data("hcp7t_wordnet") / "WordNetFeatures.hdf5") as file:
        first, second = (
            file[name][:900].reshape(450, 2, -1).mean(1) for name in ("MOVIE1_CC1", "MOVIE2_HO1")
        )
    surface = data("fsaverage5") / "white_left.gii.gz"
    vertices, triangles = nib.load(surface).agg_data(("pointset", "triangle"))
    edges = sparse.csr_matrix(
        (np.ones(triangles.size), (triangles.ravel(), np.roll(triangles, 1, 1).ravel()))
    )
    return SimpleNamespace(x=first, x_test=second[:270], surface=surface, vertices=vertices, edges=edges)


@pytest.mark.parametrize("smoothing", [0, 30])
def test_noise_has_no_components_and_identifies_at_chance(movie, tmp_path, smoothing):
    random = np.random.default_rng(smoothing)
    patch = np.sort(np.argsort(movie.vertices[:, 1])[:2000])
    blur = (movie.edges + sparse.eye(10242))[patch][:, patch] / 7
    encodings = []
    for name in "abc":
        noise = autocorrelated(random, (720, len(patch)), 0.5).T
        for _ in range(smoothing):
            noise = blur @ noise
        options = ["--delays", "2,3,4", "--penalties", 100]
        encodings.append(
            encode_arrays(tmp_path / name, movie.x, noise.T[:450], movie.x_test, noise.T[450:], *options)
        )
    space = result("semantic-space", tmp_path / "space", "--encoding", *encodings, "--voxel-p", 0.5)
    assert space.summary["significant_group_components"] == 0
    assert [own["significant_own_components"] for own in space.summary["subjects"].values()] == [0, 0, 0]
    stored = datasets(encodings[0])
    np.testing.assert_allclose(
        pooled_parts(space)[0], stored["weights"].mean(1)[stored["p"] < 0.5], atol=1e-7
    )
    accuracy = [
        result("identify", tmp_path / "id", "--encoding", one).summary["accuracy"] for one in encodings
    ]
    assert np.mean(accuracy) < 0.04


def test_shuffled_voxels_are_not_smooth_and_random_spaces_are_uniform(movie, tmp_path):
    random = np.random.default_rng(0)
    maps = np.column_stack([np.sin(movie.vertices / 9), np.cos(movie.vertices[:, 0] / 7)]) + 1
    signal = np.vstack([movie.x[:200], movie.x_test[:40]]) @ random.standard_normal((859, 4)) @ maps.T
    y = 0.25 * signal / signal.std() + random.standard_normal(signal.shape)
    found = {}
    for name, order in {"planted": slice(None), "shuffled": random.permutation(10242)}.items():
        options = ["--delays", 0, "--penalties", 10]
        encode_arrays(
            tmp_path / name, movie.x[:200], y[:200, order], movie.x_test[:40], y[200:, order], *options
        )
        if name == "planted":
            run(
                "semantic-space",
                "--encoding",
                tmp_path / name,
                "--components",
                4,
                "--out",
                tmp_path / "space",
            )
        options = ["--encoding", tmp_path / name, "--space", tmp_path / "space", "--surface", movie.surface]
        found[name] = result("smoothness", tmp_path / f"{name}_smoothness", *options)
    assert 1 in found["planted"].summary["cosine"]["significant_distances"]
    assert all(
        found["shuffled"].summary[measure]["significant_distances"] == []
        for measure in ("correlation", "cosine")
    )

    uniform = np.hstack(np.linalg.qr(random.standard_normal((300, 859, 4)))[0]).astype(np.float32)
    weights = datasets(tmp_path / "planted")["weights"][:, 0]
    weights /= np.abs(weights).max(1, keepdims=True)
    tested = weights @ datasets(tmp_path / "space")["components"][:4].T
    spaces = (weights @ uniform).reshape(10242, 300, 4).swapaxes(0, 1)
    units = np.stack([semantic.with_moments_of(tested, space) for space in spaces], 1)
    units = (units / np.linalg.norm(units, axis=2, keepdims=True)).reshape(10242, -1)
    expected = (units * (movie.edges @ units)).sum(0) / movie.edges.nnz - units.mean(0) ** 2
    assert (
        stats.ks_2samp(expected.reshape(300, 4).sum(1), found["planted"].data["cosine/random"][:, 0]).pvalue
        > 0.01
    )


def test_the_chain_runs_on_real_subjects(tmp_path):
    sherlock = data("sherlock_pmc")
    x, cut, end = np.load(sherlock / "features.npy"), 1541, 1926
    (tmp_path / "runs.txt").write_text("0\n946\n")
    encodings = []
    for number in range(1, 6):
        y = np.load(sherlock / f"s{number}_pmc.npy")
        options = ["--delays", 0, "--runs", tmp_path / "runs.txt", "--folds", 8]
        encodings.append(
            encode_arrays(tmp_path / f"s{number}", x[:cut], y[:cut], x[cut:end], y[cut:end], *options)
        )
    space = result("semantic-space", tmp_path / "space", "--encoding", *encodings, "--voxel-p", 1)
    assert space.data["weights"].shape == (5 * 481, 170) and "hypotheses/names" not in space.data
    one = ["--encoding", encodings[1], "--space", space.folder]
    found = result("identify", tmp_path / "identify", *one, "--resamples", 1)
    assert found.summary["voxels"] == 481 and found.data["component_counts"][-1] == 170
    smooth = result("smoothness", tmp_path / "smoothness", *one, "--mask", sherlock / "pmc_mask.nii.gz")
    assert smooth.summary["adjacency"] == "voxel grid" and "no surface" in smooth.summary["warnings"][0]
    ijk = np.argwhere(nib.load(sherlock / "pmc_mask.nii.gz").get_fdata())
    assert smooth.data["pairs"][0] == (np.abs(ijk[:, None] - ijk).sum(2) == 1).sum() // 2
