"""The project's own `checks`: commands that exit 0 on the base must do so on the change."""

from collections.abc import Iterator

from verifier.context import Context
from verifier.report.model import Finding, Outcome, Severity, StageResult
from verifier.suite.commands import Blame, judge_command
from verifier.suite.runner import Suite

NAME = "checks"


def check(context: Context) -> StageResult:
    commands = context.settings.checks
    if not commands:
        return StageResult(NAME, Outcome.NOT_NEEDED)
    return StageResult.of(NAME, [finding for command in commands for finding in _run(context, command)])


def _run(context: Context, command: str) -> Iterator[Finding]:
    finished = context.shared(Suite).run_command(context.comparison.head, command)
    blame = judge_command(context, command, finished)
    if blame is not Blame.NONE:
        yield Finding(
            code="check-failed",
            severity=Severity.FAILURE if blame is Blame.CHANGE else Severity.NOTE,
            path="",
            line=0,
            message=f"`{command}` {'timed out' if finished.timed_out else f'exits {finished.status}'}",
            hint="Run the command and mend what it reports.",
            why=blame.value,
            detail=finished.tail(),
        )
