"""image-model against VLFeat, brute force, scikit-learn and NumPy, and on real photographs."""

import numpy as np
import pytest
from PIL import Image
from scipy.special import logsumexp, softmax
from scipy.stats import norm

from oracles import vlfeat_phow
from pictures import CONCEPTS, concept_folders, split_half_ranks, split_halves, striped
from support import data, datasets, refusal, run, summary

needs_vlfeat = pytest.mark.skipif(not vlfeat_phow.LIBRARY, reason="VLFeat is not installed")
SMALL = ("--codebook-size", 40, "--training-descriptors", 3000, "--iterations", 3)
SAVE_ALL = ("--save-descriptors", "--save-image-vectors")


def model(out, *words):
    run("image-model", *words, "--out", out)
    return datasets(out)


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    root = concept_folders(tmp_path_factory.mktemp("images"))
    striped(2, 99).save(root / "ant" / "3.png")  # A cow among the ants.
    return root


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("counts")


@pytest.fixture(scope="module")
def result(images, out):
    return model(out, "--images", images, *SMALL, *SAVE_ALL, "--dimensions", 2, "--show-images", "bee/1.png")


def patches_of(result, image):
    rows = slice(*result["images/first_patch"][image : image + 2])
    kept = result["patches/words"][rows] >= 0
    return (result[f"patches/{name}"][rows][kept] for name in ("sites", "descriptors", "words"))


def positive_pmi(sums):
    with np.errstate(divide="ignore", invalid="ignore"):
        pmi = np.log2(sums * sums.sum() / np.outer(sums.sum(1), sums.sum(0)))
    return np.where(pmi > 0, pmi, 0)


def assert_like_vlfeat(file, result, image):
    sites, expected, contrast = vlfeat_phow.phow(np.asarray(Image.open(file).convert("RGB")))
    our_sites, descriptors, _ = patches_of(result, image)
    np.testing.assert_array_equal(our_sites, sites)
    # In a channel that is nearly flat, VLFeat's descriptor is mostly its own rounding error.
    differences = np.abs(descriptors.astype(int) - expected).reshape(-1, 3, 128)[contrast > 1e-3]
    assert differences.max() <= 1
    assert differences.mean() < 0.005


@needs_vlfeat
def test_descriptors_agree_with_vlfeat(images, result):
    for image, name in enumerate(result["images/names"][::4]):
        assert_like_vlfeat(images / name, result, 4 * image)


@needs_vlfeat
def test_descriptors_of_photographs_agree_with_vlfeat(tmp_path):
    files = [data("caltech101") / name / "image_0002.jpg" for name in ("butterfly", "car_side", "cup")]
    (tmp_path / "t.tsv").write_text("file\tconcept\n" + "".join(f"{f}\t{f.parent.name}\n" for f in files))
    result = model(tmp_path / "out", "--images", tmp_path / "t.tsv", *SMALL, *SAVE_ALL)
    for image, file in enumerate(files):
        assert_like_vlfeat(file, result, image)


def test_counts_are_of_the_nearest_codewords_in_eight_regions(result):
    codebook = result["codebook"].astype(float)
    for image, vector in enumerate(result["images/vectors"]):
        sites, descriptors, words = patches_of(result, image)
        np.testing.assert_array_equal(
            words, ((codebook**2).sum(1) - 2 * (descriptors @ codebook.T)).argmin(1)
        )
        counts = [
            np.bincount(words[inside], minlength=40) for inside in vlfeat_phow.in_regions(sites, 90, 70)
        ]
        np.testing.assert_array_equal(vector, np.concatenate(counts))


def test_concept_vectors_are_the_svd_of_positive_pmi(result, out):
    counts = result["images/vectors"].astype(float)
    sums = (counts / counts.sum(1, keepdims=True)).reshape(3, 4, -1).sum(1)
    left, values, _ = np.linalg.svd(positive_pmi(sums), full_matrices=False)
    expected = (left * values)[:, :2]
    expected *= np.sign(expected[np.abs(expected).argmax(0), [0, 1]])
    table = np.loadtxt(out / "vectors.tsv", dtype=str, skiprows=1)
    assert tuple(table[:, 0]) == CONCEPTS
    np.testing.assert_allclose(table[:, 1:].astype(float), expected, atol=1e-9)


def test_training_lowers_the_distortion(result):
    assert (np.diff(result["training/distortion"]) < 0).all()


def test_the_misfiled_image_is_the_least_typical(images, result, out):
    assert result["images/names"][result["least_typical"][0]] == "ant/3.png"
    thumbnail = np.asarray(Image.open(out / "views" / "0_ant_least_typical.png"))
    np.testing.assert_array_equal(thumbnail[93:163, 83:173], Image.open(images / "ant" / "3.png"))


def test_backprojection_colours_the_patches_of_the_commonest_features(result, out):
    shown = result["views/shown_features"]
    assert list(shown) == list(np.argsort(-result["sums"][:, -40:].sum(0))[:2])
    sites, _, words = patches_of(result, 5)
    expected = np.zeros((70, 90), bool)
    for x, y, size in sites[np.isin(words, shown)]:
        expected[max(0, y - 2 * size) : y + 2 * size, max(0, x - 2 * size) : x + 2 * size] = True
    view = np.asarray(Image.open(out / "views" / "5_bee_1_png_full_size.png"))
    assert expected.any()
    np.testing.assert_array_equal(np.ptp(view, axis=2) > 0, expected)


def test_a_saved_codebook_gives_the_same_sums_and_an_unused_word_has_no_pmi(images, result, tmp_path):
    np.save(tmp_path / "codebook.npy", np.vstack([result["codebook"], np.full(384, 255)]))
    again = model(
        tmp_path / "out", "--images", images, "--codebook", tmp_path / "codebook.npy", "--dimensions", 0
    )
    np.testing.assert_allclose(again["sums"].reshape(3, 8, 41)[..., :40].reshape(3, -1), result["sums"])
    np.testing.assert_allclose(again["vectors"], positive_pmi(again["sums"]), atol=1e-12)


@pytest.fixture(scope="module")
def mixture(images, tmp_path_factory):
    out = tmp_path_factory.mktemp("mixture")
    words = ("--encoding", "soft", "--codebook-size", 5, "--training-descriptors", 2000, "--codebook-only")
    return out / "codebook.npy", model(out, "--images", images, *words, "--save-descriptors")


def log_densities(descriptors, table):
    weights, means, variances = np.split(table.astype(float), [1, 385], axis=1)
    return norm.logpdf(descriptors[:, None], means, np.sqrt(variances)).sum(2) + np.log(weights.T)


def test_fitting_a_mixture_raises_its_likelihood(mixture):
    trained = mixture[1]
    final = logsumexp(log_densities(trained["training/descriptors"], trained["codebook"]), axis=1).mean()
    assert (np.diff(trained["training/log_density"]) > -1e-3).all()
    assert (
        trained["training/log_density"][0] + 5
        < final
        == pytest.approx(trained["training/log_density"][-1], abs=0.2)
    )


def test_soft_counts_sum_the_posteriors(images, result, mixture, tmp_path):
    soft = model(tmp_path, "--images", images, "--encoding", "soft", "--codebook", mixture[0], SAVE_ALL[1])
    sites, descriptors, _ = patches_of(result, 7)
    posteriors = softmax(log_densities(descriptors, np.load(mixture[0])), axis=1)
    expected = [posteriors[inside].sum(0) for inside in vlfeat_phow.in_regions(sites, 90, 70)]
    np.testing.assert_allclose(soft["images/vectors"][7], np.concatenate(expected), atol=2e-3)


@needs_vlfeat
def test_fisher_vectors_agree_with_vlfeat(images, result, mixture, tmp_path):
    fisher = model(
        tmp_path, "--images", images, "--encoding", "fisher", "--codebook", mixture[0], SAVE_ALL[1]
    )
    sites, descriptors, _ = patches_of(result, 7)
    for ours, inside in zip(
        fisher["images/vectors"][7].reshape(8, -1), vlfeat_phow.in_regions(sites, 90, 70), strict=True
    ):
        assert (
            np.linalg.norm(ours - vlfeat_phow.fisher_vector(descriptors[inside], np.load(mixture[0]))) < 5e-3
        )
    assert summary(tmp_path)["weighting"] == "none"


@pytest.mark.parametrize("labels", ["concepts", "names", "stems", "none"])
def test_vectors_from_elsewhere_are_pooled_by_the_same_steps(result, tmp_path, labels):
    order = np.random.default_rng(0).permutation(12)
    concepts = np.repeat(CONCEPTS, 4)[order]
    names = [f"absent/picture{number}.jpg" for number in order]
    vectors = result["images/vectors"][order]
    np.savetxt(
        tmp_path / "t.csv", np.column_stack([names, concepts]), "%s", ",", header="file,concept", comments=""
    )
    first = {"concepts": concepts, "stems": [f"picture{number}" for number in order]}.get(labels, names)
    np.savetxt(tmp_path / "v.tsv", np.column_stack([first, vectors])[::-1], "%s", "\t")
    np.save(tmp_path / "v.npy", vectors)
    words = ["--image-vectors", tmp_path / ("v.npy" if labels == "none" else "v.tsv"), "--dimensions", 2]
    pooled = model(
        tmp_path / "out", *words, *([] if labels == "concepts" else ["--images", tmp_path / "t.csv"])
    )
    np.testing.assert_allclose(pooled["vectors"], result["vectors"], atol=1e-9)


def test_signed_vectors_get_no_pmi(tmp_path):
    (tmp_path / "v.tsv").write_text("ant\t1\t-3\nant\t2\t2\nbee\t0\t5\n")
    words = ("--image-vectors", tmp_path / "v.tsv", "--dimensions", 0)
    np.testing.assert_allclose(model(tmp_path / "out", *words)["vectors"], [[0.75, -0.25], [0, 1]])
    assert "negative" in refusal("image-model", *words, "--weighting", "ppmi", "--out", tmp_path / "other")


def test_half_of_caltech_picks_out_the_other_half(tmp_path):
    table = split_halves(data("caltech101"), tmp_path / "halves.tsv")
    words = ("--max-side", 100, "--codebook-size", 200, "--training-descriptors", 8000)
    ranks = split_half_ranks(model(tmp_path / "out", "--images", table, *words))
    assert len(ranks) == 44
    assert np.mean(ranks == 1) > 0.5  # Chance is 1 in 22.
