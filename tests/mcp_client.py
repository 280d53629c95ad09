"""Talks to either MCP server through the SDK's client, over real stdio."""

import os
import sys

from mcp import Client, StdioServerParameters


def connect(package, project, *flags, **how):
    args = ["-m", package, "mcp", "--python", str(project.python), *flags]
    server = StdioServerParameters(command=sys.executable, args=args, cwd=project.root, env=dict(os.environ))
    return Client(server, **how)


async def call(client, tool="verify_change", progress_callback=None, **arguments):
    result = await client.call_tool(tool, arguments, progress_callback=progress_callback)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool="verify_change", **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text
