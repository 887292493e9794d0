"""The runner, through a job that sums the first n squares."""

import random
import re
import signal

import h5py
import numpy as np
import pytest

import support
from support import blocks_reused, blocks_written, datasets, summary

TOY = support.BUILD / "tests" / "toy_job"
SLOW = ("toy", "--items", 400, "--block-ms", 15)


def toy(*words, **how):
    return support.run(*words, program=TOY, **how)


def refusal(*words, **how):
    return support.refusal(*words, program=TOY, **how)


def assert_right(out, n):
    total = (n - 1) * n * (2 * n - 1) // 6
    found = summary(out)
    assert (found["sum"], found["largest"], found["last"]) == (total, n - 1, (n - 1) ** 2)
    assert found["seen"] == [str(total)] * 3
    rows = datasets(out)
    assert rows.keys() == {"squares", "firsts"}
    np.testing.assert_array_equal(rows["squares"], np.arange(n) ** 2)
    np.testing.assert_array_equal(rows["firsts"], np.arange(0, n, 4))
    assert not (out / "semcortex-checkpoint").exists()


@pytest.mark.parametrize("ranks, items", [(1, 101), (2, 101), (3, 101), (5, 6)])
def test_any_rank_count(tmp_path, ranks, items):
    out = tmp_path / ("long" * 60) / "odd: name's"
    done = toy("toy", "--items", items, "--out", out, ranks=ranks)
    assert_right(out, items)
    assert re.search(rf"^\d{{4}}-\d\d-\d\d \d\d:\d\d:\d\d squares: {items} of {items}", done.stderr, re.M)


@pytest.mark.parametrize("seed", range(3))
def test_repeated_kills_lose_only_recent_work(tmp_path, seed):
    draw = random.Random(seed)
    for blocks in (25, 50, 75):
        how = {"blocks": blocks, "delay": draw.uniform(0, 0.03), "ranks": draw.randint(1, 3)}
        support.kill_during("squares", *SLOW, out=tmp_path, program=TOY, **how)
    toy(*SLOW, "--out", tmp_path, ranks=2)
    assert_right(tmp_path, 400)
    assert blocks_reused(tmp_path) > 0


@pytest.mark.parametrize("ranks", [1, 2])
def test_sigusr1_stops_cleanly_and_loses_nothing(tmp_path, ranks):
    process = support.start(*SLOW, "--out", tmp_path, ranks=ranks, program=TOY)
    support.wait_for(process, lambda: blocks_written(tmp_path, "squares") >= 3)
    process.send_signal(signal.SIGUSR1)
    assert support.finish(process).returncode == 75
    assert not (tmp_path / "result.h5").exists()
    written = blocks_written(tmp_path, "squares")
    toy("toy", "--items", 400, "--out", tmp_path, ranks=3)
    assert_right(tmp_path, 400)
    assert blocks_reused(tmp_path) == written


def test_stopping_at_once_still_makes_progress(tmp_path):
    codes = [toy("toy", "--items", 12, "--stop-after", 0, "--out", tmp_path, expect=None) for _ in range(3)]
    assert [done.returncode for done in codes] == [75, 75, 0]
    assert_right(tmp_path, 12)


def test_progress_gives_the_time_left(tmp_path):
    assert re.search(r"of 400 numbers \(\d+%\), [\d.]+ s left", toy(*SLOW, "--out", tmp_path).stderr)


@pytest.mark.parametrize("target", ["squares.h5", "squares.tallies/*", "fingerprint.json"])
@pytest.mark.parametrize("damage", ["truncated", "one byte"])
def test_a_damaged_checkpoint_is_redone(tmp_path, target, damage):
    toy(*SLOW, "--stop-after", 0.3, "--out", tmp_path, expect=75)
    path = next((tmp_path / "semcortex-checkpoint").glob(target))
    content = bytearray(path.read_bytes())
    if damage == "truncated":
        del content[len(content) // 2 :]
    else:
        content[max(content.find(np.array([1, 4, 9]).tobytes()), 0)] ^= 0x55
    path.write_bytes(content)
    toy("toy", "--items", 400, "--out", tmp_path, ranks=2)
    assert_right(tmp_path, 400)


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_failed_block_gives_one_message_and_is_not_counted_twice(tmp_path, ranks):
    words = ("toy", "--block-ms", 2, "--out", tmp_path)
    assert "item 62 is bad" in refusal(*words, "--fail-at", 62, ranks=ranks)
    assert not (tmp_path / "result.h5").exists()
    toy(*words)
    assert_right(tmp_path, 100)


@pytest.mark.parametrize("item", [0, 5, 9])
def test_one_rank_failing_between_stages_ends_them_all(tmp_path, item):
    done = toy(
        "toy", "--items", 12, "--block-ms", 30, "--fail-between", item, "--out", tmp_path, ranks=3, expect=1
    )
    assert done.stderr.count("failed between stages") == 1
    assert not (tmp_path / "result.h5").exists()


def test_other_settings_or_inputs_are_refused_by_name(tmp_path):
    source, out = tmp_path / "input.txt", tmp_path / "out"
    source.write_text("one")
    toy("toy", "--input", source, "--out", out)
    assert "already holds" in toy("toy", "--input", "input.txt", "--out", "out", cwd=tmp_path).stdout
    assert "--items was 100, and is now 50" in refusal("toy", "--input", source, "--items", 50, "--out", out)
    source.write_text("two")
    assert "input.txt has changed" in refusal("toy", "--input", source, "--out", out)
    assert_right(out, 100)


def test_mending_bad_input_needs_no_force(tmp_path):
    refusal("toy", "--fail-at", 62, "--out", tmp_path)
    toy("toy", "--items", 50, "--out", tmp_path)
    assert_right(tmp_path, 50)


def test_a_stale_checkpoint_is_refused(tmp_path):
    toy("toy", "--stop-after", 0, "--out", tmp_path, expect=75)
    assert "--seed was 1, and is now 2" in refusal("toy", "--seed", 2, "--out", tmp_path)


def test_force_keeps_the_old_result_until_the_new_is_whole(tmp_path):
    toy("toy", "--out", tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    toy("toy", "--items", 50, "--force", "--stop-after", 0, "--out", tmp_path, expect=75)
    assert summary(tmp_path)["largest"] == 99 and len(datasets(tmp_path)["squares"]) == 100
    toy("toy", "--items", 50, "--out", tmp_path)
    assert_right(tmp_path, 50)
    assert sorted(path.name for path in tmp_path.glob("*.txt")) == ["notes.txt", "up_to_50.txt"]


def test_files_that_are_not_ours_are_not_replaced(tmp_path):
    mine = tmp_path / "up_to_100.txt"
    mine.write_text("mine")
    assert "is not from semcortex" in refusal("toy", "--out", tmp_path)
    assert "is an input" in refusal("toy", "--input", mine, "--force", "--out", tmp_path)
    assert mine.read_text() == "mine"


def test_raising_an_extendable_option_needs_no_force(tmp_path):
    toy("toy", "--out", tmp_path)
    toy("toy", "--items", 200, "--out", tmp_path)
    assert summary(tmp_path)["extended"]


def test_another_versions_result_is_made_again_and_not_extended(tmp_path):
    toy("toy", "--out", tmp_path)
    with h5py.File(tmp_path / "result.h5", "r+") as file:
        file.attrs["program_version"] = "0.0.1"
    toy("toy", "--items", 200, "--out", tmp_path, ranks=2)
    assert not summary(tmp_path)["extended"] and summary(tmp_path)["program_version"] != "0.0.1"


def test_a_second_job_cannot_share_the_folder(tmp_path):
    first = support.start("toy", "--items", 4000, "--block-ms", 50, "--out", tmp_path, program=TOY)
    support.wait_for(first, lambda: blocks_written(tmp_path, "squares") >= 1)
    assert "another job" in refusal("toy", "--items", 4000, "--out", tmp_path)
    support.kill(first)
    toy("toy", "--items", 4000, "--out", tmp_path)
    assert_right(tmp_path, 4000)


def test_check_writes_nothing(tmp_path):
    assert "items: 100" in toy("toy", "--check", "--out", tmp_path / "out").stdout
    assert not (tmp_path / "out").exists()
    assert "needs 1.0 MB" in refusal("toy", "--memory", "100k", "--out", tmp_path / "out")


@pytest.mark.parametrize(
    "config, words, items",
    [
        ("preset = anderson2015", [], 51),
        ("preset = anderson2015\nitems = 7", [], 7),
        ("items = 7", ["--items", 9], 9),
        ('\ufeff; mine\r\n\r\n  Items = "7" ; few\r\nblock_ms=0 # none\r\n', [], 7),
        ("items = 5\n[other]\nradius = 3\n[toy]\nitems = 7", [], 7),
    ],
)
def test_command_line_over_config_over_preset(tmp_path, config, words, items):
    (tmp_path / "a.ini").write_text(config)
    assert f"items: {items}\n" in toy("toy", "--check", "--config", tmp_path / "a.ini", *words).stdout


@pytest.mark.parametrize(
    "words, message",
    [
        (["toy", "--itmes", 3], "Did you mean --items?"),
        (["toy", "--item", 3], "Did you mean --items?"),
        (["toy", "--items", 0], "must be at least 1"),
        (["toy", "--items", "2.5"], "not a whole number"),
        (["toy", "--items", 1, "--items", 2], "given twice"),
        (["toy", "--items", "--force"], "--items"),
        (["toy", "stray"], "belongs to no option"),
        (["toy"], "--out DIR is required"),
        (["tyo"], "Did you mean toy?"),
    ],
)
def test_bad_options(words, message):
    assert message in refusal(*words)


def test_a_mistyped_section_is_not_ignored(tmp_path):
    (tmp_path / "a.ini").write_text("[tyo]\nitems = 7")
    assert "[tyo] is not a command" in refusal("toy", "--check", "--config", tmp_path / "a.ini")
