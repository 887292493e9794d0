"""From NIfTI runs to the semantic space's maps, on simulated subjects with one smooth planted dimension."""

import nibabel as nib
import numpy as np
import pytest

from support import datasets, run, summary

GRID, SAMPLES, FEATURES = (10, 6, 4), 200, 12
AFFINE = np.diag([-3.0, 3, 3, 1])
AXIS = np.random.default_rng(0).normal(size=FEATURES)
GRADIENT = np.broadcast_to(np.linspace(-1, 1, GRID[0])[:, None, None], GRID)


def encoded(folder, seed, *options):
    draw, rows = np.random.default_rng(seed), ["file\tfeatures_a\tfeatures_b\tsplit"]
    folder.mkdir()
    for number, split in enumerate(["train", "train", "train", "test"]):
        features = np.random.default_rng(100 + number).normal(size=(SAMPLES, FEATURES))
        bold = GRADIENT[..., None] * (features @ AXIS) * 0.3 + draw.normal(size=(*GRID, SAMPLES))
        nib.save(nib.Nifti1Image(bold.astype("f"), AFFINE), folder / f"{number}.nii")
        np.save(folder / f"{number}a.npy", features[:, :5])
        np.save(folder / f"{number}b.npy", features[:, 5:])
        rows.append(f"{number}.nii\t{number}a.npy\t{number}b.npy\t{split}")
    (folder / "runs.tsv").write_text("\n".join(rows))
    nib.save(nib.Nifti1Image(np.ones(GRID, "u1"), AFFINE), folder / "mask.nii")
    out = folder.with_name(f"S{seed}")
    inputs = ["--runs-table", folder / "runs.tsv", "--mask", folder / "mask.nii"]
    run("encode", *inputs, "--delays", 0, "--shuffles", 200, *options, "--out", out)
    return out


@pytest.mark.parametrize(("fit", "preset"), [((), ()), (("--banded",), ("--preset", "huth2012"))])
def test_maps_and_regions_come_back_in_the_images_space(tmp_path, fit, preset):
    subjects = [encoded(tmp_path / f"inputs{seed}", seed, *fit) for seed in range(3)]
    nib.save(nib.Nifti1Image((GRADIENT > 0.5).astype("u1"), AFFINE), tmp_path / "end.nii")
    space = tmp_path / "space"
    region = ["--region-mask", f"end={tmp_path}/end.nii"]
    run("semantic-space", "--encoding", *subjects, *region, *preset, "--out", space)

    stored = datasets(space)
    assert abs(np.corrcoef(stored["components"][0], AXIS)[0, 1]) > 0.98
    if not preset:  # The paper's test can pass noise.
        assert summary(space)["significant_group_components"] == 1
    assert np.corrcoef(stored["responses/values"][0], AXIS)[0, 1] > 0.98
    image = nib.load(space / "S0_coordinates.nii.gz")
    np.testing.assert_allclose(image.affine, AFFINE)
    assert abs(np.corrcoef(image.get_fdata()[..., 0].ravel(), GRADIENT.ravel())[0, 1]) > 0.9

    run("smoothness", "--encoding", subjects[0], "--space", space, *preset, "--out", tmp_path / "smooth")
    assert summary(tmp_path / "smooth")["adjacency"] == "voxel grid"
