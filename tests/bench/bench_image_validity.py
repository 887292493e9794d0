"""What the image model finds in real photographs. --full uses the default codebook of 25,000 words."""

import sys

import harness
import numpy as np
from scipy.io import loadmat
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

import support
from pictures import split_half_ranks, split_halves


def model(work, images, *words):
    support.run("image-model", "--images", images, *words, "--out", work / "out", "--force", ranks=2)
    return support.datasets(work / "out")


def against_human_it(vectors, metric):
    """Spearman's rho with the mean of the eight scans, and its one-sided p from shuffling the images."""
    scans = loadmat(support.DATA / "kriegeskorte92" / "92_brainRDMs.mat")["RDMs"]["RDM"].ravel()
    brain = squareform(np.mean([scan.astype(float) for scan in scans], axis=0), checks=False)
    square = squareform(pdist(vectors, metric))
    random = np.random.default_rng(0)
    orders = [np.arange(92), *(random.permutation(92) for _ in range(999))]
    rho = np.array([spearmanr(brain, squareform(square[np.ix_(order, order)]))[0] for order in orders])
    return f"rho = {rho[0]:.3f}, p = {np.mean(rho >= rho[0]):.3f}"


def main():
    if not support.DATA.is_dir():
        print(f"Skipped: no data at {support.DATA}", file=sys.stderr)
        return
    size = 25_000 if harness.is_full() else 2000
    record = harness.Record(
        "image_validity",
        """Caltech-101 (Fei-Fei, Fergus and Perona, 2004): 22 concepts of 25 images, each split into
        alternate halves. A half is right if, of the 22 other halves, its own correlates best with it;
        chance is 2 of 44. Human IT: the 92 images of Kriegeskorte et al. (2008), each a concept, against
        the mean of eight scans' dissimilarities. Each set trains its own codebook. Settings are the
        defaults, except as shown.""",
    )
    with harness.scratch() as work:
        halves = split_halves(support.DATA / "caltech101", work / "halves.tsv")
        for label, words in (
            (f"{size} codewords", ("--codebook-size", size)),
            ("Fisher vectors", ("--encoding", "fisher")),
        ):
            ranks = split_half_ranks(model(work, halves, *words))
            record.figure(f"Caltech halves right, {label}", f"{np.sum(ranks == 1)} of {len(ranks)}")
            vectors = model(work, support.DATA / "kriegeskorte92" / "images", *words)["vectors"]
            for metric in ("correlation", "cosine"):
                record.figure(f"Human IT, {label}, {metric} distance", against_human_it(vectors, metric))
    record.save()


if __name__ == "__main__":
    main()
