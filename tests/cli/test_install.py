"""What `cmake --install` and CPack make, used away from the checkout."""

import re
import subprocess

import pytest

import support
from manual import examples
from pipelines import assert_nouns_recovered, assert_space_recovered, run_shell


def call(*words, cwd=None):
    done = subprocess.run(list(map(str, words)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_stands_alone(prefix):
    assert not [path for path in prefix.rglob("*") if path.is_symlink()]
    for path in [*prefix.rglob("*.cmake"), *prefix.glob("share/semcortex/slurm/*")]:
        assert f"{support.ROOT}/" not in path.read_text()
    assert f"{prefix}/share/semcortex/presets/" in call(prefix / "bin/semcortex", "rsa", "--help")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    call("cmake", "--install", support.BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_a_moved_prefix_has_its_presets_scripts_and_completion(prefix, tmp_path):
    assert_stands_alone(prefix)
    script = f"""
        semcortex simulate anderson2015 --subjects 2 --runs 2 --out data
        {prefix}/share/semcortex/slurm/submit anderson2015 data/pipeline.ini --dry-run
        source {prefix}/share/bash-completion/completions/semcortex
        complete -p semcortex
    """
    output = run_shell(script, tmp_path, prefix / "bin")
    assert f"{prefix}/bin/semcortex searchlight" in output and "-F _semcortex" in output


def test_the_manuals_example_links_to_the_cmake_package(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(examples("install.md", "cmake")[0])
    (tmp_path / "example.cpp").write_text(examples("install.md", "cpp")[0])
    call("cmake", "-S", tmp_path, "-B", tmp_path / "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    call("cmake", "--build", tmp_path / "build")
    # The rows correlate at -1, 0.5 and -0.5.
    assert list(map(float, call(tmp_path / "build/example").split())) == pytest.approx([2, 0.5, 1.5])
    assert not re.search("libmpi|libhdf5", call("ldd", tmp_path / "build/example"))


def test_the_debian_package_runs_the_demo_which_recovers_what_was_planted(tmp_path):
    call("cpack", "-B", tmp_path, cwd=support.BUILD)
    [package] = tmp_path.glob("semcortex_*.deb")
    needs = call("dpkg-deb", "--field", package, "Depends")
    assert all(name in needs for name in ("openmpi-bin", "wordnet-base", "libopenmpi", "libdnnl"))
    call("dpkg-deb", "--extract", package, tmp_path)
    assert_stands_alone(tmp_path / "usr")

    run_shell("usr/share/semcortex/slurm/demo demo", tmp_path, tmp_path / "usr/bin")
    demo = tmp_path / "demo"
    assert "<svg" in (demo / "report.html").read_text()
    assert_nouns_recovered(demo / "studies/anderson2015", demo / "anderson2015")
    assert_space_recovered(demo / "studies/huth2012", demo / "huth2012")
