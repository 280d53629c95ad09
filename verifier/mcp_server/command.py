"""`verify-diff mcp`: whoever starts the server makes every choice that could sway a verdict."""

from pathlib import Path
lazy from importlib.metadata import version

import click
lazy from mcp.server import MCPServer

from verifier.cli.flags import interpreter_flags
from verifier.system.signals import end_at_once_on_signals
lazy from verifier.gates.analysers.resident import RESIDENT
lazy from verifier.mcp_server.roots import AllowedRoot
lazy from verifier.mcp_server.tools import INSTRUCTIONS, register
lazy from verifier.options import Options


@click.command("mcp")
@click.option(
    "--root",
    "roots",
    metavar="DIR",
    multiple=True,
    default=["."],
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A project that agents may verify. Repeatable.  [default: the current folder]",
)
@click.option("--base", metavar="REV", help="Judge all work since REV, as it is now.  [default: since HEAD]")
@interpreter_flags
def command(
    roots: tuple[Path, ...], base: str | None, python: str | None, test_cmd: str | None, sandbox: bool
) -> None:
    """Serve the verify_change tool to coding agents, over stdio."""

    allowed = [AllowedRoot.of(root, base) for root in roots]
    server = MCPServer(
        "verify-diff", instructions=INSTRUCTIONS, version=version("verify-diff"), log_level="WARNING"
    )
    register(server, allowed, Options(python=python, test_cmd=test_cmd, sandbox=sandbox))
    end_at_once_on_signals()  # unwinding would wait for the SDK's read of stdin
    with RESIDENT.kept():
        server.run("stdio")
