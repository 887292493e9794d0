"""Projects a job's efficiency on many ranks from its runs on one and two. docs/scaling.md gives the model."""

import datetime
import math
import os
from dataclasses import astuple, dataclass
from functools import cache

import harness

import support

RANKS = (64, 1024)
RANKS_A_NODE = 64
LINK_BYTES_A_SECOND = 12.5e9
TOY = support.BUILD / "tests" / "toy_job"
HEAD = f"""# projection

Each benchmark rewrites its job's row. The efficiencies are **projections**, by the model of
[Scaling](../../docs/scaling.md); the other columns are measured on one and two ranks, or scaled from such
runs where the workload says so. The data are simulated, but for the photographs.

| job | workload | 1 rank, s | serial, s | blocks | master, us a block | rows, MB | tallies a rank, MB \
| read by each rank, MB | {RANKS[0]} ranks | {RANKS[1]:,} ranks | measured |
{"|---" * 12}|
"""


@dataclass
class Step:
    """A stage, with the serial time since the one before."""

    serial: float
    work: float = 0
    blocks: float = 0
    longest: float = 0
    row_bytes: float = 0
    tally_bytes: float = 0

    def seconds_on(self, ranks):
        computing = self.longest if 0 < self.blocks <= ranks else self.work / ranks + self.longest
        dealing = self.blocks * seconds_a_block()
        last_requests = ranks * seconds_a_block() if self.blocks else 0
        moved = self.row_bytes + 2 * math.log2(ranks) * self.tally_bytes
        return self.serial + max(computing, dealing) + last_requests + moved / LINK_BYTES_A_SECOND


@cache
def seconds_a_block(blocks=300_000):
    """The master's time to serve an empty block. Its own blocks are naps, so nearly all go to the worker."""
    with harness.scratch() as out:
        toy = ["toy", "--empty", "--items", blocks, "--out", out]
        master = [*support.mpirun(1), TOY, *toy, "--block-ms", 20, ":", "-np", 1]
        support.run(*toy, program=TOY, launcher=master)
        return support.summary(out)["run"]["stages"][0]["seconds"] / blocks


def steps_of(timing):
    """The steps of a run on one rank, by name."""
    clock = timing.run["input_checks"]["master_seconds"]
    steps = {"checks": Step(0, clock, longest=timing.run["input_checks"]["least_seconds"])}
    keys = ("work_seconds", "blocks", "longest_block_seconds", "bytes", "tally_bytes")
    for stage in timing.run["stages"]:
        end = stage["start_seconds"] + stage["seconds"]
        steps[stage["name"]] = Step(end - clock - stage["work_seconds"], *(stage[key] for key in keys))
        clock = end
    return steps | {"ending": Step(timing.seconds - clock)}


def on_the_line(timings, sizes, size):
    """The steps at `size`, from runs at two sizes. Blocks do not lengthen with the size."""
    share = (size - sizes[0]) / (sizes[1] - sizes[0])
    small, large = map(steps_of, timings)
    steps = {}
    for name, step in large.items():
        pairs = zip(astuple(small[name]), astuple(step), strict=True)
        steps[name] = Step(*(max(last, first + share * (last - first)) for first, last in pairs))
        steps[name].longest = step.longest
    return steps


def read_by_each_rank(one, two):
    """What a second rank adds to the bytes read, less what launching it reads."""
    return max(0, two.bytes_read - one.bytes_read - launch_bytes())


@cache
def launch_bytes():
    with harness.scratch() as out:
        toy = ["toy", "--out", out, "--force"]
        env = os.environ | support.LOCAL_MPI
        one, two = (harness.timed(support.command(*toy, ranks=n, program=TOY), n, env) for n in (1, 2))
    return two.bytes_read - one.bytes_read


def record(job, workload, one, two, steps=None):
    """Rewrites the job's row, from timings on one and two ranks, or with `steps` scaled from such runs."""
    steps = list((steps or steps_of(one)).values())
    total = Step(*map(sum, zip(*map(astuple, steps), strict=True)))
    alone, read = total.serial + total.work, read_by_each_rank(one, two)
    cells = [job, workload, f"{alone:,.1f}", f"{total.serial:.2f}", f"{total.blocks:,.0f}"]
    cells += [f"{1e6 * seconds_a_block():.1f}"]
    cells += [f"{size / 1e6:,.1f}" for size in (total.row_bytes, total.tally_bytes, read)]
    for ranks in RANKS:
        reading = read * ranks / RANKS_A_NODE / LINK_BYTES_A_SECOND
        cells.append(f"{alone / ranks / (reading + sum(step.seconds_on(ranks) for step in steps)):.0%}")
    row = f"| {' | '.join(cells)} | {datetime.date.today()}, {harness.machine()} |"
    print(row, flush=True)
    page = harness.PAGES / "projection.md"
    earlier = page.read_text().splitlines()[HEAD.count("\n") :] if page.exists() else []
    rows = [line for line in earlier if not line.startswith(f"| {job} |")] + [row]
    page.write_text(HEAD + "\n".join(sorted(rows)) + "\n")
