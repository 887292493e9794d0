"""Studies, masks and models as people save them, read through `semcortex rsa`."""

import nibabel as nib
import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import support
from oracles.rsa_data import (
    AFFINE,
    labels_for,
    write_features,
    write_image,
    write_rdm,
    write_rows,
    write_study,
)

WORDS = labels_for(11)
FEATURES = np.random.default_rng(1).normal(size=(11, 5))
MODEL = pdist(FEATURES, "correlation")


class Case:
    """One subject and two runs, with files that a test may replace."""

    def __init__(self, folder):
        self.folder = folder
        self.volumes = np.random.default_rng(2).normal(size=(2, 11, 5, 4, 3)).astype("f")
        self.inside = np.indices((5, 4, 3))[0] < 3
        self.study = write_study(folder, [self.volumes])
        self.mask = write_image(folder / "mask.nii", self.inside)
        self.model = ["--model", f"m={write_features(folder / 'model.tsv', FEATURES)}"]

    def words(self, options):
        quick = ["--shuffles", 20, "--bootstraps", 0, "--force", "--out", self.folder / "out"]
        return ["rsa", "--study", self.study, "--mask", self.mask, *self.model, *options, *quick]

    def result(self, *options):
        support.run(*self.words(options))
        return support.datasets(self.folder / "out")

    def error(self, *options):
        return support.refusal(*self.words(options))

    def check_brain(self):
        expected = pdist(self.volumes[..., self.inside].mean(0), "correlation")
        np.testing.assert_allclose(self.result()["item/rdms"].ravel(), expected, atol=1e-6)

    def rows(self):
        return [line.split("\t") for line in self.study.read_text().splitlines()]


@pytest.fixture
def case(tmp_path):
    return Case(tmp_path)


def test_the_order_of_rows_changes_nothing(case):
    before = case.result()
    header, *rows = case.rows()
    write_rows(case.study, [header, *rows[::-1]])
    write_features(case.folder / "model.tsv", FEATURES[::-1], WORDS[::-1])
    after = case.result()
    assert after["item/conditions"].tolist() == WORDS
    for name, values in before.items():
        np.testing.assert_array_equal(after[name], values)


def test_unusable_voxels_are_left_out_and_the_outside_is_ignored(case):
    case.volumes[1, 4, 0, 0, 0] = np.nan
    case.volumes[0, 2, 1, 0, 0] = np.inf
    case.volumes[..., 2, 0, 0] = 7
    case.volumes[..., 4, :, :] = 1e30
    case.inside[:, 0, 0] = False
    write_study(case.folder, [case.volumes])
    case.check_brain()
    assert support.datasets(case.folder / "out")["region_voxels"] == 33
    assert support.summary(case.folder / "out")["voxels_left_out"] == 3


@pytest.mark.parametrize("value", [0, np.nan])
def test_a_blank_volume_is_named(case, value):
    case.volumes[1, 9] = value
    write_study(case.folder, [case.volumes])
    assert "subject s1, run 2, condition w10" in case.error()


def test_images_are_matched_through_their_affines(case):
    flipped = AFFINE.copy()
    flipped[0] = [-3, 0, 0, 1e-5]
    write_image(case.folder / "s1_2.nii", np.moveaxis(case.volumes[1], 0, -1)[::-1], flipped)
    case.check_brain()
    flipped[0, 3] = 1.5
    write_image(case.folder / "s1_2.nii", np.moveaxis(case.volumes[1], 0, -1), flipped)
    message = case.error("--check")
    assert "s1_2.nii" in message and "mask:" in message and "image:" in message


def test_single_volumes_without_run_or_volume_columns_are_averaged(case):
    rows = [["Subject", "Condition", "File"]]
    for run, word in np.ndindex(2, 11):
        nib.save(nib.Nifti1Pair(case.volumes[run, word], AFFINE), case.folder / f"beta_{run}_{word}.img")
        rows.append(["s1", WORDS[word], f"beta_{run}_{word}.img"])
    write_rows(case.study, rows)
    case.check_brain()


def test_more_conditions_than_are_summed_at_once(tmp_path):
    rng = np.random.default_rng(3)
    volumes = rng.normal(size=(1, 3, 150, 5, 4, 3))
    write_study(tmp_path, volumes)
    write_image(tmp_path / "mask.nii", np.ones((5, 4, 3)))
    write_features(tmp_path / "m.tsv", rng.normal(size=(150, 4)))
    words = "rsa --study study.tsv --mask mask.nii --model m=m.tsv --shuffles 10 --bootstraps 0 --no-report"
    support.run(*words.split(), "--out", "out", cwd=tmp_path)
    expected = pdist(volumes[0].mean(0).reshape(150, -1), "correlation")
    np.testing.assert_allclose(support.datasets(tmp_path / "out")["item/rdms"].ravel(), expected, atol=1e-6)


def test_faults_of_a_study_table_are_named(case):
    header, *rows = case.rows()
    for table, cause in [
        ([header, *rows[:-1], [*rows[-1][:4], 11]], "line 23: there is no volume 11"),
        ([row[:4] for row in [header, *rows]], "has 11 volumes"),
        ([header, *rows, rows[0]], "listed twice"),
        ([header, *rows, ["s2", *rows[0][1:]]], "subject s2 lacks w2"),
        ([header, [*rows[0][:3], "gone.nii", 0]], "gone.nii"),
        ([header], "no volumes"),
    ]:
        write_rows(case.study, table)
        assert cause in case.error()
    write_rows(case.study, [header, *rows[:-1]])
    assert "lacks w11 in run 2" in case.error("--distance", "crossnobis")


def test_conditions_must_match_unless_they_are_chosen(case):
    write_features(case.folder / "model.tsv", FEATURES, [*WORDS[:10], "other"])
    message = case.error()
    assert "w11" in message and "other" in message and "--conditions" in message
    chosen = write_rows(case.folder / "chosen.txt", [["w7"], ["w2"], ["w10"], ["w1"]])
    found = case.result("--conditions", chosen)
    np.testing.assert_allclose(found["item/model_rdms"][0], pdist(FEATURES[[6, 1, 9, 0]], "correlation"))
    patterns = case.volumes[..., case.inside].mean(0)[[6, 1, 9, 0]]
    np.testing.assert_allclose(found["item/rdms"].ravel(), pdist(patterns, "correlation"), atol=1e-6)


def test_every_form_of_a_model_gives_the_same_rdm(case):
    square = squareform(MODEL)
    np.save(case.folder / "triangle.npy", MODEL)
    write_rdm(case.folder / "similar.tsv", 1 - square)
    write_rows(
        case.folder / "turned.tsv", [["", *WORDS[::-1]], *([w, *row[::-1]] for w, row in zip(WORDS, square))]
    )
    write_rows(case.folder / "header.tsv", [WORDS[::-1], *square[::-1, ::-1]])
    case.model = [
        "--model-rdm",
        *(f"{name}={case.folder / name}" for name in ("triangle.npy", "turned.tsv", "header.tsv")),
    ]
    assert "--conditions" in case.error()
    listed = write_rows(case.folder / "words.txt", [[word] for word in WORDS])
    found = case.result("--conditions", listed, "--model-similarity", f"s={case.folder}/similar.tsv")
    np.testing.assert_allclose(found["item/model_rdms"], [MODEL] * 4, atol=1e-12)


def test_faults_of_a_model_are_named(case):
    def error(option, write, *content):
        case.model = [option, f"m={write(case.folder / 'bad.tsv', *content)}"]
        message = case.error()
        assert "bad.tsv" in message
        return message

    third = np.arange(11)[:, None] == 2
    assert "w1 is repeated" in error("--model", write_features, FEATURES, ["w1", *WORDS[:10]])
    assert "w3 has a missing" in error("--model", write_features, np.where(third, np.nan, FEATURES))
    assert "every feature of w3" in error("--model", write_features, np.where(third, 1, FEATURES))
    assert "Transpose" in error("--model", write_rows, [WORDS, *FEATURES.T])
    assert "--model-similarity" in error("--model-rdm", write_rdm, 1 - squareform(MODEL))
    assert "--model-rdm" in error("--model-similarity", write_rdm, MODEL)
    assert "not symmetric" in error("--model-rdm", write_rdm, np.triu(squareform(MODEL)))
    assert "equally far apart" in error("--model-rdm", write_rdm, np.ones(55))
    assert "square" in error("--model-rdm", write_features, FEATURES)


def test_a_class_table_must_place_each_condition_once(case):
    rows = [["condition", "class"], *([word, f"c{i % 3}"] for i, word in enumerate(WORDS))]
    assert '"C1" and "c1"' in case.error(
        "--classes", write_rows(case.folder / "c.tsv", [*rows[:-1], ["w11", "C1"]])
    )
    assert "no row for w11" in case.error("--classes", write_rows(case.folder / "c.tsv", rows[:-1]))
    assert "another class" in case.error(
        "--classes", write_rows(case.folder / "c.tsv", [*rows, ["w1", "c2"]])
    )
    found = case.result("--classes", write_rows(case.folder / "c.tsv", [*rows[:-1], ["w11", "n/a"]]))
    assert found["item/class"].tolist() == [0, 1, 2] * 3 + [0, -1]


def write_gifti(path, maps):
    arrays = [nib.gifti.GiftiDataArray(np.float32(values)) for values in maps]
    nib.save(nib.GiftiImage(darrays=arrays), path)
    return path


def test_values_on_a_surface_are_read_as_volumes_are(case):
    for run in range(2):
        write_gifti(case.folder / f"s1_{run + 1}.gii", case.volumes[run].reshape(11, -1))
    case.study.write_text(case.study.read_text().replace(".nii", ".gii"))
    case.mask = write_gifti(case.folder / "mask.gii", [case.inside.ravel()])
    case.check_brain()
    write_gifti(case.mask, [case.inside.ravel()[:50]])
    assert "one has 50 vertices and the other 60" in case.error()
