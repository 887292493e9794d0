"""The readers that a user would write for bench_inputs.py's files. Each saves its RDMs, or its volumes."""

import csv
import gzip
import itertools
import sys
from pathlib import Path

import numpy as np


def rdm(patterns):
    centred = patterns - patterns.mean(1, keepdims=True)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    return 1 - (centred @ centred.T)[np.triu_indices(len(patterns), 1)]


def study(table, mask):
    import nibabel as nib

    def volumes_in(file):
        image = nib.load(file)
        if isinstance(image, nib.GiftiImage):
            return [array.data for array in image.darrays]
        return np.asarray(image.dataobj).reshape(np.prod(image.shape[:3]), -1, order="F").T

    inside = np.flatnonzero(volumes_in(mask)[0])
    rdms = []
    rows = csv.DictReader(Path(table).open(), delimiter="\t")
    for _, own in itertools.groupby(rows, lambda row: row["subject"]):
        sums = {}
        for file, listed in itertools.groupby(own, lambda row: row["file"]):
            volumes = volumes_in(Path(table).parent / file)
            for row in listed:
                sums[row["condition"]] = sums.get(row["condition"], 0) + volumes[int(row["volume"])].take(
                    inside
                )
        rdms.append(rdm(np.array(list(sums.values()))))
    return rdms


def matrix(file):
    if file.endswith(".npy"):
        return np.load(file)
    if file.endswith(".h5"):
        import h5py

        return h5py.File(file)["x"][()]
    if file.endswith(".mat"):
        from scipy.io import loadmat

        return loadmat(file)["x"]
    if file.endswith(".csv"):
        return np.loadtxt(
            (line.replace(",", ".") for line in open(file, encoding="utf-8-sig")), delimiter=";"
        )
    return np.loadtxt(file, delimiter="\t")


def matrices(*files):
    return [rdm(matrix(file)) for file in files]


def vectors(file, words):
    found = dict.fromkeys(Path(words).read_bytes().split())
    for line in gzip.open(file) if file.endswith(".gz") else open(file, "rb", 1 << 20):
        if (word := line[: line.find(b" ")]) in found:
            found[word] = np.array(line.split()[1:], float)
    return rdm(np.array(list(found.values())))


def glmsingle(file, out):
    import h5py
    import nibabel as nib

    nib.save(nib.Nifti1Image(h5py.File(file)["betasmd"][()], np.eye(4)), out)
    return []


if __name__ == "__main__":
    np.save(sys.argv[1], globals()[sys.argv[2]](*sys.argv[3:]))
