import pytest

from tests.till import FILES


@pytest.fixture
def till(project):
    project.commit(FILES)
    return project
