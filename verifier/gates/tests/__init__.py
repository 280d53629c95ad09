"""The tests gate: no test fails because of the change, and the run is one that can give evidence."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import takewhile

from verifier.context import Context
from verifier.gates.tests import completeness, failures, startup
from verifier.impact.index import Index, index_of
from verifier.impact.running import whole_run
from verifier.recording import first_plan, first_run
from verifier.report.model import Finding, Severity, StageResult
from verifier.suite.results import Run, Status
from verifier.suite.runner import Suite
from verifier.suite.triage import Cause, Triage

NAME = "tests"


@dataclass(frozen=True)
class JudgedSuite:
    run: Run
    findings: tuple[Finding, ...]

    @property
    def evidence(self) -> Collection[str]:
        """The tests that count as evidence, in suite order."""
        return dict.fromkeys(self.run.passed_here)


def check(context: Context) -> StageResult:
    judged = judged_suite(context)
    run = judged.run
    statuses = (result.status for name, result in run.results.items() if name not in run.ruled_out)
    others = Counter(status.value for status in statuses if status is not Status.PASSED)
    rest = (
        f" ({', '.join(f'{number} {status}' for status, number in sorted(others.items()))})" if others else ""
    )
    summary = f"{len(run.passed_here)} of {len(run.collected)} tests{rest}" if run.sessions else ""
    return StageResult.of(NAME, judged.findings, summary)


def judged_suite(context: Context) -> JudgedSuite:
    return context.shared(_judge)


def _judge(context: Context) -> JudgedSuite:
    suite = context.shared(Suite)
    startup.require_pytest(context, suite)
    run, plan = first_run(context), context.shared(first_plan)
    causes = _causes(context, run, known=()) if run.is_shortcut and run.sessions else {}
    if run.is_shortcut and not _stands(run, causes):
        run, causes = whole_run(context, plan, "a test failed, and only a plain run can tell why"), {}
    if not run.sessions:
        return JudgedSuite(run, tuple(startup.findings(context, suite, run)))
    for stretch in suite.stretches(run, context.comparison.head, plan, "Running tests"):
        run = stretch
        causes |= _causes(context, run, known=causes)
        if any(cause.is_blamed for cause in causes.values()):
            break
    findings = list(failures.findings(context, run, causes))
    if not any(finding.severity is Severity.FAILURE for finding in findings):
        startup.require_a_working_suite(run)
        findings += completeness.findings(context, suite, run)
        if isinstance(index := index_of(context), Index) and not (run.not_run or run.elsewhere):
            index.learn(run)
    return JudgedSuite(run, tuple(findings))


def _stands(run: Run, causes: Mapping[str, Cause]) -> bool:
    """Whether a run that was narrowed, counted or split says what a plain one would."""
    if any(cause.is_blamed for cause in causes.values()):
        return True
    known = run.selection and run.selection.known_failures
    is_as_known = all(cause is Cause.OLD and name in (known or ()) for name, cause in causes.items())
    return is_as_known and run.sessions > 0 and not (causes and run.not_run)


def _causes(context: Context, run: Run, known: Collection[str]) -> dict[str, Cause]:
    failed = {name: result for name, result in run.failures.items() if name not in known}
    if not failed:
        return {}
    touching, last = failures.touching_tests(context, run), list(failed)[-1]
    earlier = takewhile(last.__ne__, run.results)
    return Triage(context).causes(failed, [name for name in earlier if name in touching])
