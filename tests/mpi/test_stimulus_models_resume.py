"""The text and motion models give the same result after an interruption, on another number of ranks."""

import numpy as np

from oracles.made_up_stimuli import wandering_film, zipf_text
from support import assert_identical, blocks_reused, kill_during, run


def test_motion_after_a_kill(tmp_path):
    np.save(tmp_path / "film.npy", wandering_film(2100))
    job = ["motion-model", "--video", *[tmp_path / "film.npy"] * 5, "--fps", 15, "--tr", 2]
    run(*job, "--out", tmp_path / "whole")
    kill_during("energies", *job, out=tmp_path / "split", blocks=2)
    run(*job, "--out", tmp_path / "split", ranks=3)
    assert blocks_reused(tmp_path / "split") > 0
    assert_identical(tmp_path / "whole", tmp_path / "split")


def test_text_after_a_stop(tmp_path):
    text, spellings, _ = zipf_text(100_000, vocabulary=5000)
    (tmp_path / "corpus.txt").write_bytes(text * 4)
    (tmp_path / "words.txt").write_bytes(b"\n".join(spellings[:50]))
    job = [
        "text-model",
        "--corpus",
        tmp_path / "corpus.txt",
        "--words",
        tmp_path / "words.txt",
        "--block-size",
        "9999B",
    ]
    run(*job, "--out", tmp_path / "whole")
    run(*job, "--out", tmp_path / "split", "--stop-after", 0, ranks=2, expect=75)
    run(*job, "--out", tmp_path / "split", "--stop-after", 0, expect=75)
    run(*job, "--out", tmp_path / "split", ranks=3)
    assert blocks_reused(tmp_path / "split") > 0
    assert_identical(tmp_path / "whole", tmp_path / "split")
