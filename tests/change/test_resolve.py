import os

import pytest

from tests.support import Project
from verifier import Edits, Patch, Range, Staged, Uncommitted, VerifyError
from verifier.change.location import locate
from verifier.change.resolve import resolve

PATCH = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x = 1\n+x = 9\n"


def changes(change, folder):
    files = resolve(change, locate(folder)).files
    return {(file.old_path, file.new_path): file.new for file in files}


def test_uncommitted_work_has_untracked_files_but_no_clutter(project):
    project.commit({"a.py": "x = 1\n", "gone.py": "old = True\n", ".gitignore": "*.log\n"})
    project.write({"a.py": "x = 2\n", "gone.py": None, "new.py": "y = 1\n", "run.log": "ignored\n"})
    project.write(
        {"__pycache__/a.pyc": b"\0", "myenv/pyvenv.cfg": "", "myenv/lib/m.py": "", "a.egg-info/PKG-INFO": ""}
    )
    assert changes(Uncommitted(), project.root) == {
        ("a.py", "a.py"): b"x = 2\n",
        ("gone.py", None): b"",
        (None, "new.py"): b"y = 1\n",
    }


def test_staged_is_exactly_the_index(project):
    project.commit({"a.py": "x = 1\n"})
    project.write({"a.py": "x = 2\n"})
    project.git("add", "a.py")
    project.write({"a.py": "x = 3\n", "untracked.py": "", "intended.py": "z = 1\n"})
    project.git("add", "-N", "intended.py")
    assert changes(Staged(), project.root) == {("a.py", "a.py"): b"x = 2\n"}


def test_a_branch_is_compared_with_its_merge_base(project):
    project.commit({"a.py": "x = 1\n"})
    project.git("switch", "-qc", "topic")
    project.commit({"a.py": "x = 2\n"})
    project.git("switch", "-q", "main")
    project.commit({"later.py": ""})
    assert changes(Range("main", "topic"), project.root) == {("a.py", "a.py"): b"x = 2\n"}


def test_an_unborn_branch_has_an_empty_base(project):
    project.write({"a.py": "x = 1\n"})
    assert changes(Uncommitted(), project.root) == {(None, "a.py"): b"x = 1\n"}


def test_renames_and_modes_are_seen(project):
    project.commit({"old.py": "a = 1\nb = 2\nc = 3\n", "run.sh": "true\n"})
    project.git("mv", "old.py", "new.py")
    (project.root / "run.sh").chmod(0o755)
    assert set(changes(Uncommitted(), project.root)) == {("old.py", "new.py"), ("run.sh", "run.sh")}


def test_line_end_conversion_is_no_change(project):
    project.commit({"a.py": "x = 1\n", "b.txt": "one\ntwo\n"})
    project.git("config", "core.autocrlf", "true")
    project.write({"b.txt": b"one\r\n2\r\n"})
    (file,) = resolve(Uncommitted(), locate(project.root)).files
    assert [(hunk.old, hunk.new) for hunk in file.hunks] == [(range(1, 2), range(1, 2))]


def test_an_edit_during_the_run_does_not_alter_what_is_judged(project):
    project.commit({"a.py": "x = 1\n", "b.py": "y = 1\n"})
    project.write({"a.py": "x = 2\n"})
    comparison = resolve(Uncommitted(), locate(project.root))
    project.write({"a.py": "x = 3\n", "b.py": "y = 3\n"})
    assert (comparison.head.read("a.py"), comparison.head.read("b.py")) == (b"x = 2\n", b"y = 1\n")


def test_a_submodule_is_part_of_the_tree(project, tmp_path, python):
    library = Project(tmp_path / "library", python)
    library.commit({"util.py": "x = 1\n"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "vendor")
    project.commit({})
    project.write({"vendor/util.py": "x = 2\n"})
    assert changes(Uncommitted(), project.root) == {("vendor/util.py", "vendor/util.py"): b"x = 2\n"}


@pytest.mark.parametrize("inside_a_repository", [False, True])
def test_a_patch_needs_no_repository(project, tmp_path, inside_a_repository):
    project.commit({".gitignore": "plain/\n"})
    folder = (project.root if inside_a_repository else tmp_path) / "plain"
    folder.mkdir()
    (folder / "a.py").write_text("x = 1\n")
    assert changes(Patch(PATCH), folder) == {("a.py", "a.py"): b"x = 9\n"}
    with pytest.raises(VerifyError, match="not in a git repository"):
        changes(Uncommitted(), folder)


def test_the_project_is_the_nearest_folder_that_looks_like_one(project):
    project.commit(
        {"api/pyproject.toml": "", "api/tests/test_a.py": "", "api/__init__.py": "", "api/a.py": "x = 1\n"}
    )
    assert locate(project.root / "api/tests").project == "api"
    assert changes(Edits({"a.py": "x = 2\n"}), project.root / "api") == {("api/a.py", "api/a.py"): b"x = 2\n"}


def test_edits_are_written_in_the_declared_encoding(project):
    project.commit({})
    text = "# coding: latin-1\nname = 'é'\n"
    assert changes(Edits({"a.py": text}), project.root) == {(None, "a.py"): text.encode("latin-1")}


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (Edits({"../out.py": ""}), "not inside"),
        (Edits({"/etc/out.py": ""}), "not inside"),
        (Edits({".git/config": ""}), "inside .git"),
        (Edits({"link/out.py": ""}), "symbolic link"),
        (Edits({"missing.py": None}), "no such file"),
        (Edits({"b": "", "b/c.py": ""}), "both a file and a folder"),
        (Range("no-such-branch"), "names no commit"),
        (Range("--output=x"), "names no commit"),
    ],
)
def test_bad_input_is_refused(project, change, complaint):
    os.symlink("..", project.root / "link")
    project.commit({"a.py": ""})
    with pytest.raises(VerifyError, match=complaint):
        changes(change, project.root)
