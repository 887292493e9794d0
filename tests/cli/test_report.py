"""The reports of rsa, decode and image-model in a browser, and what a fault in drawing leaves."""

import base64
import csv
import io
import os
import re
import shlex
import shutil
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import squareform
from scipy.stats import spearmanr

import small_jobs
import support
from support import run

CONDITIONS = [
    "<script>alert(1)</script>",
    "say \"hi\" & 'bye'",
    "crème brûlée",
    "<!--",
    "猫",
    "]]>&amp;",
    "g",
    "h",
]
MODELS = ["<img src>", "l'été"]
CLASSES = ["<b>", "</svg>", "<b>", "</svg>", "ñ", "ñ", "d", "d"]


def write_table(path, rows):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter="\t").writerows(rows)
    return path


def write_patterns(path, labels, values):
    return write_table(path, [[label, *row] for label, row in zip(labels, values)])


def numbers(cells):
    return [float(cell.replace("−", "-")) for cell in cells]


def picture(page, selector):
    source = page.on(selector, "return node.href.baseVal")
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(source.split(",")[1]))).convert("RGB"), float)


def rsa_words(folder, labels=CONDITIONS, classes=CLASSES):
    random = np.random.default_rng(3)
    features = random.normal(size=(2, len(labels), 30))
    words = ["rsa", "--shuffles", 200, "--bootstraps", 100]
    for i, name in enumerate(MODELS):
        words += ["--model", f"{name}={write_patterns(folder / f'model{i}.tsv', labels, features[i])}"]
    for subject in range(6):
        brain = features[0] + 0.5 * random.normal(size=features[0].shape)
        words += ["--patterns", f"s{subject}={write_patterns(folder / f's{subject}.tsv', labels, brain)}"]
    return [
        *words,
        "--classes",
        write_table(folder / "classes.tsv", [["condition", "class"], *zip(labels, classes)]),
    ]


@pytest.fixture(scope="module")
def regions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    run(*rsa_words(folder), "--out", folder / "it's <rsa>")
    return folder / "it's <rsa>"


@pytest.fixture(scope="module")
def decoding(regions):
    run("decode", "--rsa", regions, "--pair", f"all:{MODELS[1]}", "--out", regions.parent / "decode")
    return regions.parent / "decode"


def test_findings_come_first_and_methods_last(browser, regions):
    page = browser.open(regions / "report.html")
    assert page.texts("h2") == ["Findings", "Needs attention", "Figures", "Methods"]
    assert f"The model {MODELS[0]} fits the brain" in page.text("#findings")
    assert f"The model {MODELS[1]} does not significantly fit" in page.text("#findings")
    assert "(bootstrap): no model fits significantly better" in page.text("#findings")
    assert f"(t-test): {MODELS[0]} fits better than {MODELS[1]}." in page.text("#findings")
    assert "best in" not in page.text("#findings")
    for phrase in ("8 conditions", "6 subjects", "200 permutations", "all 24 of their orders", "Spearman"):
        assert phrase in page.text(".methods")
    page.assert_clean()


def test_the_methods_follow_the_settings(browser, tmp_path):
    changes = ["--comparison", "tau-a", "--distance", "euclidean", "--difference-test", "t2", "--alpha", 0.01]
    run(*rsa_words(tmp_path), *changes, "--out", tmp_path / "out")
    page = browser.open(tmp_path / "out/report.html")
    for phrase in ("Kendall's τa", "squared Euclidean", "Steiger", "held at 0.01"):
        assert phrase in page.text(".methods")
    assert "Spearman" not in page.text(".methods")
    assert "T2" in page.text("#attention")


def assert_made_again(page, result, again):
    program, *words, folder = shlex.split(page.text(".command"))
    assert (program, folder) == ("semcortex", "DIR")
    run(*words, again, "--no-report")
    support.assert_identical(result, again)


def test_the_command_makes_the_result_again(browser, regions, tmp_path):
    assert_made_again(browser.open(regions / "report.html"), regions, tmp_path)


def test_so_it_does_with_a_preset_and_given_matrices(browser, regions, tmp_path):
    words = ["rsa", "--brain-rdm", f"s={regions}/rdms/item_subjects.h5", "--preset", "anderson2015"]
    words += ["--model", f"m={regions.parent}/model0.tsv", "--word-length=false", "--shuffles", 99]
    run(*words, "--classes", regions.parent / "classes.tsv", "--out", tmp_path / "first")
    assert_made_again(browser.open(tmp_path / "first/report.html"), tmp_path / "first", tmp_path / "again")


def test_names_stay_text(browser, regions, decoding, tmp_path):
    run("report", regions, decoding, "--out", tmp_path)
    page = browser.open(tmp_path / "report.html")
    assert set(CONDITIONS + MODELS + CLASSES) <= set(page.texts("svg text"))
    assert page.texts("#findings h3") == ["it's <rsa> (rsa)", "decode"]
    assert page.js("document.querySelectorAll('img, b, script:not([type])').length") == 1
    assert page.overlapping_text() == []
    page.assert_clean()
    saved = [ElementTree.parse(file) for file in (tmp_path / "figures").glob("*.svg")]
    assert set(CONDITIONS) <= {node.text for tree in saved for node in tree.iter()}
    assert len(saved) == sum(len(list(out.glob("figures/*.svg"))) for out in (regions, decoding))


def test_the_table_holds_the_stored_values(browser, regions):
    rows = browser.open(regions / "report.html").rows("#result-1 table")
    stored = support.datasets(regions)
    assert [(row[0], row[3]) for row in rows] == [(level, m) for level in ("item", "class") for m in MODELS]
    for row in rows:
        at = {
            name: stored[f"{row[0]}/{name}"][0, 0, MODELS.index(row[3])]
            for name in ("rho", "interval", "p", "q")
        }
        np.testing.assert_allclose(numbers(row[4:7]), [at["rho"], *at["interval"]], atol=5.1e-4)
        np.testing.assert_allclose(numbers(row[7:9]), [at["p"], at["q"]], rtol=0.051)


def test_bars_end_at_their_values_on_the_axis(browser, regions):
    page = browser.open(regions / "report.html")
    ticks = page.on(
        "svg",
        "return [...node.querySelectorAll(':scope > text')].map(t => [t.textContent, +t.getAttribute('x')])",
    )
    values, places = zip(
        *[(numbers([text])[0], x) for text, x in ticks if text[-1].isdigit() and len(text) < 6]
    )
    slope, zero = np.polyfit(values, places, 1)
    sides = "bar => [bar.x.baseVal.value, bar.width.baseVal.value]"
    bars = page.on("svg", f"return [...node.querySelectorAll('rect:has(title)')].map({sides})")
    drawn = [(2 * x + width - 2 * zero) / slope for x, width in bars]
    np.testing.assert_allclose(drawn, support.datasets(regions)["item/rho"][0, 0], atol=1e-3)


@pytest.mark.parametrize("choice", ["Brain", f"Model: {MODELS[1]}"])
def test_a_matrix_shows_the_stored_values(browser, regions, choice):
    stored = support.datasets(regions)
    square = squareform(
        stored["item/group_rdms"][0, 0] if choice == "Brain" else stored["item/model_rdms"][1]
    )
    page, viewer = browser.open(regions / "report.html"), "[data-widget=matrices]"
    if choice != "Brain":
        page.choose(f"{viewer} select", choice)
    shown = page.texts(f"{viewer} svg > text")[:8]
    order = [list(stored["item/conditions"]).index(name) for name in shown]
    page.point(f"{viewer} .cells", across=5.5 / 8, down=2.5 / 8)
    names, value = page.text(f"{viewer} .readout").rsplit(": ", 1)
    assert names == f"{shown[2]} and {shown[5]}"
    assert float(value) == pytest.approx(square[order[2], order[5]], rel=1e-3)
    # Viridis grows greener all the way.
    green = picture(page, f"{viewer} .cells")[:, :, 1]
    cells = green[:: len(green) // 8, :: len(green) // 8]
    pairs = np.triu_indices(8, 1)
    assert spearmanr(cells[pairs], square[np.ix_(order, order)][pairs]).statistic == pytest.approx(1)
    page.assert_clean()


def test_a_null_distribution_is_marked_with_the_stored_fit(browser, regions):
    page, stored = browser.open(regions / "report.html"), support.datasets(regions)
    marks = [text for text in page.texts("[data-file$='nulls-item.svg'] text") if text.startswith("Observed")]
    shown = np.array([numbers(re.findall(r"−?[\d.]+", text)) for text in marks])
    np.testing.assert_allclose(shown[:, 0], stored["item/rho"][0, 0], atol=5.1e-4)
    np.testing.assert_allclose(shown[:, 1], stored["item/p"][0, 0], rtol=0.051)


def test_a_figure_can_be_saved_from_the_page(browser, regions):
    page = browser.open(regions / "report.html")
    saved = """new Promise(done => {
      URL.createObjectURL = blob => (window.blob = blob, '#');
      HTMLAnchorElement.prototype.click = function () { done([this.download, blob.type, blob.size]); };
      document.querySelectorAll('.save button')[%d].click();
    })"""
    for button, (ending, kind) in enumerate([("svg", "image/svg+xml"), ("png", "image/png")]):
        name, found, size = page.js(saved % button)
        assert (name, found) == (f"fits-item-level-all-voxels.{ending}", kind) and size > 2000
    page.assert_clean()


def test_a_menu_shows_one_figure_at_a_time(browser, regions):
    page = browser.open(regions / "report.html")
    visible = (
        "return [...node.querySelectorAll('.drawing')].filter(d => d.offsetWidth).map(d => d.dataset.file)"
    )
    assert page.on(".choices", visible) == ["figures/fits-item-level-all-voxels.svg"]
    page.choose(".choices select", "class level, all voxels")
    assert page.on(".choices", visible) == ["figures/fits-class-level-all-voxels.svg"]


def test_the_assignment_is_the_stored_one(browser, decoding):
    page, stored = browser.open(decoding / "report.html"), support.datasets(decoding)
    decoded = dict(zip(stored["conditions"], stored["conditions"][stored["decoded"][0]]))
    assert any(truth != given for truth, given in decoded.items())
    assert {row[0]: row[1] for row in page.rows("#result-1 table")} == decoded
    shown, colourful = page.texts("svg > text")[:8], np.ptp(picture(page, ".cells"), axis=2)
    marks = colourful[:: len(colourful) // 8, :: len(colourful) // 8].argmax(axis=1)
    assert [shown[mark] for mark in marks] == [decoded[name] for name in shown]


def test_no_text_overlaps_at_92_conditions(browser, tmp_path):
    labels = [f"{'Wide name ' * (i % 5)}{i}" for i in range(92)]
    run(*rsa_words(tmp_path, labels, [f"class {int(i**0.6)}" for i in range(92)]), "--out", tmp_path / "out")
    page = browser.open(tmp_path / "out/report.html")
    assert page.texts("svg text").count("90") == 2  # No label is thinned out.
    assert f"(bootstrap): {MODELS[0]} fits better than {MODELS[1]}." in page.text("#findings")
    assert "only classes of like size" in page.text(".methods")
    assert page.overlapping_text() == []
    page.on("[data-widget=matrices] svg", "node.append(node.querySelector('text').cloneNode(true))")
    assert len(page.overlapping_text()) == 1


def test_the_image_model_shows_its_thumbnails(browser, tmp_path):
    random = np.random.default_rng(0)
    for name in ("<i>", "é", "c"):
        (tmp_path / "images" / name).mkdir(parents=True)
        for i in range(3):
            blocks = Image.fromarray(random.integers(0, 256, (8, 8, 3), np.uint8))
            blocks.resize((80, 80), Image.BILINEAR).save(tmp_path / "images" / name / f"{i}.png")
    training = ["--codebook-size", 8, "--training-descriptors", 200]
    run("image-model", "--images", tmp_path / "images", *training, "--out", tmp_path / "out")
    page, stored = browser.open(tmp_path / "out/report.html"), support.datasets(tmp_path / "out")
    for figure, place, view in [
        ("features", 1, "features"),
        ("typical", 1, "most_typical"),
        ("typical", 2, "least_typical"),
    ]:
        shown = picture(page, f"[data-file^='figures/{figure}'] g:nth-of-type(2) image:nth-of-type({place})")
        halved = stored[f"views/{view}"][1].reshape(128, 2, 128, 2, 3).mean(axis=(1, 3))
        np.testing.assert_allclose(shown, halved, atol=1)
    assert "8 codewords" in page.text(".methods") and "<i>" in page.texts("svg text")
    assert page.overlapping_text() == []
    page.assert_clean()


def test_a_kill_while_drawing_costs_only_the_report(regions, tmp_path):
    words, out = rsa_words(tmp_path), tmp_path / "out"
    out.mkdir()
    os.mkfifo(out / "report.html.draft")  # Writing to it waits for ever.
    process = support.start(*words, "--out", out)
    while not process.stdout.readline().startswith("The result is in"):
        assert process.poll() is None
    support.kill(process)
    support.assert_identical(regions, out)
    assert not (out / "report.html").exists()
    (out / "report.html.draft").unlink()
    assert "already holds" in run(*words, "--out", out).stdout
    assert (out / "report.html").exists() and list(out.glob("figures/*.svg"))


@pytest.mark.parametrize("name", ["report.html", "figures", "figures/fits-item-level-all-voxels.svg"])
def test_a_file_in_the_way_is_kept_and_so_is_the_result(regions, tmp_path, name):
    mine = tmp_path / "out" / name
    mine.parent.mkdir(parents=True)
    mine.write_text("mine")
    assert "has no report" in run(*rsa_words(tmp_path), "--out", tmp_path / "out").stderr
    support.assert_identical(regions, tmp_path / "out")
    assert mine.read_text() == "mine"


def test_a_report_never_outlives_its_result(tmp_path):
    words, out = rsa_words(tmp_path), tmp_path / "out"
    run(*words, "--out", out)
    shutil.copy(next(out.glob("figures/*.svg")), out / "figures/kept.svg")
    run(*words, "--seed", 2, "--force", "--no-report", "--out", out)
    assert not (out / "report.html").exists()
    assert [file.name for file in out.glob("figures/*")] == ["kept.svg"]
    before = (out / "result.h5").read_bytes()
    run("report", out, "--out", out, ranks=2)
    assert "random seed 2" in (out / "report.html").read_text()
    assert (out / "result.h5").read_bytes() == before


def test_a_figure_that_fails_leaves_the_rest(browser, regions, decoding, tmp_path):
    shutil.copytree(regions, tmp_path / "damaged")
    with h5py.File(tmp_path / "damaged/result.h5", "r+") as file:
        del file["item/rho"]
    assert "item/rho" in run("report", tmp_path / "damaged", decoding, "--out", tmp_path).stderr
    page = browser.open(tmp_path / "report.html")
    assert "could not be drawn" in page.text("#attention")
    assert "200 permutations" in page.text(".methods") and page.texts("#result-2 figure")


def test_a_folder_without_a_result_is_refused(regions, tmp_path):
    message = support.refusal("report", regions, tmp_path / "nothing", "--out", tmp_path / "out")
    assert "nothing" in message and "result.h5" in message
    assert not (tmp_path / "out").exists()


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    return small_jobs.SmallJobs(tmp_path_factory.mktemp("jobs"))


@pytest.mark.parametrize("name", small_jobs.NAMES)
def test_every_command_has_a_clean_page_that_makes_it_again(browser, jobs, tmp_path, name):
    run(*jobs.words(name), "--out", tmp_path / "first")
    page = browser.open(tmp_path / "first/report.html")
    assert not page.text(".methods").startswith("The software was")
    assert page.overlapping_text() == []
    page.assert_clean()
    assert_made_again(page, tmp_path / "first", tmp_path / "again")
