"""`wordnet-model` against hand calculations, NLTK and the labels of the HCP films."""

import h5py
import numpy as np

from oracles import nltk_wordnet
from support import data, datasets, refusal, run


def labels(path, rows):
    path.write_text("onset\tduration\ttrial_type\n" + "".join("{}\t{}\t{}\n".format(*row) for row in rows))
    return path


def table_in(path):
    return dict(
        zip(path.read_text().split("\n")[0].split("\t"), np.loadtxt(path, skiprows=1).T.tolist(), strict=True)
    )


def test_runs_share_their_columns_and_seconds_are_averaged(tmp_path):
    first = labels(
        tmp_path / "a.tsv", [(0, 3, "wolf.n.01"), (1, 1, "wolf.n.01"), (3, 1, "dog.n.01"), (4, 2, "n/a")]
    )
    second = labels(tmp_path / "b.tsv", [(1, 0, "Canis_familiaris.n.01"), (2, 2, "")])
    test = labels(tmp_path / "c.tsv", [(2, 1, "talk.v.02")])
    run(
        "wordnet-model",
        "--labels",
        first,
        second,
        "--test-labels",
        test,
        "--tr",
        2,
        "--out",
        tmp_path / "out",
    )

    one, two, held_out = (
        table_in(tmp_path / f"out/{name}.tsv") for name in ("features_1", "features_2", "test_features")
    )
    assert list(one) == list(two) == list(held_out) == (tmp_path / "out/synsets.txt").read_text().split()
    assert [one["wolf.n.01"], one["dog.n.01"], one["canine.n.02"]] == [[1, 0.5, 0], [0, 0.5, 0], [1, 1, 0]]
    assert [two["dog.n.01"], two["talk.v.02"], held_out["communicate.v.02"]] == [[0.5, 0], [0, 0], [0, 0.5]]
    result = datasets(tmp_path / "out")
    assert list(result["run_onsets"]) == [0, 3]
    np.testing.assert_array_equal(result["features"].T, [one[name] + two[name] for name in one])


def test_ancestors_can_be_left_out_and_the_length_set(tmp_path):
    file = labels(tmp_path / "a.tsv", [(0, 2, "wolf.n.01"), (2, 9, "animal.n.01")])
    done = run(
        "wordnet-model",
        "--labels",
        file,
        "--tr",
        2,
        "--no-ancestors",
        "--samples",
        2,
        "--out",
        tmp_path / "out",
    )
    assert table_in(tmp_path / "out/features.tsv") == {"animal.n.01": [0, 1], "wolf.n.01": [1, 0]}
    assert datasets(tmp_path / "out")["hierarchy/links"].tolist() == [[1, 0]]
    assert "cut off" in done.stderr


def test_every_noun_and_verb_has_the_name_and_parents_that_nltk_gives_it(tmp_path):
    wordnet = nltk_wordnet.open_wordnet()
    synsets = [*wordnet.all_synsets("n"), *wordnet.all_synsets("v")]
    file = labels(tmp_path / "all.tsv", [(0, 1, synset.name()) for synset in synsets])
    run("wordnet-model", "--labels", file, "--tr", 1, "--out", tmp_path / "out")
    result = datasets(tmp_path / "out")
    names = result["hierarchy/names"]
    assert list(names) == sorted(synset.name() for synset in synsets)
    links = {(synset.name(), parent.name()) for synset in synsets for parent in nltk_wordnet.parents(synset)}
    assert set(map(tuple, names[result["hierarchy/links"]])) == links


def test_the_hcp_labels_are_rebuilt_but_for_their_one_missing_ancestor(tmp_path):
    with h5py.File(data("hcp7t_wordnet") / "WordNetFeatures.hdf5") as file:
        names, present = (
            file["synsets"].asstr()[()],
            np.vstack([file[key] for key in file if len(file[key].shape) == 2]),
        )
    (tmp_path / "names.txt").write_text("\n".join(names))
    events = labels(
        tmp_path / "hcp.tsv", [(second, 1, names[column]) for second, column in np.argwhere(present)]
    )
    options = ["--categories", tmp_path / "names.txt", "--samples", len(present), "--tr", 1]
    run("wordnet-model", "--labels", events, *options, "--out", tmp_path / "out")
    result = datasets(tmp_path / "out")
    assert list(result["synsets"]) == list(names) and len(names) == 859
    assert list(names[(result["features"] != present).any(axis=0)]) == ["natural_object.n.01"]


def test_faults_are_placed(tmp_path):
    def refused(row, *options):
        file = labels(tmp_path / "a.tsv", [(0, 1, "dog.n.01"), row])
        return refusal("wordnet-model", "--labels", file, "--tr", 2, *options, "--out", tmp_path / "out")

    misspelt = refused((1, 1, "wolff.n.09"))
    assert "a.tsv, line 3" in misspelt and "wolff.n.01" in misspelt
    assert "a.tsv, line 3" in refused((1, -1, "dog.n.01"))
    assert "Times are in seconds" in refused((1e12, 1, "dog.n.01"))
    assert "no WordNet database" in refused((1, 1, "dog.n.01"), "--wordnet", tmp_path)
