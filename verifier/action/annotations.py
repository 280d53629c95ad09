"""Findings as annotations on the lines they concern."""

from collections import Counter

from verifier.action.runner import annotate
from verifier.report.model import Finding, Report, Severity
from verifier.report.phrases import annotation

_LEVELS = {Severity.FAILURE: "error", Severity.OPEN: "warning", Severity.NOTE: "notice"}
_SHOWN_A_LEVEL = 10  # GitHub drops a step's further ones; the summary has them all


def annotate_findings(report: Report) -> None:
    seen: Counter[Severity] = Counter()
    for finding in report.findings:
        seen[finding.severity] += 1
        if seen[finding.severity] <= _SHOWN_A_LEVEL:
            title = f"verify-diff: {finding.code}"
            annotate(
                _LEVELS[finding.severity], annotation(finding), title=title, **_position(finding, report)
            )


def _position(finding: Finding, report: Report) -> dict[str, str | int]:
    if not finding.path:
        return {}
    is_deleted = any(file.path == finding.path and file.status == "deleted" for file in report.files)
    if is_deleted or not finding.line:
        return {"file": finding.path}
    return {"file": finding.path, "line": finding.line}
