"""The paper's whole table of region results, beside rsatoolbox."""

import gzip
from pathlib import Path

import harness
import numpy as np
import projection

import support
from oracles.rsa_data import column

METHOD = """The simulated study at the paper's scale: 22 regions x 4 voxel counts x 2 levels x 2 models, the
group and 11 subjects, 10,000 shuffles, from NIfTI files to results. rsatoolbox gets all the brains and all
the shuffled models in one call. It computes only rho and p; semcortex always adds noise ceilings and tests
over subjects, and by default a bootstrap."""


def table_words(study):
    words = [
        "rsa",
        "--study",
        study / "study.tsv",
        "--model",
        f"image={study}/image.tsv",
        f"text={study}/text.tsv",
    ]
    words += ["--atlas", study / "atlas.nii.gz", "--atlas-labels", study / "atlas_labels.tsv"]
    words += ["--regions", study / "regions.tsv", "--classes", study / "classes.tsv"]
    words += ["--shuffle-unequal-classes"]  # As the peer does.
    return [*words, "--stable-voxels", "50,100,200,400", "--out", study / "out"]


def side_by_side(study, record, files):
    ours = harness.ours(*table_words(study), "--bootstraps", 0, repeats=3)
    peer = harness.peer(Path(__file__).with_name("peer_rsa.py"), study, 10_000, study / "peer.npy")
    rho, p = np.load(study / "peer.npy").T
    np.testing.assert_allclose(column(study / "out/correlations.tsv", "rho"), rho, atol=1e-3)
    np.testing.assert_allclose(column(study / "out/correlations.tsv", "p"), p, atol=0.04)  # Other shuffles.
    record.ratio(f"the table, from {files}", ours.seconds, "rsatoolbox", peer.seconds, goal=20)
    record.figure(
        f"CPU seconds from {files}, and rsatoolbox's", f"{ours.cpu_seconds:.2f} and {peer.cpu_seconds:.1f}"
    )
    record.figure(f"peak MB from {files}, and rsatoolbox's", f"{ours.peak_mb:.0f} and {peer.peak_mb:.0f}")
    return peer


def unzip(study):
    for file in study.glob("s*/run*.nii.gz"):
        file.with_suffix("").write_bytes(gzip.decompress(file.read_bytes()))
    (study / "study.tsv").write_text((study / "study.tsv").read_text().replace(".nii.gz", ".nii"))


with harness.scratch() as folder:
    support.run("simulate", "anderson2015", "--scale", "paper", "--out", folder)
    page = harness.Record("rsa", METHOD)
    side_by_side(folder, page, ".nii.gz")
    unzip(folder)
    theirs = side_by_side(folder, page, ".nii")
    default = harness.ours(*table_words(folder), repeats=2)
    page.ratio(
        "from .nii, with the default bootstrap", default.seconds, "rsatoolbox, with none", theirs.seconds
    )
    one, two = (harness.ours(*table_words(folder), "--shuffles", 200_000, ranks=ranks) for ranks in (1, 2))
    page.ratio("200,000 shuffles, two ranks", two.seconds, "one rank", one.seconds, goal=1.8)
    projection.record("rsa", "The paper's table, 200,000 shuffles", one, two)
    page.figure("peak MB at 200,000 shuffles", f"{one.peak_mb:.0f}")
    page.save()
