"""A whole-brain searchlight of 92 conditions and 20 subjects: its memory on one node, and its projection."""

import re
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import harness
import numpy as np
from bench_searchlight_million import afresh, project
from bench_searchlight_sizes import write_study

import support

LONG_NULL = 33 * 1024  # The fewest whole tiles that are run as a million shuffles are.
METHOD = """
Random numbers in uncompressed NIfTI files: 92 conditions and 20 subjects on a 2 mm grid, with one model.
Spheres are of 4 mm (33 voxels), with 256 label shuffles and TFCE, which stores every sphere's ranks;
neither number changes what is shared. Memory is the peak of the sum of the ranks' proportional set sizes,
read from `/proc` four times a second, which counts a page once however many ranks map it. The ranks share
the machine's cores. The time is of another run, as reading `/proc` stalls a rank.
"""


def resident_gb(process):
    """All that the ranks hold, and the part of it that is their own rather than a file's."""
    total = np.zeros(2)
    try:
        for pid in support.rank_pids(process):
            sizes = dict(re.findall(r"(\w+): +(\d+) kB", Path(f"/proc/{pid}/smaps_rollup").read_text()))
            total += [int(sizes.get(key, 0)) for key in ("Pss", "Pss_Anon")]
    except (FileNotFoundError, ProcessLookupError):
        pass  # A rank has just ended.
    return total / 2**20


def watched(words, ranks):
    """The peaks of `resident_gb` in a run."""
    process, peak = support.start(*words, ranks=ranks), np.zeros(2)
    with ThreadPoolExecutor() as pool:
        ending = pool.submit(support.finish, process, 3600)
        while not wait([ending], 0.25).done:
            peak = np.maximum(peak, resident_gb(process))
    assert ending.result().returncode == 0, ending.result().stderr
    return peak


def main(grid=(50, 80, 50)):
    record = harness.Record("searchlight_large", METHOD)
    with harness.scratch() as folder:
        plain = [*write_study(folder / "study", grid, 92, 20), "--radius-mm", 4]
        words = [*plain, "--correction", "tfce"]
        size = f"{np.prod(grid):,} spheres x 92 conditions x 20 subjects"
        alone = afresh(*words, "--shuffles", 256)
        record.figure(f"{size}, 1 rank", f"{alone.seconds:.0f} s")
        for ranks in (1, 8):
            peak = watched([*words, "--shuffles", 256, "--force"], ranks)
            memory = f"{peak[0]:.2f} GB in all; at most {peak[1]:.2f} GB unshared"
            record.figure(f"memory on {ranks} rank{'s' * (ranks > 1)}", memory)
        files = sum(stage["bytes"] for stage in alone.run["stages"]) / 2**30
        record.figure(
            "the shared files, of which the system may drop pages that are not in use", f"{files:.2f} GB"
        )
        project("searchlight, whole brain, TFCE", f"{size}, 1 model", words, alone, 256, folder)
        alone = afresh(*plain, "--shuffles", LONG_NULL)
        project("searchlight, whole brain", f"{size}, 1 model", plain, alone, LONG_NULL, folder)
    record.save()


if __name__ == "__main__":
    main()
