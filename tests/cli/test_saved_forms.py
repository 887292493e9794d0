"""Every file that users type, saved again as spreadsheets, Windows and people save it."""

import re
import shutil
import unicodedata

import numpy as np
import pytest

import support
import typed_files

LISTS = [name for name in typed_files.COMMANDS if name.endswith(".txt")]
TABLES = [name for name in typed_files.COMMANDS if name.endswith(".tsv")]
MATRICES = ["model.tsv", "rdm.tsv", "features.tsv"]  # Their headers are labels, so letter case counts.


def by_excel_in_germany(name, text):
    text = re.sub(r"(?<![\w.])(\d+)\.(\d+)", r"\1,\2", text).replace("\t", ";")
    return "\ufeff" + text.replace("\n", "\r\n")


def by_r_on_a_mac(name, text):
    rows = [",".join(f'"{cell}"' for cell in line.split("\t")) for line in text.splitlines()]
    return unicodedata.normalize("NFD", "\r".join(rows))


def by_hand(name, text):
    header, *rows = [line.replace("\t", " \t\u00a0") for line in text.splitlines()]
    if name in TABLES:
        header = "Study 2, session one\n\n" + (header if name in MATRICES else header.upper())
    return "\n" + " \n\n".join([header, *rows]) + "\n\n"


def result_of(folder, command):
    support.run(*command.split(), "--out", "out", "--force", "--no-report", cwd=folder)
    return support.datasets(folder / "out")


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    typed_files.write_all(folder)
    return folder


@pytest.fixture
def folder(clean, tmp_path):
    return shutil.copytree(clean, tmp_path / "copy")


@pytest.mark.parametrize(
    "command", sorted({typed_files.COMMANDS[name] for name in TABLES + LISTS}), ids=lambda c: c.split()[0]
)
def test_every_form_gives_the_same_result(clean, folder, command):
    expected = result_of(folder, command)
    assert expected
    for save in (by_excel_in_germany, by_r_on_a_mac, by_hand):
        for name in TABLES + LISTS:
            (folder / name).write_bytes(save(name, (clean / name).read_text()).encode())
        np.testing.assert_equal(result_of(folder, command), expected, err_msg=save.__name__)


def test_a_config_as_typed_on_windows(folder):
    command = typed_files.COMMANDS["settings.ini"]
    expected = result_of(folder, command)
    text = (folder / "settings.ini").read_text().replace("[rsa]", "; mine\n[ RSA ]")
    text = text.replace("stable-voxels = 10,20", '  Stable_Voxels="10, 20" ; few').replace("true", "Yes")
    (folder / "settings.ini").write_bytes(("\ufeff" + text.replace("\n", "\r\n")).encode())
    np.testing.assert_equal(result_of(folder, command), expected)


def test_a_config_may_name_the_home_folder(folder, tmp_path):
    config = tmp_path / "elsewhere.ini"
    config.write_text("brain-rdm = s=~/rdm.tsv\nmodel = m=~/model.tsv\nout = ~/mine\nno-report = yes\n")
    support.run("rsa", "--config", config, env={"HOME": str(folder)})
    assert (folder / "mine/result.h5").exists()


@pytest.mark.parametrize(
    ("name", "before", "after", "cause"),
    [
        ("events.tsv", "12.5", "1,250", "line 3: the comma in 1,250 could mark decimals or thousands"),
        ("events.tsv", "2.5\tface", "2.5\tFace", '"Face" and "face"'),
        ("study.tsv", "s1\tcat\t2", "S1\tcat\t2", '"S1" and "s1"'),
        ("study.tsv", "cat\t2", "Cat\t2", '"Cat" and "cat"'),
        ("study.tsv", "cat\t2", '"cat\t2', "line 9: a quotation mark is never closed"),
        ("study.tsv", "condition", "stimulus", "no column named condition"),
        ("confounds.tsv", "rot_z", "rot-z?", "only rot_x, rot_y"),
        ("settings.ini", "0.25", "0,25", '"0,25" is not a number such as 2.5'),
        ("settings.ini", "alpha =", "alpha:", '"alpha: 0.25" is neither key = value'),
        ("settings.ini", "alpha =", "%invalid_line%", "is neither key = value"),  # Found by fuzzing.
        ("settings.ini", "shuffles", "shufles", "Did you mean --shuffles?"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_cause(folder, name, before, after, cause):
    (folder / name).write_text((folder / name).read_text().replace(before, after))
    message = support.refusal(*typed_files.COMMANDS[name].split(), "--out", "out", cwd=folder)
    assert name in message and cause in message


@pytest.mark.parametrize(("encoding", "line"), [("utf-16", 1), ("cp1252", 4)])
def test_another_encoding_is_refused_with_the_remedy(folder, encoding, line):
    (folder / "study.tsv").write_text((folder / "study.tsv").read_text(), encoding)
    message = support.refusal(*typed_files.RSA.split(), "--out", "out", cwd=folder)
    assert f"study.tsv, line {line}: is not UTF-8" in message and "Save it as" in message


def test_a_spreadsheets_error_in_the_first_column_is_not_taken_for_a_label(folder):
    header, _, *rows = (folder / "features.tsv").read_text().splitlines()
    (folder / "features.tsv").write_text("\n".join([header, "#DIV/0!\t1\t2", *rows]))
    assert 'line 2: column 1 holds "#DIV/0!"' in support.refusal(
        *typed_files.ENCODE.split(), "--out", "out", cwd=folder
    )


@pytest.mark.parametrize(
    "typed", ["--shufles", "--Shuffles", "--shuf", "-shuffles", "\u2013shuffles", "--shuffels=3"]
)
def test_a_mistyped_option_gets_a_suggestion(typed):
    assert "Did you mean --shuffles?" in support.refusal("rsa", typed, 10)


def test_a_mistyped_command_gets_a_suggestion():
    assert "searchlight" in support.refusal("serchlight")
