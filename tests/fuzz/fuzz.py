"""Fuzzes our own parsers with libFuzzer, under the address and undefined-behaviour sanitizers.

Needs Debian's clang-22 and libclang-rt-22-dev. Inputs that fail are left in build/fuzz/PARSER.
"""

import argparse
import gzip
import io
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import nibabel as nib
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
OUT = ROOT / "build" / "fuzz"
SOURCES = {
    "core": "digest text",
    "brain": "grid mesh",
    "features": "cooccurrence hierarchy vocabulary",
    "cli": "ini options parse values",
    "inputs": "path_pattern predictions",
    "io": """arrays cells chunk_reader corpus corpus_files deflate elements feat files gifti input_stream
        matrix_source nifti_reader npy plain_text ratings spm surface table tagged_text text_file text_matrix
        voc word_vectors wordnet""",
}
SYNSETS = b"00000001 05 n 01 animal 0 000 | a\n00000002 05 n 02 wolf 0 lupus 0 001 @ 00000001 n 0000 | b\n"
SENSES = b"animal n 1 0 1 0 00000001\nlupus n 1 0 1 0 00000002\nwolf n 1 1 @ 1 0 00000002\n"
LINKS = {"wordnet-data": "data.noun", "wordnet-index": "index.noun", "fsl-contrasts": "design.con"}


def build():
    """As one unit, so that Eigen is parsed once. What needs HDF5 is never called, and stays unresolved."""
    files = [f"src/{module}/{name}.cpp" for module, names in SOURCES.items() for name in names.split()]
    OUT.mkdir(parents=True, exist_ok=True)
    (OUT / "all.cpp").write_text(
        "".join(f'#include "{file}"\n' for file in [*files, "tests/fuzz/parsers.cpp"])
    )
    packages = ["eigen3", "fmt", "libhwy", "libisal", "libutf8proc", "libxxhash", "pugixml"]
    libraries = subprocess.check_output(["pkg-config", "--cflags", "--libs", *packages], text=True).split()
    flags = """-std=c++23 -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
        -D_GLIBCXX_ASSERTIONS -march=native -DHWY_COMPILE_ONLY_STATIC -I. -Iinclude -Isrc
        src/io/text_kernel.cpp -lboost_program_options -no-pie
        -Wl,--unresolved-symbols=ignore-in-object-files""".split()
    subprocess.run(
        ["clang++-22", OUT / "all.cpp", *flags, *libraries, "-o", OUT / "parsers"], cwd=ROOT, check=True
    )


def npy(values):
    file = io.BytesIO()
    np.save(file, values)
    return file.getvalue()


def gifti(*arrays):
    encodings = ["ASCII", "B64BIN", "B64GZ"]
    made = [[nib.gifti.GiftiDataArray(*array, encoding=how) for array in arrays] for how in encodings]
    return [nib.GiftiImage(darrays=darrays).to_bytes() for darrays in made]


def seeds():
    cube = np.arange(24, dtype="f").reshape(2, 2, 2, 3)
    images = [kind(cube, np.eye(4)).to_bytes() for kind in (nib.Nifti1Image, nib.Nifti2Image)]
    points, triangle = np.eye(3, dtype="f"), np.int32([[0, 1, 2]])
    mesh = (
        np.array([3, 1], ">i4").tobytes() + points.astype(">f4").tobytes() + triangle.astype(">i4").tobytes()
    )
    text = "The bear, the CAFÉ bear\ne\u0301 bear cat ".encode() * 3
    box = "".join(f"<{tag}>{at}</{tag}>" for tag, at in dict(xmin=1, ymin=2, xmax=9, ymax=8).items())
    size = "<size><width>40</width><height>30</height></size>"
    return {
        "table": [
            b'Title\nSubject;file;volume\r\ns1;"a ""b"".nii";1,0\n',
            b"sep=,\nsubject,file\n# a\ns,n/a\n",
        ],
        "matrix": [
            b'\t0\t1\nbear\t1,5\tNA\n"cat"\t2\t3\n',
            b"a b\n1 2 bear\n3 4 cat\n",
            b"x,1,2\n1,0,3\n2,3,0\n",
        ],
        "list": ['\ufeff"bear"\r\n# a\ncafe\u0301\n'.encode(), gzip.compress(b"bear\ncat\n", mtime=0)],
        "ratings": [b"title\nn,a,b,score\n1,sun-n,cat-n,2.5\n2,a-n,b-v,3\n3,c-j,d-n,1\n"],
        "config": [
            b"[DEFAULT]\nmemory = 1.5GB ; a\n",
            b"[rsa]\nShuffles=3\nmodel='a=b.mat:c[1]'\ndelays=1, 2\nzscore=on\n",
        ],
        "command-line": [b"--shuffles=1e3\n--zscore\n--delays\n-1,2\n--model\na=b:c[0]\nd=e\n--memory\n2G"],
        "npy": [npy(cube), npy(np.asfortranarray(cube, ">i2")), npy(np.array(True))],
        "nifti": [*images, gzip.compress(images[0], 0, mtime=0)],
        "gifti-values": gifti([points], [points[0]]),
        "gifti-surface": gifti([points, "pointset"], [triangle, "triangle"]),
        "freesurfer": [b"\xff\xff\xfemade\n\n" + mesh + b"valid = 1\ncras   = 1 2 3\n"],
        "boxes": [
            f"<annotation>{size}<object><name>a</name><bndbox>{box}</bndbox></object></annotation>".encode()
        ],
        "corpus": [
            text,
            gzip.compress(text, mtime=0),
            "<s>\nBears\tNNS\tbear\nÉté\tVB\t<unknown>\n</s>\n".encode() * 3,
            b"# a\n1\tBears\tbear\tNOUN\t_\t_\t0\t_\t_\t_\n2-3\tb\t_\t_\t_\t_\t_\t_\t_\t_\n\n" * 2,
        ],
        "word-vectors": [b"2 2\nbear 1 2\nice_cream 3 4\n", b"bear%s\ncat%s\n" % (b" 1.5" * 10, b" 2" * 10)],
        "wordnet-data": [SYNSETS],
        "wordnet-index": [SENSES],
        "fsl-contrasts": [b'/ContrastName1\t"bear"\n/ContrastName2\ta>b\n/Matrix\n1 0\n1 -1\n'],
        "hypotheses": [b"region,prediction\nventral,image > text\nventral,text=image\n"],
        "pairs": [b"ventral:image:0.5"],
        "path-pattern": [b"{subject}.{run}", b"*{run}*{run}"],
        "spm-names": [b"Sn(2) bearxtime^1*bf(1)"],
    }


def fuzz(parser, samples, seconds, in_memory):
    folder = OUT / parser
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, sample in enumerate(samples):
        (folder / "corpus" / f"seed{number}").write_bytes(sample)
    beside = {f"{kind}.{part}": b"" for kind in ("data", "index") for part in ("verb", "adj", "adv")}
    for name, content in (beside | {"data.noun": SYNSETS, "index.noun": SENSES, "cope1.nii": b""}).items():
        (folder / name).unlink(missing_ok=True)
        (folder / name).write_bytes(content)
    for name in {"input", LINKS.get(parser, "input")}:
        (folder / name).unlink(missing_ok=True)
        (folder / name).symlink_to(in_memory)
    limits = [f"-max_total_time={seconds}", "-timeout=10", "-malloc_limit_mb=256", "-max_len=4096"]
    done = subprocess.run(
        [OUT / "parsers", "corpus", *limits],
        cwd=folder,
        env={**os.environ, "SEMCORTEX_PARSER": parser},
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
    )
    (folder / "log").write_text(done.stderr)
    outcome = f"FAILED, see {folder}/log" if done.returncode else re.search("Done .*", done.stderr)[0]
    print(f"{parser}: {outcome}", flush=True)
    return done.returncode == 0


def main():
    samples = seeds()
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("parsers", nargs="*", default=list(samples), help=", ".join(samples))
    options.add_argument("--seconds", type=int, default=20, help="for each parser")
    options.add_argument("--no-build", action="store_true")
    chosen = options.parse_args()
    if not chosen.no_build:
        build()
    with tempfile.NamedTemporaryFile(dir="/dev/shm") as file:
        passed = [fuzz(parser, samples[parser], chosen.seconds, file.name) for parser in chosen.parsers]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
