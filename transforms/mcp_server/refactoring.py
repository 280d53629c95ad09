"""The tools that plan a refactoring, and the one that writes it."""

import itertools
from collections.abc import Sequence
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context, Elicit, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from transforms import planning
from transforms.actions import actions_at
from transforms.mcp_server.navigation import File, Number
from transforms.mcp_server.workspace_edits import workspace_edit
from transforms.patches import patch_of
from transforms.planning import Plan
from transforms.specs import Address, AnySpec, Name, Rename, Step
from transforms.writing import landing
from verifier.mcp_server import answers
from verifier.mcp_server.background import in_background
from verifier.mcp_server.roots import Target
from verifier.mcp_server.tools import Tools
from verifier.options import Options
from verifier.report.model import Report, Verdict
from verifier.wording import count

_LONGEST_QUESTION = 4000  # characters of the diff that the user is shown
_PLANS_KEPT = 20


class Planned(BaseModel):
    plan: int = Field(description="For apply_workspace_edit, which takes it only if it is SAFE.")
    verification: answers.Answer
    notes: list[str]
    diff: str
    workspace_edit: dict[str, Any]


class Approval(BaseModel):
    write: bool = Field(description="Write this change to the project.")


def register(server: MCPServer[Any], verifier: Tools, options: Options, asks: bool) -> None:
    plans: dict[int, tuple[Plan, Report]] = {}
    numbers = itertools.count(1)

    async def planned(ctx: Context[Any, Any], steps: Sequence[AnySpec]) -> Planned:
        def work(options: Options) -> tuple[Plan, Report]:
            plan = planning.plan(steps, options)
            return plan, planning.judge(plan, options)

        number = next(numbers)
        plans[number] = plan, report = await in_background(ctx, options, work)
        plans.pop(number - _PLANS_KEPT, None)
        return Planned(
            plan=number,
            verification=verifier.answer(report, Target(options.repo, None)),
            notes=list(plan.notes),
            diff=_diff(plan),
            workspace_edit=workspace_edit(plan),
        )

    def safe_plan(plan: int) -> tuple[Plan, Report]:
        if plan not in plans:
            raise ToolError(
                f"There is no plan {plan}; the last {_PLANS_KEPT} are kept, until they are written."
            )
        if (verdict := plans[plan][1].verdict) is not Verdict.SAFE:
            raise ToolError(f"Plan {plan} is {verdict}, and only a SAFE one is written.")
        return plans[plan]

    def approved(plan: int) -> Elicit[Approval] | Approval:
        found, _ = safe_plan(plan)
        question = f"{landing.title(found)}: SAFE, {count(len(found.edits), 'file')}. Write it?\n\n"
        diff = _diff(found)
        return (
            Elicit(question + diff[:_LONGEST_QUESTION] + "\n..." * (len(diff) > _LONGEST_QUESTION), Approval)
            if asks
            else Approval(write=True)
        )

    @server.tool(annotations=ToolAnnotations(read_only_hint=True))
    async def get_code_actions(
        ctx: Context[Any, Any],
        path: File,
        line: Number,
        column: Number,
        end_line: int = 0,
        end_column: int = 0,
    ) -> list[dict[str, Any]]:
        """List the refactorings that fit a name or a range, as plan_refactor steps with sample names."""
        end = (end_line, end_column) if end_line else None
        found = await in_background(
            ctx, options, lambda options: actions_at(path, (line, column), end, options)
        )
        return [{"op": each.op, **each.model_dump(exclude_defaults=True)} for each in found]

    @server.tool(annotations=ToolAnnotations(destructive_hint=False))
    async def rename_symbol(ctx: Context[Any, Any], target: Address, new_name: Name) -> Planned:
        """Plan a rename, and judge it by the whole test suite. Writes nothing."""
        return await planned(ctx, [Rename(target=target, to=new_name)])

    @server.tool(annotations=ToolAnnotations(destructive_hint=False))
    async def plan_refactor(
        ctx: Context[Any, Any], steps: Annotated[list[Step], Field(min_length=1)]
    ) -> Planned:
        """Plan several steps as one change, and judge it by the whole test suite. Writes nothing."""
        return await planned(ctx, steps)

    @server.tool(annotations=ToolAnnotations(destructive_hint=True))
    async def apply_workspace_edit(
        ctx: Context[Any, Any], plan: int, approval: Annotated[Approval, Resolve(approved)]
    ) -> str:
        """Write a SAFE plan, if the user approves and the tree has not changed since."""
        if not approval.write:
            raise ToolError("The user said no. Nothing was written.")
        found, report = safe_plan(plan)
        await in_background(ctx, options, lambda _: landing.write(found, report))
        plans.pop(plan, None)
        return f"Wrote {count(len(found.edits), 'file')}. `safe-refactor undo` takes it back."


def _diff(plan: Plan) -> str:
    return patch_of(plan.edits).decode(errors="replace")
