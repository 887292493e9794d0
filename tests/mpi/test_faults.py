"""Every long command meets every fault of a cluster, and then resumes to the datasets of a clean run."""

import gzip
import os
import random
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

import small_jobs
import support
from hosts import Hosts

PRELOAD = ["env", f"LD_PRELOAD={support.BUILD / 'tests' / 'libpause.so'}"]
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="hosts and small disks take root to make")


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    return small_jobs.SmallJobs(tmp_path_factory.mktemp("inputs"))


@pytest.fixture(scope="module", params=small_jobs.NAMES)
def job(request, jobs, tmp_path_factory):
    """A clean run on one rank, and the number of its writes."""
    folder = tmp_path_factory.mktemp("clean")
    words = jobs.words(request.param)
    support.run(*words, "--out", folder / "out", launcher=[*PRELOAD, f"PAUSE_LOG={folder / 'log'}"])
    writes = (folder / "log").stat().st_size
    return SimpleNamespace(name=request.param, words=words, clean=folder / "out", writes=writes)


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    with Hosts(tmp_path_factory.mktemp("hosts")) as three:
        yield three


@contextmanager
def interrupted(job, out, launcher, ranks, seed):
    """Holds the job at a write that some rank must reach. Afterwards it must end, with no result."""
    mark = out.with_name("mark")
    at = random.Random(f"{job.name} {seed}").randint(1, max(1, job.writes // ranks - 1))
    pause = [*PRELOAD, f"PAUSE_AT={at}", f"PAUSE_MARK={mark}"]
    process = support.start(*job.words, "--out", out, launcher=[*launcher, *pause])
    try:
        support.wait_for(process, mark.is_symlink)
        assert mark.is_symlink(), support.finish(process).stderr
        yield process
        assert support.finish(process, timeout=120).returncode != 0
    finally:
        support.kill(process)
    assert not (out / "result.h5").exists()


def kill_rank(process, rank):
    for pid in support.rank_pids(process):
        if f"OMPI_COMM_WORLD_RANK={rank}".encode() in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"):
            return os.kill(pid, signal.SIGKILL)
    raise AssertionError(f"there is no rank {rank}")


def assert_resumes(job, out, **how):
    support.run(*job.words, "--out", out, **how)
    support.assert_identical(job.clean, out)
    assert not (out / "semcortex-checkpoint").exists()


@pytest.mark.parametrize("rank", [0, 1], ids=["master", "worker"])
def test_kill_9_of_one_rank(job, tmp_path, rank):
    with interrupted(job, tmp_path / "out", support.mpirun(2), 2, rank) as process:
        kill_rank(process, rank)
    assert_resumes(job, tmp_path / "out")


def test_a_damaged_checkpoint(job, tmp_path):
    out = tmp_path / "out"
    with interrupted(job, out, [], 1, "damage") as process:
        support.kill(process)
    draw = random.Random(job.name)
    for path in sorted((out / "semcortex-checkpoint").rglob("*")):
        if not path.is_file() or path.name == "fingerprint.json" or not path.stat().st_size:
            continue
        content = bytearray(path.read_bytes())
        start = draw.choice([0, 96, draw.randrange(len(content))])
        if draw.random() < 0.25:
            del content[start:]
        else:
            content[start : start + 600] = draw.randbytes(len(content[start : start + 600]))
        path.write_bytes(content)
    assert_resumes(job, out)


@needs_root
def test_a_lost_host_and_a_resume_over_tcp(job, hosts, tmp_path):
    with interrupted(job, tmp_path / "out", hosts.launcher(), 3, "host"):
        hosts.kill_all_on(3)
    assert_resumes(job, tmp_path / "out", launcher=hosts.launcher())


@needs_root
@pytest.mark.parametrize("job", ["searchlight"], indirect=True)
def test_a_host_that_goes_silent_ends_the_job_on_both_sides(job, hosts, tmp_path):
    keepalive = {f"oob_tcp_keepalive_{name}": 1 for name in ("time", "intvl")} | {
        "oob_tcp_keepalive_probes": 3
    }
    with interrupted(job, tmp_path / "out", hosts.launcher(**keepalive), 3, "silent"):
        time.sleep(0.5)  # Keepalive watches only connections with nothing in flight.
        hosts.set_cable(3, "down")
    deadline = time.monotonic() + 60
    while hosts.processes_on(3):
        assert time.monotonic() < deadline, "the host that was cut off still runs"
        time.sleep(0.05)
    hosts.set_cable(3, "up")
    assert_resumes(job, tmp_path / "out")


@pytest.fixture
def disk(tmp_path):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4k", "semcortex-test", tmp_path], check=True)
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@needs_root
def test_a_full_disk(job, disk):
    """The disk grows after each failure, so that it fills at ever later points."""
    result_bytes = sum(path.stat().st_size for path in job.clean.rglob("*") if path.is_file())
    size, failures = result_bytes // 8, 0
    while True:
        subprocess.run(["mount", "-o", f"remount,size={size}", disk], check=True)
        done = support.run(*job.words, "--out", disk / "out", ranks=2 if failures == 2 else 1, expect=None)
        if done.returncode == 0:
            break
        assert done.returncode == 1 and "No space left" in done.stderr, done.stderr
        assert not (disk / "out" / "result.h5").exists()
        size, failures = size * 5 // 2, failures + 1
    assert failures > 0
    support.assert_identical(job.clean, disk / "out")
    for name in support.summary(disk / "out")["files"]:
        if name.endswith((".tsv", ".nii.gz", ".npy")):
            unpack = gzip.decompress if name.endswith(".gz") else bytes
            assert unpack((disk / "out" / name).read_bytes()) == unpack((job.clean / name).read_bytes()), name
