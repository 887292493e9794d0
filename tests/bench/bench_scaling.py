"""The master's rate, and projections for the jobs that are too long to run at their real size."""

import dataclasses
import time

import harness
import numpy as np
import projection
from bench_image_model import photograph, save_photographs

IMAGES, CONCEPTS, ITERATIONS = 17_765, 51, 10
# The crops cover their sources densely, so those photographs would be matched unrealistically fast.
CROPPED, PHOTOGRAPHS = 24, 12


def on_one_and_two(*words):
    return [harness.ours(*words, ranks=ranks) for ranks in (1, 2)]


def grown(step, factor, **changes):
    """The same stage with `factor` times the items."""
    sizes = {name: getattr(step, name) * factor for name in ("work", "blocks", "row_bytes")}
    return dataclasses.replace(step, **sizes | changes)


def save_crops(folder, side=42):
    """As many files as the paper has, each with just the descriptors that the training sample takes."""
    sources, random = [photograph(number) for number in range(CROPPED)], np.random.default_rng(0)
    for number in range(IMAGES):
        left, top = random.integers(0, 375 - side, 2).tolist()
        concept = folder / f"concept{number % CONCEPTS}"
        concept.mkdir(parents=True, exist_ok=True)
        sources[number % CROPPED].crop((left, top, left + side, top + side)).save(concept / f"{number}.jpg")
    return folder


def seconds_to_delete(file, size):
    """The master deletes the checkpoint at the end, which for gigabytes in the page cache takes a while."""
    with file.open("wb") as opened:
        opened.writelines([bytes(2**20)] * round(size / 2**20))
    begun = time.perf_counter()
    file.unlink()
    return time.perf_counter() - begun


def image_model(work):
    """Tiny crops give the serial parts and the training at full size, and a few photographs the rest."""
    words = ["image-model", "--images", save_crops(work / "crops")]
    steps = projection.steps_of(harness.ours(*words, "--iterations", 2, "--out", work / "trained"))
    assert steps["sample"].row_bytes > 0.95 * 384 * 10**6, "the crops must fill the sample"
    for iteration in range(3, ITERATIONS + 1):
        steps |= {f"{name}-{iteration}": steps[f"{name}-2"] for name in ("k-means", "codewords")}

    few = ["image-model", "--images", save_photographs(work / "few", range(CROPPED, CROPPED + PHOTOGRAPHS))]
    few += ["--out", work / "out"]
    real = projection.steps_of(harness.ours(*few, "--codebook", work / "trained" / "codebook.npy"))
    sample = ["--codebook-size", 10, "--training-descriptors", 56 * PHOTOGRAPHS, "--codebook-only"]
    real["sample"] = projection.steps_of(harness.ours(*few, *sample))["sample"]
    factor = IMAGES / PHOTOGRAPHS
    steps["words"] = grown(real["words"], factor, serial=steps["words"].serial)
    steps["ending"].serial += seconds_to_delete(work / "words", steps["words"].row_bytes)
    for name, growth in [
        ("sample", factor),
        ("concepts", factor),
        ("typicality", factor),
        ("views", CONCEPTS / 2),
    ]:
        extra = real[name].work * growth
        steps[name].work += extra
        steps[name].longest += extra / steps[name].blocks

    one, two = on_one_and_two(*words, "--codebook-size", 10, "--codebook-only", "--out", work / "out")
    workload = f"{IMAGES:,} photographs of 500 x 375, 25,000 codewords, with training; scaled"
    projection.record("image-model", workload, one, two, steps)
    return steps


def main():
    record = harness.Record(
        "scaling",
        """One worker asks for empty blocks, one at a time, over shared memory. The projections that use this
        rate are in [projection](projection.md).""",
    )
    rate = 1 / projection.seconds_a_block()
    verdict = "met" if rate >= 20_000 else "NOT MET"
    record.figure("Empty blocks that the master serves in a second", f"{rate:,.0f}; goal 20,000, {verdict}")
    with harness.scratch() as work:
        steps = image_model(work)
    for name in ("checks", "sample", "k-means-2", "codewords-2", "words", "concepts", "typicality", "ending"):
        record.figure(
            f"image-model, {name}: projected time on 1,024 ranks", f"{steps[name].seconds_on(1024):.2f} s"
        )
    record.save()


if __name__ == "__main__":
    main()
