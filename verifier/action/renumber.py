"""The verdict is on GitHub's trial merge, but people read, and annotations mark, the branch's own lines."""

from dataclasses import replace
from functools import cache

from verifier.action.checkout import Checkout
from verifier.change.comparison import FileChange
from verifier.report.model import Finding, Report


def renumbered(report: Report, checkout: Checkout, judged: str, shown: str) -> Report:
    @cache
    def difference(path: str) -> FileChange | None:
        old, new = checkout.read(judged, path), checkout.read(shown, path)
        return None if old is None or new is None else FileChange(path, path, old, new, None, None)

    def moved(finding: Finding) -> Finding:
        if not (finding.line and (file := difference(finding.path))):
            return finding
        source = tuple(replace(line, number=file.new_line(line.number)) for line in finding.source)
        return replace(finding, line=file.new_line(finding.line), source=source)

    return replace(report, findings=tuple(map(moved, report.findings)))
