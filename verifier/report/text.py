"""The report for a terminal or a log: the verdict, then each gap with its place, reason and remedy."""

import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from verifier.report.model import Finding, Proof, Report, Severity, Verdict
from verifier.report.phrases import checked, place
from verifier.report.printable import printable

_BOLD, _DIM, _RED, _GREEN, _YELLOW, _CYAN = "1", "2", "1;31", "1;32", "1;33", "36"
_VERDICT_STYLES = {Verdict.SAFE: _GREEN, Verdict.UNSAFE: _RED, Verdict.UNPROVEN: _YELLOW}
_SEVERITY_STYLES = {Severity.FAILURE: _RED, Severity.OPEN: _YELLOW, Severity.NOTE: _CYAN}

_IN_FULL = 10  # findings
_IN_FULL_A_CODE = 4
_BRIEF_LINES = 30
_ASIDE_LINES = 6  # of proofs, and of notes
_DETAIL_LINES = 24
_TESTS = 3


def render(report: Report, *, colour: bool = False, width: int | None = None) -> str:
    return "\n\n".join(filter(None, map("\n".join, _Page(colour, width).blocks(report)))) + "\n"


def _choose_full(findings: Sequence[Finding]) -> tuple[list[Finding], list[Finding]]:
    """Those to show in full and the rest, so that one frequent code does not crowd out the others."""
    if len(findings) <= _IN_FULL:
        return list(findings), []
    full: list[Finding] = []
    rest: list[Finding] = []
    seen: Counter[str] = Counter()
    for finding in findings:
        seen[finding.code] += 1
        (full if len(full) < _IN_FULL and seen[finding.code] <= _IN_FULL_A_CODE else rest).append(finding)
    return full, rest


def _cells(text: str) -> int:
    shown = (char for char in printable(text) if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in shown)


def _capped(lines: list[str], limit: int) -> list[str]:
    if len(lines) <= limit:
        return lines
    return [*lines[: limit - 1], f"  ... and {len(lines) - limit + 1} more; --json and --html have them all."]


@dataclass(frozen=True)
class _Page:
    colour: bool
    width: int | None

    def blocks(self, report: Report) -> Iterator[list[str]]:
        failures, opened, notes = ([f for f in report.findings if f.severity is each] for each in Severity)
        gaps = failures or opened
        full, rest = _choose_full(gaps)
        yield self._prose(f"{report.verdict}  ", report.reason, _VERDICT_STYLES[report.verdict])
        yield from (list(self._finding(finding)) for finding in full)
        yield self._list("Also:", [self._brief(finding) for finding in rest], _BRIEF_LINES)
        if failures:  # apart, because without colour nothing else tells the two kinds
            yield self._list("Also open:", [self._brief(finding) for finding in opened], _ASIDE_LINES)
        yield self._proofs(report.proofs)
        yield self._list("Notes:", [self._brief(note) for note in notes], _ASIDE_LINES)
        footer = [line for lead, words in checked(report) for line in self._prose(f"{lead}: ", words, _DIM)]
        yield footer + (self._prose("More: ", f"verify-diff explain {gaps[0].code}", _DIM) if gaps else [])

    def _paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour and text.strip() else text

    def _prose(self, lead: str, text: str, style: str = _BOLD) -> list[str]:
        """`text` after `lead`, its further lines aligned under the first."""
        lines = printable(text, keep="\n").split("\n")
        if self.width:
            room = max(self.width - len(lead), 30)
            wrapper = textwrap.TextWrapper(room, break_long_words=False, break_on_hyphens=False)
            lines = [part for line in lines for part in wrapper.wrap(line) or [""]]
        return [self._paint(lead, style) + lines[0], *(" " * len(lead) + line for line in lines[1:])]

    def _finding(self, finding: Finding) -> Iterator[str]:
        yield from self._prose(f"{finding.code}: ", finding.message, _SEVERITY_STYLES[finding.severity])
        if finding.path:
            yield f"  {self._paint('-->', _CYAN)} {printable(place(finding))}"
        yield from self._excerpt(finding)
        if finding.why:
            yield from self._prose("  why: ", finding.why)
        detail = [f"       {printable(line)}".rstrip() for line in finding.detail.strip("\n").splitlines()]
        yield from _capped(detail, _DETAIL_LINES)
        if finding.hint:
            yield from self._prose("   do: ", finding.hint)
        yield from self._tests(finding)

    def _excerpt(self, finding: Finding) -> Iterator[str]:
        digits = max([5, *(len(str(line.number)) + 2 for line in finding.source)])
        for line in finding.source:
            sign = self._paint("+", _GREEN) if line.changed else self._paint("|", _DIM)
            yield f"{self._paint(f'{line.number:{digits}}', _DIM)} {sign} {printable(line.text)}".rstrip()
            if line.number == finding.line and (finding.columns or finding.label):
                yield f"{'':{digits}} {self._paint('|', _DIM)} {self._carets(finding, line.text)}"

    def _carets(self, finding: Finding, text: str) -> str:
        start, end = finding.columns or (len(text) - len(text.lstrip()), len(text))
        marks = f"{'^' * max(_cells(text[start:end]), 1)} {printable(finding.label)}".rstrip()
        return " " * _cells(text[:start]) + self._paint(marks, _SEVERITY_STYLES[finding.severity])

    def _tests(self, finding: Finding) -> Iterator[str]:
        said = finding.message + finding.why + finding.hint
        if tests := [test for test in finding.tests if test not in said]:
            more = f" and {len(tests) - _TESTS} more" if len(tests) > _TESTS else ""
            yield from self._prose("  see: ", ", ".join(tests[:_TESTS]) + more)

    def _brief(self, finding: Finding) -> str:
        where = f"{printable(place(finding))}: " if finding.path else ""
        code = self._paint(finding.code, _SEVERITY_STYLES[finding.severity])
        return f"  {where}{code}: {printable(finding.message)}"

    def _proofs(self, proofs: Sequence[Proof]) -> list[str]:
        """Changes to public names are all listed, since outside callers must follow them."""
        lines = [(proof.public, printable(f"  {place(proof)}: {proof.message}")) for proof in proofs]
        public = [line for is_public, line in lines if is_public]
        private = [line for is_public, line in lines if not is_public]
        return [
            *self._list("Public names changed:", public, len(public)),
            *self._list("Needs no test:", private, _ASIDE_LINES),
        ]

    def _list(self, title: str, lines: list[str], limit: int) -> list[str]:
        return [self._paint(title, _BOLD), *_capped(lines, limit)] if lines else []
