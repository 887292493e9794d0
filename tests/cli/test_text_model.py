"""`text-model` against a count made straight from the definition."""

import gzip
import shutil

import numpy as np
import pytest
from scipy import sparse, stats

from oracles import word_counts
from oracles.made_up_stimuli import zipf_text
from support import assert_identical, data, datasets, refusal, run, summary

NOUNS = ["house", "Door", "hand", "airplane", "chisel", "dog", "train"]


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def word_list(folder, words):
    return saved(folder / "words.txt", "\n".join(words))


def counts_in(result):
    parts = (result[f"counts/{name}"] for name in ("data", "indices", "indptr"))
    return sparse.csr_array(tuple(parts), tuple(result["counts/shape"])).toarray()


def blocks_in(out):
    return summary(out)["run"]["stages"][0]["blocks"]


@pytest.fixture(scope="module")
def english():
    files = sorted(data("english_text").glob("*/*.txt"))
    sentences = [words for file in files for words in word_counts.plain_sentences(file.read_text())]
    return files, word_counts.Counts(sentences, 2)


def test_counts_in_english_are_exact_at_any_block_size_and_rank_count(english, tmp_path):
    files, expected = english
    job = ["text-model", "--corpus", *files, "--words", word_list(tmp_path, NOUNS), "--dimensions", 0]
    done = run(*job, "--out", tmp_path / "one")
    run(*job, "--block-size", "100003B", "--out", tmp_path / "three", ranks=3)
    assert blocks_in(tmp_path / "three") > 200
    assert_identical(tmp_path / "one", tmp_path / "three")

    result, nouns, contexts = (
        datasets(tmp_path / "one"),
        [noun.lower() for noun in NOUNS],
        expected.words[:30_000],
    )
    assert list(result["contexts"]) == contexts
    assert list(result["frequency"]) == [expected.frequency[noun] for noun in nouns]
    assert summary(tmp_path / "one")["tokens"] == expected.frequency.total()
    np.testing.assert_array_equal(counts_in(result), expected.of(nouns, contexts))
    header, *rows = (line.split("\t") for line in (tmp_path / "one/vectors.tsv").read_text().splitlines())
    assert (header[1:], [row[0] for row in rows]) == (contexts, NOUNS)
    weights = np.array([row[1:] for row in rows], float)
    np.testing.assert_allclose(weights, expected.weighted(nouns, contexts, "lmi"), atol=1e-9)
    assert "airplane (1), chisel (10)" in done.stderr


def test_agreement_with_men_equals_that_of_numpy(english, tmp_path):
    files, expected = english
    men = data("wordsim") / "EN-MEN-TR-3k.txt"
    pairs = [line.split() for line in men.read_text().splitlines()]
    words = sorted({word for pair in pairs for word in pair[:2] if expected.frequency[word] >= 10})
    options = ["--words", word_list(tmp_path, words), "--weighting", "ppmi", "--contexts", 3000]
    run("text-model", "--corpus", *files, *options, "--out", tmp_path / "model")
    run(
        "score-models",
        "--model",
        f"text={tmp_path}/model/vectors.tsv",
        "--ratings",
        men,
        "--out",
        tmp_path / "men",
    )

    vectors = word_counts.reduced(expected.weighted(words, expected.words[:3000], "ppmi"), 50)
    np.testing.assert_allclose(datasets(tmp_path / "model")["vectors"], vectors, atol=1e-4)
    unit = dict(zip(words, vectors / np.linalg.norm(vectors, axis=1, keepdims=True), strict=True))
    scored = [(unit[a] @ unit[b], float(rating)) for a, b, rating in pairs if a in unit and b in unit]
    found = summary(tmp_path / "men")["models"]["text"]
    assert found["pairs"] == len(scored)
    assert found["spearman"] == pytest.approx(stats.spearmanr(scored).statistic, abs=1e-6)


@pytest.mark.parametrize(("target", "parts"), [("any", "njvx"), ("noun", "n")])
def test_counts_in_tagged_text_are_exact(tmp_path, target, parts):
    folder = data("tagged_text")
    sentences = word_counts.conllu_sentences((folder / "en_ewt-ud-dev.conllu").read_text())
    for file in folder.glob("gum/*.xml"):
        sentences += word_counts.vertical_sentences(file.read_text())
    expected = word_counts.Counts(sentences, 3)
    words = ["work", "city", "place", "time"]
    options = [
        "--words",
        word_list(tmp_path, words),
        "--window",
        3,
        "--contexts",
        1200,
        "--target-pos",
        target,
    ]
    done = run(
        "text-model",
        "--corpus",
        folder,
        *options,
        "--block-size",
        "20011B",
        "--out",
        tmp_path / "out",
        ranks=2,
    )

    most = {"-n": 800, "-j": 200, "-v": 200}
    contexts = [
        word for part in most for word in [w for w in expected.words if w.endswith(part)][: most[part]]
    ]
    result = datasets(tmp_path / "out")
    assert list(result["contexts"]) == contexts
    rows = [expected.of([f"{word}-{part}" for part in parts], contexts).sum(axis=0) for word in words]
    np.testing.assert_array_equal(counts_in(result), rows)
    assert summary(tmp_path / "out")["tokens"] == expected.frequency.total()
    assert "LICENSE.txt" in done.stderr
    assert blocks_in(tmp_path / "out") > 100


def test_a_whole_vocabulary_from_one_long_line_or_its_archive(tmp_path):
    text = zipf_text(100_000, vocabulary=5000)[0].replace(b"\n", b" ")
    options = ["--min-count", 25, "--contexts", 700, "--dimensions", 10, "--block-size", "70001B"]
    run(
        "text-model",
        "--corpus",
        saved(tmp_path / "line.txt", text),
        *options,
        "--out",
        tmp_path / "line",
        ranks=2,
    )
    archive = saved(tmp_path / "line.gz", gzip.compress(text[:999]) + gzip.compress(text[999:]))
    run("text-model", "--corpus", archive, *options, "--out", tmp_path / "archive")
    assert blocks_in(tmp_path / "line") > 5
    assert_identical(tmp_path / "line", tmp_path / "archive")

    expected, result = (
        word_counts.Counts(word_counts.plain_sentences(text.decode()), 2),
        datasets(tmp_path / "line"),
    )
    words = [word for word in expected.words if expected.frequency[word] >= 25]
    assert list(result["words"]) == words
    vectors = word_counts.reduced(expected.weighted(words, expected.words[:700], "lmi"), 10)
    np.testing.assert_allclose(result["vectors"], vectors, atol=1e-5)


def test_faults_are_named_and_placed(tmp_path):
    def refused(content, words="cat", name="corpus.txt"):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        options = ["--words", word_list(tmp_path, [words]), "--out", tmp_path / "out"]
        return refusal("text-model", "--corpus", saved(tmp_path / name, content), *options)

    text = b"the cat sat\n" * 10_000
    assert "not in the corpus: dog, gnu" in refused(text, "dog\ncat\ngnu")
    assert "'ice cream' is not one word" in refused(text, "ice cream")
    assert "'Cat' is listed twice" in refused(text, "cat\nCat")
    assert "corpus.txt, line 10001, byte 120003: invalid UTF-8" in refused(text + b"caf\xe9 au lait")
    assert "UTF-16" in refused(text.decode().encode("utf-16"))
    assert "holds no text" in refused(b"")
    truncated = refused(gzip.compress(text)[:-30], name="corpus.gz")
    assert "corpus.gz" in truncated and "truncated" in truncated and "byte" in truncated
