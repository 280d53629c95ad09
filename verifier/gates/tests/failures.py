"""One finding for each test that failed."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from verifier.context import Context
from verifier.names.graph import imported_files
from verifier.obligations.collect import raised
from verifier.recording import change_marks
from verifier.report.model import Finding, Severity
from verifier.suite.results import Failure, Result, Run, Status
from verifier.suite.triage import Cause

_ADDRESS = re.compile(r" at 0x[0-9a-f]+>")  # it differs from run to run
_WHAT_HAPPENED = {
    Status.FAILED: "fails",
    Status.MASKED: "fails, though a hook reports otherwise",
    Status.CRASHED: "ends the process",
    Status.HUNG: "hangs",
}


def touching_tests(context: Context, run: Run) -> set[str]:
    """Those that ran changed code or opened a changed file."""
    reaches = [*filter(None, map(run.reach.get, change_marks(context))), *run.opened.values()]
    return {name for reach in reaches for name in reach.tests}


def findings(context: Context, run: Run, causes: Mapping[str, Cause]) -> Iterator[Finding]:
    touching = touching_tests(context, run) if causes else set[str]()
    for name, result in run.failures.items():
        if (cause := causes.get(name)) is None:
            continue
        path, line = place_of(result.failure, name)
        happened = _WHAT_HAPPENED[result.status] if name in run.collected else "cannot be collected"
        blamed = Finding(
            code="test-failed",
            severity=Severity.FAILURE,
            path=path,
            line=line,
            message=f"{name} {happened}",
            hint="Mend the change, or the test if the new behaviour is meant.",
            why=cause.value,
            detail=_detail(result.failure, path, line),
            tests=(name,),
        )
        if cause.is_blamed:
            yield blamed
            continue
        finding = (
            replace(blamed, code="old-failure") if cause is Cause.OLD else replace(blamed, code="flaky-test")
        )
        hint = (
            "Raise `timeout` if it is only slow."
            if result.status is Status.HUNG
            else "Mend it in a change of its own."
        )
        if name in touching or _depends_on_change(context, name, result):
            why = f"{cause.value} It uses the changed code, so it may be hiding a new fault."
            yield replace(finding, severity=Severity.OPEN, hint=hint, why=why)
        else:
            yield replace(finding, severity=Severity.NOTE, hint=hint, detail="")


def place_of(failure: Failure | None, name: str) -> tuple[str, int]:
    """The last frame in the test's own file, or else the last in the project."""
    path = name.partition("::")[0]
    frames = failure.frames if failure else ()
    return next(
        (frame for frame in reversed(frames) if frame[0] == path), frames[-1] if frames else (path, 0)
    )


def _detail(failure: Failure | None, path: str, line: int) -> str:
    if failure is None:
        return ""
    origin = failure.frames[-1] if failure.frames else (path, line)
    text = _ADDRESS.sub(">", failure.text)
    return text + ("" if origin == (path, line) else f"\nraised at {origin[0]}:{origin[1]}")


def _depends_on_change(context: Context, name: str, result: Result) -> bool:
    """For a test that never got going, or a change to what runs at import, importing it is enough."""
    obligations = raised(context).obligations
    changed = {
        each.part.version.path for each in obligations if not (result.was_called and each.part.function)
    }
    seen, pending = set[str](), [name.partition("::")[0]]
    while changed and pending:
        if (path := pending.pop()) in changed:
            return True
        found = imported_files(context, path) - seen
        seen |= found
        pending += found
    return False
