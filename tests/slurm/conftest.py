import os
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import pytest

import pipelines
import support


class Slurm:
    """The clients of the cluster that `tests/slurm/cluster` runs."""

    def __init__(self, folder, process):
        self.process = process
        self.prefix = ["nsenter", f"--net=/proc/{process.pid}/ns/net"]
        self.env = {**support.LOCAL_MPI, "SLURM_CONF": f"{folder}/slurm.conf", "HOME": folder}

    def __call__(self, *words, cwd=None):
        command = [*self.prefix, *map(str, words)]
        return subprocess.check_output(command, env=os.environ | self.env, cwd=cwd, text=True).strip()

    def submit(self, *words, env=None, **how):
        return pipelines.submit(*words, prefix=self.prefix, env=self.env | (env or {}), **how)

    def jobs(self, out):
        """What Slurm knows of each job that was submitted for a folder."""
        fields = {"id": "%i", "name": "%j", "state": "%T", "cpus": "%C", "memory": "%m", "limit": "%l"}
        fields |= {"account": "%a", "partition": "%P", "comment": "%k", "folder": "%Z"}
        lines = self("squeue", "-h", "--array", "--states=all", "--sort=i", "-o", "|".join(fields.values()))
        jobs = [dict(zip(fields, line.split("|"))) for line in lines.splitlines()]
        return [job for job in jobs if job["folder"] == str(out)]

    def wait_until(self, condition):
        """Meanwhile spares requeued jobs their wait."""
        deadline = time.monotonic() + 300
        while not condition():
            assert time.monotonic() < deadline, self("squeue")
            for line in self("squeue", "-h", "--array", "-o", "%t %r %i").splitlines():
                if line.startswith("PD BeginTime"):
                    time.sleep(2)  # The node refuses a job within a second of revoking its last credential.
                    with suppress(subprocess.CalledProcessError):  # It may have started by itself.
                        self("scontrol", "update", f"JobId={line.split()[-1]}", "StartTime=now")
            time.sleep(0.1)

    def pid_of_rank(self, rank):
        """Among the cluster's own processes, as this side of its namespaces numbers them."""
        pids = [self.process.pid]
        for pid in pids:
            with suppress(OSError):
                if f"PMIX_RANK={rank}".encode() in Path(f"/proc/{pid}/environ").read_bytes().split(b"\0"):
                    return pid
                for children in Path(f"/proc/{pid}/task").glob("*/children"):
                    pids += map(int, children.read_text().split())
        raise LookupError(f"no rank {rank} is running")

    def crash_node(self):
        print(file=self.process.stdin, flush=True)
        assert self.process.stdout.readline() == "rebooted\n"

    def drain(self):
        self.wait_until(lambda: not self("squeue", "-h"))


@pytest.fixture(scope="session")
def cluster():
    if os.geteuid() != 0 or not shutil.which("slurmctld"):
        pytest.skip("needs root and Slurm: run SEMCORTEX_SLURM=ON ./quickstart test")
    # munged wants a short path that everyone may enter.
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        namespaces = ["--net", "--pid", "--mount-proc", "--kill-child"]
        command = ["unshare", *namespaces, Path(__file__).with_name("cluster"), folder]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout.readline() == "ready\n"
            yield Slurm(folder, process)


@pytest.fixture
def slurm(cluster):
    yield cluster
    cluster("scancel", "--me")
    cluster.drain()
    for log in Path(cluster.env["HOME"]).glob("slurm*.log"):  # Shown if the test has failed.
        print(log.name, *log.read_text(errors="replace").splitlines()[-60:], sep="\n")
