"""The report as GitHub-flavoured Markdown. Whatever it quotes stays text: no markup, link or mention."""

import re
from itertools import groupby

from verifier.report.model import Finding, Proof, Report, Severity
from verifier.report.phrases import checked, grounds, place
from verifier.report.printable import printable

_HEADINGS = {Severity.FAILURE: "Failures", Severity.OPEN: "Open", Severity.NOTE: "Notes"}
_TESTS_SHOWN = 3
_LONGEST_PROSE = 2000
_FRAME = 300  # bytes kept for the headings and the count of what is left out

_PIECE = re.compile(r"`([^`]+)`|([^\s`]+?(?=[.,;:?]*(?:[\s`]|$))|[^\s`]+|`|\s)")
_PLAIN = re.compile(r"(?!.*(?:www\.|gh-\d))(?:[^\W_]|[ .,;'\"()/%?-])*:?", re.IGNORECASE)


def render(report: Report, limit: int | None = None) -> str:
    """With `limit`, at most that many bytes: later findings shrink to a line each, and then to a count."""
    opening = f"## verify-diff: {report.verdict}\n\n{text(report.reason)}\n"
    closing = " ".join(f"{lead}: {text(words)}" for lead, words in checked(report)) + "\n"
    entries = [(_HEADINGS[f.severity], _headline(f), _body(f)) for f in report.findings]
    entries += [
        ("Public names changed", f"- {_place(proof)}{text(proof.message)}\n", "")
        for proof in report.proofs
        if proof.public
    ]
    shown = entries if limit is None else _fitted(entries, limit - _size(opening + closing) - _FRAME)
    parts = [opening]
    for heading, group in groupby(shown, key=lambda entry: entry[0]):
        parts.append(f"### {heading}\n")
        parts += [headline + body for _, headline, body in group]
    if left_out := len(entries) - len(shown):
        parts.append(f"{left_out} more did not fit here. The JSON report has them all.\n")
    return "\n".join([*parts, closing])


def text(prose: str) -> str:
    """One line that shows `prose` as it is.

    Escaping does not stop GitHub from making mentions and links, so unusual words become code.
    """
    pieces = [
        (bool(quoted) or not _PLAIN.fullmatch(word), quoted or word)
        for quoted, word in _PIECE.findall(printable(" ".join(prose.split()))[:_LONGEST_PROSE])
    ]
    line = "".join(
        (code if is_code else str)("".join(piece for _, piece in run))
        for is_code, run in groupby(pieces, key=lambda piece: piece[0])
    )
    return re.sub(r"^(\d*)(-|(?<=\d)[.)])", r"\1\\\2", line)  # or it would start a list


def code(content: str) -> str:
    content = printable(content)
    ticks = _ticks(content, 1)
    padding = " " if "`" in content else ""
    return f"{ticks}{padding}{content}{padding}{ticks}"


def block(content: str, language: str = "text") -> str:
    ticks = _ticks(content, 3)
    return "\n".join([ticks + language, *map(printable, content.splitlines()), ticks])


def _ticks(content: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", content))])


def _size(content: str) -> int:
    return len(content.encode())


def _fitted(entries: list[tuple[str, str, str]], room: int) -> list[tuple[str, str, str]]:
    listed: list[tuple[str, str, str]] = []
    for entry in entries:
        room -= _size(entry[1]) + 1
        if room < 0:
            break
        listed.append(entry)
    fitted: list[tuple[str, str, str]] = []
    for heading, headline, body in listed:
        room -= _size(body)
        fitted.append((heading, headline, body if room >= 0 else ""))
    return fitted


def _place(item: Finding | Proof) -> str:
    return f"{code(place(item))}: " if item.path else ""


def _headline(finding: Finding) -> str:
    return f"- **{finding.code}** {_place(finding)}{text(finding.message)}\n"


def _body(finding: Finding) -> str:
    excerpt = "\n".join(f"{'+' if s.changed else ' '} {s.number:>4}  {s.text}" for s in finding.source)
    paragraphs = [
        excerpt and block(excerpt, "diff"),
        text(grounds(finding)),
        finding.detail and block(finding.detail),
        finding.hint and f"Do: {text(finding.hint)}",
        "Tests: " + ", ".join(map(code, finding.tests[:_TESTS_SHOWN])) if finding.tests else "",
    ]
    return "".join("\n  " + paragraph.replace("\n", "\n  ") + "\n" for paragraph in paragraphs if paragraph)
