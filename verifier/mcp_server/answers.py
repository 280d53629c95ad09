"""What an agent is told: a short verdict, and detail a piece at a time."""

from collections.abc import Iterable

from pydantic import BaseModel

from verifier.mcp_server.roots import Target
from verifier.report.explanations import page
from verifier.report.model import Finding, Outcome, Report, Severity, Verdict
from verifier.report.phrases import place
from verifier.report.printable import printable

_BRIEF_ROOM = 1100  # characters of findings in a verdict, which keeps it under about 600 tokens
_PAGE_ROOM = 6000
_SENTENCE = 300
_DETAIL = 4000
_TESTS = 10

_NEXT = {
    Verdict.SAFE: "Nothing is left to show for this change. Any further edit needs a new verdict.",
    Verdict.UNSAFE: "Fix what fails, without weakening tests or settings, and verify again.",
    Verdict.UNPROVEN: "Follow each hint and verify again. Tell the user of what no test can close.",
}
_NOTHING_JUDGED = (
    "Nothing in `root` differs from `base`, so no work was checked. If yours is in another worktree, pass"
    " `root`. If it is committed, tell the user that it is not verified: that takes a server with --base."
)


class Brief(BaseModel):
    number: int
    code: str
    severity: Severity
    path: str
    line: int
    message: str
    seen: str
    hint: str


class Answer(BaseModel):
    verdict: Verdict
    reason: str
    findings: list[Brief]
    more_findings: int
    next: str
    root: str
    base: str | None
    changed_files: int
    run: int


class Full(Brief):
    function: str
    source: str
    why: str
    detail: str
    tests: list[str]
    meaning: str


class Listing(BaseModel):
    gates: dict[str, Outcome]
    public_names_changed: list[str]
    findings: list[Brief]
    more_findings: int


class Detail(BaseModel):
    finding: Full | None = None
    listing: Listing | None = None


def answer(report: Report, target: Target, run: int) -> Answer:
    """Shows only findings that decide the verdict, and of those that say the same of one line, the first."""
    deciding = Severity.FAILURE if report.verdict is Verdict.UNSAFE else Severity.OPEN
    distinct: dict[tuple[str, str, int, str], Brief] = {}
    for brief in _briefs(report):
        if brief.severity is deciding:
            distinct.setdefault((brief.code, brief.path, brief.line, brief.hint), brief)
    shown = _within(_BRIEF_ROOM, distinct.values())
    return Answer(
        verdict=report.verdict,
        reason=_clipped(report.reason),
        findings=shown,
        more_findings=len(report.findings) - len(shown),
        next=_next(report),
        root=printable(str(target.folder)),
        base=target.base and target.base[:12],
        changed_files=len(report.files),
        run=run,
    )


def _next(report: Report) -> str:
    if not report.files:
        return _NOTHING_JUDGED
    has_more = report.findings or any(proof.public for proof in report.proofs)
    return _NEXT[report.verdict] + (" verification_detail has more." if has_more else "")


def listing(report: Report, start: int) -> Listing:
    remaining = _briefs(report)[start - 1 :]
    shown = _within(_PAGE_ROOM, remaining)
    return Listing(
        gates={gate.name: gate.outcome for gate in report.gates},
        public_names_changed=[_clipped(f"{place(p)}: {p.message}") for p in report.proofs if p.public],
        findings=shown,
        more_findings=len(remaining) - len(shown),
    )


def full(finding: Finding, number: int) -> Full:
    source = "\n".join(f"{line.number} {'+' if line.changed else '|'} {line.text}" for line in finding.source)
    return Full(
        **_brief(finding, number, _DETAIL).model_dump(),
        function=finding.function,
        source=_clipped(source, _DETAIL),
        why=_clipped(finding.why, _DETAIL),
        detail=_clipped(finding.detail, _DETAIL),
        tests=[_clipped(test) for test in finding.tests[:_TESTS]],
        meaning=page(finding.code),
    )


def _briefs(report: Report) -> list[Brief]:
    return [_brief(finding, number, _SENTENCE) for number, finding in enumerate(report.findings, 1)]


def _brief(finding: Finding, number: int, limit: int) -> Brief:
    return Brief(
        number=number,
        code=finding.code,
        severity=finding.severity,
        path=_clipped(finding.path, limit),
        line=finding.line,
        message=_clipped(finding.message, limit),
        seen=_clipped(finding.label or finding.detail.strip().partition("\n")[0], limit),
        hint=_clipped(finding.hint, limit),
    )


def _within(room: int, briefs: Iterable[Brief]) -> list[Brief]:
    """The first, and as many more as fit."""
    shown: list[Brief] = []
    for brief in briefs:
        room -= len(brief.model_dump_json())
        if shown and room < 0:
            break
        shown.append(brief)
    return shown


def _clipped(text: str, limit: int = _SENTENCE) -> str:
    shown = printable(text, keep="\n")
    return shown if len(shown) <= limit else shown[: limit - 3] + "..."
