"""Remakes docs/pictures from simulated studies: `python tests/readme_pictures.py [NAME...]`."""

import sys
import tempfile
from pathlib import Path

from PIL import Image

import support
from browser import Browser


def searchlight(folder):
    support.run("simulate", "anderson2015", "--scale", "paper", "--out", folder)
    models = ["--model", "image=image.tsv", "text=text.tsv"]
    words = ["--study", "study.tsv", "--mask", "mask.nii.gz", *models]
    support.run("searchlight", *words, "--out", "maps", cwd=folder)
    return folder / "maps/figures/slices-overlap.svg"


def semantic_graph(folder):
    support.run("simulate", "huth2012", "--scale", "paper", "--out", folder)
    support.run("encode", "--config", "S01.ini", "--out", "S01", cwd=folder)
    support.run("semantic-space", "--encoding", "S01", "--out", "space", cwd=folder)
    return folder / "space/figures/graph-colours.svg"


PICTURES = {"searchlight": searchlight, "semantic-graph": semantic_graph}


def save(figure, path):
    """A screenshot in 256 colours, which keeps the file small."""
    with Browser() as browser:
        browser.open(figure).screenshot(path, "svg")
    Image.open(path).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or PICTURES:
        with tempfile.TemporaryDirectory() as scratch:
            save(PICTURES[name](Path(scratch)), support.ROOT / f"docs/pictures/{name}.png")
