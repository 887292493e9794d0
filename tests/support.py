"""Runs the program as a user would, for the tests and the benchmarks."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("SEMCORTEX_BUILD", ROOT / "build")).resolve()
PROGRAM = BUILD / "semcortex"
DATA = Path(os.environ.get("SEMCORTEX_TEST_DATA", ROOT.parent / "shared" / "data")).resolve()

# All ranks are on this machine, so their traffic stays in shared memory and on loopback.
LOCAL_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_plm_rsh_agent": "",
    "HWLOC_COMPONENTS": "-pci,-opencl,-gl,-linuxio",
}


def data(name):
    """A folder or file of the real data; the test is skipped on a machine without them."""
    if not DATA.is_dir():
        pytest.skip(f"no test data at {DATA}; set SEMCORTEX_TEST_DATA")
    return DATA / name


def mpirun(ranks):
    return ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", ranks]


def command(*words, ranks=1, program=PROGRAM, launcher=()):
    launcher = launcher or (mpirun(ranks) if ranks > 1 else [])
    return [str(word) for word in (*launcher, program, *words)]


def start(*words, ranks=1, program=PROGRAM, launcher=(), env=None, cwd=None):
    return subprocess.Popen(
        command(*words, ranks=ranks, program=program, launcher=launcher),
        env={**os.environ, **LOCAL_MPI, **(env or {})},
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
    )


def finish(process, timeout=300):
    try:
        stdout, stderr = process.communicate(timeout=timeout)
    except subprocess.TimeoutExpired:
        kill(process)
        raise
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def run(*words, expect=0, **how):
    """Runs to the end, and checks the exit code unless `expect` is None. Takes the keywords of `start`."""
    done = finish(start(*words, **how))
    assert expect in (None, done.returncode), f"exit {done.returncode}, not {expect}:\n{done.stderr}"
    return done


def refusal(*words, **how):
    """The one message with which bad input is refused."""
    stderr = run(*words, expect=2, **how).stderr
    assert sum(line.startswith("semcortex") for line in stderr.splitlines()) == 1, stderr
    return stderr


def rank_pids(process):
    """The processes that mpirun started, or the lone process."""
    if process.args[0] != "mpirun":
        return [process.pid]
    lists = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [int(pid) for children in lists for pid in children.read_text().split()]


def kill(process):
    """kill -9 of every rank. mpirun is left to clear up their shared memory."""
    for pid in rank_pids(process) if process.poll() is None else []:
        try:
            os.kill(pid, signal.SIGKILL)
        except ProcessLookupError:
            pass
    try:
        process.communicate(timeout=10)
    except subprocess.TimeoutExpired:
        process.kill()
        process.communicate()


def wait_for(process, condition, timeout=120):
    deadline = time.monotonic() + timeout
    while process.poll() is None and not condition():
        assert time.monotonic() < deadline, "the job never got there"
        time.sleep(0.002)


def blocks_written(out, stage):
    """How many blocks of a stage its checkpoint holds so far."""
    checkpoint = Path(out) / "semcortex-checkpoint"
    try:
        if not (checkpoint / f"{stage}.h5").exists():  # A tally starts with the length of its list of blocks.
            return sum(
                np.fromfile(file, "i8", 1)[0] // 8 for file in checkpoint.glob(f"{stage}.tallies/*[0-9]")
            )
        with h5py.File(checkpoint / f"{stage}.h5", locking=False) as file:
            return np.count_nonzero(file["block_checksums"][()])
    except (OSError, KeyError, RuntimeError):
        return 0


def kill_during(stage, *words, out, blocks=1, delay=0.0, **how):
    """Starts a job, and kills it `delay` seconds after `stage` has written so many blocks."""
    for _ in range(10):
        process = start(*words, "--out", out, **how)
        wait_for(process, lambda: blocks_written(out, stage) >= blocks)
        time.sleep(delay)
        kill(process)
        if not (Path(out) / "result.h5").exists():
            return
        shutil.rmtree(out)  # It finished first.
    raise AssertionError(f"the job is too short to be killed during {stage}")


def summary(out):
    return json.loads((Path(out) / "summary.json").read_text())


def blocks_reused(out, stage=None):
    stages = summary(out)["run"]["stages"]
    return sum(entry["blocks_reused"] for entry in stages if stage in (None, entry["name"]))


def datasets(out):
    """Every dataset of a result, by its path without the leading slash."""
    found = {}

    def collect(name, item):
        if isinstance(item, h5py.Dataset):
            found[name] = item.asstr()[()] if h5py.check_string_dtype(item.dtype) else item[()]

    with h5py.File(Path(out) / "result.h5") as file:
        file.visititems(collect)
    return found


def assert_identical(one, other):
    first, second = datasets(one), datasets(other)
    assert first and first.keys() == second.keys()
    for name in first:
        np.testing.assert_array_equal(first[name], second[name], err_msg=name)
