"""Small files whose headers claim too much. Each run may use 1 GB, so one that made room first would fail."""

import gzip
import re
import struct

import h5py
import nibabel as nib
import numpy as np
import pytest
from scipy.io import savemat

import support
import typed_files

MODEL = "rsa --brain-rdm s=rdm.tsv --model m="
BRAIN = "rsa --model m=model.tsv --brain-rdm s="
MASK = "rsa --study study.tsv --model m=model.tsv --mask "
RESPONSES = "encode --features f=features.tsv --tr 2 --responses "
RUNS = "encode --tr 2 --runs-table runs_of_"


def nifti(shape, pack=bytes):
    header = nib.Nifti2Header()
    header.set_data_shape(shape)
    return lambda path: path.write_bytes(pack(header.binaryblock + bytes(100)))


def npy(path):
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(
            file, {"descr": "<f8", "fortran_order": False, "shape": (10**5, 10**5)}
        )


def hdf5(name, shape, *groups):
    def write(path):
        with h5py.File(path, "w") as file:
            file.create_dataset(name, shape, "f", chunks=True)
            for group in groups:
                file.create_group(group)

    return write


def matlab(value):
    def write(path):
        savemat(path, {"x": value})
        path.write_bytes(
            path.read_bytes().replace(struct.pack("<ii", 3, 7), struct.pack("<ii", 10**5, 10**5))
        )

    return write


def gifti(path):
    image = nib.GiftiImage(darrays=[nib.gifti.GiftiDataArray(np.ones((3, 7), "f"))])
    path.write_bytes(
        image.to_bytes().replace(b'Dim0="3"', b'Dim0="99999"').replace(b'Dim1="7"', b'Dim1="99999"')
    )


def listed_run(write):
    def write_with_table(path):
        write(path)
        path.with_name(f"runs_of_{path.name}").write_text(f"file\tevents\n{path.name}\tevents.tsv\n")

    return write_with_table


def sparse_text(path):
    with path.open("w") as file:
        file.truncate(5 << 30)


@pytest.mark.parametrize(
    ("command", "name", "write", "cause"),
    [
        (MASK, "wide.nii", nifti((2000, 2000, 2000)), "1 to 1073741824 voxels"),
        (MASK, "long.nii", nifti((100, 100, 100, 10**6)), "is truncated"),
        (MASK, "large.nii.gz", nifti((1000, 1000, 1000), gzip.compress), "is truncated"),
        (MASK, "overflow.nii", nifti((2**32, 2**32, 2)), "impossible size"),
        (MASK, "large.gii", gifti, "over the limit"),
        (MODEL, "large.npy", npy, "is truncated"),
        (MODEL, "large.h5", hdf5("x", (10**5, 10**5)), "over the limit"),
        (MODEL, "large.mat", matlab(np.ones((3, 7))), "over the limit"),
        (MODEL, "cells.mat", matlab(np.ones((3, 7), object)), "over the limit|damaged"),
        (MODEL, "large.tsv", sparse_text, "over the limit of 4.0 GB"),
        (RESPONSES, "wide.h5", hdf5("x", (36, 10**11)), "voxels, which is over the limit"),
        (RUNS, "long.h5", listed_run(hdf5("x", (10**11, 5))), "samples, which is over the limit"),
        (BRAIN, "stack.h5", hdf5("x", (10**4, 2000, 2000)), "over the limit"),
        (BRAIN, "rdms.h5", hdf5("dissimilarities", (10**5, 499500), "pattern_descriptors"), "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)
def test_a_claim_past_a_limit_is_refused_before_room_is_made(tmp_path, command, name, write, cause):
    typed_files.write_all(tmp_path)
    write(tmp_path / name)
    capped = ["prlimit", f"--data={1 << 30}"]
    message = support.refusal(*(command + name).split(), "--out", "out", cwd=tmp_path, launcher=capped)
    assert name in message and re.search(cause, message)
