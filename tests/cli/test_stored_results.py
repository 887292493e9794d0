"""Results that released versions made, from simulated inputs that are gone, still open whole.

Each archive of tests/stored holds the result.h5 and summary.json of a small job for each command.
"""

import html
import tarfile

import numpy as np
import pytest

import support
from oracles.rsa_data import write_image


@pytest.fixture(
    scope="module", params=sorted((support.ROOT / "tests" / "stored").iterdir()), ids=lambda path: path.name
)
def stored(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    with tarfile.open(request.param) as archive:
        archive.extractall(folder)
    return folder


def test_each_is_reported_with_its_findings(stored, tmp_path):
    results = sorted(stored.iterdir())
    assert len(results) >= 11
    assert "warning" not in support.run("report", *results, "--out", tmp_path).stderr
    page = html.unescape((tmp_path / "report.html").read_text())
    for result in results:
        for finding in support.summary(result)["findings"]:
            assert finding in page


def test_a_stored_space_gives_the_stored_smoothness(stored, tmp_path):
    write_image(tmp_path / "grid.nii", np.ones((6, 5, 4)))
    words = ["--encoding", stored / "subject0.5", "--space", stored / "space", "--distances", 3]
    support.run("smoothness", *words, "--mask", tmp_path / "grid.nii", "--out", tmp_path / "out")
    now, before = support.datasets(tmp_path / "out"), support.datasets(stored / "smoothness")
    np.testing.assert_allclose(now["correlation/observed"], before["correlation/observed"], atol=1e-5)
