"""Puts the stages' results together into a report."""

from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any, cast

from verifier import verdict
from verifier.assembly.diff import file_reports, lines_of
from verifier.context import Context
from verifier.gates.tests import judged_suite
from verifier.obligations.collect import raised
from verifier.proofs import align
from verifier.report.model import Finding, Outcome, Report, Severity, SourceLine, StageResult, TestCounts
from verifier.suite.results import Run


def assemble(context: Context, stages: Sequence[StageResult]) -> Report:
    ran = {stage.name for stage in stages if stage.outcome not in (Outcome.NOT_RUN, Outcome.NOT_NEEDED)}
    run = judged_suite(context).run if "tests" in ran else Run()
    stages = [replace(s, findings=tuple(_with_source(context, f) for f in s.findings)) for s in stages]
    every = (finding for stage in stages for finding in stage.findings)
    findings = sorted(every, key=lambda f: (list(Severity).index(f.severity), f.path, f.line))
    tests = _counts(run)
    decided = verdict.decide(stages)
    report = Report(
        verdict=decided,
        reason=verdict.reason(
            decided, findings, tests, len(context.comparison.files), has_evidence="code" in ran
        ),
        gates=tuple(stages),
        findings=tuple(findings),
        proofs=(*align(context).proofs, *raised(context).proofs) if "tests" in ran else (),
        files=tuple(file_reports(context, stages, run)),
        tests=tests,
        selection=run.selection.reason if run.selection else "",
        root=str(context.workspace.original),
        python=str(context.interpreter.executable),
        base_digest=context.comparison.base.digest,
        head_digest=context.comparison.head.digest,
        refactor=context.options.refactor,
        seconds=0,
    )
    shadow = f"{context.workspace.root}/tests/{context.workspace.original.name}/"
    cleaned = _rewritten(report, lambda text: context.credentials.redact(text.replace(shadow, "")))
    return replace(cleaned, root=report.root, python=report.python)


def _counts(run: Run) -> TestCounts:
    passed, failed = len(run.passed_here), len(run.failures)
    skipped = len(run.results) - len(run.ruled_out) - passed - failed
    return TestCounts(
        len(run.collected), passed, failed, skipped, sum(n in run.collected for n in run.ruled_out)
    )


def _with_source(context: Context, finding: Finding) -> Finding:
    comparison = context.comparison
    snapshot = comparison.head if finding.path in comparison.head else comparison.base
    if not finding.line or finding.path not in snapshot:
        return finding
    lines = lines_of(finding.path, snapshot.read(finding.path))
    hunks = [hunk for file in comparison.files if file.new_path == finding.path for hunk in file.hunks]
    shown = [
        n
        for n in (finding.line - 1, finding.line)
        if 0 < n <= len(lines) and (n == finding.line or lines[n - 1].strip())
    ]
    source = (SourceLine(n, lines[n - 1], any(n - 1 in hunk.new for hunk in hunks)) for n in shown)
    return replace(finding, source=tuple(source))


def _rewritten[T](value: T, rewrite: Callable[[str], str]) -> T:
    """With every text in it rewritten, however deep."""
    found: Any = value
    if type(value) is str:
        found = rewrite(value)
    elif isinstance(value, tuple):
        found = tuple(_rewritten(item, rewrite) for item in cast("tuple[object, ...]", value))
    elif is_dataclass(value) and not isinstance(value, type):
        names = (each.name for each in fields(value) if each.name not in ("code", "name", "kind", "status"))
        found = replace(value, **{name: _rewritten(getattr(value, name), rewrite) for name in names})
    return found
