"""NLTK's reader of the WordNet files that semcortex reads."""

import io
import os
import warnings

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader

FOLDER = os.environ.get("WNSEARCHDIR", "/usr/share/wordnet")


class Reader(WordNetCorpusReader):
    """Does without two files that Debian leaves out and that hypernyms do not need."""

    def open(self, file):
        if file == "lexnames":
            return io.StringIO("".join(f"{i} file{i} 0\n" for i in range(45)))
        return super().open(file)

    def map_wn(self, version="wordnet"):
        return None


def open_wordnet():
    nltk.data.path.append(FOLDER)
    with warnings.catch_warnings(action="ignore"):
        return Reader(FOLDER, None)


def parents(synset):
    return synset.hypernyms() + synset.instance_hypernyms()
