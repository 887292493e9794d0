import pytest

from encoding_data import Study
from support import assert_identical, blocks_reused, kill_during, run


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
