"""Projects searchlights of a million shuffles onto many ranks, from shorter runs."""

import dataclasses
import shutil

import harness
import nibabel as nib
import numpy as np
import projection

import support

MILLION = 10**6


def simulate_paper_search(study, out):
    """Writes the study at the paper's scale, and returns the words that search it with both models."""
    support.run("simulate", "anderson2015", "--scale", "paper", "--no-report", "--out", study)
    words = ["searchlight", "--study", study / "study.tsv", "--mask", study / "mask.nii.gz"]
    return [*words, "--model", f"image={study}/image.tsv", f"text={study}/text.tsv", "--out", out]


def with_few_spheres(words, folder, count=24):
    place = words.index("--mask") + 1
    mask = nib.load(words[place])
    few = np.zeros(mask.shape, np.uint8)
    few[tuple(np.argwhere(mask.get_fdata())[:count].T)] = 1
    nib.save(nib.Nifti1Image(few, mask.affine), folder / "few.nii")
    return [*words[:place], folder / "few.nii", *words[place + 1 :]]


def afresh(*words, **how):
    """Replacing an earlier result would add the time to delete it."""
    shutil.rmtree(words[words.index("--out") + 1], ignore_errors=True)
    return harness.ours(*words, **how)


def project(job, workload, words, short, shuffles, folder):
    """The short run's blocks of shuffles are repeated. A few spheres give the cost of ending a long null."""
    few = [*with_few_spheres(words, folder), "--shuffles"]
    one, two = (afresh(*few, 100, ranks=ranks) for ranks in (1, 2))
    steps, long = projection.steps_of(short), projection.steps_of(afresh(*few, MILLION))
    sizes = {name: getattr(steps["shuffles"], name) * MILLION / shuffles for name in ("work", "blocks")}
    sizes |= {"row_bytes": long["shuffles"].row_bytes}
    for name in ("serial", "tally_bytes"):
        sizes[name] = getattr(steps["shuffles"], name) + getattr(long["shuffles"], name)
    steps["shuffles"] = dataclasses.replace(steps["shuffles"], **sizes)
    steps["ending"].serial += max(0, long["ending"].serial - projection.steps_of(one)["ending"].serial)
    for name, step in steps.items():
        print(f"{name}: {step.seconds_on(1024):.3f} s on 1,024 ranks, of which {step.serial:.3f} serial")
    projection.record(job, f"{workload}, a million shuffles, no report; scaled", one, two, steps)


def main():
    with harness.scratch() as folder:
        words = [*simulate_paper_search(folder / "study", folder / "out"), "--no-report"]
        for job, options, shuffles in [
            ("searchlight", [], 40_960),
            ("searchlight, TFCE", ["--correction", "tfce"], 4096),
        ]:
            short = afresh(*words, *options, "--shuffles", shuffles)
            workload = f"{support.summary(folder / 'out')['spheres']:,} spheres x 51 conditions x 11 subjects"
            project(job, f"{workload}, 2 models", [*words, *options], short, shuffles, folder)


if __name__ == "__main__":
    main()
