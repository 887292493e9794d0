"""The text model, straight from its definition."""

import unicodedata
from collections import Counter
from itertools import groupby

import numpy as np
from scipy import sparse


def plain_words(line):
    words, word = [], ""
    for character in line + " ":
        if character.isalpha() or (word and unicodedata.category(character).startswith("M")):
            word += character.lower()[0]
        elif word:
            words.append(unicodedata.normalize("NFC", word))
            word = ""
    return words


def plain_sentences(text):
    return [plain_words(line) for line in text.split("\n")]


def tagged_token(word, lemma, tag):
    if tag.startswith(("NN", "NP")) or tag in ("NOUN", "PROPN"):
        part = "n"
    else:
        part = "j" if tag.startswith(("JJ", "ADJ")) else "v" if tag.startswith("V") else "x"
    return f"{(word if lemma in ('_', '<unknown>') else lemma).lower()}-{part}"


def vertical_sentences(text):
    def is_boundary(line):
        return not line or ("\t" not in line and line.strip("</>").split()[0] in ("s", "p", "text", "doc"))

    groups = groupby(text.split("\n"), is_boundary)
    rows = ([line.split("\t") for line in lines if "\t" in line] for _, lines in groups)
    return [[tagged_token(word, lemma, tag) for word, tag, lemma in fields] for fields in rows]


def conllu_sentences(text):
    rows = ([line.split("\t") for line in block.split("\n")] for block in text.split("\n\n"))
    return [[tagged_token(*row[1:4]) for row in fields if row[0].isdigit()] for fields in rows]


class Counts:
    """Every word against every word, with the words in falling order of frequency."""

    def __init__(self, sentences, window):
        self.frequency = Counter(word for sentence in sentences for word in sentence)
        self.words = sorted(self.frequency, key=lambda word: (-self.frequency[word], word.encode()))
        self.number = {word: i for i, word in enumerate(self.words)}
        ids = np.array([self.number[word] for sentence in sentences for word in sentence])
        sentence = np.repeat(np.arange(len(sentences)), [len(words) for words in sentences])
        self.table = sparse.csr_array((len(self.words),) * 2)
        for gap in range(1, window + 1):
            near = sentence[gap:] == sentence[:-gap]
            pairs = sparse.csr_array(
                (np.ones(near.sum()), (ids[gap:][near], ids[:-gap][near])), self.table.shape
            )
            self.table += pairs + pairs.T

    def numbers(self, words):
        return [self.number[word] for word in words if word in self.number]

    def of(self, words, contexts):
        return self.table[self.numbers(words)][:, self.numbers(contexts)].toarray()

    def weighted(self, words, contexts, weighting):
        counts = self.of(words, contexts)
        columns = self.table[:, self.numbers(contexts)].sum(axis=0)
        expected = np.outer(counts.sum(axis=1), columns) / columns.sum()
        ppmi = np.log2(np.divide(counts, expected, out=np.ones_like(counts), where=counts > expected))
        return {"ppmi": ppmi, "lmi": counts * ppmi}[weighting]


def reduced(table, dimensions):
    left, values, _ = np.linalg.svd(table, full_matrices=False)
    vectors = left[:, :dimensions] * values[:dimensions]
    return vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(vectors.shape[1])])
