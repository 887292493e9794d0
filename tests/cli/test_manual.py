import os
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
    assert completions("subm") == ["submit"]
    assert completions("submit", "hu") == ["huth2012"]
    assert completions("submit", "huth2012", "my.ini", "--d") == ["--dry-run"]
    assert completions("encode", "--tr", "2", "--penalty-per", "") == ["voxel", "all"]
    assert completions("rsa", "--preset", "a") == ["anderson2015"]


def test_completion_offers_every_option_of_the_reference():
    shared, *sections = support.run("reference").stdout.split("\n## ")[1:]
    for section in sections:
        command = section.splitlines()[0]
        listed = re.findall(
            r"^\| `(--[\w-]+)", section + ("" if command == "submit" else shared), re.MULTILINE
        )
        assert set(completions(*command.split(), "-")) == {"--help", *listed}


def test_tab_completes_options_and_then_files_in_a_real_shell(tmp_path):
    (tmp_path / "my-mask.nii").touch()
    (tmp_path / "rc").write_text(
        f'source <("{support.PROGRAM}" completion)\nsemcortex() {{ echo "$@" >typed; exit; }}\n'
    )
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"semcortex searchl\t--radius-m\t9 --mask my\t\n")
    shell = ["setsid", "--wait", "--ctty", "bash", "--rcfile", "rc", "-i"]
    env = os.environ | {"HOME": str(tmp_path), "TERM": "dumb"}
    subprocess.run(shell, stdin=terminal, stdout=terminal, stderr=terminal, cwd=tmp_path, env=env, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert (tmp_path / "typed").read_text() == "searchlight --radius-mm 9 --mask my-mask.nii\n"
