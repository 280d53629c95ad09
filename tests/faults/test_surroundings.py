"""Repositories, names and machines that are not the usual ones."""

import os
import subprocess
import sys

import pytest

from tests.support import Project, make_environment
from tests.till import BROKEN, FILES, HARMLESS, TEST, TILL
from verifier import Uncommitted, VerifyError, system
from verifier.change.location import locate
from verifier.change.repository import Repository
from verifier.change.resolve import resolve
from verifier.system import guardian

ODD_SETTINGS = """
[core]
    quotePath = true
    abbrev = 4
    pager = false
    untrackedCache = true
    splitIndex = true
    fsmonitor = /nonexistent
    safecrlf = true
[color]
    ui = always
[column]
    ui = always
[diff]
    external = false
    noprefix = true
    context = 9
    interHunkContext = 9
    algorithm = patience
    orderFile = /dev/null
[status]
    showUntrackedFiles = no
    branch = true
    showStash = true
    renames = copies
[log]
    showSignature = true
[index]
    version = 4
[i18n]
    logOutputEncoding = UTF-16
"""
DOUBLES = {
    "till.py": TILL + "\n\ndef double(price):\n    return price * 2\n",
    "test_till.py": TEST.replace("import total", "import double, total") + "    assert double(3) == 6\n",
}


def changed(project):
    return resolve(Uncommitted(), locate(project.root)).files


def test_without_git(till, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(VerifyError, match="git was not found"):
        till.verify(HARMLESS)


def test_a_git_that_is_killed_is_not_taken_for_an_unborn_branch(till, tmp_path, monkeypatch):
    (tmp_path / "git").write_text("#!/bin/sh\nkill -9 $$\n")
    (tmp_path / "git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(VerifyError, match="ended by signal 9"):
        Repository(till.root).commit("HEAD")


def test_odd_git_settings_hide_nothing(till, tmp_path, monkeypatch):
    lines = [f"{number}\n" for number in range(3000)]
    till.commit({"long.txt": "".join(lines)})
    till.write({"long.txt": "".join([*lines[:5], lines[6], *lines[8:]]), "né w.py": ""})
    (tmp_path / "config").write_text(ODD_SETTINGS)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    for name, value in {
        "DIFF_OPTS": "-u9",
        "LITERAL_PATHSPECS": "1",
        "TRACE": "1",
        "EXTERNAL_DIFF": "false",
    }.items():
        monkeypatch.setenv(f"GIT_{name}", value)
    long, new = changed(till)
    assert ([hunk.old for hunk in long.hunks], new.path) == ([range(5, 6), range(7, 8)], "né w.py")


def test_an_edit_counts_where_git_is_told_not_to_look(project):
    project.git("config", "core.ignoreStat", "true")
    project.commit(FILES)
    project.write(BROKEN)
    assert [file.path for file in changed(project)] == ["till.py"]


def test_a_merge_is_judged_only_once_its_conflicts_are_resolved(project):
    project.commit({"README.md": "Words.\n"})
    project.git("switch", "-qc", "side")
    project.commit({"README.md": "Theirs.\n"})
    project.git("switch", "-q", "main")
    project.commit({"README.md": "Ours.\n"})
    with pytest.raises(AssertionError):
        project.git("merge", "side")
    with pytest.raises(VerifyError, match=r"README\.md has unresolved merge conflicts"):
        changed(project)
    project.write({"README.md": "Both.\n"})
    assert [(file.old, file.new) for file in changed(project)] == [(b"Ours.\n", b"Both.\n")]


def test_a_large_file_that_is_edited_during_the_run_gives_no_verdict(till):
    till.write({"data.bin": bytes(5 << 20)})
    comparison = resolve(Uncommitted(), locate(till.root))
    till.write({"data.bin": bytes(6 << 20)})
    with pytest.raises(VerifyError, match="edited during the run"):
        comparison.head.read("data.bin")


def test_a_mend_during_the_run_does_not_pass_for_the_change(till):
    till.write(BROKEN)
    report = till.verify(Uncommitted(), on_progress=lambda now: "tests" in now.step and till.write(FILES))
    assert report.verdict == "UNSAFE"


def test_spaces_and_accents_in_every_path_under_the_c_locale(tmp_path):
    odd = tmp_path / "où l'on $met 日本"
    project = Project(odd / "my dépôt", make_environment(odd / "my énv"))
    project.commit({f"sous dossier é/{path}": text for path, text in FILES.items()})
    project.write({f"sous dossier é/{path}": text for path, text in DOUBLES.items()})
    places = {name: str(odd) for name in ("XDG_CACHE_HOME", "TMPDIR", "HOME")}
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = project.cli(env=places | ascii_only)
    assert (done.stdout.partition(" ")[0], done.stderr) == ("SAFE", "")


def test_probes_give_the_same_where_pytest_cannot_be_forked(till, monkeypatch):
    weak = DOUBLES | {"test_till.py": DOUBLES["test_till.py"].replace("double(3) == 6", "double(3) > 0")}
    forked = till.verify(weak)
    monkeypatch.setattr(system, "CAN_FORK", False)
    monkeypatch.delattr(os, "mkfifo")
    assert (forked.verdict, forked.findings) == ("UNPROVEN", till.verify(weak).findings)


def test_daemons_are_found_without_proc():
    marker = os.urandom(8).hex()
    waits = [sys.executable, "-c", "print(flush=True); input()"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(waits, env={**os.environ, "MARKER": marker}, **pipes) as daemon:
        daemon.stdout.readline()
        assert guardian.marked_anywhere(f"MARKER={marker}") == {daemon.pid}
        daemon.communicate(b"\n")
