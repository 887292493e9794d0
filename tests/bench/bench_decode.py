"""Proven decoding beside enumeration in NumPy, and tabu search on QAPLIB and on planted problems."""

from pathlib import Path

import harness
import numpy as np
import projection
from scipy.spatial.distance import pdist

import support
from oracles.rsa_data import decoded_order, planted_pair, qap_options, read_qap, write_rdm

METHOD = """Six simulated regions of pure noise, the slowest case for a proof, against two models with the
weights of Equation 1. NumPy scores every order from one table for all six regions. It searches no nulls;
semcortex by default searches 19. The planted problems have 51 items and a true r of 0.6, and are
run without nulls."""
WEIGHTS = [0.5, 0.5, 0.25, 0.25, 0.25, 0.25]
MODEL_OF = [0, 0, 1, 1, 1, 1]


def equation_1(folder, size):
    rng = np.random.default_rng(size)
    rdms = np.array([pdist(rng.normal(size=(size, 50)), "correlation") for _ in range(8)])
    np.savez(folder / "peer.npz", size=size, brains=rdms[:6], models=rdms[6:][MODEL_OF], weights=WEIGHTS)
    files = [f"x{i}={write_rdm(folder / f'{i}.tsv', rdm)}" for i, rdm in enumerate(rdms)]
    pairs = [f"x{i}:x{6 + MODEL_OF[i]}:{WEIGHTS[i]}" for i in range(6)]
    return [
        "decode",
        "--brain-rdm",
        *files[:6],
        "--model-rdm",
        *files[6:],
        "--pair",
        *pairs,
        "--out",
        folder / "out",
    ]


def proofs(folder, record):
    default = harness.ours(*equation_1(folder, 10), repeats=9)
    ours = harness.ours(*equation_1(folder, 10), "--null-searches", 0, repeats=9)
    peer = harness.peer(
        Path(__file__).with_name("peer_decode.py"), folder / "peer.npz", folder / "peer.npy", repeats=3
    )
    assert (decoded_order(folder / "out") == np.load(folder / "peer.npy")).all(), "the answers differ"
    record.ratio("10 classes, proven, without nulls", ours.seconds, "NumPy", peer.seconds, goal=10)
    record.ratio("10 classes, proven, with the default nulls", default.seconds, "NumPy", peer.seconds)
    one, two = (harness.ours(*equation_1(folder, 16), ranks=ranks) for ranks in (1, 2))
    assert support.summary(folder / "out")["proven_optimal"]
    record.ratio("16 classes, proven, two ranks", two.seconds, "one rank", one.seconds, goal=1.8)
    projection.record("decode", "16 classes of noise, proven", one, two)


def qaplib(folder, record):
    for file in sorted((support.DATA / "qaplib").glob("*.dat")):
        best, a, b = read_qap(file)
        timing = harness.ours("decode", *qap_options(folder, a, b), "--out", folder / "out", ranks=2)
        order = decoded_order(folder / "out")
        excess = (a * b[np.ix_(order, order)]).sum() / best - 1
        record.figure(
            f"QAPLIB {file.stem}, two ranks", f"{excess:.2%} above the best known, {timing.seconds:.1f} s"
        )


def planted(folder, classes):
    for seed in range(10):
        brain, model = planted_pair(np.random.default_rng(seed), 51, 0.6, classes)
        files = [
            "--brain-rdm",
            f"x={write_rdm(folder / 'x.tsv', brain)}",
            "--model-rdm",
            f"m={write_rdm(folder / 'm.tsv', model)}",
        ]
        harness.ours("decode", *files, "--null-searches", 0, "--out", folder / "out")
        yield support.summary(folder / "out")


with harness.scratch() as scratch:
    page = harness.Record("decode", METHOD)
    proofs(scratch, page)
    qaplib(scratch, page)
    page.figure(
        "planted, 50 Gaussian features: all labels recovered",
        f"{sum(found['correct'] == 51 for found in planted(scratch, 0))} of 10",
    )
    reached = sum(found["score"] >= found["true_score"] - 1e-9 for found in planted(scratch, 10))
    page.figure("planted, with classes: the true labelling's score reached", f"{reached} of 10")
    page.save()
