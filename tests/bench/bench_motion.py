"""motion-model against pymoten."""

import os
import sys
import time

import harness
import numpy as np
import projection

import support
from oracles import pymoten_energy
from oracles.made_up_stimuli import wandering_film

FRAMES = 9000
PEER_FILTERS = 512


def project(film, count, step, result):
    """The peer's side, in a process of its own."""
    filters = pymoten_energy.filters_of(int(count), 15)
    lightness = pymoten_energy.lightness(np.load(film))
    begun = time.perf_counter()
    energies = pymoten_energy.project(lightness, filters[:: int(step)], batch_size=PEER_FILTERS)
    np.savez(
        result,
        seconds=time.perf_counter() - begun,
        energies=energies.reshape(-1, 30, energies.shape[1]).mean(axis=1),
    )


def against_pymoten(record, folder, count):
    film, step = folder / "film.npy", 1 if harness.is_full() else -(-count // PEER_FILTERS)
    job = [
        "motion-model",
        "--video",
        film,
        "--fps",
        15,
        "--tr",
        2,
        "--filters",
        count,
        "--out",
        folder / "out",
    ]
    ours = harness.ours(*job, repeats=3)
    harness.peer(__file__, "peer", film, count, step, folder / "peer.npz")
    peer, found = np.load(folder / "peer.npz"), support.datasets(folder / "out")["features"][:, ::step]
    assert pymoten_energy.correlations(found, peer["energies"]).min() > 0.99
    against = "pymoten" if step == 1 else f"pymoten, scaled from {found.shape[1]} filters"
    record.ratio(f"{count:,} filters", ours.seconds, against, peer["seconds"] * count / found.shape[1], 50)
    return ours


def agreement_on_clips(record, folder):
    for clip, fps in [("car-detection", 12), ("worker-zone-detection", 15)]:
        file = support.DATA / "video_clips" / f"{clip}_96x96.npy"
        harness.ours("motion-model", "--video", file, "--fps", fps, "--tr", 1 / fps, "--out", folder / "clip")
        found, lightness = (
            support.datasets(folder / "clip")["features"],
            pymoten_energy.lightness(np.load(file)),
        )
        theirs = pymoten_energy.project(lightness, pymoten_energy.filters_of(2139, fps))
        lowest = pymoten_energy.correlations(found, theirs).min()
        record.figure(
            f"Lowest correlation with pymoten over 2,139 filters, real clip {clip}", f"{lowest:.7f}"
        )


def main():
    record = harness.Record(
        "motion",
        f"""A simulated film of {FRAMES:,} RGB frames of 96 x 96 (ten minutes). semcortex is timed as a
        whole process. pymoten is timed on its batched projection alone, without reading, conversion to L*
        or writing.""",
    )
    with harness.scratch() as folder:
        film = wandering_film(FRAMES)
        np.save(folder / "film.npy", film)
        against_pymoten(record, folder, 2139)
        short = against_pymoten(record, folder, 6555)

        np.save(folder / "hour.npy", np.tile(film, (6, 1, 1, 1)))
        os.sync()
        job = [
            "motion-model",
            "--video",
            *[folder / "hour.npy"] * 4,
            "--fps",
            15,
            "--tr",
            2,
            "--filters",
            6555,
            "--out",
        ]
        one, two = harness.ours(*job, folder / "one"), harness.ours(*job, folder / "two", ranks=2)
        support.assert_identical(folder / "one", folder / "two")
        record.ratio("6,555 filters, four runs of an hour, 2 ranks", two.seconds, "1 rank", one.seconds, 1.8)
        projection.record("motion-model", "6,555 filters, four runs of an hour", one, two)
        record.figure(
            "Peak memory, ten minutes and four hours", f"{short.peak_mb:.0f} MB and {one.peak_mb:.0f} MB"
        )
        if support.DATA.is_dir():
            agreement_on_clips(record, folder)
    record.save()


if __name__ == "__main__":
    project(*sys.argv[2:]) if sys.argv[1:2] == ["peer"] else main()
