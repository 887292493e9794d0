"""The crossnobis searchlight beside rsatoolbox, and whole-map tests on two ranks."""

from pathlib import Path

import harness
import nibabel as nib
import numpy as np
from bench_searchlight_million import simulate_paper_search

import support

METHOD = """
The simulated study of `simulate anderson2015 --scale paper`: 11 subjects, 51 conditions, 6 runs, spheres of
9 mm, 2 models. Whole processes, with reading and writing but no report. Both sides make each subject's
crossnobis RDM in each sphere and compare it with the models by Spearman's rho, and the results are checked
against each other. Ours also runs all 2,048 sign flips. Where rsatoolbox is marked as scaled, it ran 100
evenly spread spheres, and only the time of its search is scaled up.
"""
PEER = Path(__file__).with_name("peer_searchlight_crossnobis.py")


def main():
    record = harness.Record("searchlight_crossnobis", METHOD)
    with harness.scratch() as folder:
        study, out = folder / "study", folder / "ours"
        words = [*simulate_paper_search(study, out), "--no-report"]
        crossnobis = [*words, "--distance", "crossnobis", "--inference", "subjects"]
        one, two = (harness.ours(*crossnobis, ranks=ranks, repeats=2).seconds for ranks in (1, 2))
        spheres = support.summary(out)["spheres"]
        count = spheres if harness.is_full() else 100
        seconds = harness.peer(PEER, study, folder / "peer.npz", count).seconds
        theirs = np.load(folder / "peer.npz")
        for name, rho in zip(("image", "text"), theirs["rho"].T):
            ours = nib.load(out / f"{name}_rho.nii.gz").get_fdata()[tuple(theirs["voxels"].T)]
            np.testing.assert_allclose(ours, rho, atol=1e-5)
        seconds += theirs["seconds"] * (spheres / count - 1)
        name = "rsatoolbox" if harness.is_full() else "rsatoolbox, scaled"
        record.ratio(f"crossnobis, {spheres:,} spheres, 1 core", one, name, seconds, 20)
        record.ratio("crossnobis, 2 ranks", two, "1 rank", one, 1.8)
        spatial = [*words, "--correction", "cluster,tfce"]
        one, two = (harness.ours(*spatial, ranks=ranks).seconds for ranks in (1, 2))
        record.ratio(
            "correlation distance, 10,000 label shuffles, clusters and TFCE, 2 ranks", two, "1 rank", one, 1.8
        )
    record.save()


if __name__ == "__main__":
    main()
