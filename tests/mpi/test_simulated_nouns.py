"""The region analysis and the decoding of Anderson et al., on the simulated study and across ranks."""

import nibabel as nib
import numpy as np
import pytest

import support
from oracles.rsa_data import column, planted_pair, rows_of, write_rdm
from support import run


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nouns")
    run("simulate", "anderson2015", "--out", folder / "study")
    return folder / "study"


def rsa_words(study):
    return [
        "rsa",
        "--study",
        study / "study.tsv",
        "--model",
        f"image={study}/image.tsv",
        f"text={study}/text.tsv",
        "--atlas",
        study / "atlas.nii.gz",
        "--atlas-labels",
        study / "atlas_labels.tsv",
        "--preset",
        "anderson2015",
        "--difference-test",
        "bootstrap",
        "--stable-voxels",
        "100,400",
        "--shuffles",
        500,
        "--bootstraps",
        400,
    ]


@pytest.fixture(scope="module")
def regions(study):
    run(*rsa_words(study), "--out", study.parent / "rsa")
    return study.parent / "rsa"


def test_the_study_is_as_described(study):
    assert support.summary(study)["simulated"]
    assert len(rows_of(study / "study.tsv")) == 11 * 51 * 6
    assert len({row["class"] for row in rows_of(study / "classes.tsv")}) == 11
    image = nib.load(study / "s01/run1.nii.gz")
    assert image.header.get_zooms()[:3] == (3, 3, 6)
    values = image.get_fdata()
    both = (values[1:] != 0) & (values[:-1] != 0)
    # Neighbours of (1, 2, 1) smoothing correlate 4 / 6.
    assert np.corrcoef(values[1:][both], values[:-1][both])[0, 1] == pytest.approx(2 / 3, abs=0.02)


def test_each_region_shows_its_planted_model(regions):
    rows = rows_of(regions / "hypotheses.tsv", level="item", evidence="group")
    assert [row["outcome"] for row in rows if ">" in row["prediction"]] == ["supported"] * 24
    assert (
        column(regions / "group.tsv", "q", level="item", region="LITG", analysis="plain", model="text") < 0.05
    ).all()
    for model in ("image", "text"):
        unplanted = [
            column(regions / "group.tsv", "rho", level="item", region=name, analysis="plain", model=model)
            for name in ("LPG", "RSMG", "LSTG", "RDMFC")
        ]
        assert np.abs(unplanted).max() < 0.12
    assert (column(regions / "hemispheres.tsv", "rho", level="item") > 0.6).all()


def test_equation_1_decodes_the_classes_and_swapping_the_models_does_not(regions, tmp_path):
    run("decode", "--rsa", regions, "--preset", "anderson2015", "--out", tmp_path)
    summary = support.summary(tmp_path)
    assert (summary["correct"], summary["total"], summary["voxels"]) == (10, 10, "400")
    assert summary["proven_optimal"]
    assert summary["controls"]["swapped"]["p"] > 0.05


def test_the_words_are_decoded_with_models_given_again(study, regions, tmp_path):
    run(
        "decode",
        "--rsa",
        regions,
        "--model",
        f"a={study}/image.tsv",
        f"b={study}/text.tsv",
        "--pair",
        "LVTC:a",
        "LMOG:a",
        "LMTG:b",
        "LIFG:b",
        "--starts",
        10,
        "--null-searches",
        0,
        "--out",
        tmp_path,
    )
    assert support.summary(tmp_path)["correct"] == support.summary(tmp_path)["class_correct"] == 51


def test_rsa_is_the_same_after_a_kill_and_on_three_ranks(study, regions, tmp_path):
    support.kill_during("bootstrap", *rsa_words(study), out=tmp_path, ranks=2)
    run(*rsa_words(study), "--out", tmp_path, ranks=3)
    assert support.blocks_reused(tmp_path, "shuffles") > 0
    support.assert_identical(regions, tmp_path)
    for table in regions.glob("*.tsv"):
        assert (tmp_path / table.name).read_text() == table.read_text()


def test_a_proof_is_the_same_on_any_number_of_ranks(tmp_path):
    brain, model = planted_pair(np.random.default_rng(1), 13, 0.2)
    words = [
        "decode",
        "--brain-rdm",
        f"x={write_rdm(tmp_path / 'x.tsv', brain)}",
        "--model-rdm",
        f"m={write_rdm(tmp_path / 'm.tsv', model)}",
    ]
    run(*words, "--out", tmp_path / "one")
    run(*words, "--out", tmp_path / "three", ranks=3)
    support.assert_identical(tmp_path / "one", tmp_path / "three")
