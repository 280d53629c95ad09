"""Puts the tools together. Whoever starts the server makes every choice that could sway a verdict."""

from contextlib import closing
from importlib.metadata import version

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

from transforms.mcp_server import auditing, refactoring
from transforms.mcp_server.navigation import Navigator
from verifier.gates.analysers.resident import RESIDENT
from verifier.mcp_server import tools
from verifier.mcp_server.roots import AllowedRoot
from verifier.options import Options

_INSTRUCTIONS = "To rename, move, extract or inline code, call plan_refactor and then apply_workspace_edit. "


def serve(options: Options, asks: bool) -> None:
    """`asks`: a write needs the user's approval."""
    instructions = _INSTRUCTIONS + tools.INSTRUCTIONS
    server = MCPServer(
        "safe-refactor", instructions=instructions, version=version("verify-diff"), log_level="WARNING"
    )
    refactoring.register(
        server, tools.register(server, [AllowedRoot.of(options.repo)], options), options, asks
    )
    auditing.register(server, options)
    with RESIDENT.kept(), closing(Navigator(options)) as navigator:
        for tool in (
            navigator.get_definition,
            navigator.get_references,
            navigator.get_hover_info,
            navigator.get_diagnostics,
        ):
            server.add_tool(tool, annotations=ToolAnnotations(read_only_hint=True))
        server.run("stdio")
