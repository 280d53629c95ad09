from functools import partial

import pytest

from tests.mcp_client import connect
from tests.till import FILES


@pytest.fixture
def serve(project):
    project.commit(FILES)
    return partial(connect, "verifier", project)
