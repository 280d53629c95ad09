from contextlib import ExitStack
from functools import partial

import pytest

from tests.support import Project, make_environment, with_files


@pytest.fixture(autouse=True)
def _private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def python(tmp_path_factory):
    """An interpreter with pytest and no plugins. Shared, so install nothing in it."""
    return make_environment(tmp_path_factory.mktemp("environment"))


@pytest.fixture
def project(tmp_path, python):
    return Project(tmp_path / "project", python)


@pytest.fixture(scope="session")
def compare(tmp_path_factory, python):
    """`compare(base, edits, **options)` gives a context over files in memory, for stages that run nothing."""
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        empty = Project(tmp_path_factory.mktemp("in-memory") / "project", python)
        empty.commit({})
        context = stack.enter_context(empty.context({"README.md": ""}))
        patch.undo()
        yield partial(with_files, context)
