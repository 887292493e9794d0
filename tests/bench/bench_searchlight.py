"""The searchlight beside batched NumPy and BrainIAK."""

from pathlib import Path

import harness
import nibabel as nib
import numpy as np
from bench_searchlight_million import simulate_paper_search, with_few_spheres

import support

METHOD = """
The simulated study of `simulate anderson2015 --scale paper`: 11 subjects, 51 conditions, 6 runs, spheres of
9 mm on 3 x 3 x 6 mm, 2 models, 10,000 shuffles. Whole processes, with reading, writing and the report.
NumPy makes the RDMs by batched `matmul`, ranks them with SciPy, and tests 1,024 spheres against all the
shuffles in one float32 product. BrainIAK's `Searchlight` calls the same functions for one sphere at a time.
Where it is marked as scaled, it ran 400 spheres, and only the time of its search is scaled up. Both peers'
rho and p are checked against ours.
"""
PEER = Path(__file__).with_name("peer_searchlight.py")
SHUFFLES = 10000


def check_agreement(ours, theirs):
    for name, tolerance in [("image_rho", 1e-4), ("text_rho", 1e-4), ("image_p", 0.04), ("text_p_fwe", 0.04)]:
        one, other = (nib.load(folder / f"{name}.nii.gz").get_fdata() for folder in (ours, theirs))
        if name.endswith("fwe") and np.isnan(one).sum() != np.isnan(other).sum():
            continue  # A subset of the spheres has another maximum.
        assert np.nanmax(np.abs(one - other)) < tolerance, name


def memory_by_shuffles(record, folder, words):
    for shuffles in (10**4, 10**6):
        timing = harness.ours(*with_few_spheres(words, folder, 96), "--shuffles", shuffles)
        maxima = f"the null maxima are {2 * 8 * shuffles / 2**20:.1f} MB"
        record.figure(f"peak memory, 96 spheres, {shuffles:,} shuffles", f"{timing.peak_mb:.0f} MB; {maxima}")


def monte_carlo_error(record, folder, shuffles=1000, seeds=40):
    """How much p varies from seed to seed, against the binomial variance of independent shuffles."""
    study = folder / "small"
    support.run("simulate", "anderson2015", "--subjects", 2, "--out", study)
    words = [
        "searchlight",
        "--study",
        study / "study.tsv",
        "--mask",
        study / "mask.nii.gz",
        "--force",
        "--no-report",
    ]
    words += ["--model", f"image={study}/image.tsv", "--shuffles", shuffles, "--out", folder / "seeded"]
    runs = []
    for seed in range(seeds):
        support.run(*words, "--seed", seed)
        runs.append(support.datasets(folder / "seeded")["models/image/p"])
    p = np.mean(runs, 0)
    middling = (p > 0.01) & (p < 0.99)
    excess = np.var(runs, 0, ddof=1)[middling] / (p * (1 - p) / shuffles)[middling]
    what = f"variance of p over {seeds} seeds, against independent shuffles' (a smaller simulated study)"
    record.figure(what, f"{excess.mean():.2f} times")


def main():
    record = harness.Record("searchlight", METHOD)
    with harness.scratch() as folder:
        study, out = folder / "study", folder / "ours"
        whole = simulate_paper_search(study, out)
        ours = {ranks: harness.ours(*whole, ranks=ranks, repeats=3) for ranks in (1, 2)}
        spheres = support.summary(out)["spheres"]
        numpy_seconds = {}
        for cores in (1, 2):
            theirs = harness.peer(PEER, "numpy", study, folder / "numpy", SHUFFLES, cores=cores)
            numpy_seconds[cores] = theirs.seconds
            check_agreement(out, folder / "numpy")
            what = f"{spheres:,} spheres, {cores} core{'s' * (cores - 1)}"
            record.ratio(what, ours[cores].seconds, "batched NumPy", theirs.seconds, 3)

        count = spheres if harness.is_full() else 400
        python = support.BUILD / "brainiak/bin/python"
        theirs = harness.peer(PEER, "brainiak", study, folder / "brainiak", SHUFFLES, count, python=python)
        check_agreement(out, folder / "brainiak")
        rest = float((folder / "brainiak/search_seconds.txt").read_text()) * (spheres / count - 1)
        name = "BrainIAK" if harness.is_full() else "BrainIAK, scaled"
        record.ratio(f"{spheres:,} spheres, 1 core", ours[1].seconds, name, theirs.seconds + rest, 20)
        record.ratio("2 ranks", ours[2].seconds, "1 rank", ours[1].seconds, 1.8)
        alone = harness.ours(*whole[:-1], folder / "independent", "--independent-shuffles")
        record.ratio("--independent-shuffles, 1 core", alone.seconds, "batched NumPy", numpy_seconds[1])
        record.figure("peak memory of the whole workload", f"{ours[1].peak_mb:.0f} MB")
        memory_by_shuffles(record, folder, [*whole, "--no-report"])
        monte_carlo_error(record, folder)
    record.save()


if __name__ == "__main__":
    main()
