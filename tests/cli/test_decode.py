"""`semcortex decode` against enumeration and planted labellings."""

import itertools

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

import support
from oracles.rsa_data import (
    column,
    decoded_order,
    labels_for,
    planted_pair,
    write_rdm,
    write_rows,
)
from support import refusal, run


def matrices(folder, brains, models):
    return [
        "--brain-rdm",
        *(f"{name}={write_rdm(folder / f'brain_{name}.tsv', rdm)}" for name, rdm in brains.items()),
        "--model-rdm",
        *(f"{name}={write_rdm(folder / f'model_{name}.tsv', rdm)}" for name, rdm in models.items()),
    ]


def test_weighted_pairs_and_their_controls_agree_with_enumeration(tmp_path):
    rng = np.random.default_rng(1)
    brains = dict(zip("xyz", rng.uniform(size=(3, 21)), strict=True))
    models = dict(zip("ab", rng.uniform(size=(2, 21)), strict=True))
    out = tmp_path / "out"
    run(
        "decode",
        *matrices(tmp_path, brains, models),
        "--pair",
        "x:a:2",
        "y:b",
        "z:b:0.5",
        "--controls",
        "--out",
        out,
    )

    orders = np.array(list(itertools.permutations(range(7))))
    i, j = np.triu_indices(7, 1)

    def scores(chosen):
        def r(brain, model):
            moved = squareform((model - model.mean()) / model.std())[orders[:, i], orders[:, j]]
            return moved @ brain / brain.std() / 21

        return np.average(
            [r(brains[x], models[m]) for x, m in zip("xyz", chosen, strict=True)],
            0,
            [2, 1, 0.5],
        )

    summary, expected = support.summary(out), scores("abb")
    np.testing.assert_array_equal(decoded_order(out), orders[expected.argmax()])
    fixed = (orders == np.arange(7)).sum(1)
    assert [summary["score"], summary["true_score"]] == pytest.approx([expected.max(), expected[0]])
    assert summary["correct"] == fixed[expected.argmax()]
    assert summary["p"] == pytest.approx((fixed >= summary["correct"]).mean())
    assert summary["proven_optimal"]
    assert column(out / "controls.tsv", "score") == pytest.approx(
        [scores(m).max() for m in ("abb", "baa", "aaa", "bbb")]
    )


def test_ties_do_not_leak_the_true_labels(tmp_path):
    blocks = pdist(np.arange(12)[:, None] // 6, "hamming")
    correct = 0
    for seed in range(5):
        run(
            "decode",
            *matrices(tmp_path, {"x": blocks}, {"m": blocks}),
            "--seed",
            seed,
            "--out",
            tmp_path / str(seed),
        )
        assert support.summary(tmp_path / str(seed))["tied_optima"] == 2 * 720 * 720
        correct += support.summary(tmp_path / str(seed))["correct"]
    assert correct < 15  # Chance is 5 in all.


@pytest.mark.parametrize("classes", [0, 10])
def test_fifty_one_planted_words(tmp_path, classes):
    brain, model = planted_pair(np.random.default_rng(2), 51, 0.6, classes)
    table = write_rows(
        tmp_path / "c.tsv",
        [
            ["condition", "class"],
            *([w, f"c{i % 10}"] for i, w in enumerate(labels_for(51))),
        ],
    )
    run(
        "decode",
        *matrices(tmp_path, {"x": brain}, {"m": model}),
        "--classes",
        table,
        "--null-searches",
        0,
        "--out",
        tmp_path / "out",
    )
    summary = support.summary(tmp_path / "out")
    assert summary["true_score"] == pytest.approx(0.6)
    assert summary["score"] >= 0.6 - 1e-9
    assert not summary["proven_optimal"]
    assert summary["class_correct"] == (decoded_order(tmp_path / "out") % 10 == np.arange(51) % 10).sum()
    assert classes or summary["correct"] == 51


@pytest.mark.parametrize(("r", "beats_nulls"), [(0.9, True), (0.0, False)])
def test_a_score_that_nulls_reach_is_said_to_be_so(tmp_path, r, beats_nulls):
    brain, model = planted_pair(np.random.default_rng(3), 12, r)
    run(
        "decode",
        *matrices(tmp_path, {"x": brain}, {"m": model}),
        "--out",
        tmp_path / "out",
    )
    summary = support.summary(tmp_path / "out")
    assert (summary["p_score"] <= 0.05) == beats_nulls
    assert any("no better" in finding for finding in summary["findings"]) != beats_nulls


def test_bad_input_is_named(tmp_path):
    rdm = np.arange(1.0, 11)

    def error(brain, *options):
        return refusal(
            "decode",
            *matrices(tmp_path, {"x": brain, "y": rdm}, {"m": rdm}),
            *options,
            "--out",
            tmp_path / "out",
        )

    assert "--pair x:m" in error(rdm)
    assert "no region named q" in error(rdm, "--pair", "q:m")
    assert "weight" in error(rdm, "--pair", "x:m:-1")
    assert "equally far apart" in error(np.ones(10), "--pair", "x:m")
    assert "symmetric" in error(np.triu(squareform(rdm)) + 2 * np.tril(squareform(rdm)), "--pair", "x:m")
    assert "takes no models" in error(rdm, "--across-subjects")
