"""Pipelines on a real Slurm."""

import os
import re
import shlex
import signal
import sys

import pytest

import support
from pipelines import (
    AWKWARD,
    SEARCHLIGHT,
    assert_nouns_recovered,
    assert_space_recovered,
    holding,
    ranks_held,
    rows,
    states,
    write_config,
)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slurm") / "study"
    support.run("simulate", "anderson2015", "--subjects", 2, "--runs", 2, "--out", folder)
    return folder


def searchlight(study, out, shuffles, *more):
    words = ["--study", study / "study.tsv", "--mask", study / "mask.nii.gz"]
    return [
        "searchlight",
        *words,
        "--model",
        f"image={study}/image.tsv",
        "--shuffles",
        shuffles,
        *more,
        "--out",
        out,
    ]


@pytest.fixture(scope="module")
def unbroken(study):
    support.run(*searchlight(study, study.parent / "unbroken", 1000))
    return study.parent / "unbroken"


def start_held_job(slurm, folder, study):
    """Returns once both ranks of the searchlight are waiting in mid-stage for a signal."""
    preload = " ".join(f"{name}={value}" for name, value in holding(folder).items())
    (folder / "site.ini").write_text(f"min-ranks = 2\nlauncher = srun --mpi=pmix env {preload}\n")
    config = write_config(folder, SEARCHLIGHT + "site = site.ini\n[searchlight]\nshuffles = 1000\n", study)
    job = re.search(r"as job (\d+)", slurm.submit("anderson2015", config).stdout)[1]
    slurm.wait_until(lambda: ranks_held(folder) == 2)
    return config, job


def test_both_pipelines_recover_what_was_planted_and_are_then_skipped(slurm, tmp_path):
    studies = {paper: tmp_path / AWKWARD / paper for paper in ("anderson2015", "huth2012")}
    for paper, study in studies.items():
        support.run("simulate", paper, "--out", study)
        slurm.submit(paper, study / "pipeline.ini")
    for paper, study in studies.items():
        slurm.submit(paper, study / "pipeline.ini", "--status", "--wait")
        assert (study / "results/report/report.html").stat().st_size > 10000
    nouns, movies = studies.values()
    assert_nouns_recovered(nouns, nouns / "results")
    assert_space_recovered(movies, movies / "results")
    assert not list(tmp_path.rglob("pwned")) and list((movies / "results/logs").glob("slurm-*.log"))

    jobs = slurm.jobs(movies / "results")
    assert {job["state"] for job in jobs} <= {"COMPLETED", "COMPLETING"}
    array = [job["id"] for job in jobs if job["name"] == "semcortex-encode"]
    assert sorted(task.split("_")[1] for task in array) == list("01234")
    for paper, study in studies.items():
        again = slurm.submit(paper, study / "pipeline.ini")
        assert set(states(again).values()) == {"finished earlier, so skipped"}
    assert len(slurm.jobs(movies / "results")) == len(jobs)


def test_requests_follow_the_check_and_the_site_file(slurm, tmp_path, study):
    (tmp_path / "site.ini").write_text(
        "account = lab\npartition = spare\nmax-ranks = 3\nmax-hours = 1000\nmodules = one/1 two\n"
        "sbatch = --comment=$(touch pwned) 'x'\nsbatch = --hold\n"
    )
    config = write_config(tmp_path, SEARCHLIGHT + "[searchlight]\nshuffles = 50000000\n", study)
    slurm.submit("anderson2015", config, "--site", tmp_path / "site.ini")
    job, follower = slurm.jobs(tmp_path / "results")
    check = support.run(*searchlight(study, tmp_path, 50000000, "--check")).stdout
    needed = int(re.search(r"memory for each rank: .*\((\d+) bytes", check)[1]) / 2**20
    seconds = int(re.search(r"(\d+) seconds", check)[1])
    *hours, minutes, _ = map(int, job["limit"].split(":"))
    assert seconds / 3 < 60 * (60 * sum(hours) + minutes) < seconds + 900
    assert needed < int(job["memory"].removesuffix("M")) < 2 * needed + 300
    assert (job["cpus"], follower["cpus"]) == ("3", "1")
    for each in (job, follower):
        assert (each["account"], each["partition"], each["comment"]) == ("lab", "spare", "$(touch pwned) 'x'")
    refused = slurm.submit("anderson2015", config, expect=2)
    assert f"scancel {job['id']} {follower['id']}" in refused.stderr


def test_modules_are_loaded_and_mpirun_may_launch(slurm, tmp_path, study):
    (tmp_path / "site.ini").write_text(
        "modules = one/1 two\nlauncher = mpirun --oversubscribe --bind-to none\n"
    )
    config = write_config(tmp_path, SEARCHLIGHT + "site = site.ini\n[searchlight]\nshuffles = 100\n", study)
    module = {"BASH_FUNC_module%%": '() { echo "$@" >>modules.txt; }'}
    slurm.submit("anderson2015", config, "--ranks", 2, "--wait", env=module)
    assert (tmp_path / "results/modules.txt").read_text() == "load one/1 two\n" * 2
    assert support.summary(tmp_path / "results/searchlight")["run"]["ranks"] == 2


def test_a_job_signalled_mid_stage_requeues_and_gives_the_same_datasets(slurm, tmp_path, study, unbroken):
    config, job = start_held_job(slurm, tmp_path, study)
    slurm("scancel", "--batch", "--signal=USR1", job)
    slurm.drain()
    slurm.submit("anderson2015", config, "--status")
    assert "Restarts=1" in slurm("scontrol", "show", "job", job)
    assert support.blocks_reused(tmp_path / "results/searchlight", "spheres") > 0
    support.assert_identical(unbroken, tmp_path / "results/searchlight")


def test_slurm_itself_gives_notice_of_the_time_limit(slurm, tmp_path, study, unbroken):
    _, job = start_held_job(slurm, tmp_path, study)
    slurm("scontrol", "update", f"JobId={job}", "TimeLimit=2")  # The notice is due at Slurm's next look.
    slurm.drain()
    assert "stopped before the end" in (tmp_path / "results/logs/searchlight.log").read_text()
    assert [job["state"] for job in slurm.jobs(tmp_path / "results")] == ["COMPLETED", "COMPLETED"]
    support.assert_identical(unbroken, tmp_path / "results/searchlight")


def test_a_pre_empted_job_comes_back(slurm, tmp_path, study, unbroken):
    config, job = start_held_job(slurm, tmp_path, study)
    slurm("sbatch", "--partition=urgent", "--ntasks=6", "--mem=100", "--output=/dev/null", "--wrap=true")
    slurm.drain()
    slurm.submit("anderson2015", config, "--status")
    ends = [
        job["state"] for job in slurm.jobs(tmp_path / "results") if job["name"] == "semcortex-searchlight"
    ]
    assert ends == ["PREEMPTED", "COMPLETED"]
    assert support.blocks_reused(tmp_path / "results/searchlight") > 0
    support.assert_identical(unbroken, tmp_path / "results/searchlight")


def test_a_job_whose_node_fails_comes_back(slurm, tmp_path, study, unbroken):
    config, _ = start_held_job(slurm, tmp_path, study)
    slurm.crash_node()
    slurm.drain()
    slurm.submit("anderson2015", config, "--status")
    assert (tmp_path / "results/logs/searchlight.log").read_text().count("$ srun") == 2
    assert support.blocks_reused(tmp_path / "results/searchlight") > 0
    support.assert_identical(unbroken, tmp_path / "results/searchlight")


@pytest.mark.parametrize("rank", [0, 1])
def test_a_killed_rank_ends_its_job_and_submitting_again_resumes(slurm, tmp_path, study, unbroken, rank):
    config, _ = start_held_job(slurm, tmp_path, study)
    os.kill(slurm.pid_of_rank(rank), signal.SIGKILL)
    slurm.drain()
    assert states(slurm.submit("anderson2015", config, "--status", expect=1))["searchlight"] == "failed"
    slurm.submit("anderson2015", config, "--wait")
    assert support.blocks_reused(tmp_path / "results/searchlight") > 0
    support.assert_identical(unbroken, tmp_path / "results/searchlight")


def test_a_job_that_runs_out_of_memory_comes_back_with_twice_as_much(slurm, tmp_path, study, unbroken):
    greedy = tmp_path / "greedy.py"
    greedy.write_text(
        "import os, sys, time\n"
        "if not os.path.exists(mark := sys.argv[0] + '.fed'):\n"
        "    open(mark, 'w').close()\n"
        "    held = b'x' * ((int(os.environ['SLURM_MEM_PER_CPU']) + 100) << 20)\n"
        "    time.sleep(100)\n"
        "os.execv(sys.argv[1], sys.argv[1:])\n"
    )
    (tmp_path / "site.ini").write_text(
        f"max-ranks = 1\nlauncher = srun --mpi=pmix {sys.executable} {greedy}\n"
    )
    config = write_config(tmp_path, SEARCHLIGHT + "site = site.ini\n[searchlight]\nshuffles = 1000\n", study)
    slurm.submit("anderson2015", config)
    slurm.drain()
    slurm.submit("anderson2015", config, "--status")
    jobs = [job for job in slurm.jobs(tmp_path / "results") if job["name"] == "semcortex-searchlight"]
    first, second = (int(job["memory"].removesuffix("M")) for job in jobs)
    assert second >= 2 * first
    support.assert_identical(unbroken, tmp_path / "results/searchlight")


def test_a_cancelled_job_stays_cancelled(slurm, tmp_path, study):
    config, job = start_held_job(slurm, tmp_path, study)
    slurm("scancel", job)
    slurm.drain()
    assert (
        f"job {job} ended as CANCELLED" in slurm.submit("anderson2015", config, "--status", expect=1).stdout
    )
    assert not (tmp_path / "results/searchlight/result.h5").exists()


def test_requeues_are_bounded_for_each_task_of_an_array(slurm, tmp_path, study):
    (tmp_path / "site.ini").write_text("max-requeues = 1\n")
    text = SEARCHLIGHT + "skip = searchlight\nsite = site.ini\n[sweep searchlight]\nstop-after = 1000, 0\n"
    config = write_config(tmp_path, text + "[searchlight]\nshuffles = 100\n", study)
    slurm.submit("anderson2015", config)
    slurm.drain()
    status = slurm.submit("anderson2015", config, "--status", expect=1).stdout
    assert "stop-after=0 was stopped 2 times" in status and "stop-after=1000" not in status
    logs = sorted((tmp_path / "results/logs").glob("sweep-*.log"))
    assert [log.read_text().count("$ srun") for log in logs] == [2, 1]


def test_a_failed_step_cancels_what_depends_on_it_and_says_why(slurm, tmp_path, study):
    tmp_path /= "back\\slash 100%j"
    tmp_path.mkdir()
    (tmp_path / "words.txt").write_text((study / "words.txt").read_text() + "unicorn\n")
    text = "study = {study}/study.tsv\nmask = {study}/mask.nii.gz\nskip = decode\n"
    config = write_config(
        tmp_path, text + "[text-model]\ncorpus = {study}/corpus.txt\nwords = words.txt", study
    )
    done = slurm.submit("anderson2015", config, "--wait", expect=2)
    cancelled = dict.fromkeys(("rsa", "searchlight", "report"), "cancelled because text-model failed")
    assert states(done) == {"text-model": "failed", **cancelled}
    assert "unicorn" in done.stdout and "logs/text-model.log" in done.stdout
    slurm.drain()
    assert [job["state"] for job in slurm.jobs(tmp_path / "results")] == ["FAILED", "FAILED"]


def test_a_launcher_that_succeeds_without_running_the_step_fails_it(slurm, tmp_path, study):
    (tmp_path / "site.ini").write_text("launcher = true\n")
    config = write_config(tmp_path, SEARCHLIGHT + "site = site.ini\n", study)
    assert states(slurm.submit("anderson2015", config, "--wait", expect=1))["searchlight"] == "failed"


def test_merged_shards_equal_one_run_also_when_extended_and_a_sweep_makes_one_table(slurm, tmp_path, study):
    out = tmp_path / "results"
    for shuffles in (1000, 3000):
        text = f"shards = 3\n[searchlight]\nshuffles = {shuffles}\n[sweep searchlight]\nradius-mm = 6, 9\n"
        slurm.submit("anderson2015", write_config(tmp_path, SEARCHLIGHT + text, study), "--wait")
        support.run(*searchlight(study, tmp_path / f"whole{shuffles}", shuffles))
        support.assert_identical(tmp_path / f"whole{shuffles}", out / "searchlight")
    assert sum(job["name"] == "semcortex-shards" for job in slurm.jobs(out)) == 6
    assert len(support.datasets(out / "shards/after-1000/0-of-3")["models/image/null_max"]) == 666
    table = rows(out / "sweep-searchlight.tsv")
    assert [row["radius-mm"] for row in table] == ["6", "9"]
    support.assert_identical(tmp_path / "whole3000", out / table[1]["folder"])


def test_one_command_runs_through_job_sbatch(slurm, tmp_path, study):
    words = searchlight(study, "maps", 100)
    slurm(
        "sbatch",
        "--ntasks",
        2,
        support.ROOT / "slurm/job.sbatch",
        support.PROGRAM,
        *words,
        cwd=tmp_path,
    )
    slurm.drain()
    assert support.summary(tmp_path / "maps")["run"]["ranks"] == 2


def test_a_local_pipeline_runs_inside_one_job(slurm, tmp_path, study, unbroken):
    config = write_config(tmp_path, SEARCHLIGHT + "[searchlight]\nshuffles = 1000\n", study)
    command = shlex.join(
        map(str, [support.PROGRAM, "submit", "anderson2015", config, "--local", "--ranks", 2])
    )
    slurm("sbatch", "--nodes=1", "--ntasks=2", "--wrap", command, cwd=tmp_path)
    slurm.drain()
    assert support.summary(tmp_path / "results/searchlight")["run"]["ranks"] == 2
    support.assert_identical(unbroken, tmp_path / "results/searchlight")
