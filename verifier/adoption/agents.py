"""The MCP entry, in the project file that each client reads."""

from dataclasses import dataclass

from verifier.adoption.json_edit import with_member
from verifier.adoption.source import program


@dataclass(frozen=True)
class Client:
    path: str
    table: str
    folder: str  # how its file names the workspace


CLIENTS = {
    "claude": Client(".mcp.json", "mcpServers", "."),
    "cursor": Client(".cursor/mcp.json", "mcpServers", "${workspaceFolder}"),
    "vscode": Client(".vscode/mcp.json", "servers", "${workspaceFolder}"),
}


def with_server(text: str, *, client: Client, project: str) -> str:
    command, *arguments = program()
    root = f"{client.folder}/{project}" if project else client.folder
    entry = {"type": "stdio", "command": command, "args": [*arguments, "mcp", "--root", root]}
    return with_member(text, (client.table, "verify-diff"), entry)
