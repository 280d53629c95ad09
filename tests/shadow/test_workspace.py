import subprocess
import sys

from verifier.change.snapshot import Entry, Mode, Snapshot
from verifier.shadow.workspace import Workspace


def snapshot(**files):
    return Snapshot({f"pkg/{name}.py": Entry.of(text.encode()) for name, text in files.items()})


def listing(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_a_checkout_undoes_whatever_tests_did(tmp_path):
    with Workspace(tmp_path) as workspace:
        folder = workspace.checkout("tests", snapshot(a="x = 1", b="y = 1"))
        (folder / "pkg/a.py").write_text("x = 2")
        (folder / "pkg/b.py").unlink()
        (folder / "left/over").mkdir(parents=True)
        (folder / "left/over/file").write_text("")
        (folder / "left").chmod(0o500)
    with Workspace(tmp_path) as workspace:
        assert workspace.checkout("tests", snapshot(a="x = 1", b="y = 1")) == folder
    assert listing(folder) == {"pkg/a.py": "x = 1", "pkg/b.py": "y = 1"}


def test_an_edit_of_the_same_size_and_second_does_not_reuse_bytecode(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    with Workspace(tmp_path) as workspace:
        for value in "123":
            folder = workspace.checkout("tests", snapshot(a=f"print({value})"))
            assert (
                subprocess.check_output([sys.executable, "-c", "import pkg.a"], cwd=folder, text=True)
                == f"{value}\n"
            )


def test_links_never_lead_back_into_the_users_tree(tmp_path):
    links = {"inside": f"{tmp_path}/data", "relative": "data", "outside": "../elsewhere"}
    with Workspace(tmp_path) as workspace:
        folder = workspace.checkout(
            "tests", Snapshot({n: Entry.of(t.encode(), Mode.LINK) for n, t in links.items()})
        )
    resolved = [(folder / name).resolve() for name in links]
    assert resolved == [folder / "data", folder / "data", tmp_path.parent / "elsewhere"]


def test_runs_at_the_same_time_share_nothing(tmp_path):
    with Workspace(tmp_path) as first, Workspace(tmp_path) as second:
        assert first.root != second.root
