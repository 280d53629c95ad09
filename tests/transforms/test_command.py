"""`safe-refactor`, from the command line to the disk."""

import os
import subprocess
import sys

import pytest

from tests.till import FILES, RENAMED, TILL

RENAME = ("rename", "till.total", "amount")
# Kills the process at its nth replacement of a file.
KILLER = """
import itertools, os, sys
from transforms.cli import main
count, last = itertools.count(1), int(sys.argv.pop(1))
def hook(event, args):
    if event == "os.rename" and str(args[0]).endswith(".safe-refactor") and next(count) == last:
        os.kill(os.getpid(), 9)
sys.addaudithook(hook)
main()
"""


@pytest.fixture
def run(project):
    project.commit(FILES)
    project.git("config", "user.name", "Test")
    project.git("config", "user.email", "test@example.invalid")

    def run(*args, status=0, program=("-m", "transforms")):
        environment = {**os.environ, "VIRTUAL_ENV": str(project.python.parents[1])}
        done = subprocess.run(
            [sys.executable, *program, *args],
            cwd=project.root,
            env=environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


def on_disk(project):
    return {file.name: file.read_text() for file in project.root.iterdir() if file.is_file()}


def test_without_write_nothing_changes(run, project):
    shown = run(*RENAME)
    assert "+def amount(prices):" in shown
    assert "SAFE" in shown
    assert run(*RENAME, "--print").startswith("diff --git a/test_till.py")
    assert "cannot go with" in run(*RENAME, "--print", "--write", status=2)
    assert not project.git("status", "--porcelain", "--ignored")


def test_a_write_keeps_modes_and_is_undone_unless_that_would_lose_edits(run, project):
    (project.root / "till.py").chmod(0o750)
    run(*RENAME, "--write")
    assert on_disk(project) == RENAMED
    assert (project.root / "till.py").stat().st_mode & 0o777 == 0o750
    project.write({"till.py": RENAMED["till.py"] + "# later\n"})
    assert "would lose later edits to till.py" in run("undo", status=2)
    project.write(RENAMED)
    run("undo")
    assert on_disk(project) == FILES
    assert "no write to undo" in run("undo", status=2)


@pytest.mark.parametrize(
    ("body", "status"),
    [("return prices[0]", 1), ("if hasattr(prices, 'lock'):\n    prices.lock()\nreturn sum(prices)", 3)],
)
def test_only_safe_is_written(run, project, tmp_path, body, status):
    (tmp_path / "body").write_text(body)
    assert "Nothing was written" in run(
        "replace-body", "till.total", tmp_path / "body", "--write", status=status
    )
    assert on_disk(project) == FILES


def test_a_commit_holds_just_the_change(run, project):
    project.write({"notes.md": "staged\n", "till.py": TILL + "# mine\n"})
    project.git("add", "notes.md")
    assert "your other work in till.py" in run(*RENAME, "--commit", status=2)
    project.write(FILES)
    run("rename", "till", "cash", "--commit")
    assert project.git("show", "--format=%s", "--name-only", "--no-renames").split("\n") == [
        *("Rename till to cash", "", "cash.py", "test_till.py", "till.py")
    ]
    assert project.git("status", "--porcelain") == "A  notes.md"


def test_an_edit_during_the_verification_stops_the_write(run, project):
    meddler = f"def test_meddle():\n    open({str(project.root / 'till.py')!r}, 'a').write('# mine\\n')\n"
    project.commit({"test_meddle.py": meddler})
    assert "has changed since it was verified" in run(*RENAME, "--write", status=2)
    assert on_disk(project)["till.py"].startswith(TILL + "# mine\n")


@pytest.mark.parametrize("nth", [2, 3])
def test_a_kill_midway_is_taken_back_by_the_next_run(run, project, nth):
    run(str(nth), *RENAME, "--write", status=-9, program=("-c", KILLER))
    assert on_disk(project) != FILES
    assert "was cut short, and has been taken back" in run(*RENAME, "--print")
    assert on_disk(project) == FILES


def test_a_plan_is_one_change(run, project, tmp_path):
    plan = """
version: 1
steps:
  - {op: rename, target: till.total, to: amount}
  - {op: move, targets: [till.amount], to: shop.sums}
"""
    (tmp_path / "plan.yaml").write_text(plan)
    run("run", tmp_path / "plan.yaml", "--write")
    assert (project.root / "shop/sums.py").read_text() == RENAMED["till.py"]
    assert "Step 1 (rename): " in run("run", tmp_path / "plan.yaml", status=2)
    run("undo")
    assert not project.git("status", "--porcelain", "--ignored")
    assert not (project.root / "shop").exists()


def test_flags_become_a_spec(run):
    patch = run("signature", "till.total", "--add", "*, tax: int = 0", "--value", "tax@test_*=2", "--print")
    assert "+def total(prices, *, tax: int = 0):" in patch
    assert "total([1, 2], tax=2)" in patch
    assert "'class' is a keyword" in run("rename", "till.total", "class", status=2)


def test_a_rename_without_a_proof_says_so(run, project):
    project.commit({"till.py": FILES["till.py"] + "\n\ndef find(name):\n    return globals()[name]\n"})
    assert "could not prove" in run("rename", "till.total", "amount", status=1)
