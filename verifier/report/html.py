"""One self-contained page: the diff, each changed line marked by its evidence, and the findings in place."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from verifier.report.markup import Markup, page, prose, tag
from verifier.report.model import DiffLine, Evidence, FileReport, Finding, Report
from verifier.report.phrases import checked, place

_MEANINGS = {
    Evidence.FAILED: "fails a gate",
    Evidence.OPEN: "lacks evidence",
    Evidence.NOTICED: "tests ran it and caught faults planted in it",
    Evidence.EXECUTED: "needs only to run, and a passing test ran it",
    Evidence.FREE: "needs no test",
    Evidence.UNCHECKED: "the run ended before it was judged",
}
_SIGNS = {"context": "", "added": "+", "removed": "-"}

_Numbered = tuple[int, Finding]  # the number is the finding's anchor


def render(report: Report) -> str:
    findings = list(enumerate(report.findings, 1))
    changed = {file.path for file in report.files}
    elsewhere = [_card(number, f, excerpt=True) for number, f in findings if f.path not in changed]
    proofs = [tag("li", tag("code", place(proof)), " ", prose(proof.message)) for proof in report.proofs]
    body = tag(
        "main",
        tag("h1", tag(f"span.verdict.{report.verdict.lower()}", report.verdict), " ", prose(report.reason)),
        *(tag("p.quiet", f"{heading}: {sentence}") for heading, sentence in checked(report)),
        *_section("Findings", [tag("ol", *map(_index_entry, findings))] if findings else []),
        *_section("Outside the diff", elsewhere),
        *_section("The change", [_legend(report), *(_file(f, findings) for f in report.files)]),
        *_section("Needs no test", [tag("ul", *proofs)] if proofs else []),
    )
    return page(f"{report.verdict}: {Path(report.root).name} - verify-diff", body)


def _section(title: str, content: list[Markup]) -> list[Markup]:
    return [tag("h2", title), *content] if content else []


def _index_entry(numbered: _Numbered) -> Markup:
    number, finding = numbered
    link = tag(f"a.code.{finding.severity}", finding.code, href=f"#finding-{number}")
    return tag("li", link, " ", prose(finding.message), " ", tag("code.quiet", place(finding)))


def _badge(evidence: Evidence | None) -> str:
    return tag(f"span.badge.{evidence}", evidence, title=_MEANINGS[evidence]) if evidence else ""


def _legend(report: Report) -> Markup:
    counts = Counter(line.evidence for file in report.files for hunk in file.hunks for line in hunk)
    items = (tag("li", _badge(e), f" {words} ({counts[e]})") for e, words in _MEANINGS.items() if counts[e])
    return tag("ul.legend", *items)


def _file(file: FileReport, findings: Iterable[_Numbered]) -> Markup:
    by_line: dict[int, list[_Numbered]] = {}
    for number, finding in findings:
        if finding.path == file.path:
            by_line.setdefault(finding.line, []).append((number, finding))
    hunks = [tag("tbody", *_rows(file, hunk, by_line)) for hunk in file.hunks]
    unplaced = [_card(number, f, excerpt=True) for group in by_line.values() for number, f in group]
    status = f"renamed from {file.old_path}" if file.status == "renamed" else file.status
    heading = tag("summary", tag("code", file.path), tag("span.quiet", status, ", binary" * file.binary))
    return tag("details", heading, *unplaced, tag("table", *hunks), open="open")


def _rows(file: FileReport, hunk: Iterable[DiffLine], by_line: dict[int, list[_Numbered]]) -> Iterator[str]:
    """The hunk's lines, each followed by the findings that it takes out of `by_line`."""
    for line in hunk:
        number = line.old_number if file.status == "deleted" else line.new_number
        here = by_line.pop(number, []) if number else []
        yield tag(
            f"tr.{line.kind}",
            tag("td.number", str(line.old_number or "")),
            tag("td.number", str(line.new_number or "")),
            tag("td.evidence", _badge(line.evidence)),
            tag("td.sign", _SIGNS[line.kind]),
            tag("td.source", *_marked(line.text, [finding for _, finding in here])),
        )
        if here:
            yield tag("tr", tag("td", *(_card(*entry, excerpt=False) for entry in here), colspan="5"))


def _marked(text: str, findings: Iterable[Finding]) -> tuple[str, ...]:
    for finding in findings:
        if finding.columns:
            start, end = finding.columns
            return text[:start], tag(f"mark.{finding.severity}", text[start:end]), text[end:]
    return (text,)


def _card(number: int, finding: Finding, *, excerpt: bool) -> Markup:
    source = "\n".join(f"{line.number:4}  {line.text}" for line in finding.source) if excerpt else ""
    code, pre = partial(tag, "code"), partial(tag, "pre")
    parts = (
        ("Where", code, place(finding) if excerpt else ""),
        ("Source", pre, source),
        ("Here", prose, finding.label),
        ("Why", prose, finding.why),
        ("Detail", pre, finding.detail.strip("\n")),
        ("Do", prose, finding.hint),
        ("Tests", code, "\n".join(finding.tests)),
    )
    terms = (tag("div", tag("dt", term), tag("dd", style(text))) for term, style, text in parts if text)
    return tag(
        f"article.{finding.severity}",
        tag("h3", tag("span.code", finding.code), " ", prose(finding.message)),
        tag("dl", *terms),
        id=f"finding-{number}",
    )
