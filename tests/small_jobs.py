"""A job of a fraction of a second, on simulated inputs, for each command that can run long."""

from functools import cached_property

import numpy as np

from encoding_data import Study, write_table
from oracles import searchlight
from oracles.made_up_stimuli import wandering_film, zipf_text
from oracles.rsa_data import write_image
from pictures import concept_folders
from support import run

NAMES = [
    "searchlight",
    "searchlight-tfce",
    "rsa",
    "decode",
    "estimate",
    "encode",
    "semantic-space",
    "identify",
    "smoothness",
    "image-model",
    "text-model",
    "motion-model",
]


class SmallJobs:
    def __init__(self, folder):
        self.folder = folder
        self.random = np.random.default_rng(4)

    def words(self, name):
        """The command line, without --out."""
        return getattr(self, name.replace("-", "_"))()

    def finished(self, name, words):
        run(*words, "--out", self.folder / name)
        return self.folder / name

    @cached_property
    def study(self):
        volumes = self.random.normal(size=(6, 1, 12, 12, 12, 6))
        model = searchlight.write_rows(self.folder / "m.tsv", self.random.normal(size=(12, 6)))
        return [
            *searchlight.write_study(self.folder / "study", volumes, np.diag([3.0, 3, 6, 1])),
            "--model",
            model,
        ]

    def searchlight(self):
        return ["searchlight", *self.study, "--shuffles", 2000]

    def searchlight_tfce(self):
        return ["searchlight", *self.study, "--inference", "subjects", "--correction", "tfce"]

    def rsa(self):
        _, study, _, mask, *model = self.study
        return ["rsa", "--study", study, "--region-mask", f"all={mask}", *model]

    def decode(self):
        brain, model = (
            searchlight.write_rdm(self.folder / f"{name}.tsv", self.random.random(66)) for name in "ab"
        )
        return ["decode", "--brain-rdm", brain, "--model-rdm", model]

    def estimate(self):
        events = [{"onset": 10 * at, "duration": 4, "trial_type": "abc"[at % 3]} for at in range(9)]
        write_table(self.folder / "events.tsv", events)
        rows = [{"file": f"run{number}.nii", "events": "events.tsv"} for number in range(6)]
        for row in rows:
            write_image(self.folder / row["file"], self.random.normal(size=(12, 12, 6, 50)))
        return ["estimate", "--runs-table", write_table(self.folder / "runs.tsv", rows), "--tr", 2]

    def encode(self, noise=1):
        folder = self.folder / f"noise{noise}"
        folder.mkdir(exist_ok=True)
        return ["encode", *Study((70, 60, 80), 12, 1500, noise=noise).save(folder), "--shuffles", 500]

    @cached_property
    def encodings(self):
        return [self.finished(f"subject{noise}", self.encode(noise)) for noise in (0.5, 0.7)]

    def semantic_space(self):
        return ["semantic-space", "--encoding", *self.encodings, "--resamples", 100]

    @cached_property
    def subject_in_space(self):
        return ["--encoding", self.encodings[0], "--space", self.finished("space", self.semantic_space())]

    def identify(self):
        return ["identify", *self.subject_in_space, "--components", "2,4", "--resamples", 3]

    def smoothness(self):
        write_image(self.folder / "grid.nii", np.ones((15, 10, 10)))
        return ["smoothness", *self.subject_in_space, "--mask", self.folder / "grid.nii", "--distances", 3]

    def image_model(self):
        images = concept_folders(self.folder / "images")
        training = ["--codebook-size", 200, "--training-descriptors", 3000, "--iterations", 2]
        return ["image-model", "--images", images, *training]

    def text_model(self):
        text, spellings, _ = zipf_text(100_000, vocabulary=5000)
        (self.folder / "corpus.txt").write_bytes(text)
        (self.folder / "words.txt").write_bytes(b"\n".join(spellings[:50]))
        files = ["--corpus", self.folder / "corpus.txt", "--words", self.folder / "words.txt"]
        return ["text-model", *files, "--block-size", "9999B"]

    def motion_model(self):
        np.save(self.folder / "film.npy", wandering_film(150))
        return ["motion-model", "--video", *[self.folder / "film.npy"] * 6, "--fps", 15, "--tr", 2]
