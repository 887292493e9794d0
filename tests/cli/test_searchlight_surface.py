"""The searchlight on GIFTI files. The meshes are folded sheets, whose geodesics are known."""

import itertools

import nibabel as nib
import numpy as np
import pytest
from scipy import sparse, stats
from scipy.spatial.distance import cdist, pdist

import support
from oracles import map_tests
from oracles.rsa_data import rows_of
from oracles.searchlight import search, unit_ranks, write_rows

ROWS, COLUMNS, RADIUS = 4, 8, 4.2
FLAT = 2.0 * np.array(list(np.ndindex(ROWS, COLUMNS)))
CORNERS = np.arange(ROWS * COLUMNS).reshape(ROWS, COLUMNS)[:-1, :-1].reshape(-1, 1)
TRIANGLES = np.vstack([CORNERS + [0, 1, COLUMNS + 1], CORNERS + [0, COLUMNS + 1, COLUMNS]])


def save(path, *arrays, intents=("NIFTI_INTENT_NONE",)):
    kinds = itertools.cycle(intents)
    arrays = [a.astype("f4" if a.dtype.kind == "f" else "i4") for a in arrays]
    nib.save(nib.GiftiImage(darrays=[nib.gifti.GiftiDataArray(a, next(kinds)) for a in arrays]), path)


@pytest.fixture
def study(tmp_path):
    """The words, subjects x conditions x the vertices of both hemispheres, and the model."""
    draw = np.random.default_rng(1)
    features = draw.normal(size=(8, 4))
    values = draw.normal(size=(6, 8, 2, len(FLAT)))
    values[:, :, 1] += (features - features.mean(1, keepdims=True)) @ draw.normal(size=(6, 4, len(FLAT)))
    values = values.astype("f4")
    # A hairpin: its two banks nearly touch in space, but not along the sheet.
    along = FLAT[:, 1] - 8
    folded = np.column_stack([np.abs(along) * np.cos(0.1), FLAT[:, 0], along * np.sin(0.1)])
    for side, name in enumerate("LR"):
        intents = ("NIFTI_INTENT_POINTSET", "NIFTI_INTENT_TRIANGLE")
        save(tmp_path / f"{name}.surf.gii", folded + [100 * side, 0, 0], TRIANGLES, intents=intents)
        for subject, own in enumerate(values):
            save(tmp_path / f"s{subject}.{name}.func.gii", *own[:, side])
    rows = [f"s{s}\tw{c}\ts{s}.{{hemi}}.func.gii\t{c}\n" for s, c in np.ndindex(6, 8)]
    (tmp_path / "study.tsv").write_text("".join(["subject\tcondition\tfile\tvolume\n", *rows]))
    words = ["searchlight", "--study", tmp_path / "study.tsv", "--surface", tmp_path / "{hemi}.surf.gii"]
    words += ["--radius-mm", RADIUS, "--model", write_rows(tmp_path / "m.tsv", features)]
    return words, values.reshape(6, 8, -1).astype(float), pdist(features, "correlation")


def test_discs_clusters_and_tfce_follow_the_surface(tmp_path, study):
    words, values, model = study
    cortex = np.arange(len(FLAT)) % 11 != 3
    save(tmp_path / "cortex.shape.gii", cortex.astype(float))
    words += ["--mask", tmp_path / "cortex.shape.gii", "--inference", "subjects"]
    result = search(tmp_path / "out", *words, "--correction", "cluster,tfce", "--cluster-threshold", 0.1)

    kept = np.flatnonzero(np.tile(cortex, 2))
    np.testing.assert_array_equal(result["vertices"], kept)
    apart = np.vstack([FLAT, FLAT + 100])[kept]
    discs = [kept[near] for near in cdist(apart, apart) <= RADIUS]
    np.testing.assert_array_equal(result["sphere_size"], [len(disc) for disc in discs])
    rho = unit_ranks([[pdist(own[:, disc], "correlation") for own in values] for disc in discs])
    null = map_tests.all_flips(np.arctanh(rho @ unit_ranks(model)))
    np.testing.assert_allclose(result["models/m/t"], null[0], 1e-4, 1e-5)

    triangles = np.vstack([TRIANGLES, TRIANGLES + len(FLAT)])
    areas = np.bincount(triangles.ravel())[kept] * 2 / 3
    touch = np.zeros((2 * len(FLAT),) * 2)
    touch[triangles, np.roll(triangles, 1, 1)] = 1
    touch = touch[np.ix_(kept, kept)]

    def label(marked):
        return marked * (1 + sparse.csgraph.connected_components(touch * np.outer(marked, marked), False)[1])

    mass = np.array([map_tests.extents(t, stats.t.isf(0.1, 5), label, weights=areas)[1] for t in null])
    np.testing.assert_allclose(result["models/m/p_cluster"], map_tests.counted(mass)[1])
    enhanced = map_tests.tfce(null[0], label, weights=areas, power=1)
    np.testing.assert_allclose(result["models/m/tfce"], enhanced, 1e-3, 1e-6)

    (row,) = rows_of(tmp_path / "out/clusters.tsv", correction="cluster")
    assert float(row["x"]) >= 100 and float(row["area_mm2"]) == pytest.approx(areas[cortex.sum() :].sum())
    written = np.hstack([nib.load(tmp_path / f"out/m_t.{side}.func.gii").agg_data() for side in "LR"])
    np.testing.assert_allclose(written[kept], result["models/m/t"], 1e-6)
    assert np.isnan(np.delete(written, kept)).all()


def test_an_atlas_names_regions_by_hemisphere_and_shards_merge(tmp_path, study):
    save(tmp_path / "atlas.label.gii", 1 + (FLAT[:, 1] > 8).astype(int))
    (tmp_path / "labels.tsv").write_text("1\tnear\n2\tfar\n")
    words = [*study[0], "--atlas", tmp_path / "atlas.label.gii", "--atlas-labels", tmp_path / "labels.tsv"]
    words += ["--correction", "tfce", "--shuffles", 300]
    search(tmp_path / "out", *words)
    regions = {row["region"]: int(row["spheres"]) for row in rows_of(tmp_path / "out/clusters.tsv")}
    assert regions == {"all": 32, "R near": 20, "R far": 12}
    for index in range(2):
        search(tmp_path / str(index), *words, "--shard", f"{index}/2")
    search(tmp_path / "merged", "merge", tmp_path / "0", tmp_path / "1")
    support.assert_identical(tmp_path / "out", tmp_path / "merged")


def test_a_mesh_of_another_size_is_refused(tmp_path, study):
    intents = ("NIFTI_INTENT_POINTSET", "NIFTI_INTENT_TRIANGLE")
    save(tmp_path / "R.surf.gii", np.eye(3), np.array([[0, 1, 2]]), intents=intents)
    assert "R.surf.gii: has 3 vertices, but" in support.refusal(*study[0], "--check")
