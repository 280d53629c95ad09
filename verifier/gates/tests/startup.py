"""A suite that did not get as far as running tests: the change's fault, the set-up's, or another runner."""

from collections.abc import Iterator

from verifier.context import Context
from verifier.errors import VerifyError
from verifier.gates.tests.failures import place_of
from verifier.report.model import Finding, Severity
from verifier.suite.commands import Blame, judge_command
from verifier.suite.plan import Plan
from verifier.suite.results import Run
from verifier.suite.runner import Suite
from verifier.suite.triage import refuse_if_withheld

_REMEDY = (
    "Install the project's test dependencies, or name the environment that has them with --python. "
    "`verify-diff doctor` shows what was found."
)
_MISSING = ("ModuleNotFoundError", "ImportError")


def require_pytest(context: Context, suite: Suite) -> None:
    interpreter = context.interpreter
    if not (interpreter.has_pytest or suite.command):
        raise VerifyError(
            f"pytest is not installed for {interpreter.executable} (found through {interpreter.found_by}).",
            "Install it there, name another interpreter with --python, or give --test-cmd.",
        )


def require_a_working_suite(run: Run) -> None:
    """For a run whose failures are all old."""
    described = [result.failure for result in run.failures.values() if result.failure]
    if described and not run.passed and (not run.collected or all(f.kind in _MISSING for f in described)):
        raise VerifyError(f"No test can run, even on the base: {described[0].text}", _REMEDY)


def findings(context: Context, suite: Suite, run: Run) -> Iterator[Finding]:
    if suite.command and not run.started:
        yield from _other_runner(context, suite.command, run)
        return
    on_base = suite.run(context.comparison.base, Plan(collect_only=True))
    if not on_base.sessions:
        refuse_if_withheld(on_base, context.credentials.withheld)
        raise VerifyError(f"The tests cannot start, even on the base: {_complaint(on_base)}", _REMEDY)
    if suite.run(context.comparison.head, Plan(collect_only=True)).sessions:
        yield _unrecorded(
            "pytest starts on the change, but did not with the recorder in place", _complaint(run)
        )
        return
    path, line = place_of(run.broken, next(iter(run.failures), ""))
    yield Finding(
        code="suite-broken",
        severity=Severity.FAILURE,
        path=path,
        line=line,
        message="the tests no longer start",
        hint="Run pytest and mend what stops it.",
        why="They start on the base, and twice did not on the change.",
        detail=_complaint(run),
    )


def _complaint(run: Run) -> str:
    if run.finished.timed_out:
        return "pytest did not finish collecting in time (see the `timeout` setting)"
    return run.broken.text if run.broken else run.finished.tail(6) or "pytest ended without a word"


def _other_runner(context: Context, command: str, run: Run) -> Iterator[Finding]:
    blame = judge_command(context, command, run.finished)
    if blame is Blame.CHANGE:
        yield command_failed(command, run, blame, Severity.FAILURE)
    else:
        detail = "" if blame is Blame.NONE else run.finished.tail()
        yield _unrecorded(
            f"`{command}` ran no pytest, so only its exit status is known. {blame.value}", detail
        )


def command_failed(command: str, run: Run, blame: Blame, severity: Severity) -> Finding:
    ending = "timed out" if run.finished.timed_out else f"exits {run.finished.status}"
    return Finding(
        code="command-failed",
        severity=severity,
        path="",
        line=0,
        message=f"`{command}` {ending}",
        hint="Run the command and mend what it reports.",
        why=blame.value,
        detail=run.finished.tail(),
    )


def _unrecorded(message: str, detail: str) -> Finding:
    return Finding(
        code="unrecorded",
        severity=Severity.OPEN,
        path="",
        line=0,
        message=message,
        hint="SAFE needs a pytest run that keeps its environment: add to PYTHONPATH, never replace it.",
        detail=detail,
    )
