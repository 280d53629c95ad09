import shutil
import socket
import subprocess

import pytest

from tests.support import make_environment, site_packages, tidy
from verifier import Verdict, VerifyError


def bubblewrap_works():
    trial = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"]
    return shutil.which("bwrap") and subprocess.run(trial, capture_output=True).returncode == 0


needs_bubblewrap = pytest.mark.skipif(not bubblewrap_works(), reason="bubblewrap does not work here")


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The project lies in this home folder too."""
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "diary.txt").write_text("private")
    return tmp_path


def inside(context, program, *args):
    tree = context.workspace.checkout("head", context.comparison.head)
    done = context.processes.run([context.interpreter.executable, "-c", tidy(program), *args], cwd=tree)
    assert done.status == 0, done.tail()
    return done.stdout.decode().split()


READABLE = """
    import contextlib, sys
    for path in sys.argv[1:]:
        with contextlib.suppress(OSError), open(path):
            print(path)
"""


@needs_bubblewrap
def test_only_the_environment_and_its_editable_dependencies_show_of_the_home_folder(project, home):
    python = make_environment(project.root / ".venv")
    for name in ("library/gears.py", "library/.env", "finder/cogs/__init__.py", "finder/notes.txt"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("")
    (site_packages(python) / "paths.pth").write_text(f"{home / 'library'}\n{project.root / 'src'}\n")
    (site_packages(python) / "__editable___cogs_finder.py").write_text(
        f"MAPPING = {{'cogs': '{home}/finder/cogs'}}"
    )
    project.commit({"src/till.py": "", ".gitignore": ".env\n.venv\n_version.py\n"})
    project.write({".env": "private", "src/_version.py": ""})
    shown = [f"{home}/library/gears.py", f"{home}/finder/cogs/__init__.py", "src/_version.py"]
    hidden = [home / "diary.txt", home / "library/.env", home / "finder/notes.txt", ".env"]
    hidden += [project.root / name for name in (".env", ".git/config", "src/till.py")]
    with project.context({"a.py": ""}, sandbox=True, python=python) as context:
        assert context.interpreter.has_pytest and project.root / "src" in context.interpreter.sys_path
        assert inside(context, READABLE, *shown, *hidden) == shown


@needs_bubblewrap
def test_loopback_is_up_but_is_not_the_hosts(project):
    program = """
        import socket, sys
        print(*(name for _, name in socket.if_nameindex()))
        with socket.create_server(("127.0.0.1", 0)) as own:
            print(socket.socket().connect_ex(own.getsockname()) == 0)
        print(socket.socket().connect_ex(("127.0.0.1", int(sys.argv[1]))) == 0)
    """
    project.commit({"a.py": ""})
    with socket.create_server(("127.0.0.1", 0)) as ours, project.context({}, sandbox=True) as context:
        *interfaces, reaches_own, reaches_ours = inside(context, program, str(ours.getsockname()[1]))
    assert "lo" in interfaces and (reaches_own, reaches_ours) == ("True", "False")


@needs_bubblewrap
def test_only_a_childs_own_tree_keeps_its_writes_and_only_for_this_run(project, home):
    program = """
        import contextlib, pathlib, sys
        for folder in sys.argv[1:]:
            with contextlib.suppress(OSError):
                pathlib.Path(folder, "__pycache__").mkdir(exist_ok=True)
                pathlib.Path(folder, "__pycache__/planted").write_text("")
    """
    project.commit({"a.py": ""})
    with project.context({}, sandbox=True) as context:
        base, head = (context.workspace.checkout(name, context.comparison.base) for name in ("base", "head"))
        folders = [head, head.parent, base, context.workspace.root, home, project.root, project.python.parent]
        inside(context, program, *folders)
        assert [folder for folder in folders if (folder / "__pycache__/planted").exists()] == [head]
    for sandbox in (False, True):
        with project.context({}, sandbox=sandbox) as context:
            assert not list(context.workspace.root.rglob("planted"))


@needs_bubblewrap
def test_an_environment_that_came_with_the_repository_is_refused(project):
    project.commit({".venv/pyvenv.cfg": "home = /usr/bin\n", ".venv/bin/python": "#!/bin/sh\n"})
    with pytest.raises(VerifyError, match="has committed files"):
        project.verify({}, sandbox=True, python=project.root / ".venv")


@pytest.mark.parametrize(
    ("bwrap", "remedy"), [(None, "apt install bubblewrap"), ("#!/bin/sh\nexit 1\n", "user namespaces")]
)
def test_without_a_working_bubblewrap_nothing_runs(project, tmp_path, monkeypatch, bwrap, remedy):
    project.commit({"a.py": ""})
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    if bwrap:
        (tmp_path / "bin/bwrap").write_text(bwrap)
        (tmp_path / "bin/bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    with pytest.raises(VerifyError, match=remedy):
        project.verify({}, sandbox=True)


@needs_bubblewrap
def test_verdicts_are_reached_inside(project, home):
    test = "from till import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"
    project.commit(
        {"till.py": "def total(prices):\n    return -sum(-p for p in prices)\n", "test_till.py": test}
    )
    for body, verdict in (("sum(prices)", Verdict.SAFE), ("prices[0]", Verdict.UNSAFE)):
        report = project.verify({"till.py": f"def total(prices):\n    return {body}\n"}, sandbox=True)
        assert report.verdict is verdict, report.findings
