import os
import sys
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters

from tests.till import FILES


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def serve(project):
    project.commit(FILES)

    @asynccontextmanager
    async def start(*flags, mode="auto"):
        args = ["-m", "verifier", "mcp", "--python", str(project.python), *flags]
        server = StdioServerParameters(
            command=sys.executable, args=args, cwd=project.root, env=dict(os.environ)
        )
        async with Client(server, mode=mode) as client:
            yield client

    return start
