"""What a report adds to an analysis, and how large it is."""

import bench_semantic_space
import harness
import numpy as np
from encode_studies import paper_sized
from PIL import Image

import support
from oracles.made_up_stimuli import zipf_text

METHOD = """Each analysis runs on one core, on simulated data. rsa, decode and searchlight take the study of
`simulate anderson2015 --scale paper`; the others take the workloads of their own benchmarks, but encode has
10,000 voxels and the image model 51 concepts of 4 pictures, far quicker jobs than the papers'. The report's
time is that of `semcortex report` on the result, less that of `semcortex report --check`, which starts the
program and opens the result; each is the least of 15 runs."""


def make_pictures(folder):
    random = np.random.default_rng(0)
    for number in range(51 * 4):
        blocks = Image.fromarray(random.integers(0, 256, (45, 60, 3), np.uint8))
        (folder / f"concept{number // 4}").mkdir(parents=True, exist_ok=True)
        blocks.resize((500, 375), Image.BICUBIC).save(folder / f"concept{number // 4}/{number}.jpg")


def anderson_analyses(study):
    """Each one's title, words and number of runs."""
    support.run("simulate", "anderson2015", "--scale", "paper", "--out", study)
    data = ["--study", study / "study.tsv", "--model", f"image={study}/image.tsv", f"text={study}/text.tsv"]
    regions = ["--atlas", study / "atlas.nii.gz", "--atlas-labels", study / "atlas_labels.tsv"]
    regions += ["--regions", study / "regions.tsv", "--classes", study / "classes.tsv"]
    regions += ["--stable-voxels", "50,100,200,400", "--hypotheses", study / "hypotheses.tsv"]
    yield "rsa, without the bootstrap", ["rsa", *data, *regions, "--bootstraps", 0], 2
    yield "decode, classes with controls", ["decode", "--rsa", study / "rsa", "--preset", "anderson2015"], 9
    yield "searchlight, two models", ["searchlight", *data, "--mask", study / "mask.nii.gz"], 1
    make_pictures(study / "pictures")
    yield "image-model", ["image-model", "--images", study / "pictures", "--codebook-size", 1000], 1
    text, spellings, _ = zipf_text(34_000_000)
    (study / "long.txt").write_bytes(text)
    (study / "some.txt").write_bytes(b"\n".join(spellings[300:5400:100]))
    yield "text-model", ["text-model", "--corpus", study / "long.txt", "--words", study / "some.txt"], 2


def huth_analyses(study):
    study.mkdir()
    yield "encode", paper_sized(study / "study.hdf", 10_000), 1
    bench_semantic_space.write_study(study)
    yield "semantic-space", ["semantic-space", "--encoding", *(study / f"s{at}" for at in range(5))], 1
    sheet = ["--encoding", study / "sheet", "--surface", study / "sheet.surf.gii"]
    yield "smoothness", ["smoothness", *sheet, "--space", study / "semantic-space"], 1


def megabytes(folder):
    return (folder / "report.html").stat().st_size / 1e6


def measure(record, title, words, out, runs):
    analysis = harness.ours(*words, "--no-report", "--out", out, repeats=runs).seconds
    drawing, start = (
        harness.ours("report", out, "--out", out, *more, repeats=15).seconds for more in ([], ["--check"])
    )
    assert "could not be drawn" not in (out / "report.html").read_text()
    share = (drawing - start) / analysis
    verdict = "met" if share < 0.1 and megabytes(out) < 25 else "NOT MET"
    added = f"{1000 * (drawing - start):.1f} ms on {analysis:.3f} s, or {share:.1%}"
    record.figure(title, f"{added}; {megabytes(out):.2f} MB (goal under 10% and 25 MB, {verdict})")


def main():
    record = harness.Record("report", METHOD)
    for paper, analyses in (("Anderson", anderson_analyses), ("Huth", huth_analyses)):
        with harness.scratch() as folder:
            results = []
            for title, words, runs in analyses(folder / "study"):
                results.append(folder / "study" / words[0])
                measure(record, title, words, results[-1], runs)
            support.run("report", *results, "--out", folder)
            record.figure(
                f"these {len(results)} of {paper} et al. on one page", f"{megabytes(folder):.2f} MB"
            )
    record.save()


if __name__ == "__main__":
    main()
