"""`slurm/submit` without Slurm: planning, refusals, --local and sweeps."""

import os
import shlex
import shutil
import signal
import subprocess

import numpy as np
import pytest

import support
from pipelines import AWKWARD, SEARCHLIGHT, holding, ranks_held, rows, states, submit, write_config

QUICK = SEARCHLIGHT + "[searchlight]\nshuffles = 100\nradius-mm = 4\n"
SKIPPED = "finished earlier, so skipped"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipeline") / "study"
    support.run("simulate", "anderson2015", "--subjects", 2, "--runs", 2, "--out", folder)
    return folder


def local(config, *more, **how):
    return submit("anderson2015", config, "--local", *more, **how)


def test_a_dry_run_prints_commands_that_a_shell_runs_to_the_same_result(tmp_path, study):
    folder = tmp_path / AWKWARD
    folder.mkdir()
    config = write_config(folder, QUICK, study)
    plan = submit("anderson2015", config, "--dry-run").stdout
    assert list(folder.iterdir()) == [config]
    assert "--mem-per-cpu=" in plan and shlex.split(plan)[:2] == ["cd", str(folder)]
    subprocess.run(["bash", "-ec", plan], check=True, cwd=tmp_path)
    local(config, "--out", tmp_path / "run", "--ranks", 2)
    assert support.summary(tmp_path / "run/searchlight")["run"]["ranks"] == 2
    support.assert_identical(folder / "results/searchlight", tmp_path / "run/searchlight")
    assert not list(tmp_path.rglob("pwned"))


def test_only_what_has_changed_is_made_again_and_only_when_forced(tmp_path, study):
    shutil.copy(study / "corpus.txt", tmp_path)
    config = write_config(
        tmp_path, QUICK + "[text-model]\ncorpus = corpus.txt\nwords = {study}/words.txt\n", study
    )
    local(config)
    assert states(local(config)) == {"text-model": SKIPPED, "searchlight": SKIPPED}

    os.utime(tmp_path / "corpus.txt", (1e9, 1e9))
    done = local(config)
    assert "already holds this result" in done.stdout and states(done)["searchlight"] == SKIPPED

    (tmp_path / "results/searchlight/text_p.nii.gz").unlink()
    assert states(local(config)) == {"text-model": SKIPPED, "searchlight": "finished"}
    assert (tmp_path / "results/searchlight/text_p.nii.gz").exists()

    before = support.datasets(tmp_path / "results/searchlight")["models/text/rho"]
    with open(tmp_path / "corpus.txt", "a") as corpus:
        corpus.write("quite a bear and more\n" * 500)
    done = local(config, expect=2)
    assert "corpus.txt has changed" in done.stdout
    assert states(done)["searchlight"] == "cancelled because text-model failed"
    assert states(local(config, "--force")) == {"text-model": "finished", "searchlight": "finished"}
    assert not np.array_equal(before, support.datasets(tmp_path / "results/searchlight")["models/text/rho"])

    config.write_text(config.read_text().replace("radius-mm = 4", "radius-mm = 5"))
    assert "holds a result with another radius-mm" in local(config, expect=2).stderr
    assert states(local(config, "--force")) == {"text-model": SKIPPED, "searchlight": "finished"}


def test_a_changed_image_that_only_a_table_names_is_noticed(tmp_path, study):
    names = ["bear", "cat", "dog"]
    for name in names:
        shutil.copy(study / f"images/{name}/1.png", tmp_path / f"{name}.png")
    (tmp_path / "images.tsv").write_text("file\tconcept\n" + "".join(f"{n}.png\t{n}\n" for n in names))
    text = "skip = rsa, searchlight, report\n[image-model]\nimages = images.tsv\ncodebook-size = 10\n"
    config = write_config(tmp_path, text + "training-descriptors = 500\n")
    local(config)
    shutil.copy(study / "images/ant/1.png", tmp_path / "cat.png")
    assert "images has changed" in local(config, expect=2).stdout


def test_a_sweep_has_a_row_for_each_combination_and_can_grow(tmp_path, study):
    models = "model = m={study}/image.tsv\nmodel = m={study}/text.tsv\n"
    text = "skip = searchlight\n" + QUICK + "[sweep searchlight]\n" + models
    local(write_config(tmp_path, text + "radius-mm = 6\n", study))
    done = local(write_config(tmp_path, text + "radius-mm = 4, 6\n", study))
    assert done.stdout.count("== sweep-searchlight") == 2
    table = rows(tmp_path / "results/sweep-searchlight.tsv")
    expected = [(f"m={study}/{model}.tsv", radius) for model in ("image", "text") for radius in "46"]
    assert [(row["model"], row["radius-mm"]) for row in table] == expected
    peaks = [
        np.nanmax(support.datasets(tmp_path / "results" / row["folder"])["models/m/rho"]) for row in table
    ]
    assert [float(row["models.m.max_rho"]) for row in table] == pytest.approx(peaks)
    assert len(set(peaks)) == 4


def test_shards_extend_a_result_without_redoing_it(tmp_path, study):
    out = tmp_path / "results"

    def run(shuffles, shards, *more, radius=4, **how):
        text = f"seed = 5\nshards = {shards}\n[searchlight]\nshuffles = {shuffles}\nradius-mm = {radius}\n"
        return local(write_config(tmp_path, SEARCHLIGHT + text, study), *more, **how)

    def assert_whole_and_then_skipped(shuffles, **settings):
        assert set(states(run(shuffles, 2, **settings)).values()) == {SKIPPED}
        run(shuffles, 1, "--out", tmp_path / "whole", "--force", **settings)
        support.assert_identical(tmp_path / "whole/searchlight", out / "searchlight")

    run(100, 1)
    for held, shuffles in ((100, 300), (300, 400)):
        run(shuffles, 2)
        share = support.datasets(out / f"shards/after-{held}/1-of-2")["models/image/null_max"]
        assert len(share) == (shuffles - held) / 2
        assert_whole_and_then_skipped(shuffles)
    assert "holds more shuffles, 400" in run(200, 2, expect=2).stderr
    assert "another radius-mm" in run(400, 2, radius=5, expect=2).stderr
    run(400, 2, "--force", radius=5)
    assert_whole_and_then_skipped(400, radius=5)


def test_a_local_run_keeps_others_out_stops_on_a_signal_and_resumes(tmp_path, study):
    config = write_config(tmp_path, QUICK, study)
    process = support.start("submit", "anderson2015", config, "--local", "--ranks", 1, env=holding(tmp_path))
    try:
        support.wait_for(process, lambda: ranks_held(tmp_path) == 1)
        assert "a pipeline is running there" in local(config, expect=2).stderr
    finally:
        process.send_signal(signal.SIGUSR1)
    assert support.finish(process).returncode == 75
    assert states(local(config, "--status", expect=75)) == {"searchlight": "stopped"}
    local(config)
    assert support.blocks_reused(tmp_path / "results/searchlight", "spheres") > 0


@pytest.mark.parametrize(
    "text, message",
    [
        ("[searchlight]\nradious-mm = 3", "Did you mean --radius-mm?"),
        ("[searchlight]\nradius-mm = -3", "must be above 0"),
        ("[searchlight]\nradius-mm =", "radius-mm has no value"),
        ("[searchlight]\nout = maps", "cannot set out"),
        ("[searchlite]\nradius-mm = 3", "[searchlite] is not a section"),
        ("radious-mm = 3", "no step takes radious-mm"),
        ("skip = serchlight", "there is no step serchlight"),
        ("subjects = s01", "subjects is for huth2012"),
        ("[sweep searchlight]\nradius-mm = 3, x", '"x" is not a number'),
        ("[sweep searchlight]\nradius-mm = 3, 3", "the value 3 twice"),
        ("[searchlight]\nconditions = {study}/corpus.txt", "corpus.txt"),
        # A later step's missing file is found before the first step runs.
        ("[text-model]\ncorpus = {study}/corpus.txt\n[searchlight]\nmask = gone.nii", "gone.nii"),
    ],
)
def test_a_faulty_config_is_refused_before_anything_runs(tmp_path, study, text, message):
    config = write_config(tmp_path, SEARCHLIGHT + text, study)
    assert message in local(config, expect=2).stderr
    assert list(tmp_path.iterdir()) == [config]


@pytest.mark.parametrize(
    "text, message",
    [
        ("[encode]\nresponses = {subject}.npy", "needs the subjects"),
        ("subjects = a b\n[encode]\nresponses = a.npy", "with {subject}"),
        ("subjects = a, a", "listed twice"),
        ("subjects = ../a", "cannot name a folder"),
    ],
)
def test_subjects_must_be_distinct(tmp_path, text, message):
    assert message in submit("huth2012", write_config(tmp_path, text), "--local", expect=2).stderr


@pytest.mark.parametrize(
    "text, message",
    [
        ("acount = x", "Did you mean --account?"),
        ("sbatch = -q short", "one long option"),
        ("min-ranks = 99", "above"),
    ],
)
def test_a_faulty_site_file_is_refused(tmp_path, study, text, message):
    (tmp_path / "site.ini").write_text(text)
    config = write_config(tmp_path, "site = site.ini\n" + QUICK, study)
    stderr = submit("anderson2015", config, "--dry-run", expect=2).stderr
    assert message in stderr and "site.ini" in stderr


def test_the_shipped_site_file_holds_the_defaults(tmp_path, study):
    words = ["anderson2015", write_config(tmp_path, QUICK, study), "--dry-run"]
    shipped = submit(*words, "--site", support.ROOT / "slurm/site.ini").stdout
    assert shipped == submit(*words, env={"HOME": str(tmp_path)}).stdout
