"""The verdict, as a pure function of what the stages concluded."""

from collections.abc import Sequence

from verifier.report.model import Finding, Outcome, Severity, StageResult, TestCounts, Verdict
from verifier.wording import count

_EARNED = (Outcome.PASSED, Outcome.NOT_NEEDED)


def decide(stages: Sequence[StageResult]) -> Verdict:
    """SAFE has to be earned: by every stage, each having run."""
    severities = {finding.severity for stage in stages for finding in stage.findings}
    if Severity.FAILURE in severities or any(stage.outcome is Outcome.FAILED for stage in stages):
        return Verdict.UNSAFE
    is_earned = (
        stages and Severity.OPEN not in severities and all(stage.outcome in _EARNED for stage in stages)
    )
    return Verdict.SAFE if is_earned else Verdict.UNPROVEN


def _first_of(findings: Sequence[Finding]) -> str:
    first, *others = findings
    place = f"{first.path}:{first.line}" if first.line and first.path not in first.message else ""
    more = f"and {count(len(others), 'more finding')}" if others else ""
    aside = ", ".join(filter(None, (place, more)))
    return first.message.rstrip(".") + (f" ({aside})" if aside else "")


def reason(
    verdict: Verdict, findings: Sequence[Finding], tests: TestCounts, changed_files: int, has_evidence: bool
) -> str:
    deciding = Severity.FAILURE if verdict is Verdict.UNSAFE else Severity.OPEN
    found = [finding for finding in findings if finding.severity is deciding]
    first = _first_of(found) if found else "the verification did not finish"
    if verdict is Verdict.UNSAFE:
        return f"The change breaks something: {first}."
    passing = (
        f"{count(tests.passed, 'test')} pass{'es' * (tests.passed == 1)}" if tests.passed else "Nothing fails"
    )
    if verdict is Verdict.UNPROVEN:
        return f"{passing}, but {first}."
    if not changed_files:
        return "The change is empty."
    return f"{passing}, and " + (
        "every change has its evidence." if has_evidence else "no change needs more evidence."
    )
