import re
import subprocess

import support


def test_the_option_reference_is_current():
    assert support.run("reference").stdout == (support.ROOT / "docs/options.md").read_text()


def test_links_in_the_manual_lead_somewhere():
    pages = [support.ROOT / "README.md", *(support.ROOT / "docs").glob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def completions(*words):
    script = support.run("completion").stdout
    script += 'COMP_WORDS=(semcortex "$@"); COMP_CWORD=$#; _semcortex; echo "${COMPREPLY[@]}"'
    return subprocess.check_output(["bash", "-c", script, "-", *words], text=True).split()


def test_completion_offers_commands_and_options():
    assert completions("searchl") == ["searchlight"]
    assert completions("simulate", "and") == ["anderson2015"]
    assert completions("searchlight", "--mask", "m.nii", "--rad") == ["--radius-mm"]
