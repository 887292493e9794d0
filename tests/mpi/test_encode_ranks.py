import numpy as np
import pytest

from encoding_data import Study
from support import assert_identical, blocks_reused, datasets, kill_during, run


@pytest.mark.parametrize(
    ("choice", "stage"), [((), "fit"), (("--band-candidates", "3"), "score-2")], ids=["plain", "banded"]
)
def test_any_rank_count_and_a_kill_give_the_same_datasets(tmp_path, choice, stage):
    study = Study((70, 60, 80), 120, voxels=9000 if not choice else 4000)
    study.responses[5, ::50] = float("nan")
    options = [
        "encode",
        *study.save(tmp_path, {"a": slice(20), "b": slice(20, None)}),
        "--shuffles",
        500,
        *choice,
    ]
    run(*options, "--out", tmp_path / "whole")
    kill_during(stage, *options, out=tmp_path / "killed", ranks=2)
    run(*options, "--out", tmp_path / "killed", ranks=3)
    assert blocks_reused(tmp_path / "killed", stage) > 0
    assert_identical(tmp_path / "whole", tmp_path / "killed")


def test_a_large_design_is_prepared_by_all_ranks(tmp_path):
    options = [
        "encode",
        *Study((200,) * 10, 1000, voxels=100).save(tmp_path, test=False),
        "--penalties",
        "1e3:1e5:3",
    ]
    run(*options, "--out", tmp_path / "whole")
    kill_during("folds", *options, out=tmp_path / "killed")
    run(*options, "--out", tmp_path / "killed", ranks=2)
    assert blocks_reused(tmp_path / "killed", "decomposition") == 1
    assert_identical(tmp_path / "whole", tmp_path / "killed")


def test_a_shared_penalty_has_its_own_folds_on_any_rank_count(tmp_path):
    study = Study((200,) * 10, 1001, voxels=50)
    options = ["encode", *study.save(tmp_path, {"a": slice(1000), "b": slice(1000, None)}, test=False)]
    options += ["--nuisance", "b"]
    run(*options, "--penalty-per", "all", "--out", tmp_path / "chosen", ranks=2)
    chosen = datasets(tmp_path / "chosen")
    run(*options, "--penalties", chosen["penalty"][0], "--out", tmp_path / "given")
    assert len(chosen["penalties"]) == 20 and chosen["cv_r"].max() > 0.3
    np.testing.assert_allclose(chosen["cv_r"], datasets(tmp_path / "given")["cv_r"], atol=1e-4)
