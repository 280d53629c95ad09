"""Whether the run was of the whole suite, to its end, and on the shadow copy."""

from collections import Counter
from collections.abc import Iterator

from verifier.context import Context
from verifier.gates.tests.startup import command_failed
from verifier.obligations.collect import raised
from verifier.proofs import align
from verifier.report.model import Finding, Severity
from verifier.roles import roles
from verifier.suite.commands import Blame
from verifier.suite.plan import Plan
from verifier.suite.results import Run, Status
from verifier.suite.runner import Suite


def findings(context: Context, suite: Suite, run: Run) -> Iterator[Finding]:
    yield from _loaded_elsewhere(context, run)
    yield from _bad_exit(context, suite, run)
    needs_tests = raised(context).obligations or roles(context).tests or roles(context).other
    # A proof needs no test to reach it, but rests on every test still passing.
    severity = Severity.OPEN if needs_tests or align(context).proofs else Severity.NOTE
    if run.not_run:
        message = f"the run ended with {len(run.not_run)} of {len(run.collected)} tests not run"
        hint = "Find what stops pytest early: an option such as --collect-only, a hook or a plugin."
        yield Finding(code="suite-incomplete", severity=severity, path="", line=0, message=message, hint=hint)
    elif left_out := _left_out(context, suite, run):
        message = f"the run left out part of the project's suite: {left_out[0]}"
        message += f" and {len(left_out) - 1} more" if len(left_out) > 1 else ""
        hint = (
            "Drop the filter from the command or PYTEST_ADDOPTS. If this is the suite, set it as `test-cmd`."
        )
        yield Finding(code="suite-incomplete", severity=severity, path="", line=0, message=message, hint=hint)
    elif not run.passed:
        severity = Severity.OPEN if needs_tests else Severity.NOTE
        hint = "Add tests that pytest collects and runs."
        yield Finding(
            code="no-tests", severity=severity, path="", line=0, message="no test passed", hint=hint
        )


def _left_out(context: Context, suite: Suite, run: Run) -> list[str]:
    """What the project's standing settings collect and this run did not."""
    chosen = context.options.test_cmd not in (None, context.settings.test_cmd)
    if not (chosen or context.processes.environment.get("PYTEST_ADDOPTS")):
        return []
    standing = suite.run(context.comparison.head, Plan(collect_only=True, standing=True))
    if not standing.sessions:
        return ["an unknown part, since plain pytest cannot start to show the whole"]
    # Counted by function, since the ids of parameters can differ from run to run.
    functions = [Counter(name.partition("[")[0] for name in each.collected) for each in (standing, run)]
    files = {name.partition("::")[0] for name in (*run.collected, *run.results)}
    unknown = [name for name in standing.failures if name not in files or run.was_filtered]
    return [*(functions[0] - functions[1]), *unknown]


def _bad_exit(context: Context, suite: Suite, run: Run) -> Iterator[Finding]:
    """No test explains why the command failed: a later step, a coverage threshold, a hang at exit."""
    was_cut_short = any(result.status in (Status.CRASHED, Status.HUNG) for result in run.failures.values())
    if not run.finished.status or was_cut_short or (run.failures and not suite.command):
        return
    if suite.run(context.comparison.base, Plan()).finished.status:
        blame = Blame.OLD
    else:
        blame = Blame.CHANGE if suite.run(context.comparison.head, Plan()).finished.status else Blame.FLAKY
    # pytest's own 1 with no failed test is a plugin's threshold, which breaks nothing.
    is_threshold = not suite.command and run.finished.status == 1
    severity = (
        Severity.NOTE if blame is not Blame.CHANGE else Severity.OPEN if is_threshold else Severity.FAILURE
    )
    yield command_failed(suite.command or "python -m pytest", run, blame, severity)


def _loaded_elsewhere(context: Context, run: Run) -> Iterator[Finding]:
    interpreter = context.interpreter
    is_installed = interpreter.packages or any(
        entry.is_relative_to(checkout) and not any(map(entry.is_relative_to, interpreter.environments))
        for entry in interpreter.sys_path
        for checkout in interpreter.checkouts
    )
    reasons = [f"tests loaded {path}" for path in sorted(run.elsewhere)[:1]]
    reasons += [
        f"a test runs `{c}`, which finds the installed project" for c in sorted(run.isolated) if is_installed
    ]
    for reason in reasons:
        yield Finding(
            code="loaded-elsewhere",
            severity=Severity.OPEN,
            path="",
            line=0,
            message=f"{reason}, not the changed copy",
            hint="Import the project by name, and build paths from `__file__`, never from an absolute path.",
        )
