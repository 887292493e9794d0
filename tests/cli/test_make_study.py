"""`make-study` on simulated estimates, laid out as each program saves them. nilearn writes its own."""

import h5py
import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from nilearn.glm import save_glm_to_bids
from nilearn.glm.first_level import FirstLevelModel
from scipy.io import savemat
from scipy.io.matlab import MatlabObject
from scipy.spatial.distance import pdist

from oracles.rsa_data import AFFINE, rows_of, write_features, write_image, write_rows
from support import datasets, refusal, run, summary

WORDS = ["bear", "café", "cat", "ice cream"]
SHAPE = (5, 4, 3)
PATTERNS = np.random.default_rng(0).normal(size=(2, 2, 4, *SHAPE)).astype("f")  # subjects x runs x words
INSIDE = np.random.default_rng(1).uniform(size=SHAPE) < 0.6


def made(folder, *options):
    """The volumes that the table lists, as nibabel reads them, by subject, run and condition."""
    run("make-study", *options, "--out", "out", "--force", cwd=folder)
    volumes = {}
    for row in rows_of(folder / "out/study.tsv"):
        image = nib.load(folder / "out" / row["file"])
        np.testing.assert_allclose(image.affine, AFFINE)
        key = row["subject"], row["run"], row["condition"]
        assert key not in volumes
        volumes[key] = image.get_fdata().reshape(*SHAPE, -1)[..., int(row["volume"])]
    return volumes


def check_planted(folder, *options, inside=True):
    volumes = made(folder, *options)
    expected = {(f"s{s}", f"{r + 1}", WORDS[w]): PATTERNS[s, r, w] for s, r, w in np.ndindex(2, 2, 4)}
    assert volumes.keys() == expected.keys()
    for key, volume in volumes.items():
        np.testing.assert_array_equal(volume, np.where(inside, expected[key], np.nan))


def refused(folder, *options):
    return refusal("make-study", *options, "--out", "refused", cwd=folder)


def write_spm(folder, subject, described):
    folder.mkdir(parents=True)
    betas = {}
    for session, patterns in enumerate(PATTERNS[subject], 1):
        for word, pattern in zip(WORDS, patterns):
            betas[f"Sn({session}) {word}*bf(1)"] = pattern
            betas[f"Sn({session}) {word}*bf(2)"] = -pattern
        betas |= {f"Sn({session}) catxtime^1*bf(1)": -pattern, f"Sn({session}) R1": -pattern}
    betas |= {"Sn(1) constant": pattern, "Sn(2) constant": pattern}
    for number, (name, values) in enumerate(betas.items(), 1):
        image = (nib.Nifti1Image if described else nib.Nifti1Pair)(values, AFFINE)
        image.header["descrip"] = f"spm_spm:beta ({number:04}) - {name}".encode() if described else b"warped"
        nib.save(image, folder / f"beta_{number:04}.{'nii' if described else 'img'}")
    if not described:
        handle = MatlabObject(np.array([(np.eye(2),)], [("mat", object)]), "nifti")
        design = {"xY": {"VY": {"private": handle, "n": 1}}, "xX": {"name": np.array(list(betas), object)}}
        savemat(folder / "SPM.mat", {"SPM": design})


def test_spm_by_descriptions_or_by_its_design_and_on_to_rsa(tmp_path):
    write_spm(tmp_path / "glm (a+b)/s0", 0, described=True)
    write_spm(tmp_path / "glm (a+b)/s1", 1, described=False)
    (tmp_path / "glm (a+b)/logs").mkdir()
    check_planted(tmp_path, "--spm", "glm (a+b)/{subject}")
    assert {"R1", "constant", "catxtime^1", "cat*bf(2)"} < set(summary(tmp_path / "out")["left_out"])
    assert "logs" in summary(tmp_path / "out")["warnings"][0]

    write_features(tmp_path / "model.tsv", PATTERNS[0, 0, :, 0, 0], WORDS)
    write_image(tmp_path / "mask.nii", INSIDE)
    run(*"rsa --study out/study.tsv --mask mask.nii --model m=model.tsv --out rsa".split(), cwd=tmp_path)
    expected = [pdist(runs.mean(0)[:, INSIDE], "correlation") for runs in PATTERNS]
    np.testing.assert_allclose(datasets(tmp_path / "rsa")["item/rdms"].reshape(2, -1), expected, atol=1e-6)

    assert "one run of one subject" in refused(tmp_path, "--spm", "glm*/s*")
    (tmp_path / "glm (a+b)/s1/beta_0003.img").unlink()
    assert "lacks beta_0003" in refused(tmp_path, "--spm", "glm*/s1")


def test_fsl_copes_are_named_by_their_contrasts(tmp_path):
    names = "".join(f'/ContrastName{i}\t"{name}" \n' for i, name in enumerate(["cat > bear", *WORDS], 1))
    weights = "".join(" ".join(f"{w:e}" for w in row) + " \n" for row in [[-1, 0, 1, 0], *np.eye(4)])
    for subject, number in np.ndindex(2, 2):
        feat = tmp_path / f"s{subject}/run{number + 1}.feat"
        (feat / "stats").mkdir(parents=True)
        (feat / "design.con").write_text(f"{names}/NumWaves\t4\n/NumContrasts\t5\n\n/Matrix\n{weights}")
        for cope, pattern in enumerate(PATTERNS[subject, number], 2):
            write_image(feat / f"stats/cope{cope}.nii.gz", pattern)
    assert "featregapply" in refused(tmp_path, "--fsl", "{subject}/run{run}.feat")
    check_planted(tmp_path, "--fsl", "{subject}/run{run}.feat", "--native")
    for feat in tmp_path.glob("s?/*.feat"):
        (feat / "reg_standard").mkdir()
        (feat / "stats").rename(feat / "reg_standard/stats")
    check_planted(tmp_path, "--fsl", "{subject}/run{run}.feat")
    assert summary(tmp_path / "out")["left_out"] == ["cat > bear"]


@pytest.mark.filterwarnings("ignore")
def test_maps_that_nilearn_saved(tmp_path):
    rng = np.random.default_rng(2)
    events = pd.DataFrame({"onset": [4, 24, 44], "duration": 4, "trial_type": ["bear", "cat", "ice_cream"]})
    bold = nib.Nifti1Image(rng.normal(100, size=(*SHAPE, 40)), AFFINE)
    mask = nib.Nifti1Image(np.ones(SHAPE, "u1"), AFFINE)
    model = FirstLevelModel(2, mask_img=mask, minimize_memory=False, reports=False).fit(bold, events)
    save_glm_to_bids(
        model, ["bear", "ice_cream"], out_dir=tmp_path / "maps", prefix="sub-01_task-words_run-2"
    )
    for options, kind in [((), "effect_size"), (("--t-maps",), "stat")]:
        volumes = made(tmp_path, "--nilearn", "maps", *options)
        assert list(volumes) == [("01", "2", "bear"), ("01", "2", "iceCream")]
        for volume, name in zip(volumes.values(), ["bear", "ice_cream"]):
            np.testing.assert_allclose(
                volume, model.compute_contrast(name, output_type=kind).get_fdata(), 1e-5
            )
    write_image(tmp_path / "maps/sub-01_task-rest_run-2_contrast-cat_stat-effect_statmap.nii.gz", INSIDE)
    assert "do not belong in one study" in refused(tmp_path, "--nilearn", "maps")


def save_betas(path, betas):
    if path.suffixes == [".mat"]:
        return savemat(path, {"R2": INSIDE, "modelmd": betas})
    if path.suffix == ".hdf5":
        with h5py.File(path, "w") as file:
            return file.update(R2=INSIDE, betasmd=betas)
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset("modelmd", data=betas.T, compression="gzip").attrs["MATLAB_class"] = np.bytes_(
            "single"
        )
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


@pytest.mark.parametrize("listed", [False, True], ids=["volumes", "voxels"])
@pytest.mark.parametrize("extension", ["hdf5", "mat", "v73.mat"])
def test_glmsingle_trials(tmp_path, extension, listed):
    write_image(tmp_path / "grid.nii", INSIDE)
    trials = [["condition", "run"], *([word, number] for number in (1, 2) for word in WORDS), ["n/a", 2]]
    write_rows(tmp_path / "trials.tsv", trials)
    for subject, runs in enumerate(PATTERNS):
        betas = np.stack([*runs[0], *runs[1], np.ones(SHAPE, "f")], axis=-1)
        if listed:
            betas = (betas[INSIDE] if extension == "hdf5" else betas.transpose(2, 1, 0, 3)[INSIDE.T])[
                :, None, None
            ]
        save_betas(tmp_path / f"s{subject}.{extension}", betas)
    options = ["--glmsingle", "{subject}." + extension, "--trials", "trials.tsv", "--grid", "grid.nii"]
    check_planted(tmp_path, *options, inside=INSIDE if listed else True)
    write_rows(tmp_path / "trials.tsv", [*trials[:-1], ["Cat", 2]])
    assert '"Cat" and "cat"' in refused(tmp_path, *options)
    write_rows(tmp_path / "trials.tsv", trials[:-1])
    assert "has 8 rows, but" in refused(tmp_path, *options)
    write_image(tmp_path / "grid.nii", np.ones((3, 4, 5)))
    assert "--grid must be" in refused(tmp_path, *options)


def test_cosmo_datasets_keep_their_place_in_space(tmp_path):
    voxels = np.random.default_rng(3).permutation(np.argwhere(INSIDE))
    from_one = AFFINE @ nib.affines.from_matvec(np.eye(3), [-1, -1, -1])
    sides = np.array([np.arange(1.0, side + 1) for side in SHAPE], object)
    for subject, runs in enumerate(PATTERNS):
        dataset = {
            "samples": runs.reshape(8, *SHAPE)[(slice(None), *voxels.T)],
            "sa": {
                "targets": [1, 2, 3, 4] * 2,
                "chunks": np.repeat([1, 2], 4),
                "labels": np.array(WORDS * 2, object),
            },
            "fa": dict(zip("ijk", voxels.T + 1.0)),
            "a": {
                "vol": {"mat": from_one, "dim": SHAPE},
                "fdim": {"labels": np.array(list("ijk"), object), "values": sides},
            },
        }
        savemat(tmp_path / f"s{subject}.mat", dataset if subject else {"ds": dataset}, oned_as="column")
    check_planted(tmp_path, "--cosmo", "{subject}.mat", inside=INSIDE)
    np.testing.assert_array_equal(nib.load(tmp_path / "out/masks/s1.nii.gz").get_fdata() == 1, INSIDE)
    dataset["fa"]["i"][0] = 6
    savemat(tmp_path / "s1.mat", dataset)
    assert "from 1 to 5" in refused(tmp_path, "--cosmo", "s1.mat")
