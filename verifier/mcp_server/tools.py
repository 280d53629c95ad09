"""The tools: `verify_change`, and `verification_detail` for what its short answer leaves out."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field
from pydantic.json_schema import SkipJsonSchema

from verifier.change.kinds import Change, Edits, Patch, Uncommitted
from verifier.engine import verify
from verifier.mcp_server import answers
from verifier.mcp_server.background import in_background
from verifier.mcp_server.roots import AllowedRoot, Target, target
from verifier.options import Options
from verifier.report.model import Report
from verifier.wording import count

INSTRUCTIONS = (
    "Call verify_change before you say that a change to this Python project is done."
    " UNPROVEN is not a pass: it names the tests that are missing."
)

_RUNS_KEPT = 20

# Some clients reject an argument whose schema is a union, and some send null or an empty value for one
# that they mean to leave out. So each argument shows one type, and takes either as absent.
_Null = SkipJsonSchema[None]


def register(server: MCPServer[Any], roots: Sequence[AllowedRoot], options: Options) -> Tools:
    """The first of `roots` is the default. Of `options`, a caller can choose only `refactor`."""
    tools = Tools(roots, options)
    server.add_tool(tools.verify_change, annotations=ToolAnnotations(destructive_hint=False))
    server.add_tool(tools.verification_detail, annotations=ToolAnnotations(read_only_hint=True))
    return tools


class Tools:
    def __init__(self, roots: Sequence[AllowedRoot], options: Options) -> None:
        self._roots = roots
        self._options = options
        self._reports: dict[int, Report] = {}
        self._numbers = itertools.count(1)

    async def verify_change(
        self,
        ctx: Context[Any, Any],
        patch: Annotated[str | _Null, Field(description="A unified diff to try on the working tree.")] = "",
        edits: Annotated[
            dict[str, str | None] | _Null,
            Field(description="Path from the project's root to the file's whole new text; null deletes it."),
        ] = None,
        refactor: Annotated[bool, Field(description="Any change of behaviour is then UNSAFE.")] = False,
        root: Annotated[str | _Null, Field(description="The folder you work in, if not the default.")] = "",
    ) -> answers.Answer:
        """Judge a change as SAFE, UNSAFE or UNPROVEN, by running the project's checks and tests on a copy.

        With no arguments, judges the uncommitted work. With `patch` or `edits`, judges that work together
        with them, and writes nothing to the project.
        """
        if patch and edits:
            raise ToolError("Give `patch` or `edits`, not both.")

        def judge(options: Options) -> tuple[Report, Target]:
            found = target(self._roots, root)
            change = _change(patch, edits, found.base)
            return verify(change, replace(options, repo=found.folder, refactor=refactor)), found

        return self.answer(*await in_background(ctx, self._options, judge))

    def answer(self, report: Report, found: Target) -> answers.Answer:
        """Also keeps the report, for `verification_detail`."""
        run = next(self._numbers)
        self._reports[run] = report
        self._reports.pop(run - _RUNS_KEPT, None)
        return answers.answer(report, found, run)

    async def verification_detail(
        self,
        run: Annotated[int, Field(description="The `run` of a verdict.")],
        finding: Annotated[int | _Null, Field(description="The `number` of a finding.")] = 0,
        start: Annotated[int, Field(ge=1, description="The first finding to list.")] = 1,
    ) -> answers.Detail:
        """Show one finding of a verdict in full, or else list the gates and all findings. Runs nothing."""
        if not (report := self._reports.get(run)):
            raise ToolError(f"There is no run {run}; the last {_RUNS_KEPT} are kept. Call verify_change.")
        if not finding:
            return answers.Detail(listing=answers.listing(report, start))
        if not 0 < finding <= len(report.findings):
            raise ToolError(f"Run {run} has {count(len(report.findings), 'finding')}.")
        return answers.Detail(finding=answers.full(report.findings[finding - 1], finding))


def _change(patch: str | None, edits: dict[str, str | None] | None, base: str | None) -> Change:
    # The base is a commit. Were it the working tree, the caller could first loosen the settings
    # there, or delete a test, and have only a harmless remainder judged.
    if patch:
        return Patch(patch, base)
    return Edits(edits, base) if edits else Uncommitted(base)
