"""The reports of encode, semantic-space, identify, smoothness and the regressor commands, in a browser."""

import json
import re
import shutil
from types import SimpleNamespace
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from scipy import sparse

from encoding_data import Study, haxby_table, write_table
from oracles import ridge
from support import datasets, run, summary

SUBJECTS = ["S01", "S02"]
EXPLORER = ".explorable"
HOSTILE = ["<script>alert(1)</script>", "say \"hi\" & 'bye'", "crème brûlée", "<!--", "]]>&amp;", "</svg>"]


def number(text):
    return float(text.replace("−", "-"))


def attributes(page, selector, name):
    nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
    return page.js(f"{nodes}.map(node => node.getAttribute({json.dumps(name)}))")


def markers(page, within):
    """The area and colour of each category's marker in one figure."""
    body = """return [...node.querySelectorAll('[data-node]')].map(m =>
      [+m.dataset.node, m.getAttribute('fill'),
      m.tagName === 'rect' ? m.getAttribute('width') ** 2 : Math.PI * m.getAttribute('r') ** 2])"""
    _, colours, areas = zip(*sorted(page.on(within, body)))
    return np.array(areas), np.array(colours)


def drawn(name):
    return f'[data-file="figures/{name}.svg"]'


def assert_graph_shows(page, within, values):
    areas, colours = markers(page, within)
    large = np.abs(values) > 0.05 * np.abs(values).max()
    np.testing.assert_allclose(
        (areas / areas.max())[large], np.abs(values[large]) / np.abs(values).max(), atol=0.03
    )
    np.testing.assert_array_equal(colours[large] == "#ca2026", values[large] > 0)


def assert_lists_extremes(page, names, values):
    for selector, extreme in ((".highest", values.max()), (".lowest", values.min())):
        cells = page.texts(f"{EXPLORER} {selector} span")
        shown = [number(cell) for cell in cells[1::2]]
        expected = [values[list(names).index(name)] for name in cells[::2]]
        np.testing.assert_allclose([shown[0], *shown], [extreme, *expected], atol=np.abs(values).max() / 100)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    root = tmp_path_factory.mktemp("huth")
    run("simulate", "huth2012", "--out", root / "data")
    mappers = [root / "data" / "mappers" / f"{name}_mappers.hdf" for name in SUBJECTS]
    for name, mapper in zip(SUBJECTS, mappers):
        config = ["--config", root / "data" / f"{name}.ini"]
        run("encode", *config, "--shuffles", 500, "--mapper", mapper, "--out", root / name)
    encodings = ["--encoding", *(root / name for name in SUBJECTS)]
    run("semantic-space", *encodings, "--mapper", *mappers, "--components", 8, "--out", root / "space")
    one = ["--encoding", root / "S01", "--space", root / "space"]
    run("identify", *one, "--components", "2,4,16", "--resamples", 2, "--out", root / "identify")
    run("smoothness", *one, "--mapper", mappers[0], "--out", root / "smoothness")
    truth = datasets(root / "data")
    links, names = truth["hierarchy/links"], truth["synsets"]
    parents = sparse.csr_matrix((np.ones(len(links)), links.T), (len(names),) * 2)
    return SimpleNamespace(root=root, names=names, entails=np.isfinite(sparse.csgraph.dijkstra(parents)))


@pytest.mark.parametrize("name", ["S01", "space", "identify", "smoothness"])
def test_each_report_is_clean_and_its_figures_are_files(study, browser, name):
    page = browser.open(study.root / name / "report.html")
    page.assert_clean()
    assert page.overlapping_text() == []
    assert "after Huth et al. 2012" in page.text(".methods") and "nan" not in page.text(".methods").split()
    files = attributes(page, ".drawing", "data-file")
    assert files and all(ElementTree.parse(study.root / name / file) for file in files)


def test_a_click_on_the_flat_map_shows_that_voxels_categories(study, browser):
    page, stored = browser.open(study.root / "S01" / "report.html"), datasets(study.root / "S01")
    assert f"voxel {np.nanargmax(stored['r'])}," in page.text(".place")
    for across, up in ((20, 19), (3, 31)):
        # A mapper's arrays are width x height, from the bottom up.
        voxel = 40 * across + up
        page.click(".view:not([hidden]) .chart", (across + 0.5) / 40, 1 - (up + 0.5) / 40)
        shown = re.fullmatch(r"voxel (\d+), r = (.*), p = (.*)", page.text(".place")).groups()
        assert list(map(number, shown)) == pytest.approx(
            [voxel, stored["r"][voxel], stored["p"][voxel]], rel=6e-3
        )
        responses = study.entails @ stored["weights"][voxel].mean(0)
        assert_lists_extremes(page, study.names, responses)
        assert_graph_shows(page, drawn("selectivity"), responses)
    page.type('[name="voxel"]', 1600)
    assert "does not hold voxel 1600" in page.text(".place") and page.texts(".extremes li") == []
    page.assert_clean()


def test_the_menus_choose_the_subject_the_map_and_the_region(study, browser):
    page, stored = browser.open(study.root / "space" / "report.html"), datasets(study.root / "space")
    page.choose(f'{EXPLORER} [name="subject"]', "S02")
    page.choose(f'{EXPLORER} [name="view"]', "PC1")
    assert attributes(page, f"{EXPLORER} .view:not([hidden]) .drawing", "data-file") == [
        "figures/s02-pc1.svg"
    ]
    page.type('[name="voxel"]', stored["subjects/S02/voxels"][17])
    assert_lists_extremes(
        page, study.names, study.entails @ stored["weights"][stored["subject_voxels"][0] + 17]
    )
    page.choose('[name="region"]', "S01:semantic")
    row = list(stored["responses/regions"]).index("S01:semantic")
    assert_graph_shows(page, drawn("selectivity"), stored["responses/values"][row])
    page.assert_clean()


def test_a_search_rings_the_category_and_gives_its_coordinates(study, browser):
    page, stored = browser.open(study.root / "space" / "report.html"), datasets(study.root / "space")
    category = list(study.names).index("person.n.01")
    page.type('[name="search"]', " Person")
    shown = re.findall(r"PC\d = ([^,;]+)", page.text(".found"))[:4]
    assert list(map(number, shown)) == pytest.approx(stored["categories/coordinates"][category], rel=6e-3)
    ring, marker = (
        page.box(f"{drawn('graph-colours')} {one}") for one in (".match", f'[data-node="{category}"]')
    )
    assert ring["left"] < marker["left"] < marker["right"] < ring["right"] and ring["width"] < 40
    page.type('[name="search"]', "<b>nothing")
    assert page.text(".found") == "No category has that name." and page.texts(".match") == []


def test_the_figures_of_the_space_hold_the_stored_values(study, browser):
    page, stored = browser.open(study.root / "space" / "report.html"), datasets(study.root / "space")
    assert_graph_shows(page, drawn("graph-pc1"), stored["categories/coordinates"][:, 0])
    colours = [list(bytes.fromhex(colour[1:])) for colour in markers(page, drawn("graph-colours"))[1]]
    np.testing.assert_allclose(colours, 255 * stored["categories/colours"], atol=0.51)
    for source in ("own", "group"):
        shares = [
            stored[f"subjects/{name}/share"][list(stored["sources"]).index(source)] for name in SUBJECTS
        ]
        np.testing.assert_allclose(
            list(map(float, page.texts(f"circle.{source}"))), 100 * np.ravel(shares), 1e-3
        )
        hollow = np.array(attributes(page, f"circle.{source}", "fill")) == "#ffffff"
        verdicts = [stored[f"subjects/{name}/{source}_significant"] for name in SUBJECTS]
        np.testing.assert_array_equal(hollow, np.ravel(verdicts))
    bars = [float(tip.split("%")[0]) for tip in page.texts(".hypothesis")]
    explained = 100 * stored["hypotheses/explained"].ravel()
    np.testing.assert_allclose(bars, explained[np.isfinite(explained)], atol=0.051)


def test_identification_and_smoothness_show_the_stored_values(study, browser):
    page, stored = browser.open(study.root / "identify" / "report.html"), datasets(study.root / "identify")
    shown = [float(tip.rstrip("%")) for tip in page.texts(".accuracy")]
    np.testing.assert_allclose(shown, 100 * stored["component_accuracy"].mean(1), atol=0.051)
    assert len(page.texts(".right")) - 1 == round(262 * summary(study.root / "identify")["accuracy"])
    page, stored = (
        browser.open(study.root / "smoothness" / "report.html"),
        datasets(study.root / "smoothness"),
    )
    for measure in ("correlation", "cosine"):
        np.testing.assert_allclose(
            list(map(float, page.texts(f".{measure}"))), stored[f"{measure}/observed"], 1e-3
        )
        hollow = np.flatnonzero(np.array(attributes(page, f".{measure}", "fill")) == "#ffffff") + 1
        assert list(hollow) == summary(study.root / "smoothness")[measure]["significant_distances"]


def test_results_without_what_0_1_0_did_not_store_are_drawn(study, browser, tmp_path):
    newer = {
        "S01": ["penalty_scores", "penalties", "chart", "categories"],
        "space": [f"subjects/{name}/{item}" for name in SUBJECTS for item in ("chart", "r", "p", "q")],
    }
    for name, items in newer.items():
        (tmp_path / name).mkdir()
        with h5py.File(shutil.copy(study.root / name / "result.h5", tmp_path / name), "r+") as file:
            for item in items:
                del file[item]
    run("report", tmp_path / "S01", tmp_path / "space", "--out", tmp_path / "both")
    page = browser.open(tmp_path / "both" / "report.html")
    page.assert_clean()
    assert page.text("main").count("There is no map") == 2 and len(page.texts(".highest")) == 2


@pytest.mark.parametrize("per", ["voxel", "all"])
def test_penalty_curves_agree_with_numpy_and_concerns_are_raised(browser, tmp_path, per):
    study = Study([60, 60, 60], 6, 30)
    x, _, y, _ = study.prepared()
    study.responses[:, 4] = 1
    options = ["--penalties", "1e3:1e6:4", "--penalty-per", per, "--score", "r", "--shuffles", 500]
    run("encode", *study.save(tmp_path), *options, "--out", tmp_path / "out")
    y = np.delete(y, 4, 1)
    _, expected = ridge.fold_scores(x, y, study.onsets, np.logspace(3, 6, 4))
    scores = datasets(tmp_path / "out")["penalty_scores"]
    np.testing.assert_allclose(np.delete(scores, 4, 0), expected.T, atol=2e-3)
    page = browser.open(tmp_path / "out" / "report.html")
    np.testing.assert_allclose(list(map(number, page.texts("circle.all"))), expected.mean(1), atol=2e-3)
    assert "1 of 30 voxels are constant" in page.text("#attention") and "Widen" in page.text("#attention")
    assert ("One penalty for all voxels" in page.text(".methods")) == (per == "all")


def test_hostile_names_stay_text(browser, tmp_path):
    options = Study([80, 80], len(HOSTILE), 40).save(tmp_path)
    (tmp_path / "names.txt").write_text("\n".join(HOSTILE), encoding="utf-8")
    subject = tmp_path / "<img src=x>"
    run("encode", *options, "--feature-names", f"words={tmp_path}/names.txt", "--out", subject)
    rules = write_table(tmp_path / "rules.tsv", [{"dimension": "<i>é", "category": HOSTILE[2], "value": 1}])
    run("semantic-space", "--encoding", subject, "--hypotheses", rules, "--out", tmp_path / "space")
    for folder in (subject, tmp_path / "space"):
        page = browser.open(folder / "report.html")
        assert set(page.texts(".extremes span")[::2]) == set(HOSTILE)
        page.type(f'{EXPLORER} [name="search"]', "<script>")
        assert page.text(f"{EXPLORER} .found").startswith(HOSTILE[0] + ": ")
        assert page.texts("img, i") == []
        page.assert_clean()
        assert all(ElementTree.parse(file) for file in (folder / "figures").glob("*.svg"))
    assert {*HOSTILE, "<i>é", subject.name} <= set(page.texts("svg text"))


def test_real_runs_are_drawn_by_estimate_and_encode(browser, tmp_path):
    table = ["--runs-table", haxby_table(tmp_path), "--tr", 2.5]
    run("estimate", *table, "--high-pass-seconds", 100, "--out", tmp_path / "estimate")
    page = browser.open(tmp_path / "estimate" / "report.html")
    page.assert_clean()
    assert {"face", "house"} <= set(page.texts("svg text")) and "at least 100 s" in page.text(".methods")
    run("encode", *table, "--out", tmp_path / "encode")
    page = browser.open(tmp_path / "encode" / "report.html")
    page.assert_clean()
    assert "cv_r is inflated" in page.text("#attention") and page.overlapping_text() == []


def test_the_regressor_models_show_their_features(study, browser, tmp_path):
    labels, film = (study.root / "data" / name for name in ("labels/run01.tsv", "video/run01.npy"))
    run("wordnet-model", "--labels", labels, "--tr", 2, "--out", tmp_path / "wordnet")
    page = browser.open(tmp_path / "wordnet" / "report.html")
    assert_graph_shows(page, drawn("categories"), datasets(tmp_path / "wordnet")["features"].mean(0))
    page.assert_clean()
    np.save(tmp_path / "film.npy", np.load(film)[:150])
    run(
        "motion-model", "--video", tmp_path / "film.npy", "--fps", 15, "--tr", 2, "--out", tmp_path / "motion"
    )
    page = browser.open(tmp_path / "motion" / "report.html")
    page.assert_clean()
    assert "150 frames" in page.text(".methods") and "Mean log amplitude" in page.texts("svg text")
