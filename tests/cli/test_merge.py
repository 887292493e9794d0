"""Shards of a searchlight's shuffles, and the extension of a finished result."""

import gzip

import h5py
import pytest

import support
from oracles.searchlight import Group, search

KINDS = {
    "families": [],
    "clusters": ["--correction", "tfce,cluster", "--cluster-threshold", 0.05, "--save-rdms"],
    "floats": ["--comparison", "pearson", "--partial", "--noise-ceiling"],
    "float clusters": ["--comparison", "pearson", "--partial", "--correction", "tfce"],
    "flips": ["--inference", "subjects", "--differences", "--correction", "cluster,tfce"],
}


@pytest.fixture(scope="module")
def group(tmp_path_factory):
    return Group(tmp_path_factory.mktemp("group"), conditions=25, subjects=12, runs=1)


def shards(folder, words, count):
    for index in range(count):
        search(folder / f"{index}of{count}", *words, "--shard", f"{index}/{count}")
    return [folder / f"{index}of{count}" for index in range(count)]


def content(path):
    """The same bytes do not always compress in the same way."""
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def assert_same_result(one, other):
    support.assert_identical(one, other)
    with h5py.File(one / "result.h5") as first, h5py.File(other / "result.h5") as second:
        assert dict(first.attrs) == dict(second.attrs)
    files = support.summary(one)["files"]
    assert files == support.summary(other)["files"]
    for name in set(files) - {"result.h5", "summary.json"}:
        assert content(one / name) == content(other / name), name


@pytest.mark.parametrize("kind", KINDS)
def test_merged_shards_and_extended_results_equal_the_single_run(tmp_path, group, kind):
    words, whole, merged = [*group.words, *KINDS[kind]], tmp_path / "whole", tmp_path / "merged"
    search(whole, *words, "--shuffles", 1003)
    search(merged, "merge", *reversed(shards(tmp_path, [*words, "--shuffles", 1003], 3)))
    assert_same_result(whole, merged)

    search(tmp_path / "short", *words, "--shuffles", 301)
    later = shards(tmp_path, [*words, "--shuffles", 1003, "--skip-shuffles", 301], 2)
    assert len(support.datasets(later[0])["models/a/null_max"]) == 351
    search(tmp_path / "joined", "merge", tmp_path / "short", *later)
    assert_same_result(whole, tmp_path / "joined")

    search(tmp_path / "short", *words, "--shuffles", 1003)
    assert_same_result(whole, tmp_path / "short")


def test_extension_keeps_the_earlier_shuffles_of_a_merged_result(tmp_path, group):
    words, out = [*group.words, "--correction", "tfce"], tmp_path / "out"
    search(out, "merge", *shards(tmp_path, [*words, "--shuffles", 100], 2))
    assert "already holds" in support.run(*words, "--shuffles", 100, "--no-report", "--out", out).stdout
    with h5py.File(out / "result.h5", "r+") as file:
        file["models/a/null_tfce"][7] = 12345
    null = search(out, *words, "--shuffles", 200)["models/a/null_tfce"]
    assert len(null) == 200 and null[7] == 12345


def test_shards_of_a_list_of_all_the_flips(tmp_path):
    words = [*Group(tmp_path).words, "--inference", "subjects"]
    search(tmp_path / "whole", *words)
    search(tmp_path / "merged", "merge", *shards(tmp_path, words, 3))
    assert_same_result(tmp_path / "whole", tmp_path / "merged")
    assert "64 shuffles cannot make 65 shares" in support.refusal(*words, "--shard", "0/65", "--check")
    assert "counted from 0" in support.refusal(*words, "--shard", "3/3", "--check")


def test_merge_refuses_missing_repeated_and_mismatched_shards(tmp_path):
    group = Group(tmp_path / "study", conditions=8, subjects=2)
    first, second, third = shards(tmp_path, [*group.words, "--shuffles", 90], 3)

    def refusal(*folders):
        stderr = support.refusal("merge", *folders, "--out", tmp_path / "out")
        assert not (tmp_path / "out/result.h5").exists()
        return stderr

    def odd_one(*more, shard="2/3", shuffles=90):
        more += ("--shuffles", shuffles, *["--shard", shard] * bool(shard))
        search(tmp_path / "odd", *group.words, *more, "--force")
        return tmp_path / "odd"

    assert "1 of 3 shards is missing: 1/3" in refusal(first, third)
    assert "shard 1/3 is repeated" in refusal(first, second, second, third)
    assert "no result.h5" in refusal(first, second, group.folder)
    assert "--seed was" in refusal(first, second, odd_one("--seed", 9))
    assert "--shuffles was 90 and 91" in refusal(first, second, odd_one(shuffles=91))
    assert "is shard 3/4" in refusal(first, second, odd_one(shard="3/4"))
    assert "is a whole result" in refusal(odd_one(shard=None))
    assert "holds 90 shuffles" in refusal(first, second, third, tmp_path / "odd")
    assert "first 30 shuffles are missing" in refusal(odd_one("--skip-shuffles", 30, shard="0/1"))
    with open(group.folder / "a.tsv", "a") as model:
        model.write("\n")
    assert "a.tsv changed" in refusal(first, second, odd_one())
