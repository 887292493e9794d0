"""One small, clean example of each kind of file that users type or save, with a command that reads it."""

import nibabel as nib
import numpy as np
from PIL import Image
from scipy.spatial.distance import pdist, squareform

from oracles.rsa_data import AFFINE, write_image, write_rows

WORDS = ["bear", "cat", "café", "cow", "ice cream", "arm"]
SYNSETS = ["wolf.n.01", "dog.n.01", "car.n.01"]
RSA = "rsa --study study.tsv --atlas atlas.nii --atlas-labels atlas_labels.tsv --regions regions.tsv"
RSA += " --model image=model.tsv --model-rdm text=rdm.tsv --classes classes.tsv --conditions conditions.txt"
RSA += " --hypotheses hypotheses.tsv --shuffles 20 --bootstraps 0"
ESTIMATE = "estimate --runs-table runs.tsv"
ENCODE = "encode --responses responses.npy --features f=features.tsv --runs starts.txt --tr 2"
ENCODE += " --feature-names f=names.txt --detrend-seconds 0"
WORDNET = "wordnet-model --labels labels.tsv --categories categories.txt --tr 2 --wordnet wordnet"
DECODE = "decode --brain-rdm ventral=rdm.tsv --model image=model.tsv text=model.tsv --pairs pairs.tsv"
COMMANDS = {
    **dict.fromkeys(["study.tsv", "atlas_labels.tsv", "regions.tsv", "model.tsv", "rdm.tsv"], RSA),
    **dict.fromkeys(["classes.tsv", "conditions.txt", "hypotheses.tsv"], RSA),
    **dict.fromkeys(["runs.tsv", "events.tsv", "confounds.tsv"], ESTIMATE),
    **dict.fromkeys(["features.tsv", "starts.txt", "names.txt"], ENCODE),
    **dict.fromkeys(["labels.tsv", "categories.txt"], WORDNET),
    "pairs.tsv": DECODE,
    "ratings.tsv": "score-models --model image=model.tsv --ratings ratings.tsv",
    "words.txt": "text-model --corpus corpus.txt --words words.txt --dimensions 0",
    "images.tsv": "image-model --images images.tsv --image-vectors vectors.npy --dimensions 0",
    "settings.ini": "rsa --config settings.ini",
}


def study_tables(rng):
    features = rng.normal(size=(6, 4)).round(2)
    square = squareform(pdist(rng.normal(size=(6, 4)))).round(2)
    volumes = [["s1", word, run, f"run{run}.nii", i] for run in (1, 2) for i, word in enumerate(WORDS)]
    return {
        "study.tsv": [["subject", "condition", "run", "file", "volume"], *volumes],
        "atlas_labels.tsv": [["index", "name"], [1, "Fusiform_L"], [2001, "Lingual_L"], [5401, "Cuneus_L"]],
        "regions.tsv": [["region", "labels"], ["ventral", "Fusiform_L + Lingual_L"], ["back", "Cuneus_L"]],
        "model.tsv": [["word", "size", "fur", "legs", "taste"], *([w, *r] for w, r in zip(WORDS, features))],
        "rdm.tsv": [["", *WORDS], *([word, *row] for word, row in zip(WORDS, square))],
        "classes.tsv": [["condition", "class"], *zip(WORDS, ["wild", "pet", "food", "pet", "food", "body"])],
        "conditions.txt": [[word] for word in WORDS[::-1]],
        "hypotheses.tsv": [["region", "prediction"], ["ventral", "image > text"], ["back", "image = text"]],
        "pairs.tsv": [["region", "model", "weight"], ["ventral", "image", 0.75], ["ventral", "text", 0.25]],
        "ratings.tsv": [["first", "second", "score"]]
        + [[WORDS[i], WORDS[j], square[i, j]] for i in range(5) for j in range(i)],
    }


def run_tables(rng):
    motion = [f"{kind}_{axis}" for kind in ("trans", "rot") for axis in "xyz"]
    times = [(0.5, 3), (12.5, 3), (20, 2.5), (30.25, 3)]
    timed = ["onset", "duration", "trial_type"]
    return {
        "runs.tsv": [["subject", "file", "events", "confounds"]]
        + [["s1", f"bold{run}.nii", "events.tsv", "confounds.tsv"] for run in (1, 2)],
        "events.tsv": [timed, *([*time, name] for time, name in zip(times, ["face", "house"] * 2))],
        "confounds.tsv": [motion, *rng.normal(size=(24, 6)).round(2)],
        "features.tsv": [["wolf", "dog", "car"], *rng.normal(size=(36, 3)).round(2)],
        "starts.txt": [[0], [12], [24]],
        "names.txt": [["first"], ["second one"], ["third"]],
        "labels.tsv": [timed, *([*time, name] for time, name in zip(times, SYNSETS * 2))],
        "categories.txt": [[name] for name in SYNSETS],
        "words.txt": [["bear"], ["café"], ["cow"]],
        "images.tsv": [["file", "concept"], *([f"{i}.png", WORDS[i // 2]] for i in range(6))],
    }


def write_wordnet(folder):
    folder.mkdir()
    for name in (f"{kind}.{part}" for kind in ("data", "index") for part in ("noun", "verb", "adj", "adv")):
        (folder / name).write_text("")
    words = list(enumerate((name.split(".")[0] for name in SYNSETS), 1))
    (folder / "data.noun").write_text("".join(f"{i:08} 05 n 01 {word} 0 000 | a\n" for i, word in words))
    (folder / "index.noun").write_text("".join(f"{word} n 1 0 1 0 {i:08}\n" for i, word in words))


def write_all(folder):
    rng = np.random.default_rng(0)
    for name, rows in (study_tables(rng) | run_tables(rng)).items():
        write_rows(folder / name, rows)
    for run in (1, 2):
        write_image(folder / f"run{run}.nii", rng.normal(size=(3, 3, 3, 6)))
        bold = nib.Nifti1Image(rng.normal(100, size=(2, 2, 2, 24)).astype("f"), AFFINE)
        bold.header.set_zooms((3, 3, 6, 2))
        nib.save(bold, folder / f"bold{run}.nii")
    write_image(folder / "atlas.nii", np.broadcast_to([1, 2001, 5401], (3, 3, 3)))
    np.save(folder / "responses.npy", rng.normal(size=(36, 5)))
    np.save(folder / "vectors.npy", rng.uniform(size=(6, 4)))
    for i in range(6):
        Image.fromarray(rng.integers(256, size=(32, 32, 3), dtype=np.uint8)).save(folder / f"{i}.png")
    (folder / "corpus.txt").write_text(" ".join(rng.choice(WORDS, 200)))
    (folder / "settings.ini").write_text(
        "[rsa]\nstudy = study.tsv\nmask = atlas.nii\nmodel = image=model.tsv\nshuffles = 1200\n"
        "bootstraps = 0\nalpha = 0.25\nstable-voxels = 10,20\nzscore-volumes = true\ncomparison = pearson\n"
    )
    write_wordnet(folder / "wordnet")
