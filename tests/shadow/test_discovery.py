import os
import venv

import pytest

from tests.support import make_environment
from verifier import VerifyError


@pytest.fixture(autouse=True)
def _nothing_active(monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PROJECT_ENVIRONMENT"):
        monkeypatch.delenv(name, raising=False)


def found(project):
    with project.context({}, python=None) as context:
        return context.interpreter.executable


def test_the_active_environment_comes_first_unless_it_is_a_tools_own(project, python, tmp_path, monkeypatch):
    own = make_environment(project.root / ".venv")
    monkeypatch.setenv("VIRTUAL_ENV", str(python.parents[1]))
    assert found(project) == python
    venv.create(tmp_path / "hook", symlinks=True)
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "hook"))
    assert found(project) == own


def test_uv_may_keep_the_environment_elsewhere(project, python, monkeypatch):
    project.commit({"uv.lock": ""})
    monkeypatch.setenv("UV_PROJECT_ENVIRONMENT", str(python.parents[1]))
    assert found(project) == python


def test_poetry_is_asked(project, python, tmp_path, monkeypatch):
    project.commit({"poetry.lock": ""})
    (tmp_path / "poetry").write_text(
        f"#!/bin/sh\n[ \"$*\" = 'env info --path' ] && echo {python.parents[1]}\n"
    )
    (tmp_path / "poetry").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert found(project) == python


def test_conda_knows_the_environment_by_name(project, python, tmp_path, monkeypatch):
    project.commit({"environment.yml": f"name: {python.parents[1].name}\n"})
    (tmp_path / ".conda").mkdir()
    (tmp_path / ".conda/environments.txt").write_text(f"/other/env\n{python.parents[1]}\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert found(project) == python


def test_the_projects_own_environment_without_pytest_is_a_broken_set_up(project):
    project.commit({"a.py": "x = 1\n"})
    venv.create(project.root / ".venv", symlinks=True)
    with pytest.raises(VerifyError, match=r"pytest is not installed for .*\.venv"):
        project.verify({"a.py": "x = 2\n"}, python=None)


@pytest.mark.parametrize(
    ("named", "complaint"), [("/no/such/python", "no interpreter"), ("true", "not a working")]
)
def test_a_wrong_interpreter_is_named(project, named, complaint):
    with pytest.raises(VerifyError, match=complaint):
        project.verify({"a.py": ""}, python=named)
