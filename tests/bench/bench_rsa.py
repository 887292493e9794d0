"""The paper's whole table of region results, beside rsatoolbox."""

from pathlib import Path

import harness
import numpy as np

import support
from oracles.rsa_data import column

METHOD = """The simulated study at the paper's scale: 22 regions x 4 voxel counts x 2 levels x 2 models,
the group and 11 subjects, 10,000 shuffles, from gzipped NIfTI to results. rsatoolbox gets all the brains
and all the shuffled models in one call. It computes only rho and p; semcortex always adds noise ceilings
and tests over subjects, and by default a bootstrap."""

with harness.scratch() as folder:
    study, out = folder / "study", folder / "out"
    support.run("simulate", "anderson2015", "--scale", "paper", "--out", study)
    words = [
        "rsa",
        "--study",
        study / "study.tsv",
        "--model",
        f"image={study}/image.tsv",
        f"text={study}/text.tsv",
    ]
    words += [
        "--atlas",
        study / "atlas.nii.gz",
        "--atlas-labels",
        study / "atlas_labels.tsv",
        "--regions",
        study / "regions.tsv",
    ]
    words += ["--classes", study / "classes.tsv", "--stable-voxels", "50,100,200,400", "--out", out]
    table = harness.ours(*words, "--bootstraps", 0, repeats=3)
    peer = harness.peer(Path(__file__).with_name("peer_rsa.py"), study, 10_000, folder / "peer.npy")
    rho, p = np.load(folder / "peer.npy").T
    gaps = (
        np.abs(column(out / "correlations.tsv", "rho") - rho),
        np.abs(column(out / "correlations.tsv", "p") - p),
    )
    assert gaps[0].max() < 1e-3 and gaps[1].max() < 0.04, "the answers differ"

    record = harness.Record("rsa", METHOD)
    record.ratio("the table, one core", table.seconds, "rsatoolbox", peer.seconds, goal=20)
    record.ratio(
        "with 1,000 bootstrap samples (the default)",
        harness.ours(*words, repeats=2).seconds,
        "rsatoolbox, with none",
        peer.seconds,
    )
    one, two = (harness.ours(*words, "--shuffles", 200_000, ranks=ranks) for ranks in (1, 2))
    record.ratio("200,000 shuffles, two ranks", two.seconds, "one rank", one.seconds, goal=1.8)
    record.figure(
        "CPU seconds for the table, semcortex and rsatoolbox",
        f"{table.cpu_seconds:.2f} and {peer.cpu_seconds:.1f}",
    )
    record.figure(
        "peak memory at 10,000 and 200,000 shuffles, and rsatoolbox's",
        f"{table.peak_mb:.0f}, {one.peak_mb:.0f} and {peer.peak_mb:.0f} MB",
    )
    record.figure("largest difference in rho", f"{gaps[0].max():.1e}")
    record.save()
