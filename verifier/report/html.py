"""One self-contained page: the diff, each changed line marked by its evidence, and the findings in place."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from verifier.report.model import DiffLine, Evidence, FileReport, Finding, Report
from verifier.report.phrases import checked, place
from verifier.report.printable import printable

_STYLE = Path(__file__).with_name("page.css")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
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


class _Markup(str):
    """Text that is already HTML. Any other string is escaped on its way into an element."""


def _tag(name: str, *children: str, **attributes: str) -> _Markup:
    """`name` may carry classes, as in `td.number`."""
    element, *classes = name.split(".")
    attributes = {"class": " ".join(classes), **attributes}
    shown = "".join(f' {key}="{html.escape(printable(value))}"' for key, value in attributes.items() if value)
    inner = "".join(c if isinstance(c, _Markup) else html.escape(printable(c, keep="\n")) for c in children)
    return _Markup(f"<{element}{shown}>{inner}</{element}>")


def _prose(text: str) -> _Markup:
    """With what stands between backticks set as code."""
    parts = re.split(r"`([^`]+)`", text)
    return _tag("span", *(_tag("code", part) if index % 2 else part for index, part in enumerate(parts)))


def render(report: Report) -> str:
    findings = list(enumerate(report.findings, 1))
    changed = {file.path for file in report.files}
    elsewhere = [_card(number, f, excerpt=True) for number, f in findings if f.path not in changed]
    proofs = [_tag("li", _tag("code", place(proof)), " ", _prose(proof.message)) for proof in report.proofs]
    body = _tag(
        "main",
        _tag(
            "h1", _tag(f"span.verdict.{report.verdict.lower()}", report.verdict), " ", _prose(report.reason)
        ),
        *(_tag("p.quiet", f"{heading}: {sentence}") for heading, sentence in checked(report)),
        *_section("Findings", [_tag("ol", *map(_index_entry, findings))] if findings else []),
        *_section("Outside the diff", elsewhere),
        *_section("The change", [_legend(report), *(_file(f, findings) for f in report.files)]),
        *_section("Needs no test", [_tag("ul", *proofs)] if proofs else []),
    )
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
{_tag("title", f"{report.verdict}: {Path(report.root).name} - verify-diff")}
<style>
{_STYLE.read_text("utf-8")}</style>
</head>
<body>{body}</body>
</html>
"""


def _section(title: str, content: list[_Markup]) -> list[_Markup]:
    return [_tag("h2", title), *content] if content else []


def _index_entry(numbered: _Numbered) -> _Markup:
    number, finding = numbered
    link = _tag(f"a.code.{finding.severity}", finding.code, href=f"#finding-{number}")
    return _tag("li", link, " ", _prose(finding.message), " ", _tag("code.quiet", place(finding)))


def _badge(evidence: Evidence | None) -> str:
    return _tag(f"span.badge.{evidence}", evidence, title=_MEANINGS[evidence]) if evidence else ""


def _legend(report: Report) -> _Markup:
    counts = Counter(line.evidence for file in report.files for hunk in file.hunks for line in hunk)
    items = (_tag("li", _badge(e), f" {words} ({counts[e]})") for e, words in _MEANINGS.items() if counts[e])
    return _tag("ul.legend", *items)


def _file(file: FileReport, findings: Iterable[_Numbered]) -> _Markup:
    by_line: dict[int, list[_Numbered]] = {}
    for number, finding in findings:
        if finding.path == file.path:
            by_line.setdefault(finding.line, []).append((number, finding))
    hunks = [_tag("tbody", *_rows(file, hunk, by_line)) for hunk in file.hunks]
    unplaced = [_card(number, f, excerpt=True) for group in by_line.values() for number, f in group]
    status = f"renamed from {file.old_path}" if file.status == "renamed" else file.status
    heading = _tag("summary", _tag("code", file.path), _tag("span.quiet", status, ", binary" * file.binary))
    return _tag("details", heading, *unplaced, _tag("table", *hunks), open="open")


def _rows(file: FileReport, hunk: Iterable[DiffLine], by_line: dict[int, list[_Numbered]]) -> Iterator[str]:
    """The hunk's lines, each followed by the findings that it takes out of `by_line`."""
    for line in hunk:
        number = line.old_number if file.status == "deleted" else line.new_number
        here = by_line.pop(number, []) if number else []
        yield _tag(
            f"tr.{line.kind}",
            _tag("td.number", str(line.old_number or "")),
            _tag("td.number", str(line.new_number or "")),
            _tag("td.evidence", _badge(line.evidence)),
            _tag("td.sign", _SIGNS[line.kind]),
            _tag("td.source", *_marked(line.text, [finding for _, finding in here])),
        )
        if here:
            yield _tag("tr", _tag("td", *(_card(*entry, excerpt=False) for entry in here), colspan="5"))


def _marked(text: str, findings: Iterable[Finding]) -> tuple[str, ...]:
    for finding in findings:
        if finding.columns:
            start, end = finding.columns
            return text[:start], _tag(f"mark.{finding.severity}", text[start:end]), text[end:]
    return (text,)


def _card(number: int, finding: Finding, *, excerpt: bool) -> _Markup:
    source = "\n".join(f"{line.number:4}  {line.text}" for line in finding.source) if excerpt else ""
    code, pre = partial(_tag, "code"), partial(_tag, "pre")
    parts = (
        ("Where", code, place(finding) if excerpt else ""),
        ("Source", pre, source),
        ("Here", _prose, finding.label),
        ("Why", _prose, finding.why),
        ("Detail", pre, finding.detail.strip("\n")),
        ("Do", _prose, finding.hint),
        ("Tests", code, "\n".join(finding.tests)),
    )
    terms = (_tag("div", _tag("dt", term), _tag("dd", style(text))) for term, style, text in parts if text)
    return _tag(
        f"article.{finding.severity}",
        _tag("h3", _tag("span.code", finding.code), " ", _prose(finding.message)),
        _tag("dl", *terms),
        id=f"finding-{number}",
    )
