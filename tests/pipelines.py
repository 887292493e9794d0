"""Submits pipelines as a user would, and knows what the simulated studies should give."""

import csv
import os
import re
import subprocess

import numpy as np
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

import support

# A folder name that would do harm, or go astray, if a shell or Slurm were to read it.
AWKWARD = "my 'study' \"$(touch pwned)\" `touch pwned` 100%j; é"

# The searchlight alone, on the planted models.
SEARCHLIGHT = """
study = {study}/study.tsv
mask = {study}/mask.nii.gz
model = image={study}/image.tsv
skip = rsa, report
"""


def submit(*words, expect=0, prefix=(), env=None):
    done = subprocess.run(
        [*prefix, support.ROOT / "slurm/submit", *map(str, words)],
        env={**os.environ, "SEMCORTEX_BUILD": str(support.BUILD), **(env or {})},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert expect in (None, done.returncode), f"exit {done.returncode}:\n{done.stdout}{done.stderr}"
    return done


def run_shell(script, folder, programs):
    """Runs a user's commands, with `programs` first on the PATH, and returns their output."""
    spare_cores = {"OMPI_MCA_rmaps_base_oversubscribe": "1", "OMPI_MCA_hwloc_base_binding_policy": "none"}
    env = os.environ | support.LOCAL_MPI | spare_cores | {"PATH": f"{programs}:{os.environ['PATH']}"}
    command = ["bash", "-euo", "pipefail", "-c", script]
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=1800)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def holding(folder):
    """The environment in which a folder's searchlight waits in mid-stage for a signal."""
    (folder / "held").touch()
    return {
        "LD_PRELOAD": str(support.BUILD / "tests/libhold.so"),
        "HOLD_STAGE": str(folder / "results/searchlight/semcortex-checkpoint/spheres.h5"),
        "HOLD_MARK": str(folder / "held"),
    }


def ranks_held(folder):
    return (folder / "held").stat().st_size


def write_config(folder, text, study=""):
    path = folder / "pipeline.ini"
    path.write_text(text.replace("{study}", str(study)))
    return path


def states(done):
    """Each step's line of a status, without its name."""
    words = "waiting|ready|running|finished|stopped|failed|cancelled"
    return dict(re.findall(rf"^([a-z-]+) +((?:{words}).*)$", done.stdout, re.MULTILINE))


def rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def rdm(path):
    table = sorted(list(row.values()) for row in rows(path))
    return pdist(np.array([row[1:] for row in table], float), "correlation")


def assert_nouns_recovered(study, out):
    for model, other in (("image", "text"), ("text", "image")):
        built = rdm(out / f"{model}-model/vectors.tsv")
        assert spearmanr(built, rdm(study / f"{model}.tsv"))[0] > 0.7
        assert abs(spearmanr(built, rdm(study / f"{other}.tsv"))[0]) < 0.1
    tests = [row for row in rows(out / "rsa/hypotheses.tsv") if row["evidence"] == "group"]
    assert {row["outcome"] for row in tests if ">" in row["prediction"]} == {"supported"}
    assert support.summary(out / "decode")["correct"] == 11
    findings = support.summary(out / "searchlight")["findings"]
    assert sum("the expected region was found" in finding for finding in findings) == 2


def assert_space_recovered(study, out):
    assert support.summary(out / "semantic-space")["significant_group_components"] == 4
    for subject in ("S01", "S05"):
        gain = support.datasets(study)[f"truth/{subject}/semantic_gain"]
        assert (support.datasets(out / "encode" / subject)["q"][gain == 1] < 0.05).mean() > 0.95
        assert support.summary(out / "identify" / subject)["accuracy"] > 0.9
        assert rows(out / "smoothness" / subject / "smoothness.tsv")[0]["significant"] in ("1", "true", "yes")
