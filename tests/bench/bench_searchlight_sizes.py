"""The searchlight's time and memory from small studies to very large ones."""

import re
import shutil
import time
from pathlib import Path

import harness
import nibabel as nib
import numpy as np

import support
from oracles.searchlight import write_rows

METHOD = """
Studies of random numbers in uncompressed 16-bit NIfTI files, on a 2 mm grid, with one model and no report.
The small ones have spheres of 6 mm (up to 123 voxels), 1,000 shuffles and one core; their memory is the
peak resident size, shared files included. The large one has spheres of 4 mm (33 voxels) and 256 label
shuffles with TFCE, which stores every sphere's ranks; neither number changes what is shared. Its memory is
the peak of the sum of the ranks' proportional set sizes, read from `/proc` ten times a second, which counts
a page once however many ranks map it. Its ranks share two cores.
"""


def write_study(folder, grid, conditions, subjects):
    draw, affine = np.random.default_rng(0), np.diag([2.0, 2, 2, 1])
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    nib.save(nib.Nifti1Image(np.ones(grid, np.uint8), affine), folder / "mask.nii")
    rows = ["subject\tcondition\tfile\tvolume\n"]
    for subject in range(subjects):
        volumes = draw.integers(-9999, 9999, (conditions, *grid[::-1]), np.int16).T
        nib.save(nib.Nifti1Image(volumes, affine), folder / f"{subject}.nii")
        rows += [f"s{subject}\tw{item}\t{subject}.nii\t{item}\n" for item in range(conditions)]
    (folder / "study.tsv").write_text("".join(rows))
    words = ["searchlight", "--study", folder / "study.tsv", "--mask", folder / "mask.nii", "--no-report"]
    return [
        *words,
        "--model",
        write_rows(folder / "m.tsv", draw.normal(size=(conditions, 8))),
        "--out",
        folder / "out",
    ]


def small_studies(record, folder):
    sizes = [
        (6, 1, 20),
        (6, 100, 20),
        (30, 10, 20),
        (100, 1, 16),
        (100, 10, 16),
        (100, 100, 10),
        (300, 10, 8),
        (1000, 2, 6),
    ]
    for conditions, subjects, side in sizes:
        words = [
            *write_study(folder, (side,) * 3, conditions, subjects),
            "--radius-mm",
            6,
            "--shuffles",
            1000,
        ]
        for inference in ("labels", "subjects")[: min(subjects, 2)]:
            timing = harness.ours(*words, "--inference", inference)
            size = f"{conditions:,} conditions, {subjects} subject{'s' * (subjects > 1)}, {side**3:,} spheres"
            seconds = f"{timing.seconds:.2f} s ({1e3 * timing.seconds / side**3:.2f} ms a sphere)"
            record.figure(f"{size}, `--inference {inference}`", f"{seconds}, {timing.peak_mb:.0f} MB")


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


def large_study(record, folder, grid=(50, 80, 50)):
    words = [
        *write_study(folder, grid, 92, 20),
        "--radius-mm",
        4,
        "--shuffles",
        256,
        "--correction",
        "tfce",
        "--force",
    ]
    for ranks in (2, 8):
        process, peak = support.start(*words, ranks=ranks), np.zeros(2)
        while process.poll() is None:
            peak = np.maximum(peak, resident_gb(process))
            time.sleep(0.1)
        assert process.returncode == 0, process.stderr.read()
        summary = support.summary(folder / "out")
        record.figure(
            f"92 conditions, 20 subjects, {summary['spheres']:,} spheres, {ranks} ranks",
            f"{summary['run']['seconds']:.0f} s, {peak[0]:.2f} GB in all; at most {peak[1]:.2f} GB unshared",
        )


def main():
    record = harness.Record("searchlight_sizes", METHOD)
    with harness.scratch() as folder:
        small_studies(record, folder / "study")
        large_study(record, folder / "study")
    record.save()


if __name__ == "__main__":
    main()
