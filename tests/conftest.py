import pytest

from tests.support import Project, make_environment


@pytest.fixture(autouse=True)
def _private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)


@pytest.fixture(scope="session")
def python(tmp_path_factory):
    """An interpreter with pytest and no plugins. Shared, so install nothing in it."""
    return make_environment(tmp_path_factory.mktemp("environment"))


@pytest.fixture
def project(tmp_path, python):
    return Project(tmp_path / "project", python)
