"""Runs each tutorial's commands as they are printed, and checks what it says will be found."""

import support
from manual import examples
from pipelines import rows, run_shell


def follow(page, folder):
    run_shell("".join(examples(page, "sh")), folder, support.BUILD)
    assert "<svg" in (folder / "results/report.html").read_text()
    return folder / "results"


def test_anderson2015(tmp_path):
    results = follow("tutorial-anderson2015.md", tmp_path)
    tests = [row for row in rows(results / "rsa/group.tsv") if row["level"] == "item"]
    fits = {(row["region"], row["model"]) for row in tests if float(row["q"]) < 0.05}
    assert fits >= {("LVTC", "image"), ("RVTC", "image"), ("LMTG", "text"), ("LIFG", "text")}
    decoded = support.summary(results / "decode")
    assert decoded["correct"] == 11 > decoded["controls"]["swapped"]["correct"]
    findings = support.summary(results / "searchlight")["findings"]
    assert sum("the expected region was found" in finding for finding in findings) == 2


def test_huth2012(tmp_path):
    results = follow("tutorial-huth2012.md", tmp_path)
    assert support.summary(results / "space")["significant_group_components"] == 4
    identified = support.summary(results / "identify")
    assert identified["accuracy"] > 0.9 and identified["chance"] < 0.02
    assert rows(results / "smoothness/smoothness.tsv")[0]["significant"] == "1"
