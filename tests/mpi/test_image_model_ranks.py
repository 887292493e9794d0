"""The image model is the same at any rank count, and after a kill."""

import pytest

from pictures import concept_folders
from support import assert_identical, blocks_reused, kill_during, refusal, run


@pytest.fixture
def images(tmp_path):
    return concept_folders(tmp_path / "images", each=6, size=(230, 170))


@pytest.mark.parametrize(("encoding", "size"), [("counts", 600), ("fisher", 4)])
def test_any_rank_count_gives_the_same_datasets(images, tmp_path, encoding, size):
    words = ("image-model", "--images", images, "--encoding", encoding, "--codebook-size", size)
    words += ("--training-descriptors", 20000, "--iterations", 2)
    run(*words, "--out", tmp_path / "one")
    run(*words, "--out", tmp_path / "three", ranks=3)
    assert_identical(tmp_path / "one", tmp_path / "three")


@pytest.mark.parametrize("remedy", ["remove", "skip"])
def test_neither_a_kill_nor_a_corrupt_image_loses_finished_work(images, tmp_path, remedy):
    words = ("image-model", "--images", images, "--codebook-size", 2000)
    words += ("--training-descriptors", 6000, "--iterations", 2)
    run(*words, "--out", tmp_path / "whole")
    out = tmp_path / "split"
    kill_during("words", *words, out=out)
    corrupt = images / "bee" / "0b.png"
    corrupt.write_bytes((images / "bee" / "0.png").read_bytes()[:5000])
    assert "bee/0b.png" in refusal(*words, "--out", out, ranks=2)
    if remedy == "remove":
        corrupt.unlink()
    run(*words, "--out", out, *(["--skip-bad-images"] if remedy == "skip" else []), ranks=2)
    assert blocks_reused(out, "words") > 0
    assert blocks_reused(out, "k-means-2") > 0
    assert_identical(tmp_path / "whole", out)
