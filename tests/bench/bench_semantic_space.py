"""semantic-space and smoothness at the size of Huth et al. 2012, beside NumPy and SciPy."""

import json
from pathlib import Path

import h5py
import harness
import nibabel as nib
import numpy as np
import projection

FEATURES, SAMPLES, RUN, VOXELS, ROWS, COLUMNS = 1705, 3600, 300, 10_000, 150, 200
PEERS = Path(__file__).with_name("semantic_peers.py")
METHOD = """Simulated weights of 1,705 categories at 3 delays, written in encode's layout with one penalty.
semantic-space: 5 subjects of 10,000 voxels and 3,600 samples, 1,000 resamples of each subject, 199 shifts
and 100 pooled PCAs for the nine hypotheses. smoothness: a mesh of 30,000 voxels and 1,000 random spaces.
The peer is float32 NumPy and SciPy (tests/bench/semantic_peers.py), with a full PCA for each pooled
resample, and dense random spaces in batches of 50 against sparse matrices of pairs. Where marked, its loop
ran in part and is scaled up."""


def synsets():
    """The first senses of common nouns, each under one name."""
    lines = [
        line.split()
        for line in Path("/usr/share/wordnet/index.noun").read_text().splitlines()
        if line[0] != " "
    ]
    common = {w[-int(w[2])]: w[0] for w in lines if w[0].isalpha() and w[-int(w[2]) - 1] != "0"}
    return [f"{word}.n.01" for word in list(common.values())[::2][:FEATURES]]


def write_encoding(folder, name, responses, coordinates, axes, random):
    """Fitting is not what is timed, so the weights are drawn."""
    settings = {
        "responses": [f"{folder}/{responses}"],
        "features": [f"wordnet={folder}/features.h5:train"],
        "runs": [f"{folder}/features.h5:onsets"],
        "delays": ["2", "3", "4"],
    }
    voxels = len(coordinates)
    weights = coordinates.astype(np.float32) @ axes + random.standard_normal((voxels, FEATURES), np.float32)
    (folder / name).mkdir()
    with h5py.File(folder / name / "result.h5", "w") as file:
        file.attrs.update(
            command="encode", format_version=1.0, settings=json.dumps(settings), inputs="{}", summary="{}"
        )
        file["weights"] = weights[:, None] * np.float32([0.35, 0.45, 0.2])[:, None]
        file["feature_names"], file["delays"], file["penalty"] = synsets(), [2, 3, 4], np.full(voxels, 100.0)
        file["r"] = random.random(voxels, np.float32)
        file["p"] = file["r_ceiling"] = file["r_corrected"] = np.full(voxels, 0.02, np.float32)
        file["layout/shape"], file["layout/offsets"], file["layout/affine"] = (
            [voxels, 1, 1],
            np.arange(voxels),
            np.eye(4),
        )
        file["layout"].attrs["kind"] = "matrix"
        # A flat map as fine as one of 75,000 voxels, for the report.
        row, column = np.indices((560, 1200), np.int32) // 3
        file["chart/voxels"], file["chart/shade"] = (
            (400 * row + column) % voxels,
            np.full(row.shape, 200, "u1"),
        )
        file["chart"].attrs["kind"] = "flat map"


def write_study(folder):
    random = np.random.default_rng(0)
    features = (random.random((SAMPLES // 3, FEATURES)) < 0.5 / np.sqrt(np.arange(1, FEATURES + 1))).repeat(
        3, 0
    )
    with h5py.File(folder / "features.h5", "w") as file:
        file["train"], file["onsets"] = features.astype(np.float32), np.arange(0, SAMPLES, RUN)
        file["entails"], file["dimensions"] = np.eye(FEATURES, dtype=np.float32), random.random((9, FEATURES))
    axes = (random.standard_normal((4, FEATURES)) * [[0.3], [0.25], [0.2], [0.15]]).astype(np.float32)
    for at in range(5):
        np.save(folder / f"y{at}.npy", random.random((SAMPLES, VOXELS), np.float32))
        write_encoding(folder, f"s{at}", f"y{at}.npy", random.standard_normal((VOXELS, 4)), axes, random)
    row, column = np.divmod(np.arange(ROWS * COLUMNS), COLUMNS)
    write_encoding(
        folder,
        "sheet",
        "unused",
        np.sin(np.outer(row, [1, 2, 3, 4]) / 20 + column[:, None] / 9),
        axes,
        random,
    )
    corners = np.flatnonzero((row < ROWS - 1) & (column < COLUMNS - 1))[:, None]
    triangles = np.vstack(
        [corners + np.array(steps) for steps in ([0, 1, COLUMNS + 1], [0, COLUMNS + 1, COLUMNS])]
    )
    arrays = {"pointset": np.float32([column, row, 0 * row]).T, "triangle": np.int32(triangles)}
    darrays = [nib.gifti.GiftiDataArray(values, intent) for intent, values in arrays.items()]
    nib.GiftiImage(darrays=darrays).to_filename(folder / "sheet.surf.gii")


def compare(record, folder, name, words, part, whole, repeats=1):
    """Returns the peer's answers."""
    one, two = (
        harness.ours(*words, "--out", folder / out, ranks=ranks, repeats=repeats)
        for ranks, out in ((1, name), (2, name + "2"))
    )
    count = whole if harness.is_full() else part
    peer = harness.peer(PEERS, name, folder, count)
    answers = dict(np.load(folder / "peer.npz"))
    seconds = peer.seconds + answers["loop_seconds"] * (whole / count - 1)
    against = "NumPy" if count == whole else f"NumPy, scaled from {count} of {whole:,}"
    record.ratio(words[0], one.seconds, against, seconds, 5)
    record.ratio(f"{words[0]}, 2 ranks", two.seconds, "1 rank", one.seconds, 1.8)
    projection.record(words[0], "The size of Huth et al. 2012", one, two)
    record.figure(f"{words[0]}: peak memory, mapped files included", f"{one.peak_mb:.0f} MB")
    return answers


def main():
    record = harness.Record("semantic_space", METHOD)
    with harness.scratch() as folder:
        write_study(folder)
        words = ["semantic-space", "--encoding", *(folder / f"s{at}" for at in range(5))]
        answers = compare(record, folder, "space", words, 4, 100)
        with h5py.File(folder / "space" / "result.h5") as file:
            np.testing.assert_allclose(
                np.abs((file["components"][:4] * answers["axes"]).sum(1)), 1, atol=1e-4
            )
            np.testing.assert_allclose(file["subjects/s0/share"], answers["shares"][0], atol=5e-4)
        words = ["smoothness", "--encoding", folder / "sheet", "--space", folder / "space"]
        answers = compare(
            record,
            folder,
            "smoothness",
            [*words, "--surface", folder / "sheet.surf.gii"],
            150,
            1000,
            repeats=3,
        )
        with h5py.File(folder / "smoothness" / "result.h5") as file:
            observed = [file[f"{measure}/observed"][()] for measure in ("correlation", "cosine")]
            np.testing.assert_allclose(observed, answers["observed"], atol=1e-3)
        words += ["--surface", folder / "sheet.surf.gii", "--spaces", 5000, "--out", folder / "longer"]
        one, two = (harness.ours(*words, ranks=ranks) for ranks in (1, 2))
        record.ratio("smoothness, 5,000 spaces, 2 ranks", two.seconds, "1 rank", one.seconds)
    record.save()


if __name__ == "__main__":
    main()
