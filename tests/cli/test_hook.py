"""Real commits and pushes. The published hooks run as local ones, so that nothing is installed."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

BROKEN = {"lift.py": "def floors(top:\n"}
NOTES = {"README.md": "Going up.\n"}
PROGRAM = shlex.join([sys.executable, "-m", "verifier"])


@pytest.fixture(autouse=True)
def _environment(monkeypatch, python, tmp_path):
    monkeypatch.setenv("VIRTUAL_ENV", str(python.parents[1]))
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))
    for name in [name for name in os.environ if name.startswith("PRE_COMMIT_") and name != "PRE_COMMIT_HOME"]:
        monkeypatch.delenv(name)


def install_with_pre_commit(project, event):
    hooks = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    for hook in hooks:
        hook.update(language="system", entry=hook["entry"].replace("verify-diff", PROGRAM))
    config = project.root.parent / "config.yaml"
    config.write_text(yaml.safe_dump({"repos": [{"repo": "local", "hooks": hooks}]}))
    install = [sys.executable, "-m", "pre_commit", "install", "-c", config, "-t", f"pre-{event}"]
    subprocess.run(install, cwd=project.root, check=True, capture_output=True)


def install_plain(project, event):
    script = project.root / f".git/hooks/pre-{event}"
    script.parent.mkdir(exist_ok=True)
    script.write_text(f'#!/bin/sh\nexec {PROGRAM} hook {event} "$@"\n')
    script.chmod(0o755)


def attempt(folder, *args):
    """Whether git went ahead, and what was shown."""
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    done = subprocess.run(["git", *identity, *args], cwd=folder, capture_output=True, text=True)
    return done.returncode == 0, done.stdout + done.stderr


def test_a_first_commit_passes_with_its_findings_shown(project):
    install_with_pre_commit(project, "commit")
    project.write({"lift.py": "def floors(top):\n    return top + 1\n"})
    project.git("add", "-A")
    committed, shown = attempt(project.root, "commit", "-m", "First")
    assert committed
    assert "\nUNPROVEN  " in shown
    assert "More: verify-diff explain" in shown


@pytest.mark.parametrize("install", [install_with_pre_commit, install_plain])
def test_only_the_staged_part_of_a_file_counts(lift, install):
    install(lift, "commit")
    working = (lift.root / "lift.py").read_text()
    lift.write(BROKEN)
    lift.git("add", "-A")
    lift.write({"lift.py": working})
    committed, shown = attempt(lift.root, "commit", "-m", "Staged")
    assert (committed, "UNSAFE  " in shown) == (False, True)
    assert lift.git("status", "--short") == "MM lift.py"


def test_unstaged_and_untracked_faults_do_not_count(lift):
    install_plain(lift, "commit")
    lift.write({**NOTES, **BROKEN, "test_stray.py": "assert False\n"})
    lift.git("add", "README.md")
    committed, shown = attempt(lift.root, "commit", "-m", "Notes")
    assert (committed, "\nSAFE  " in shown) == (True, True)


def test_commit_all_in_a_linked_worktree(lift, tmp_path):
    install_with_pre_commit(lift, "commit")
    lift.git("worktree", "add", "-q", tmp_path / "linked")
    (tmp_path / "linked/lift.py").write_text(BROKEN["lift.py"])
    committed, shown = attempt(tmp_path / "linked", "commit", "-am", "All")
    assert (committed, "UNSAFE  " in shown) == (False, True)
    assert attempt(tmp_path / "linked", "status", "--short") == (True, " M lift.py\n")


def test_commit_all_that_only_deletes(lift):
    lift.commit({"floors.txt": "", "test_lift.py": "def test_floors():\n    open('floors.txt').close()\n"})
    install_with_pre_commit(lift, "commit")
    lift.write({"floors.txt": None})
    committed, shown = attempt(lift.root, "commit", "-am", "Delete")
    assert (committed, "UNSAFE  " in shown) == (False, True)


def test_an_empty_commit_passes(lift):
    install_plain(lift, "commit")
    committed, shown = attempt(lift.root, "commit", "--allow-empty", "-m", "Nothing")
    assert committed, shown


@pytest.mark.parametrize("install", [install_with_pre_commit, install_plain])
def test_a_push_is_judged_whatever_is_checked_out(lift, tmp_path, install):
    lift.git("init", "-q", "--bare", tmp_path / "remote")
    lift.git("remote", "add", "origin", tmp_path / "remote")
    install(lift, "push")
    lift.git("switch", "-qc", "topic")
    lift.commit(BROKEN)

    pushed, shown = attempt(lift.root, "push", "origin", "main")
    assert (pushed, "1 of 1 test" in shown) == (True, True), shown
    lift.git("switch", "-q", "main")
    for target in ("topic", "topic:main"):
        pushed, shown = attempt(lift.root, "push", "origin", target)
        assert (pushed, "UNSAFE  " in shown) == (False, True)


def test_a_push_hook_run_by_hand_is_refused(lift):
    done = lift.cli("hook", "push")
    assert (done.returncode, "Nothing says what is being pushed" in done.stderr) == (2, True)
