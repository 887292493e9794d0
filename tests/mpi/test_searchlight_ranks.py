"""The searchlight gives the same bytes however its work is split or interrupted."""

import random
import shutil
import time

import numpy as np
import pytest

import support
from oracles import searchlight as oracle

SPATIAL = ["--correction", "tfce,cluster"]


def study(folder, grid, shuffles):
    draw = np.random.default_rng(2)
    words = oracle.write_study(folder, draw.normal(size=(3, 1, 51, *grid)), np.diag([3.0, 3, 6, 1]))
    model = oracle.write_rows(folder / "m.tsv", draw.normal(size=(51, 6)))
    words = ["searchlight", *words, "--model", model, "--shuffles", shuffles]
    support.run(*words, "--out", folder / "one")
    return words, folder / "one"


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return study(tmp_path_factory.mktemp("large"), (24, 24, 12), 30000)


@pytest.mark.parametrize("ranks", [2, 3])
def test_any_rank_count(tmp_path, large, ranks):
    support.run(*large[0], "--out", tmp_path, ranks=ranks)
    support.assert_identical(large[1], tmp_path)


def test_a_long_null_in_tiles_of_stored_rows_equals_two_short_ones(tmp_path, large):
    words = [*large[0][:-1], 33_000]
    shutil.copytree(large[1], tmp_path / "extended")
    support.run(*words, "--out", tmp_path / "extended")
    support.run(*words, "--out", tmp_path / "tiled", ranks=2)
    assert support.summary(tmp_path / "tiled")["run"]["stages"][-1]["blocks"] == 2 * 33
    support.assert_identical(tmp_path / "extended", tmp_path / "tiled")


def test_more_ranks_than_blocks(tmp_path):
    words, one = study(tmp_path, (4, 4, 2), 100)
    support.run(*words, "--out", tmp_path / "five", ranks=5)
    support.assert_identical(one, tmp_path / "five")


@pytest.mark.parametrize("seed", range(3))
def test_killed_at_a_random_moment_and_resumed_on_other_ranks(tmp_path, large, seed):
    draw = random.Random(seed)
    before, after = draw.sample([1, 2, 3], 2)
    process = support.start(*large[0], "--out", tmp_path, ranks=before)
    support.wait_for(process, lambda: any(tmp_path.glob("semcortex-checkpoint/spheres.tallies/*[0-9]")))
    time.sleep(draw.uniform(0, 0.2))
    support.kill(process)
    assert not (tmp_path / "result.h5").exists()
    support.run(*large[0], "--out", tmp_path, ranks=after)
    assert support.blocks_reused(tmp_path, "spheres") > 0
    support.assert_identical(large[1], tmp_path)


@pytest.mark.parametrize(
    "options",
    [
        ["--shuffles", 200_000],
        ["--shuffles", 3000, "--partial", "--save-rdms", *SPATIAL],
        [
            "--shuffles",
            4000,
            "--inference",
            "subjects",
            "--differences",
            "--distance",
            "crossnobis",
            *SPATIAL,
        ],
    ],
    ids=["long", "labels", "subjects"],
)
def test_stored_rows_on_any_ranks_and_after_a_kill(tmp_path, options):
    group = oracle.Group(tmp_path, conditions=25, subjects=13, grid=(12, 10, 5), strength=0.1)
    words = [*group.words, *options, "--no-report"]
    support.run(*words, "--out", tmp_path / "one")
    support.kill_during("shuffles", *words, out=tmp_path / "killed", blocks=3, ranks=2)
    support.run(*words, "--out", tmp_path / "killed", ranks=3)
    assert support.blocks_reused(tmp_path / "killed", "spheres") > 0
    support.assert_identical(tmp_path / "one", tmp_path / "killed")
