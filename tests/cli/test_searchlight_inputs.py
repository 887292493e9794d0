"""Images and tables as people have them: the same maps, or one clear message."""

import gzip

import nibabel as nib
import numpy as np
import pytest

import support
from oracles import searchlight as oracle
from support import datasets, summary

AFFINE = np.array([[3.0, 0, 0, -6], [0, 3, 0, -9], [0, 0, 3, 12], [0, 0, 0, 1]])
DRAW = np.random.default_rng(5)
VOLUMES = DRAW.integers(-200, 200, (2, 2, 5, 5, 5, 5)) / 4
FEATURES = DRAW.normal(size=(5, 4))


def words_for(folder, volumes=VOLUMES, radius=3, **how):
    words = ["searchlight", *oracle.write_study(folder, volumes, AFFINE, **how), "--radius-mm", radius]
    model = oracle.write_rows(folder / "m.tsv", FEATURES, how.get("labels"))
    return [*words, "--model", model, "--out", folder / "out"]


def result_for(folder, *args, **how):
    support.run(*words_for(folder, *args, **how))
    return datasets(folder / "out")


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return result_for(tmp_path_factory.mktemp("clean"))


def assert_same_maps(result, clean):
    for name in ("voxels", "models/m/rho", "models/m/p", "models/m/p_fwe"):
        np.testing.assert_array_equal(result[name], clean[name])


def saver(
    change=lambda data, affine: (data, affine), kind=nib.Nifti1Image, suffix=".nii", edit=None, header=None
):
    def save(data, affine, path):
        image = kind(*change(data.astype(np.float32), affine), header)
        if edit:
            edit(image)
        nib.save(image, path.with_suffix(suffix))
        return path.with_suffix(suffix)

    return save


def moved(x):
    return lambda data, affine: (data, nib.affines.from_matvec(np.eye(3), [x, 0, 0]) @ affine)


def flipped(data, affine):
    return data[::-1], affine @ nib.affines.from_matvec(np.diag([-1, 1, 1]), [4, 0, 0])


def only_qform(image):
    image.set_qform(image.affine, 1)
    image.set_sform(None, 0)


def scaled_int16(data, affine, path):
    image = nib.Nifti1Image(((data - 10) * 4).astype(np.int16), affine)
    image.header.set_slope_inter(0.25, 10)
    nib.save(image, path)
    return path


FORMS = {
    "gzip": saver(suffix=".nii.gz"),
    "nifti2": saver(kind=nib.Nifti2Image),
    "pair by img": saver(kind=nib.Nifti1Pair, suffix=".img"),
    "pair by hdr": saver(kind=nib.Nifti1Pair, suffix=".hdr"),
    "big-endian": saver(header=nib.Nifti1Header(endianness=">")),
    "scaled int16": scaled_int16,
    "flipped, qform only": saver(flipped, edit=only_qform),
    "flipped, sform only": saver(flipped, edit=lambda image: image.set_qform(None, 0)),
    "axes swapped": saver(lambda data, affine: (data.swapaxes(0, 2), affine[:, [2, 1, 0, 3]])),
    "fifth dimension": saver(lambda data, affine: (data[:, :, :, None], affine)),
    "affine rounded": saver(moved(1e-5)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_nifti(tmp_path, clean, form):
    assert_same_maps(result_for(tmp_path, save=FORMS[form]), clean)


def test_half_a_voxel_off_is_refused_with_both_grids(tmp_path):
    message = support.refusal(*words_for(tmp_path, save=saver(moved(1.5))))
    assert "s0_r0.nii" in message and "(-6, -9, 12)" in message and "(-4.5, -9, 12)" in message


def test_a_full_mask_has_cut_spheres_at_its_corners(clean):
    sizes = clean["sphere_size"]
    assert (len(sizes), sizes[0], sizes.max()) == (125, 4, 7)


def test_labels_match_by_name_in_any_order(tmp_path, clean):
    words = words_for(tmp_path, labels=["w2", "w10", "w1", "é <b>", "x y"])
    for name, header in [("study.tsv", 1), ("m.tsv", 0)]:
        lines = (tmp_path / name).read_text().splitlines()
        (tmp_path / name).write_text("\n".join(lines[:header] + lines[header:][::-1]))
    support.run(*words)
    assert_same_maps(datasets(tmp_path / "out"), clean)


@pytest.mark.parametrize("separator, mark", [(",", "."), (";", ","), (" ", "."), ("\t", ",")])
def test_tables_as_spreadsheets_save_them(tmp_path, clean, separator, mark):
    words = words_for(tmp_path)
    study, model = tmp_path / "study.tsv", tmp_path / "m.tsv"
    for path, text in [
        (study, study.read_text().replace("subject\tcondition", "Subject \t CONDITION")),
        (model, "word\ta\tb\tc\td\n" + model.read_text().replace(".", mark)),
    ]:
        text = f"Title\n\n{text}\t\t\n".replace("\t", separator).replace("\n", "\r\n")
        path.write_text(text, encoding="utf-8-sig", newline="")
    support.run(*words)
    assert_same_maps(datasets(tmp_path / "out"), clean)


def test_bad_voxels_are_left_out_and_values_outside_the_mask_ignored(tmp_path):
    mask, dirty = np.ones((5, 5, 5)), VOLUMES.copy()
    mask[0, 0] = 0
    dirty[..., 0, 0, :] = 1e30
    dirty[1, 0, 2, 2, 2, 2] = np.nan
    dirty[0, ..., 3, 1, 1] = 7
    result = result_for(tmp_path / "dirty", dirty, mask=mask)
    assert summary(tmp_path / "dirty/out")["dropped_voxels"] == 2
    mask[2, 2, 2] = mask[3, 1, 1] = 0
    assert_same_maps(result, result_for(tmp_path / "masked", mask=mask))


def test_a_pattern_constant_in_one_sphere_blanks_only_that_sphere(tmp_path, clean):
    volumes = VOLUMES.copy()
    for voxel in [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]:
        volumes[(0, slice(None), 0, *voxel)] = 0.1
    result = result_for(tmp_path, volumes)
    for name in ("rho", "z", "p", "q", "p_fwe"):
        assert np.flatnonzero(np.isnan(result[f"models/m/{name}"])).tolist() == [0]
    far = result["voxels"].sum(1) > 2
    np.testing.assert_array_equal(result["models/m/p"][far], clean["models/m/p"][far])
    assert np.isfinite(result["models/m/null_max"]).all()


def test_scaled_copies_of_one_pattern_are_not_ranked(tmp_path):
    draw = np.random.default_rng(1)
    volumes = draw.normal(size=(5, 5, 5)) * draw.uniform(1, 9, (30, 1, 1, 1)) + draw.normal(
        0, 5, (30, 1, 1, 1)
    )
    words = oracle.write_study(tmp_path, volumes[None, None], AFFINE)
    model = oracle.write_rows(tmp_path / "m.tsv", draw.normal(size=(30, 4)))
    assert "constant" in support.refusal("searchlight", *words, "--model", model, "--out", tmp_path / "out")


@pytest.mark.parametrize("value", [0, np.nan])
def test_an_empty_volume_is_named(tmp_path, value):
    volumes = VOLUMES.copy()
    volumes[1, 1, 3] = value
    message = support.refusal(*words_for(tmp_path, volumes), ranks=2)
    assert all(part in message for part in ("s1", "run 1", "w3"))


@pytest.mark.parametrize("damage", ["missing", "cut", "cut gzip", "bad checksum", "text", "huge"])
def test_a_damaged_image_is_named_and_the_earlier_result_kept(tmp_path, clean, damage):
    words = words_for(tmp_path)
    support.run(*words)
    path = tmp_path / "s1_r0.nii"
    content = path.read_bytes()
    packed = gzip.compress(content)
    path.write_bytes(
        {
            "cut": content[:-9],
            "cut gzip": packed[:-60],
            "bad checksum": packed[:-8] + bytes(4) + packed[-4:],
            "huge": content[:42] + b"\xff\x7f" * 4 + content[50:],
        }.get(damage, b"not an image")
    )
    if damage == "missing":
        path.unlink()
    assert "s1_r0.nii" in support.refusal(*words, "--force")
    assert_same_maps(datasets(tmp_path / "out"), clean)


def test_a_radius_meant_in_voxels_is_refused(tmp_path):
    assert "millimetres" in support.refusal(*words_for(tmp_path, radius=2))


def test_subjects_in_different_spaces_are_refused_with_the_remedy(tmp_path):
    words = words_for(tmp_path)
    for subject, shift in enumerate([0, 1.1]):
        nib.save(nib.Nifti1Image(*moved(shift)(np.ones((5, 5, 5)), AFFINE)), tmp_path / f"s{subject}.nii")
    words[words.index("--mask") + 1] = tmp_path / "{subject}.nii"
    assert "common template" in support.refusal(*words)
