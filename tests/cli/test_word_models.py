"""Published vectors, `combine-models` and `score-models`."""

import gzip

import numpy as np
import pytest
from scipy import stats

from support import datasets, refusal, run, summary

WORDS = ["bear", "cat", "dog", "ant", "bee", "car"]


def lines_of(words, vectors, separator):
    return "".join(
        separator.join([word, *map(str, row)]) + "\n" for word, row in zip(words, vectors, strict=True)
    )


@pytest.fixture
def models(tmp_path):
    """A table of all the words but the last, and fastText's layout of them all among others."""
    rng = np.random.default_rng(0)
    image, text = 1000 * rng.uniform(size=(5, 4)), rng.normal(size=(8, 12))
    (tmp_path / "image.tsv").write_text(lines_of(WORDS[:5], image, "\t"))
    published = "8 12\n" + lines_of([*WORDS, '"', ","][::-1], text[::-1], " ").replace("\n", " \n")
    (tmp_path / "text.vec.gz").write_bytes(gzip.compress(published.encode()))
    return ["--model", f"image={tmp_path}/image.tsv", f"text={tmp_path}/text.vec.gz"], image, text


def test_combined_correlations_are_the_weighted_mean(models, tmp_path):
    options, image, text = models
    run("combine-models", *options, "--weights", "1,3", "--out", tmp_path / "out")
    result = datasets(tmp_path / "out")
    assert list(result["items"]) == WORDS[:5]
    np.testing.assert_allclose(
        np.corrcoef(result["vectors"]), (np.corrcoef(image) + 3 * np.corrcoef(text[:5])) / 4
    )


def test_an_item_that_one_model_lacks_is_refused_by_name(models, tmp_path):
    (tmp_path / "items.txt").write_text("cat\ncar\n")
    message = refusal(
        "combine-models", *models[0], "--conditions", tmp_path / "items.txt", "--out", tmp_path / "out"
    )
    assert "image.tsv" in message and "for car" in message


def test_models_are_also_scored_on_the_pairs_that_they_share(models, tmp_path):
    options, _, text = models
    first, second = np.triu_indices(6, 1)
    ratings = np.random.default_rng(1).uniform(size=15)
    rows = (f"{WORDS[a].title()},{WORDS[b]},{r}\r\n" for a, b, r in zip(first, second, ratings, strict=True))
    (tmp_path / "ratings.csv").write_text("Word 1,Word 2,Human (mean)\r\n" + "".join(rows))
    run("score-models", *options, "--ratings", tmp_path / "ratings.csv", "--out", tmp_path / "out")

    unit = text / np.linalg.norm(text, axis=1, keepdims=True)
    cosines, shared = (unit[first] * unit[second]).sum(axis=1), second < 5
    found = summary(tmp_path / "out")["models"]
    assert [found["image"]["pairs"], found["text"]["pairs"], found["text"]["shared_pairs"]] == [10, 15, 10]
    assert found["text"]["spearman"] == pytest.approx(stats.spearmanr(cosines, ratings).statistic)
    assert found["text"]["shared_spearman"] == pytest.approx(
        stats.spearmanr(cosines[shared], ratings[shared]).statistic
    )
