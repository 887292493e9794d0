"""The searchlight's report in a browser: a region planted on the left, in files of any orientation."""

import base64
import io
import re
import tarfile
from xml.etree import ElementTree

import nibabel as nib
import numpy as np
import pytest
from PIL import Image
from scipy.spatial import ConvexHull

import support
from oracles.rsa_data import rows_of
from support import run

SVG = "{http://www.w3.org/2000/svg}"
TURN = np.array([[np.cos(0.3), -np.sin(0.3), 0], [np.sin(0.3), np.cos(0.3), 0], [0, 0, 1]])
ORIENTATIONS = {
    "RAS": np.eye(3),
    "LAS": np.diag([-1, 1, 1]),
    "PIL": np.array([[0, 0, -1], [-1, 0, 0], [0, -1, 0]]),
    "oblique LPS": TURN @ np.diag([-1, -1, 1]),
}
PLANTED = {"left": (-14, 6, 6), "right": (14, -6, -6)}  # Millimetres, with x to the subject's right.
VIEWER = "[data-widget=slices]"


def grid(axes, side, count):
    """An affine about the origin, and the place of each voxel."""
    affine = nib.affines.from_matvec(side * axes, -side * axes @ np.full(3, (count - 1) / 2))
    return affine, nib.affines.apply_affine(affine, np.moveaxis(np.indices((count,) * 3), 0, -1))


def searchlight(folder, axes, *more, subjects=1):
    random = np.random.default_rng(5)
    affine, places = grid(axes, 4.0, 13)
    nib.save(
        nib.Nifti1Image((np.linalg.norm(places, axis=-1) < 25).astype("u1"), affine), folder / "mask.nii"
    )
    models = {name: random.normal(size=(16, 3)) for name in PLANTED}
    study = "subject\tcondition\tfile\tvolume\n"
    for subject in range(subjects):
        volumes = random.normal(size=(13, 13, 13, 16))
        for name, centre in PLANTED.items():
            inside = np.linalg.norm(places - centre, axis=-1) < 8
            volumes[inside] += 3 * random.normal(size=(inside.sum(), 3)) @ models[name].T
        nib.save(nib.Nifti1Image(volumes.astype("f4"), affine), folder / f"{subject}.nii")
        study += "".join(f"s{subject}\tc{i}\t{subject}.nii\t{i}\n" for i in range(16))
    (folder / "study.tsv").write_text(study)
    words = ["searchlight", "--study", "study.tsv", "--mask", "mask.nii", "--radius-mm", 6, "--shuffles", 199]
    for name, features in models.items():
        (folder / f"{name}.tsv").write_text(
            "".join(f"c{i}\t{a}\t{b}\t{c}\n" for i, (a, b, c) in enumerate(features))
        )
        words += ["--model", f"{name}={name}.tsv"]
    run(*words, "--model-distance", "euclidean", "--distance", "euclidean", *more, "--out", "out", cwd=folder)
    return folder / "out"


@pytest.fixture(scope="module")
def maps(tmp_path_factory):
    return searchlight(tmp_path_factory.mktemp("slices"), ORIENTATIONS["PIL"])


def decoded(url):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).convert("RGB"), float)


def plane(page, name):
    return decoded(page.on(f".{name} canvas", "return node.toDataURL()"))


def middle_of(chosen):
    """Across and down, as fractions of the picture."""
    assert chosen.any()
    return (np.argwhere(chosen).mean(axis=0) / chosen.shape)[::-1]


def coloured(pixels):
    return np.ptp(pixels, axis=2) > 30


def voxels_shown(page):
    return int(re.search(r"(\d+) voxels shown", page.text(f"{VIEWER} output"))[1])


def place_shown(page):
    text = page.text(f"{VIEWER} .readout").replace("−", "-")
    return [int(value) for value in re.match(r"x (\S+), y (\S+), z (\S+) mm", text).groups()]


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_a_region_on_the_left_is_on_the_side_marked_left(browser, tmp_path, orientation):
    out = searchlight(tmp_path, ORIENTATIONS[orientation])
    page = browser.open(out / "report.html")
    for name in ("coronal", "axial"):
        assert page.texts(f".{name} .side") == ["L", "R"]
        assert page.box(f".{name} .first")["x"] < page.box(f".{name} .last")["x"]
        across, down = middle_of(coloured(plane(page, name)))
        assert across < 0.4 and down < 0.5  # It is also above and in front.
    assert page.texts(".sagittal .side") == ["P", "A"]
    assert middle_of(coloured(plane(page, "sagittal")))[0] > 0.5
    assert page.overlapping_text() == []
    page.assert_clean()

    for panel in ElementTree.parse(out / "figures/slices-left.svg").findall(f"{SVG}g")[1:3]:
        marks = {text.text: float(text.get("x")) for text in panel.iter(f"{SVG}text")}
        image = panel.find(f"{SVG}image")
        across = middle_of(coloured(decoded(image.get("{http://www.w3.org/1999/xlink}href"))))[0]
        x = across * float(image.get("width"))
        assert abs(x - marks["L"]) < 0.6 * abs(x - marks["R"])


def test_an_anatomical_image_is_placed_through_its_own_affine(browser, maps, tmp_path):
    affine, places = grid(ORIENTATIONS["LAS"], 1.5, 41)
    head = np.where(places[..., 0] < 0, 1000, 400) * (np.linalg.norm(places, axis=-1) < 29)
    nib.save(nib.Nifti1Image(head.astype("i2"), affine), tmp_path / "t1.nii.gz")
    run("report", maps, "--anatomy", tmp_path / "t1.nii.gz", "--out", tmp_path)
    page = browser.open(tmp_path / "report.html")
    page.type(".alpha", 0)
    saved = decoded(page.on("[data-plane=z]", "return node.href.baseVal"))
    for pixels in (plane(page, "axial"), saved):
        assert middle_of(pixels.min(axis=2) > 200)[0] < 0.4
    assert "same space" not in page.text("#attention")

    affine[:3, 3] += 90
    nib.save(nib.Nifti1Image(head.astype("i2"), affine), tmp_path / "t1.nii.gz")
    run("report", maps, "--anatomy", tmp_path / "t1.nii.gz", "--out", tmp_path)
    assert "same space" in browser.open(tmp_path / "report.html").text("#attention")


def test_the_thresholds_show_the_stored_counts(browser, maps):
    page, stored = browser.open(maps / "report.html"), support.datasets(maps)
    left, right = (stored[f"models/{name}/p_fwe"] <= 0.05 for name in PLANTED)
    assert voxels_shown(page) == left.sum() > 0
    area = coloured(plane(page, "axial")).sum()
    page.choose(".test", "uncorrected p")
    page.type(".alpha", 0.2)
    assert voxels_shown(page) == (stored["models/left/p"] <= 0.2).sum()
    assert coloured(plane(page, "axial")).sum() > area
    page.choose(".test", "no test")
    page.type(".least", 50)
    rho = stored["models/left/rho"]
    assert voxels_shown(page) == (rho >= rho.max() / 2).sum()

    page = browser.open(maps / "report.html")
    page.choose(".map", "Overlap")
    counts = [(left & ~right).sum(), (right & ~left).sum(), (left & right).sum()]
    names = ["left only", "right only", "left and right"]
    assert page.texts(".overlap div") == [f"{name} ({count})" for name, count in zip(names, counts)]
    page.assert_clean()


def test_a_click_shows_the_stored_values(browser, maps):
    page, stored = browser.open(maps / "report.html"), support.datasets(maps)
    page.click(".axial canvas", across=0.7, down=0.6)
    x, y, _ = place = place_shown(page)
    assert x > 5 and y < 0
    centres = nib.affines.apply_affine(stored["grid/affine"], stored["voxels"])
    (sphere,) = np.flatnonzero(np.abs(centres - place).max(axis=1) < 1)
    shown = dict(re.findall(r"(\w[\w' -]+) = ([^;]+)", page.text(f"{VIEWER} .readout").replace("−", "-")))
    assert float(shown["Spearman's ρ"]) == pytest.approx(stored["models/left/rho"][sphere], abs=5.1e-4)
    for label, name in [("uncorrected p", "p"), ("FDR q", "q"), ("family-wise p", "p_fwe")]:
        assert float(shown[label]) == pytest.approx(stored[f"models/left/{name}"][sphere], rel=0.051)
    page.call("Input.dispatchKeyEvent", type="keyDown", key="ArrowLeft")
    assert place_shown(page) == [x - 4, *place[1:]]


@pytest.mark.parametrize(("choice", "key"), [("left", "Spearman's ρ"), ("Overlap", "left and right (0)")])
def test_the_view_can_be_saved_as_it_stands(browser, maps, choice, key):
    page = browser.open(maps / "report.html")
    page.choose(".map", choice)
    page.type(".alpha", 0.01)
    page.js("URL.createObjectURL = blob => (window.saved = blob, '#'); null")
    page.js("HTMLAnchorElement.prototype.click = () => {}; null")
    page.click(f"{VIEWER} .save button")
    tree = ElementTree.fromstring(page.js("saved.text()"))
    texts = {text.text for text in tree.iter(f"{SVG}text")}
    assert {f"{choice} (family-wise p ≤ 0.01)", "L", "R", page.text(".axial > :last-child"), key} <= texts
    axial = decoded(tree.findall(f"{SVG}image")[2].get("{http://www.w3.org/1999/xlink}href"))
    assert np.mean(coloured(axial) == coloured(plane(page, "axial"))) > 0.99 and coloured(axial).any()
    page.assert_clean()


def test_a_row_of_the_table_moves_the_view(browser, maps):
    page = browser.open(maps / "report.html")
    header, rows = page.texts(f"{VIEWER} th"), page.rows(VIEWER)
    row = [cells[0] for cells in rows].index("right")
    page.click(f"{VIEWER} tbody tr:nth-child({row + 1})")
    assert place_shown(page) == [int(rows[row][header.index(axis)].replace("−", "-")) for axis in "xyz"]
    assert np.linalg.norm(np.subtract(place_shown(page), PLANTED["right"])) < 12
    assert middle_of(coloured(plane(page, "axial")))[0] > 0.6
    page.assert_clean()


@pytest.fixture(scope="module")
def group(tmp_path_factory):
    tests = ["--inference", "subjects", "--two-sided", "--differences", "--partial", "--noise-ceiling"]
    tests += ["--correction", "tfce,cluster,fdr", "--fdr", 0.3, "--cluster-threshold", 0.01]
    return searchlight(tmp_path_factory.mktemp("group"), ORIENTATIONS["LAS"], *tests, subjects=7)


def test_tests_over_subjects_are_described_and_counted(browser, group):
    page, stored = browser.open(group / "report.html"), support.datasets(group)
    for phrase in (
        "two-sidedly",
        "all 128 sign flips",
        "E = 0.5",
        "formed at p = 0.01",
        "held at 0.3",
        "Nili",
    ):
        assert phrase in page.text(".methods")
    assert "condition labels" not in page.text(".methods")
    assert page.texts(".map option") == [*stored["maps"], "Noise ceiling", "Overlap"]
    levels = {"p_tfce": 0.05, "p_fwe": 0.05, "q": 0.3, "p_cluster": 0.05, "p_cluster_size": 0.05, "p": 0.05}
    counts = [
        [name, *(str((stored[f"models/{name}/{test}"] <= level).sum()) for test, level in levels.items())]
        for name in stored["maps"]
    ]
    assert page.rows("#result-1 > .scroll") == counts
    assert f"model left is significant in {counts[0][1]} of" in page.text("#findings")
    assert "pass FWE" not in page.text("#findings")
    page.choose(".map", "Overlap")
    shown = [int(re.search(r"\((\d+)\)$", text)[1]) for text in page.texts(".overlap div")]
    assert shown == list(np.bincount(stored["overlap"], minlength=4)[1:]) and shown[0] > 0
    assert page.overlapping_text() == []
    page.assert_clean()


def test_a_difference_is_red_where_the_first_model_wins(browser, group):
    page, stored = browser.open(group / "report.html"), support.datasets(group)
    page.choose(".map", "left_minus_right")
    page.choose(".test", "no test")
    page.type(".least", 60)
    size = np.abs(stored["models/left_minus_right/rho"])
    assert voxels_shown(page) == (size >= 0.6 * size.max()).sum()
    saved = "[data-file='figures/slices-left_minus_right.svg'] [data-plane=z]"
    urls = page.js(f'[...document.querySelectorAll("{saved}")].map(node => node.href.baseVal)')
    pixels = np.vstack([decoded(url) for url in urls])
    redness = pixels[..., 0] - pixels[..., 2]
    assert middle_of(redness > 60)[0] < 0.4 and middle_of(redness < -60)[0] > 0.6


def test_the_cluster_table_is_the_stored_one(browser, group):
    page, stored = browser.open(group / "report.html"), rows_of(group / "clusters.tsv")
    rows = page.rows(VIEWER)
    assert [row[:4] for row in rows] == [
        [cluster[column] for column in ("map", "correction", "cluster", "spheres")] for cluster in stored
    ]
    row = [cells[:2] for cells in rows].index(["right", "fdr"])
    page.click(f"{VIEWER} tbody tr:nth-child({row + 1})")
    assert place_shown(page) == [round(float(stored[row][axis])) for axis in "xyz"]
    assert voxels_shown(page) == (support.datasets(group)["models/right/q"] <= 0.3).sum()


def test_shards_have_no_maps_until_they_are_merged(browser, maps, tmp_path):
    for share in range(2):
        searchlight(tmp_path, ORIENTATIONS["PIL"], "--shard", f"{share}/2").rename(tmp_path / str(share))
    page = browser.open(tmp_path / "0/report.html")
    assert "one share" in page.text("#attention") and not page.texts("figure")
    page.assert_clean()
    run("merge", tmp_path / "0", tmp_path / "1", "--out", tmp_path / "all")
    parts = "#findings, #result-1, .methods"
    whole = browser.open(maps / "report.html").texts(parts)
    assert browser.open(tmp_path / "all/report.html").texts(parts) == whole


def test_a_result_of_the_first_release_is_drawn(browser, tmp_path):
    with tarfile.open(support.ROOT / "tests/stored/0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path)
    old = tmp_path / "searchlight"
    run("report", old, "--out", old)
    page, (name,) = browser.open(old / "report.html"), support.summary(old)["models"]
    page.choose(".test", "uncorrected p")
    page.type(".alpha", 0.3)
    assert voxels_shown(page) == (support.datasets(old)[f"models/{name}/p"] <= 0.3).sum() > 0
    assert [row[0] for row in page.rows(VIEWER)] == [name]
    assert "permutations of the condition labels" in page.text(".methods")
    page.assert_clean()


def save_gifti(path, arrays, intents):
    nib.save(nib.GiftiImage(darrays=list(map(nib.gifti.GiftiDataArray, arrays, intents))), path)


def test_a_region_on_the_left_surface_is_in_the_view_marked_left(browser, tmp_path):
    random = np.random.default_rng(2)
    ball = random.normal(size=(400, 3))
    ball /= np.linalg.norm(ball, axis=1, keepdims=True)
    features = random.normal(size=(16, 3))
    for name, x in (("a", 40), ("b", -40)):  # The right hemisphere comes first.
        mesh = [np.float32(30 * ball + [x, 0, 0]), np.int32(ConvexHull(ball).simplices)]
        save_gifti(tmp_path / f"{name}.surf.gii", mesh, ["pointset", "triangle"])
        planted = (x < 0) & (ball[:, 0] < -0.85)
        values = random.normal(size=(16, 400)) + 3 * planted * (features @ random.normal(size=(3, 400)))
        save_gifti(tmp_path / f"{name}.func.gii", np.float32(values), ["none"] * 16)
    rows = "".join(f"s\tc{i}\t{{hemi}}.func.gii\t{i}\n" for i in range(16))
    (tmp_path / "study.tsv").write_text("subject\tcondition\tfile\tvolume\n" + rows)
    (tmp_path / "m.tsv").write_text("".join(f"c{i}\t{a}\t{b}\t{c}\n" for i, (a, b, c) in enumerate(features)))
    words = [
        "--study",
        "study.tsv",
        "--surface",
        "{hemi}.surf.gii",
        "--hemispheres",
        "a,b",
        "--model",
        "m=m.tsv",
    ]
    words += ["--model-distance", "euclidean", "--distance", "euclidean", "--shuffles", 199]
    run("searchlight", *words, "--out", "out", cwd=tmp_path)
    page = browser.open(tmp_path / "out/report.html")
    assert "800 discs of radius 9 mm along the cortical surface" in page.text(".methods")
    assert len(page.rows("#result-1 table")) == len(rows_of(tmp_path / "out/clusters.tsv")) > 0
    chart = page.on(".chart", "return node.getBBox().width + ' ' + node.getBBox().height").split()
    region = middle_of(coloured(decoded(page.on(".chart", "return node.href.baseVal")))) * np.float64(chart)
    notes = page.on(
        "svg",
        "return [...node.querySelectorAll('text')].map(t => [t.textContent, t.getBBox().x, t.getBBox().y])",
    )
    above = [note for note in notes if note[0].startswith(("Left", "Right")) and note[2] < region[1]]
    assert min(above, key=lambda note: np.hypot(*(note[1:] - region)))[0] == "Left, lateral"
    assert page.overlapping_text() == []
    page.assert_clean()
