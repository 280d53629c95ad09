"""The tools that tell what is worth refactoring, and what a change would reach."""

from dataclasses import asdict
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.types import ToolAnnotations
from pydantic import Field

from transforms.audit import survey
from transforms.audit.impact import impact as impact_of
from transforms.audit.model import Code
from transforms.audit.project import Project
from transforms.audit.settings import matches
from transforms.audit.views.json import plain
from transforms.audit.views.phrases import headline
from transforms.specs import Address
from transforms.upkeep.context_map import Outline, outlines
from verifier.change.kinds import Edits
from verifier.change.location import locate
from verifier.mcp_server.background import in_background
from verifier.opening import open_context
from verifier.options import Options

Within = Annotated[str, Field(description="Only this file or folder of the project.")]
Limit = Annotated[int, Field(ge=1, le=500, description="The most entries of each list.")]
_READ_ONLY = ToolAnnotations(read_only_hint=True)
_TOLD = ("code", "path", "line", "message", "confidence", "reason", "advice", "steps")


def register(server: MCPServer[Any], options: Options) -> None:
    @server.tool(annotations=_READ_ONLY)
    async def audit(
        ctx: Context[Any, Any], path: Within = "", code: Code | None = None, limit: Limit = 15
    ) -> dict[str, Any]:
        """Rank dead code, duplicates and complexity. Each finding's steps can go to plan_refactor."""

        def work(options: Options) -> dict[str, Any]:
            location = locate(options.repo)
            within = (location.top / location.project / path).resolve()
            found = survey.audit(options).narrowed([within], [code] if code else [])
            findings = [{key: each[key] for key in _TOLD} for each in map(plain, found.findings[:limit])]
            return {"summary": headline(found), "findings": findings, "notes": found.notes[:limit]}

        return await in_background(ctx, options, work)

    @server.tool(annotations=_READ_ONLY)
    async def impact(ctx: Context[Any, Any], name: Address, limit: Limit = 30) -> dict[str, Any]:
        """List the callers, modules and tests that a change to this name would reach."""
        return _cut(asdict(await in_background(ctx, options, lambda each: impact_of(each, name))), limit)

    @server.tool(annotations=_READ_ONLY)
    async def get_context_map(ctx: Context[Any, Any], path: Within = "", limit: Limit = 20) -> dict[str, Any]:
        """Outline the modules, the most relied on first: purpose, API, imports, dependants and tests."""

        def work(options: Options) -> list[Outline]:
            with open_context(Edits({}), options) as context:
                project = Project(context, context.comparison.head)
                return [
                    e
                    for e in outlines(project)
                    if matches(project.address(e.path), "*" if path in ("", ".") else path)
                ]

        found = sorted(await in_background(ctx, options, work), key=lambda each: -len(each.dependants))
        return _cut({"modules": tuple(_cut(asdict(each), limit) for each in found)}, limit)


def _cut(answer: dict[str, Any], limit: int) -> dict[str, Any]:
    """A list that is cut short gains a `more_` entry, with the number left out."""
    lists: dict[str, tuple[Any, ...]] = {k: v for k, v in answer.items() if type(v) is tuple}
    more = {f"more_{key}": len(value) - limit for key, value in lists.items() if len(value) > limit}
    return answer | {key: value[:limit] for key, value in lists.items()} | more
