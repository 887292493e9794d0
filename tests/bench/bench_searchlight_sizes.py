"""The searchlight's time and memory from 6 to 1,000 conditions and 1 to 100 subjects."""

import shutil

import harness
import nibabel as nib
import numpy as np

from oracles.searchlight import write_rows

METHOD = """
Studies of random numbers in uncompressed 16-bit NIfTI files, on a 2 mm grid, with one model and no report.
Spheres are of 6 mm (up to 123 voxels), with 1,000 shuffles or sign flips, or all where there are fewer. Whole
processes on one core. Memory is the peak resident size, shared files included.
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


def main():
    record = harness.Record("searchlight_sizes", METHOD)
    with harness.scratch() as folder:
        small_studies(record, folder / "study")
    record.save()


if __name__ == "__main__":
    main()
