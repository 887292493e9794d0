"""image-model against VLFeat plus faiss, and its codebook training against faiss's k-means."""

import shutil

import harness
import numpy as np
from PIL import Image
from sklearn.datasets import load_sample_images

import support
from pictures import concept_folders

PEER = support.ROOT / "tests" / "oracles" / "faiss_codebook.py"
PHOTOGRAPHS = sorted(support.DATA.glob("coco_boxes/JPEGImages/*.jpg"))
TIMED_IMAGES, TRAINING_IMAGES = 24, 12


def photograph(number):
    if PHOTOGRAPHS:
        return Image.open(PHOTOGRAPHS[number]).convert("RGB").resize((500, 375), Image.LANCZOS)
    turned = Image.fromarray(load_sample_images().images[number % 2]).rotate(10 * number, Image.BICUBIC)
    return turned.crop((160, 93, 480, 333)).resize((500, 375), Image.LANCZOS)


def save_photographs(folder, numbers):
    for number in numbers:
        (folder / f"c{number % 2}").mkdir(parents=True, exist_ok=True)
        photograph(number).save(folder / f"c{number % 2}" / f"{number}.jpg", quality=92)
    return folder


def peer(work, task, *words, cores=1):
    harness.peer(PEER, task, work / "peer.npz", *words, cores=cores)
    return dict(np.load(work / "peer.npz"))


def nearest(descriptors, codebook):
    """Words and squared distances by brute force. With bytes, single precision is exact."""
    codebook = codebook.astype(np.float32) - 32
    lengths = (codebook**2).sum(1)
    words, distances = [], []
    for rows in np.array_split(descriptors.astype(np.float32) - 32, len(descriptors) // 500):
        partial = lengths - 2 * rows @ codebook.T
        words.append(partial.argmin(1))
        distances.append(partial.min(1) + (rows**2).sum(1))
    return np.concatenate(words), np.concatenate(distances)


def check_agreement(record, work, images, codebook, theirs):
    """Returns our descriptors."""
    support.run(
        "image-model", "--images", images, "--codebook", codebook, "--save-descriptors", "--out", work / "few"
    )
    ours = support.datasets(work / "few")
    kept = ours["patches/words"] >= 0
    descriptors, words = ours["patches/descriptors"][kept], ours["patches/words"][kept]
    assert descriptors.shape == theirs["descriptors"].shape
    assert np.array_equal(words[::10], nearest(descriptors[::10], np.load(codebook))[0])
    assert np.mean(words == theirs["words"]) > 0.95
    record.figure(
        "Descriptor bytes within 1 of VLFeat's",
        f"{np.mean(abs(descriptors.astype(int) - theirs['descriptors']) <= 1):.2%}",
    )
    record.figure(
        "Patches given the same codeword as by VLFeat plus faiss", f"{np.mean(words == theirs['words']):.2%}"
    )
    record.figure(f"Codewords equal to brute force, of {len(words[::10])} checked", "all")
    return descriptors


def time_images(record, work, training):
    rough = () if harness.is_full() else ("--training-descriptors", 100_000, "--iterations", 3)
    harness.ours(
        "image-model", "--images", training, *rough, "--codebook-only", "--out", work / "large", ranks=2
    )
    codebook = work / "large" / "codebook.npy"
    images = save_photographs(work / "timed", range(TIMED_IMAGES))
    few = save_photographs(work / "subset", range(TIMED_IMAGES if harness.is_full() else 2))
    files = sorted(few.glob("*/*"), key=lambda file: (file.parent, int(file.stem)))
    seconds = {}
    for cores in (1, 2):
        seconds[cores] = harness.ours(
            "image-model", "--images", images, "--codebook", codebook, "--out", work / "out", ranks=cores
        ).seconds
        theirs = peer(work, "assign", codebook, *files, cores=cores)
        against = "VLFeat + faiss" + ("" if harness.is_full() else f", scaled from {len(files)} images")
        record.ratio(
            f"{TIMED_IMAGES} images, {cores} core(s)",
            seconds[cores],
            against,
            theirs["seconds"] * TIMED_IMAGES / len(files),
            3.5,
        )
    record.ratio(f"{TIMED_IMAGES} images, 2 ranks", seconds[2], "1 rank", seconds[1], 1.8)
    return check_agreement(record, work, few, codebook, theirs)


def time_training(record, work, training, held_out):
    size = 4000 if harness.is_full() else 1000
    words = (
        "--codebook-size",
        size,
        "--training-descriptors",
        40 * size,
        "--codebook-only",
        "--save-descriptors",
    )
    seconds = harness.ours("image-model", "--images", training, *words, "--out", work / "small").seconds
    ours = support.datasets(work / "small")
    sample = ours["training/descriptors"][ours["training/descriptors"].any(1)]
    np.save(work / "sample.npy", sample)
    for method in ("Kmeans", "SuperKmeans"):
        theirs = peer(work, method, work / "sample.npy", size)
        record.ratio(f"Training {size} codewords, 1 core", seconds, f"faiss {method}", theirs["seconds"], 2)
        on_sample, elsewhere = (
            nearest(rows, ours["codebook"])[1].mean() / nearest(rows, theirs["codebook"])[1].mean()
            for rows in (sample, held_out[:50_000])
        )
        assert on_sample < 1.002
        record.figure(
            f"Our distortion over that of {method}: on the sample; on other images",
            f"{on_sample:.4f}; {elsewhere:.4f}",
        )


def measure_memory(record, work):
    for each in (20, 200):
        images = concept_folders(work / "many", each, (160, 120))
        words = ("--images", images, "--codebook-size", 100, "--out", work / "out")
        record.figure(
            f"Peak memory, {3 * each} simulated images of 160 x 120, 100 codewords",
            f"{harness.ours('image-model', *words).peak_mb:.0f} MB",
        )
        shutil.rmtree(images)


def main():
    source = "photographs from COCO" if PHOTOGRAPHS else "rotated crops of scikit-learn's two photographs"
    record = harness.Record(
        "image_model",
        f"""The images are {source} at 500 x 375, matched exactly against 25,000 codewords that were trained
        on {TRAINING_IMAGES} others. Our times are of the whole command, from files to vectors and views.
        The peer's are of VLFeat's dense SIFT and faiss's flat search alone. Training takes 40 descriptors a
        codeword: our time includes describing the images, and faiss is handed the same sample for its
        default 25 iterations.""",
    )
    with harness.scratch() as work:
        training = save_photographs(work / "training", range(TIMED_IMAGES, TIMED_IMAGES + TRAINING_IMAGES))
        held_out = time_images(record, work, training)
        time_training(record, work, training, held_out)
        measure_memory(record, work)
    record.save()


if __name__ == "__main__":
    main()
