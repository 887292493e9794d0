"""text-model against wc -w, which only splits the same bytes into words."""

import os

import harness
import projection

import support
from oracles.made_up_stimuli import zipf_text

TOKENS = 34_000_000
COPIES = 20


def against_wc(record, folder, what, corpus, words, goal):
    job = ["text-model", "--corpus", corpus, "--words", words, "--out", folder / "out"]
    ours = harness.ours(*job, repeats=3)
    theirs = harness.timed(["wc", "-w", corpus], env={**os.environ, "LC_ALL": "C"}, repeats=3)
    record.ratio(f"{what}, {corpus.stat().st_size / 1e6:.0f} MB", ours.seconds, "wc -w", theirs.seconds, goal)
    return ours


def score_on_men(record, folder):
    books = sorted((support.DATA / "english_text").glob("*/*.txt"))
    for weighting in ("lmi", "ppmi"):
        options = ["--min-count", 10, "--weighting", weighting, "--out", folder / "model"]
        timing = harness.ours("text-model", "--corpus", *books, *options)
        men = support.DATA / "wordsim" / "EN-MEN-TR-3k.txt"
        harness.ours(
            "score-models",
            "--model",
            f"m={folder}/model/vectors.tsv",
            "--ratings",
            men,
            "--out",
            folder / "men",
        )
        model, score = support.summary(folder / "model"), support.summary(folder / "men")["models"]["m"]
        what = f"Real English, {model['tokens']:,} tokens, {model['words']:,} words, {weighting}"
        record.figure(
            what,
            f"{timing.seconds:.1f} s; Spearman with MEN {score['spearman']:.3f} on {score['pairs']:,} pairs",
        )


def main():
    text, spellings, counts = zipf_text(TOKENS)
    record = harness.Record(
        "text",
        f"""Vectors for 51 words with the default settings, beside `LC_ALL=C wc -w` on the same file. The
        corpus is simulated: {TOKENS:,} tokens of {(counts > 0).sum():,} different words with Zipf's
        frequencies, capitals and punctuation. The large corpus is {COPIES} copies of it.""",
    )
    with harness.scratch() as folder:
        corpus, words, ranks = folder / "corpus.txt", folder / "words.txt", range(300, 5400, 100)
        corpus.write_bytes(text)
        words.write_bytes(b"\n".join(spellings[ranks]))
        small = against_wc(record, folder, "plain text", corpus, words, 0.6)
        assert list(support.datasets(folder / "out")["frequency"]) == list(counts[ranks])
        assert support.summary(folder / "out")["tokens"] == TOKENS

        with corpus.open("ab") as file:
            file.writelines([text] * (COPIES - 1))
            os.fsync(file)
        job = ["text-model", "--corpus", corpus, "--words", words, "--out"]
        one, two = harness.ours(*job, folder / "one"), harness.ours(*job, folder / "two", ranks=2)
        support.assert_identical(folder / "one", folder / "two")
        record.ratio(
            f"plain text, {len(text) * COPIES / 1e9:.1f} GB, 2 ranks", two.seconds, "1 rank", one.seconds, 1.8
        )
        projection.record(
            "text-model", f"51 words in {len(text) * COPIES / 1e9:.1f} GB of plain text", one, two
        )
        record.figure(f"Peak memory, 1 copy and {COPIES}", f"{small.peak_mb:.0f} MB and {one.peak_mb:.0f} MB")
        if support.DATA.is_dir():
            score_on_men(record, folder)
    record.save()


if __name__ == "__main__":
    main()
