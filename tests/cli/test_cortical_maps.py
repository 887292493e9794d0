"""Where voxels are drawn and which are neighbours: in volumes, on real surfaces and through a mapper."""

import base64
import io
import struct
from types import SimpleNamespace

import h5py
import nibabel as nib
import numpy as np
import pytest
from PIL import Image
from scipy import sparse

from encoding_data import write_table
from oracles import semantic
from support import data, datasets, refusal, run, summary

SAMPLES = 80


def planted(active):
    """Features, and responses that follow them in the active voxels alone."""
    random = np.random.default_rng(0)
    x = random.standard_normal((2 * SAMPLES, 6))
    y = random.standard_normal((len(x), len(active)))
    y[:, active] += 3 * x @ random.standard_normal((6, active.sum()))
    return x, y


def encode_options(folder, active):
    options = ["--delays", 0, "--penalties", 1, "--shuffles", 200]
    for prefix, rows in (("", slice(SAMPLES)), ("test-", slice(SAMPLES, None))):
        for name, values in zip(("features", "responses"), planted(active)):
            np.save(folder / f"{prefix}{name}.npy", values[rows].astype("f"))
            options += [f"--{prefix}{name}", f"{'a=' * (name == 'features')}{folder}/{prefix}{name}.npy"]
    return options


def pixels(page):
    source = page.on(".chart", "return node.href.baseVal").split(",")[1]
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(source))), float)


def best_predicted_places(page):
    """Where the first map has the top of its colour scale: x and y on the screen."""
    red, green, blue = pixels(page).transpose(2, 0, 1)
    rows, columns = np.nonzero((green > 0.8 * red) & (blue < 0.75 * red) & (red > 120))
    box = page.box(".chart")
    assert len(rows) > 100
    return box["x"] + columns * box["width"] / red.shape[1], box["y"] + rows * box["height"] / red.shape[0]


def labels(page):
    """The middle of each text around the first map, when that is in view."""
    page.box(".chart")
    body = """return [...node.closest('svg').querySelectorAll('text')]
      .map(text => [text.textContent, text.getBoundingClientRect()])
      .map(([text, box]) => [text, [box.x + box.width / 2, box.y + box.height / 2]])"""
    return dict(reversed(page.on(".chart", body)))


def assert_on_the_side_marked(page, own, other):
    x, _ = best_predicted_places(page)
    marks = labels(page)
    assert (np.abs(x - marks[own][0]) < np.abs(x - marks[other][0])).all()
    page.assert_clean()


@pytest.mark.parametrize("orientation", ["RAS", "LAS", "PIL"])
def test_a_left_region_is_drawn_on_the_side_marked_left(browser, tmp_path, orientation):
    active = np.zeros((12, 10, 1), bool)
    active[1:4, 2:6] = True
    x, y = planted(active.ravel())
    affine = nib.affines.from_matvec(3 * np.eye(3), [-16.5, -20, 10])
    rows = []
    for split, part in (("train", slice(SAMPLES)), ("test", slice(SAMPLES, None))):
        image = nib.Nifti1Image(y[part].T.reshape(*active.shape, -1).astype("f"), affine)
        nib.save(
            image.as_reoriented(
                nib.orientations.ornt_transform(
                    nib.io_orientation(affine), nib.orientations.axcodes2ornt(orientation)
                )
            ),
            tmp_path / f"{split}.nii",
        )
        np.save(tmp_path / f"{split}.npy", x[part])
        rows.append({"file": f"{split}.nii", "features": f"{split}.npy", "split": split})
    table = write_table(tmp_path / "runs.tsv", rows)
    run("encode", "--runs-table", table, "--delays", 0, "--penalties", 1, "--out", tmp_path / "out")
    assert_on_the_side_marked(browser.open(tmp_path / "out" / "report.html"), "L", "R")


def surfaces(kind, sides=("left", "right")):
    return [data("fsaverage5") / f"{kind}_{side}.gii.gz" for side in sides]


@pytest.fixture(scope="module")
def cortex(tmp_path_factory):
    """A mapper in the layout of the shortclips data, from 12 mm voxels to fsaverage5 and to its flat map."""
    folder, random = tmp_path_factory.mktemp("cortex"), np.random.default_rng(0)
    (left, left_faces), (right, right_faces) = (
        nib.load(one).agg_data(("pointset", "triangle")) for one in surfaces("white")
    )
    points, on_left = np.vstack([left, right]), np.arange(2 * len(left)) < len(left)
    cells, voxel_of_vertex = np.unique(np.column_stack([on_left, points // 12]), axis=0, return_inverse=True)

    def store_sparse(file, name, voxels):
        """Each site also has a little of another voxel, and one in fifty has none."""
        sites = np.flatnonzero(np.arange(len(voxels)) % 50)
        places = np.tile(sites, 2), np.append(voxels[sites], random.integers(len(cells), size=len(sites)))
        matrix = sparse.csr_matrix((np.repeat([0.7, 0.3], len(sites)), places), (len(voxels), len(cells)))
        file.update(
            {f"{name}_{part}": getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")}
        )

    picture = np.full((170, 80), -1)
    for side, path in enumerate(surfaces("flat")):
        flat, faces = nib.load(path).agg_data(("pointset", "triangle"))
        used = np.unique(faces)
        x, y = ((flat[used, :2] - flat[used, :2].min(0)) / np.ptp(flat[used, :2], axis=0) * 79).astype(int).T
        picture[x + 90 * side, y] = voxel_of_vertex[used + side * len(left)]
    active = (cells[:, 0] == 1) & (cells[:, 2] < -6)
    with h5py.File(folder / "mapper.hdf", "w") as file:
        store_sparse(file, "voxel_to_fsaverage", voxel_of_vertex)
        store_sparse(file, "voxel_to_flatmap", picture[picture >= 0])
        file["flatmap_mask"], file["roi_mask_<b>"] = picture >= 0, active
    options = encode_options(folder, active)
    run("encode", *options, "--mapper", folder / "mapper.hdf", "--out", folder / "encoding")
    return SimpleNamespace(
        folder=folder,
        options=options,
        mapper=["--mapper", folder / "mapper.hdf"],
        voxels=len(cells),
        voxel_of_vertex=np.where(np.arange(len(points)) % 50, voxel_of_vertex, -1),
        triangles=np.vstack([left_faces, right_faces + len(left)]),
    )


def test_a_mapper_gives_distances_on_fsaverage(cortex, tmp_path):
    encoding = ["--encoding", cortex.folder / "encoding"]
    run("semantic-space", *encoding, "--components", 4, "--out", tmp_path / "space")
    words = [
        "smoothness",
        *encoding,
        "--space",
        tmp_path / "space",
        *cortex.mapper,
        "--out",
        tmp_path / "out",
    ]
    assert "10242 vertices, but the mapper has 20484" in refusal(*words, "--surface", surfaces("white")[0])
    run(*words, "--surface", *surfaces("white"), "--spaces", 99)
    distances = semantic.mesh_distances(cortex.triangles, cortex.voxel_of_vertex, cortex.voxels)
    found = datasets(tmp_path / "out")
    assert summary(tmp_path / "out")["adjacency"] == "surface"
    np.testing.assert_array_equal(found["pairs"], [(distances == d).sum() // 2 for d in range(1, 11)])
    coordinates = (
        datasets(cortex.folder / "encoding")["weights"][:, 0]
        @ datasets(tmp_path / "space")["components"][:4].T
    )
    by_distance, overall = semantic.likeness(coordinates.astype(float), distances, 0)
    np.testing.assert_allclose(found["cosine/observed"], by_distance - overall, atol=2e-4)


def test_a_mappers_flat_map_is_marked_and_its_regions_named(cortex, browser):
    page = browser.open(cortex.folder / "encoding" / "report.html")
    assert_on_the_side_marked(page, "Left", "Right")
    assert "<b>" in labels(page) and page.texts("b") == []


def test_a_nan_voxel_is_drawn_as_missing_and_does_not_spread(cortex, browser, tmp_path):
    with h5py.File(cortex.folder / "mapper.hdf") as file:
        active = file["roi_mask_<b>"][()]
    whole = cortex.folder / "encoding"
    chart, r = (datasets(whole)[name] for name in ("chart/voxels", "r"))
    lost = next(voxel for voxel in np.unique(chart) if voxel >= 0 and not active[voxel] and r[voxel] < 0)
    options = encode_options(tmp_path, active)
    responses = np.load(tmp_path / "responses.npy")
    responses[3, lost] = np.nan
    np.save(tmp_path / "responses.npy", responses)
    run("encode", *options, *cortex.mapper, "--out", tmp_path / "out")
    before, after = (pixels(browser.open(folder / "report.html")) for folder in (whole, tmp_path / "out"))
    np.testing.assert_array_equal(np.abs(before - after).max(2) > 3, chart == lost)
    assert (after[chart == lost] == 200).all()


def test_flat_hemispheres_meet_at_the_occipital_poles(cortex, browser, tmp_path):
    shown = ["--surface", *surfaces("white"), "--display-surface", *surfaces("flat")]
    run("encode", *cortex.options, *cortex.mapper, *shown, "--out", tmp_path / "out")
    page = browser.open(tmp_path / "out" / "report.html")
    assert_on_the_side_marked(page, "Left", "Right")
    assert np.median(best_predicted_places(page)[0]) > labels(page)["Left"][0] + 50

    patches = [tmp_path / f"{side}.flat.patch" for side in ("lh", "rh")]
    for patch, path in zip(patches, surfaces("flat")):
        flat, faces = nib.load(path).agg_data(("pointset", "triangle"))
        rows = [struct.pack(">i3f", vertex + 1, *flat[vertex]) for vertex in np.unique(faces)]
        patch.write_bytes(struct.pack(">2i", -1, len(rows)) + b"".join(rows))
    run("encode", *cortex.options, *cortex.mapper, *shown[:4], *patches, "--out", tmp_path / "patch")
    one, other = (datasets(tmp_path / name)["chart/voxels"] for name in ("out", "patch"))
    assert np.mean(one == other) > 0.9


def test_a_folded_left_hemisphere_is_in_the_views_marked_left(cortex, browser, tmp_path):
    run(
        "encode",
        *cortex.options,
        *cortex.mapper,
        "--display-surface",
        *surfaces("infl"),
        "--out",
        tmp_path / "out",
    )
    page = browser.open(tmp_path / "out" / "report.html")
    _, y = best_predicted_places(page)
    assert labels(page)["Left, lateral"][1] < y.min() and y.max() < labels(page)["Right, lateral"][1]


def test_surfaces_that_do_not_fit_are_refused(cortex, tmp_path):
    words = ["encode", *cortex.options, "--out", tmp_path / "out", "--surface"]
    assert "20484 vertices, but the encoding has" in refusal(*words, *surfaces("white"))
    swapped = ["--display-surface", *surfaces("flat", ("right", "left"))]
    assert "different hemispheres" in refusal(*words, *surfaces("white"), *swapped, *cortex.mapper)
    assert "hemisphere" in refusal(*words, *surfaces("white", ("right", "left")), *cortex.mapper)
