import pytest

from tests.action.github import serving


@pytest.fixture
def github(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving() as stand_in:
        yield stand_in
