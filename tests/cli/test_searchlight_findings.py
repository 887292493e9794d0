"""The planted regions of the simulated study, and the table and the overlap map that describe them."""

import itertools

import nibabel as nib
import numpy as np
import pytest
from scipy.spatial import cKDTree

import support
from oracles import map_tests
from oracles.rsa_data import rows_of
from oracles.searchlight import search

CORRECTED = {"tfce": "p_tfce", "cluster": "p_cluster", "max": "p_fwe"}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nouns") / "study"
    support.run("simulate", "anderson2015", "--runs", 3, "--no-report", "--out", folder)
    return folder


@pytest.fixture(scope="module", params=["labels", "subjects"])
def found(request, study):
    out = study.parent / request.param
    words = ["searchlight", "--study", study / "study.tsv", "--mask", study / "mask.nii.gz"]
    words += ["--model", f"image={study}/image.tsv", f"text={study}/text.tsv", "--partial"]
    words += ["--expected", *(f"{name}={study}/truth_{name}.nii.gz" for name in ("image", "text"))]
    words += ["--atlas", study / "atlas.nii.gz", "--atlas-labels", study / "atlas_labels.tsv"]
    words += ["--correction", ",".join(CORRECTED), "--shuffles", 500, "--inference", request.param]
    return out, search(out, *words)


def at_centres(path, result):
    return nib.load(path).get_fdata()[tuple(result["voxels"].T)]


def touching(inside, result):

    points = nib.affines.apply_affine(result["grid/affine"], result["voxels"])
    return cKDTree(points[inside]).query(points)[0] <= 9 + 1e-4


@pytest.mark.parametrize("model", ["image", "text"])
def test_the_planted_regions_are_found_and_little_else(study, found, model):
    out, result = found
    inside = at_centres(study / f"truth_{model}.nii.gz", result) > 0
    near = touching(inside, result)
    for name, p in itertools.product((model, f"{model}_partial"), CORRECTED.values()):
        passing = result[f"models/{name}/{p}"] <= 0.05
        assert passing[inside].mean() > 0.8 and passing[~near].mean() < 0.02, (name, p)
    passing = result[f"models/{model}/p_tfce"] <= 0.05
    expected = {"spheres": inside.sum(), "found": passing[inside].sum(), "found_apart": passing[~near].sum()}
    assert support.summary(out)["models"][model]["expected"] == expected


@pytest.mark.parametrize("correction", CORRECTED)
def test_the_table_has_each_cluster_and_its_peak_in_each_region(study, found, correction):
    out, result = found
    rho, p = (result[f"models/image/{key}"] for key in ("rho", CORRECTED[correction]))
    clusters = map_tests.on_lattice(result["voxels"])(p <= 0.05)
    names = {float(row["index"]): row["name"] for row in rows_of(study / "atlas_labels.tsv")}
    regions = np.array([names.get(value, "") for value in at_centres(study / "atlas.nii.gz", result)])
    points = nib.affines.apply_affine(result["grid/affine"], result["voxels"])
    expected = []
    for cluster in range(1, clusters.max() + 1):
        for region in {"all", *regions[clusters == cluster]} - {""}:
            part = np.flatnonzero((clusters == cluster) & ((regions == region) | (region == "all")))
            peak = part[rho[part].argmax()]
            expected.append((region, 54.0 * len(part), rho[peak], *points[peak], p[part].min()))
    rows = rows_of(out / "clusters.tsv", map="image", correction=correction)
    columns = ("volume_mm3", "rho", "x", "y", "z", "p")
    assert sorted((row["region"], *(float(row[key]) for key in columns)) for row in rows) == sorted(expected)
    sizes = [int(row["spheres"]) for row in rows if row["region"] == "all"]
    assert sizes == sorted(sizes, reverse=True) and len(rows) > len(sizes) > 0


def test_the_overlap_map_codes_the_models_that_fit(found):
    out, result = found
    codes = (result["models/image/p_tfce"] <= 0.05) + 2 * (result["models/text/p_tfce"] <= 0.05)
    np.testing.assert_array_equal(at_centres(out / "overlap.nii.gz", result), codes)
    listed = {row["models"]: float(row["volume_mm3"]) for row in rows_of(out / "overlap.tsv")}
    names = {1: "image", 2: "text", 3: "image + text"}
    assert listed == {name: 54 * np.sum(codes == code) for code, name in names.items()}
