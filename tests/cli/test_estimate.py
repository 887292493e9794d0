import csv

import nibabel as nib
import numpy as np
import pytest
from scipy.stats import gamma

from encoding_data import haxby_table, write_table
from support import data, refusal, run

TR = 2.5


def convolved(events, samples):
    """SPM's response, by a fine discrete convolution."""
    step = 0.01
    kernel = np.arange(step / 2, 60, step)
    kernel = gamma.pdf(kernel, 6) - gamma.pdf(kernel, 16) / 6
    times = np.arange(step / 2, samples * TR, step)
    boxes = sum(
        (times >= float(e["onset"])) & (times < float(e["onset"]) + float(e["duration"])) for e in events
    )
    return np.r_[0, np.convolve(boxes, kernel / kernel.sum())][: len(times) : round(TR / step)]


def read_rows(path):
    return list(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))


@pytest.mark.parametrize("statistic", ["beta", "t"])
def test_haxby_matches_least_squares(tmp_path, statistic):
    haxby, out = data("haxby2001"), tmp_path / "out"
    run("estimate", "--runs-table", haxby_table(tmp_path), "--statistic", statistic, "--out", out)
    study = read_rows(out / "study.tsv")
    assert len(study) == 12 * 8
    third = [row for row in study if row["run"] == "3"]
    events = read_rows(haxby / "run03_events.tsv")
    x = [convolved([e for e in events if e["trial_type"] == row["condition"]], 121) for row in third]
    x = np.array(x + [np.cos(np.pi * order * (np.arange(121) + 0.5) / 121) for order in range(5)]).T
    inside = nib.load(haxby / "mask.nii.gz").get_fdata() > 0
    expected, squares, *_ = np.linalg.lstsq(
        x, nib.load(haxby / "run03_bold_1slice.nii.gz").get_fdata()[inside].T, rcond=None
    )
    if statistic == "t":
        expected /= np.sqrt(np.outer(np.diag(np.linalg.inv(x.T @ x)), squares / (121 - 13)))
    found = nib.load(out / third[0]["file"]).get_fdata()[..., [int(row["volume"]) for row in third]]
    np.testing.assert_allclose(found[inside].T, expected[:8], atol=1e-4 * np.abs(expected[:8]).max())
    assert np.isnan(found[~inside]).all()


def planted_run(folder, name, patterns, onsets):
    events = [
        {"onset": onset, "duration": 5, "trial_type": kind}
        for onset, kind in zip(onsets, "abab", strict=True)
    ]
    motion = np.random.default_rng(3).standard_normal(60)
    series = 1000 + 50 * motion + patterns @ [convolved(events[kind::2], 60) for kind in (0, 1)]
    nib.save(nib.Nifti1Image(series.reshape(2, 2, 2, 60).astype("f4"), np.eye(4)), folder / f"{name}.nii")
    write_table(folder / f"{name}_events.tsv", events)
    write_table(folder / f"{name}_confounds.tsv", [{"trans_x": value, "unused": "n/a"} for value in motion])
    return {
        "subject": name,
        "file": f"{name}.nii",
        "events": f"{name}_events.tsv",
        "confounds": f"{name}_confounds.tsv",
    }


def test_planted_patterns_come_back_for_each_subject(tmp_path):
    patterns = np.random.default_rng(4).normal(0, 10, (2, 8, 2))
    rows = [planted_run(tmp_path, f"s{number}", patterns[number], [10, 41.5, 70, 103]) for number in (0, 1)]
    table, out = write_table(tmp_path / "runs.tsv", rows), tmp_path / "out"
    run("estimate", "--runs-table", table, "--tr", TR, "--confound-columns", "trans_x", "--out", out)
    for number in (0, 1):
        found = nib.load(out / f"estimates/s{number}_run-1.nii.gz").get_fdata()
        np.testing.assert_allclose(found.reshape(8, 2), patterns[number], atol=0.01)


@pytest.mark.parametrize(
    ("onsets", "message"), [([10, 10, 70, 70], "a, b cannot be estimated"), ([10, 40, 70, 9000], "line 5")]
)
def test_refusals(tmp_path, onsets, message):
    table = write_table(tmp_path / "runs.tsv", [planted_run(tmp_path, "s", np.ones((8, 2)), onsets)])
    options = ["--runs-table", table, "--tr", TR, "--confound-columns", "trans_x", "--out", tmp_path / "out"]
    assert message in refusal("estimate", *options)
