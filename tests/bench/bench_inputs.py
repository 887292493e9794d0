"""Reading through each input format, beside nibabel and NumPy.

Name parts, such as `studies`, to run just those.
"""

import gzip
import os
import sys
from pathlib import Path

import h5py
import harness
import nibabel as nib
import numpy as np
from scipy.io import savemat

import support
from oracles.made_up_stimuli import zipf_text
from oracles.rsa_data import AFFINE, labels_for, write_features, write_image, write_rows

GRID = (64, 64, 22)
WORDS = labels_for(51)
RANDOM = np.random.default_rng(0)
PEER = Path(__file__).with_name("peer_inputs.py")


def ours(folder, *words, **how):
    return harness.ours(*words, "--no-report", "--out", folder / "out", **how)


def rsa_beside_peer(record, folder, what, options, against, peer_words, dataset="item/rdms"):
    conditions = write_rows(folder / "words.txt", [[word] for word in WORDS])
    model = write_features(folder / "model.tsv", RANDOM.normal(size=(51, 9)))
    quick = ["--conditions", conditions, "--model", f"m={model}", "--shuffles", 10, "--bootstraps", 0]
    own = ours(folder, "rsa", *options, *quick, repeats=2)
    theirs = harness.peer(PEER, folder / "peer.npy", *peer_words)
    expected = np.load(folder / "peer.npy").ravel()
    np.testing.assert_allclose(
        support.datasets(folder / "out")[dataset].ravel()[: expected.size], expected, atol=1e-4
    )
    record.ratio(what, own.seconds, against, theirs.seconds, 2)


def linked_study(folder, subjects, runs, extension, single):
    """Every run is a hard link to one set of files."""
    rows = [["subject", "condition", "run", "file", "volume"]]
    for subject, run, volume in np.ndindex(subjects, runs, 51):
        source = f"{volume if single else 'all'}{extension}"
        name = f"s{subject}_{run}_{source}"
        if not (folder / name).exists():
            os.link(folder / source, folder / name)
        rows.append([f"s{subject}", WORDS[volume], run, name, 0 if single else volume])
    return write_rows(folder / "study.tsv", rows)


def studies(record, folder):
    inside = ((2 * np.indices(GRID).T / GRID - 1).T ** 2).sum(0) < 0.7
    volumes = RANDOM.normal(size=(*GRID, 51)) * inside[..., None]
    mask = write_image(folder / "mask.nii.gz", inside)
    for extension in (".nii", ".nii.gz"):
        write_image(folder / f"all{extension}", volumes)
        for volume in range(51):
            write_image(folder / f"{volume}{extension}", volumes[..., volume])
    for subjects, runs, extension, single in [
        (1, 6, ".nii.gz", False),
        (11, 6, ".nii", False),
        (11, 6, ".nii.gz", False),
        (11, 6, ".nii", True),
        (11, 6, ".nii.gz", True),
        (100, 1, ".nii", False),
    ]:
        table = linked_study(folder, subjects, runs, extension, single)
        what = f"{subjects} x {runs} runs in {subjects * runs * (51 if single else 1):,} {extension} files"
        rsa_beside_peer(
            record, folder, what, ["--study", table, "--mask", mask], "nibabel", ["study", table, mask]
        )


def surfaces(record, folder):
    for name, maps in [("all.gii", RANDOM.normal(size=(51, 32_492))), ("mask.gii", np.ones((1, 32_492)))]:
        nib.save(
            nib.GiftiImage(darrays=[nib.gifti.GiftiDataArray(np.float32(row)) for row in maps]), folder / name
        )
    table, mask = linked_study(folder, 11, 2, ".gii", False), folder / "mask.gii"
    what = "11 x 2 runs in 22 .gii files of 32,492 vertices"
    rsa_beside_peer(
        record, folder, what, ["--study", table, "--mask", mask], "nibabel", ["study", table, mask]
    )


def long_table(record, folder):
    labels = labels_for(1000)
    write_image(folder / "all.nii", RANDOM.normal(size=(2, 2, 2, 6000)))
    rows = [[f"s{s}", labels[i % 1000], i // 1000, "all.nii", i] for s, i in np.ndindex(100, 6000)]
    table = write_rows(folder / "study.tsv", [["subject", "condition", "run", "file", "volume"], *rows])
    mask = write_image(folder / "mask.nii", np.ones((2, 2, 2)))
    model = write_features(folder / "model.tsv", RANDOM.normal(size=(1000, 300)))
    options = ["--study", table, "--mask", mask, "--model", f"m={model}", "--check", "--memory", "8G"]
    figure(record, folder, "rsa --check, a table of 100 x 6 runs x 1,000 conditions", "rsa", *options)


def matrices(record, folder):
    values = RANDOM.normal(size=(51, 40_000))
    np.savetxt(folder / "x.tsv", values, "%.6f", "\t")
    german = (folder / "x.tsv").read_text().replace(".", ",").replace("\t", ";")
    (folder / "x.csv").write_text(german, "utf-8-sig", newline="\r\n")
    np.save(folder / "x.npy", values)
    savemat(folder / "x.mat", {"x": values}, do_compression=True)
    with h5py.File(folder / "x.h5", "w") as file:
        file["x"] = values
    for name, kind, against in [
        ("x.tsv", "TSV", "numpy.loadtxt"),
        ("x.csv", "CSV with decimal commas", "numpy.loadtxt"),
        ("x.npy", ".npy", "numpy.load"),
        ("x.h5", "HDF5", "h5py"),
        ("x.mat", "compressed .mat", "scipy.io.loadmat"),
    ]:
        options = ["--patterns", *(f"s{subject}={folder / name}" for subject in range(8))]
        what = f"8 matrices of 51 x 40,000 as {kind}"
        rsa_beside_peer(record, folder, what, options, against, ["matrices", *[folder / name] * 8])


def word_vectors(record, folder):
    lines = [" ".join(f"{value:.5f}" for value in row) for row in RANDOM.normal(size=(997, 300))]
    words = [f"other{number}" for number in range(50_000)] + WORDS
    text = "".join(f"{word} {lines[number % 997]}\n" for number, word in enumerate(words)).encode()
    (folder / "glove.txt").write_bytes(text)
    (folder / "glove.txt.gz").write_bytes(gzip.compress(text, 1))
    np.save(folder / "brain.npy", RANDOM.uniform(size=1275))
    for file in (folder / "glove.txt", folder / "glove.txt.gz"):
        options = ["--brain-rdm", f"s={folder}/brain.npy", "--model", f"glove={file}"]
        what = f"The last 51 of 50,051 word vectors of 300, {file.suffix}"
        peer_words = ["vectors", file, folder / "words.txt"]
        rsa_beside_peer(record, folder, what, options, "a Python loop", peer_words, "item/model_rdms")


def single_trials(record, folder):
    betas = RANDOM.standard_normal((*GRID, 750), "f")
    with h5py.File(folder / "betas.hdf5", "w") as file:
        file["betasmd"] = betas
    trials = write_rows(
        folder / "trials.tsv", [["condition"], *([WORDS[trial % 51]] for trial in range(750))]
    )
    grid = write_image(folder / "grid.nii", np.ones(GRID), AFFINE)
    own = ours(folder, "make-study", "--glmsingle", folder / "betas.hdf5", "--trials", trials, "--grid", grid)
    np.testing.assert_array_equal(
        nib.load(folder / "out/volumes/subject_1.nii").dataobj[..., 9], betas[..., 9]
    )
    theirs = harness.peer(PEER, folder / "peer.npy", "glmsingle", folder / "betas.hdf5", folder / "peer.nii")
    record.ratio("make-study, 750 trials of GLMsingle", own.seconds, "h5py and nibabel", theirs.seconds, 2)


def figure(record, folder, what, *words):
    timing = ours(folder, *words)
    record.figure(what, f"{timing.seconds:.2f} s, {timing.peak_mb:.0f} MB")


def corpora(record, folder):
    text, spellings, counts = zipf_text(4_000_000, vocabulary=300_000)
    plain, archive, words = folder / "corpus.txt", folder / "corpus.txt.gz", folder / "few.txt"
    plain.write_bytes(text)
    archive.write_bytes(gzip.compress(text, 4) * 20)
    words.write_bytes(b"\n".join(spellings[300:351]))
    job = ["text-model", "--corpus", archive, "--words", words]
    what = f"text-model, one gzip file of {20 * len(text) / 1e6:.0f} MB of text"
    one, two = ours(folder, *job), ours(folder, *job, ranks=2)
    assert list(support.datasets(folder / "out")["frequency"]) == list(20 * counts[300:351])
    theirs = harness.timed(["sh", "-c", 'zcat "$0" | LC_ALL=C wc -w', archive])
    record.ratio(what, one.seconds, "zcat and wc -w", theirs.seconds, 2)
    record.ratio(f"{what}, 2 ranks", two.seconds, "1 rank", one.seconds)

    (folder / "pages").mkdir()
    lines = text.splitlines(keepends=True)
    for page in range(10_000):
        (folder / f"pages/{page}.txt").write_bytes(b"".join(lines[page::10_000]))
    (folder / "many.txt").write_bytes(b"\n".join(spellings[:2000]))
    for what, options in [
        ("51 words", [plain, "--words", words]),
        ("51 words, in 10,000 files", [folder / "pages", "--words", words]),
        ("51 words, a window of 100", [plain, "--words", words, "--window", 100]),
        ("2,000 words", [plain, "--words", folder / "many.txt"]),
        ("every word up to 100,000", [plain]),
    ]:
        figure(record, folder, f"text-model, 4 million tokens, {what}", "text-model", "--corpus", *options)
    vectors = (folder / "out/vectors.tsv").rename(folder / "vectors.tsv")
    pairs = [
        [*spellings[pair].astype(str), RANDOM.uniform()] for pair in RANDOM.integers(20_000, size=(30_000, 2))
    ]
    ratings = write_rows(folder / "ratings.tsv", pairs)
    figure(
        record,
        folder,
        "score-models, those vectors, 30,000 pairs",
        "score-models",
        "--model",
        f"a={vectors}",
        "--ratings",
        ratings,
    )
    both = [
        f"{name}=" + str(write_features(folder / f"{name}.tsv", RANDOM.normal(size=(20_000, 50))))
        for name in "ab"
    ]
    figure(record, folder, "combine-models, two of 20,000 x 50", "combine-models", "--model", *both)


def labels(record, folder):
    index = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"), "index.noun").read_text().splitlines()
    synsets = [f"{line.split()[0]}.n.01" for line in index[100::80]]
    for seconds, count in [(10, 10), (7200, 100_000)]:
        rows = zip(RANDOM.integers(seconds, size=count), [1] * count, RANDOM.choice(synsets, count))
        table = write_rows(folder / "labels.tsv", [["onset", "duration", "trial_type"], *rows])
        what = f"wordnet-model, {count:,} labels over {seconds:,} s"
        figure(record, folder, what, "wordnet-model", "--labels", table, "--tr", 2)


def main():
    record = harness.Record(
        "inputs",
        """Simulated files in the page cache, one core. Studies have 51 conditions on a grid of 64 x 64 x 22,
        with 30% of it in the mask, and are given as subjects x runs; the runs are hard links to one set of
        files. We run `rsa` with 10 shuffles and no report, which also digests every file. The peers
        (tests/bench/peer_inputs.py) only read the files and compute the same RDMs. The gzipped corpus is 20
        copies of the plain one.""",
    )
    parts = [studies, surfaces, long_table, matrices, word_vectors, single_trials, corpora, labels]
    chosen = [part for part in parts if part.__name__ in sys.argv]
    for part in chosen or parts:
        with harness.scratch() as folder:
            part(record, folder)
    if not chosen:
        record.save()


if __name__ == "__main__":
    main()
