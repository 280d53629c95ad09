"""What is said about a test that is lost, weaker, idle or contradicted."""

from collections.abc import Sequence
from dataclasses import replace

from verifier.change.comparison import FileChange
from verifier.evidence.edited_tests.forms import Forms
from verifier.evidence.edited_tests.ids import file_of, function_of
from verifier.report.model import Finding, Severity
from verifier.suite.results import Failure, Status

_SHOWN_TESTS = 5
_NOW = {
    Status.SKIPPED: "is skipped",
    Status.XFAILED: "is expected to fail",
    Status.XPASSED: "is marked xfail, so it cannot fail",
}


def about(forms: Forms, tests: Sequence[str], predicate: str) -> Finding:
    """Placed at the first test's definition, or where that was taken out."""
    name = function_of(tests[0])
    path, line = file_of(name), 0
    old, new = forms.old.definition(name), forms.new.definition(name)
    if new and new.unit:
        path, line = new.unit.scope.path, getattr(new.unit.node, "lineno", 0)
    elif old and old.unit:
        path, line = old.unit.scope.path, getattr(old.unit.node, "lineno", 0)
        if file := next((f for f in forms.files if f.old_path == path and f.new_path), None):
            path, line = file.path, file.new_line(line)
    more = f" (and {len(tests) - 1} more)" if len(tests) > 1 else ""
    return Finding(
        code="",
        severity=Severity.OPEN,
        path=path,
        line=line,
        message=f"{tests[0]}{more} {predicate}",
        hint="",
        tests=tuple(tests[:_SHOWN_TESTS]),
    )


def lost(forms: Forms, tests: Sequence[str], now: Status | None, why: str = "") -> Finding:
    return replace(
        about(forms, tests, f"{_NOW[now]} now" if now else "no longer runs"),
        code="test-lost",
        hint="Keep the test. If it is meant to go, have that reviewed: `--accept test-lost`.",
        why=why or "The base runs it, and it has not merely moved.",
    )


def idle(forms: Forms, tests: Sequence[str], now: Status | None) -> Finding:
    return replace(
        about(forms, tests, f"is new, and {_NOW[now] if now else 'is never collected'}"),
        code="test-not-run",
        hint="Make it run and pass."
        if now
        else "Give it, its class and its file names that pytest collects.",
        why="" if now else "A later definition of the same name, a mark or a setting may also hide it.",
    )


def contradicted(forms: Forms, tests: Sequence[str], failure: Failure | None, is_blamed: bool) -> Finding:
    return replace(
        about(forms, tests, "fails on the new code in the form that the base gave it"),
        code="expectation-changed",
        severity=Severity.FAILURE if is_blamed else Severity.OPEN,
        hint="Restore the old behaviour: --refactor says that it must not change."
        if is_blamed
        else "If the new behaviour is meant, have it reviewed: `--accept expectation-changed`.",
        why="It passes on the base, so the change alters behaviour that a test had pinned.",
        detail=failure.text if failure else "",
    )


def weakened(forms: Forms, tests: Sequence[str], why: str) -> Finding:
    return replace(
        about(forms, tests, "catches less than it did"),
        code="test-weakened",
        hint="Keep the old inputs and assertions, and add the new ones beside them.",
        why=why,
    )


def not_compared(forms: Forms, tests: Sequence[str], why: str) -> Finding:
    return replace(
        about(forms, tests, "has changed, and could not be shown to be as strong as before"),
        code="test-not-compared",
        hint="Keep the old form and add to it, or have the edit reviewed: `--accept test-not-compared`.",
        why=why,
    )


def unseen_data(file: FileChange) -> Finding:
    return Finding(
        code="test-not-compared",
        severity=Severity.OPEN,
        path=file.path,
        line=0,
        message="this file among the tests has changed, and what that does to them is unknown",
        hint="Have the edit reviewed: `--accept test-not-compared`.",
        why="No test imports it or was seen to open it, but another program may.",
    )
