"""Times whole processes, ours beside a peer's, and keeps the record in results/benchmarks."""

import argparse
import datetime
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import support

PAGES = support.ROOT / "results" / "benchmarks"
FULL = argparse.ArgumentParser()
FULL.add_argument("--full", action="store_true", help="run slow peers on the whole workload")


@dataclass
class Timing:
    seconds: float
    cpu_seconds: float
    peak_mb: float  # of the largest process
    bytes_read: int  # by all the processes, mapped files aside
    run: dict | None = None  # our own record, from summary.json


def is_full():
    return FULL.parse_known_args()[0].full


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(prefix="semcortex-bench-") as folder:
        yield Path(folder)


def bytes_read_so_far():
    """Linux adds the counts of children to their parent's as they end."""
    return int(re.search(r"rchar: (\d+)", Path("/proc/self/io").read_text())[1])


def timed(command, cores=1, env=None, repeats=1):
    """The fastest of `repeats` runs of any command, confined to so many cores."""
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[-cores:]))
    timings = []
    for _ in range(repeats):
        with tempfile.NamedTemporaryFile("r") as usage:
            wrapper = ["time", "-o", usage.name, "-f", "%U %S %M", "taskset", "-c", allowed]
            read_before, begun = bytes_read_so_far(), time.perf_counter()
            done = subprocess.run([*wrapper, *map(str, command)], env=env, capture_output=True, text=True)
            seconds = time.perf_counter() - begun
            if done.returncode != 0:
                sys.exit(f"{command} failed:\n{done.stderr}")
            user, system, kilobytes = map(float, usage.read().split())
        timings.append(Timing(seconds, user + system, kilobytes / 1024, bytes_read_so_far() - read_before))
    return min(timings, key=lambda timing: timing.seconds)


def ours(*words, ranks=1, repeats=1, env=None):
    command = support.command(*words, "--force", ranks=ranks)
    timings = []
    for _ in range(repeats):
        timings.append(timed(command, ranks, {**os.environ, **support.LOCAL_MPI, **(env or {})}))
        if "--out" in command and (out := Path(command[command.index("--out") + 1], "summary.json")).exists():
            timings[-1].run = support.summary(out.parent).get("run")
    return min(timings, key=lambda timing: timing.seconds)


def peer(script, *words, cores=1, repeats=1, python=sys.executable):
    """A Python script, with a thread for each core and OpenBLAS free to pick its best kernels."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    env |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], str(cores))
    env |= support.LOCAL_MPI | {"PYTHONPATH": str(support.ROOT / "tests")}
    return timed([python, script, *words], cores, env, repeats)


def machine():
    cpu = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", cpu)
    vectors = "AVX-512" if "avx512f" in cpu else "AVX2" if "avx2" in cpu else "no AVX2"
    return f"{model[1] if model else 'unknown CPU'} ({vectors}), {os.cpu_count()} cores"


class Record:
    """One page of results/benchmarks. `method` says what the workload is and how each side ran it."""

    def __init__(self, name, method):
        self.name, self.method = name, " ".join(method.split())
        self.ratios, self.figures, self.tables = [], [], []

    def ratio(self, what, our_seconds, against, their_seconds, goal=None):
        ratio = their_seconds / our_seconds
        verdict = "" if goal is None else f"{goal:g}x, {'met' if ratio >= goal else 'NOT MET'}"
        own = f"{our_seconds:.3f}" if our_seconds < 1 else f"{our_seconds:.2f}"
        row = f"| {what} | {own} | {against} | {their_seconds:.2f} | {ratio:.2f}x | {verdict} |"
        self.ratios.append(row)
        print(row, flush=True)

    def figure(self, what, value):
        self.figures.append(f"| {what} | {value} |")
        print(self.figures[-1], flush=True)

    def table(self, title, header, rows):
        lines = [f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows]]
        self.tables += ["", f"## {title}", "", *lines]
        print(title, *lines, sep="\n", flush=True)

    def save(self):
        lines = [f"# {self.name}", "", self.method, ""]
        words = self.name + " --full" * is_full()
        lines += [f"Measured by `./quickstart bench {words}` on {datetime.date.today()}: {machine()}."]
        if self.ratios:
            lines += [
                "",
                "| workload | semcortex, s | against | its time, s | ratio | goal |",
                "|---" * 6 + "|",
            ]
            lines += self.ratios
        if self.figures:
            lines += ["", "| measure | value |", "|---|---|", *self.figures]
        (PAGES / f"{self.name}.md").write_text("\n".join(lines + self.tables) + "\n")
