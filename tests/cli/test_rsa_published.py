"""`rsa` and `decode` on public data, and on the simulated study of Anderson et al."""

import re

import numpy as np
import pytest
import scipy.io

import support
from oracles.rsa_data import (
    column,
    decoded_order,
    labels_for,
    qap_options,
    read_qap,
    write_features,
    write_rows,
)
from support import run

QUICK = ["--shuffles", 20, "--bootstraps", 0]


def conditions(folder, labels):
    return [
        "--conditions",
        write_rows(folder / "conditions.txt", [[label] for label in labels]),
    ]


def group_rho(out, **wanted):
    return column(out / "correlations.tsv", "rho", subject="group", **wanted)


@pytest.mark.parametrize(
    ("comparison", "expected"),
    [
        ("pearson", [0.7737, 0.1688, 0.0359, 0.7686]),
        ("spearman", [0.9214, 0.1857, 0.0321, 0.8250]),
    ],
)
def test_connolly_regions(tmp_path, comparison, expected):
    data = support.data("connolly2012_ak6")
    animals = ["monkey", "lemur", "mallard", "warbler", "ladybug", "luna moth"]
    rows = [
        [f"s0{s}", animal, half, data / f"s0{s}/glm_T_stats_{half}.nii.gz", i]
        for s in range(1, 9)
        for half in ("even", "odd")
        for i, animal in enumerate(animals)
    ]
    study = write_rows(
        tmp_path / "study.tsv",
        [["subject", "condition", "run", "file", "volume"], *rows],
    )
    masks = [f"{name}={data}/{{subject}}/{name}_mask.nii.gz" for name in ("vt", "ev")]
    models = [
        f"behav={data}/models/behav_sim.mat:behav",
        f"v1={data}/models/v1_model.mat:v1_model",
    ]
    run(
        "rsa",
        "--study",
        study,
        "--region-mask",
        *masks,
        "--model-rdm",
        *models,
        *conditions(tmp_path, animals),
        "--comparison",
        comparison,
        # The masks reach outside the brain, and the expected values were computed with those zeros.
        *(["--keep-constant-voxels"] if comparison == "pearson" else []),
        "--out",
        tmp_path / "out",
    )
    np.testing.assert_allclose(group_rho(tmp_path / "out"), expected, atol=5e-5)


def test_kriegeskorte_models(tmp_path):
    data = support.data("kriegeskorte92")
    models = [f"m{i}={data}/92_modelRDMs.mat:Models[{i}]" for i in range(8)]
    run(
        "rsa",
        "--brain-rdm",
        f"s={data}/92_brainRDMs.mat:RDMs",
        "--model-rdm",
        *models,
        *conditions(tmp_path, labels_for(92)),
        *QUICK,
        "--out",
        tmp_path / "out",
    )
    expected = [0.5882, 0.4053, 0.4389, 0.3542, 0.2217, 0.0393, 0.1247, 0.0612]
    np.testing.assert_allclose(group_rho(tmp_path / "out"), expected, atol=5e-5)


def test_kriegeskorte_monkey_and_human(tmp_path):
    file = support.data("kriegeskorte92") / "Kriegeskorte_Neuron2008_supplementalData.mat"
    pair = [
        "--brain-rdm",
        f"human={file}:RDMs_mIT_hIT_fig1[1]",
        "--model-rdm",
        f"monkey={file}:RDMs_mIT_hIT_fig1[0]",
    ]
    run(
        "rsa",
        *pair,
        *conditions(tmp_path, labels_for(92)),
        "--comparison",
        "pearson",
        *QUICK,
        "--out",
        tmp_path / "all",
    )
    assert group_rho(tmp_path / "all") == pytest.approx(0.4912, abs=5e-5)
    pair = [
        "--brain-rdm",
        f"human={tmp_path}/all/rdms/item_group.h5",
        "--model-rdm",
        f"monkey={tmp_path}/all/rdms/item_models.h5",
    ]
    for name, labels, expected in [
        ("animate", labels_for(92)[:48], 0.5127),
        ("inanimate", labels_for(92)[48:], 0.2007),
    ]:
        run(
            "rsa",
            *pair,
            *conditions(tmp_path, labels),
            "--comparison",
            "pearson",
            *QUICK,
            "--out",
            tmp_path / name,
        )
        assert group_rho(tmp_path / name) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize(
    ("options", "expected"),
    [([], [0.0992, 0.0047]), (["--zscore-voxels"], [0.0921, 0.0827])],
)
def test_mitchell_nouns(tmp_path, options, expected):
    data = support.data("mitchell2008")
    blocks = (data / "mitchell_semantic_raw.txt").read_text().split('Features for <a name="')[1:]
    verbs = [sorted(re.findall(r"^\s*([a-z ]+?) \(([\d.]+)\)", block, re.MULTILINE)) for block in blocks]
    values = np.array([[float(value) for _, value in noun] for noun in verbs])
    write_features(tmp_path / "verbs.tsv", values, [block.split('"')[0] for block in blocks])
    patterns = [f"P{i}={data}/scaled_1000_mitchell_targets_{i}.txt" for i in range(1, 10)]
    run(
        "rsa",
        "--patterns",
        *patterns,
        "--model",
        f"glove={data}/df_noun_glove.csv",
        f"verbs={tmp_path}/verbs.tsv",
        *options,
        *QUICK,
        "--out",
        tmp_path / "out",
    )
    np.testing.assert_allclose(group_rho(tmp_path / "out"), expected, atol=5e-5)


def correct_across_subjects(folder, matrix):
    run(
        "decode",
        "--brain-similarity",
        f"s={matrix}",
        *conditions(folder, labels_for(8)),
        "--across-subjects",
        "--force",
        "--out",
        folder / "out",
    )
    assert support.summary(folder / "out")["proven_optimal"]
    return column(folder / "out/subjects.tsv", "correct").tolist()


def test_raizada_across_subjects(tmp_path):
    data = support.data("raizada2012")
    assert correct_across_subjects(tmp_path, data / "haxby2001_sim_matrices_VT.mat") == [8, 4, 8, 8, 8, 8]
    assert support.summary(tmp_path / "out")["correct"] == 44
    assert correct_across_subjects(tmp_path, data / "haxby_wholebrain_selected_voxels_sims.mat") == [
        8,
        8,
        8,
        4,
        8,
        6,
    ]
    regions = scipy.io.loadmat(data / "normed_haxby2001_HarvOxf_sim_matrices.mat")[
        "all_subjs_squareform_sims"
    ]
    for region, correct in [(39, 37), (23, 34), (41, 0)]:
        np.save(tmp_path / "region.npy", regions[:, region - 1])
        assert sum(correct_across_subjects(tmp_path, tmp_path / "region.npy")) == correct


@pytest.mark.parametrize(
    "name",
    [
        "chr12a",
        "had12",
        "nug12",
        "had20",
        "nug20",
        "tai20a",
        "nug30",
        "sko49",
        "tai50a",
    ],
)
def test_qaplib(tmp_path, name):
    best, a, b = read_qap(support.data("qaplib") / f"{name}.dat")
    run(
        "decode",
        *qap_options(tmp_path, a, b),
        "--null-searches",
        0,
        "--out",
        tmp_path / "out",
    )
    order = decoded_order(tmp_path / "out")
    assert (a * b[np.ix_(order, order)]).sum() <= best * {
        "sko49": 1.003,
        "tai50a": 1.015,
    }.get(name, 1)
    assert support.summary(tmp_path / "out")["proven_optimal"] == (len(a) == 12)
