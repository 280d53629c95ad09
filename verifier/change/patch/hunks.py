"""Reads one hunk. Its lines say where it ends; its counts only settle what the lines leave open."""

import re

from verifier.change.patch.cursor import Cursor
from verifier.change.patch.model import ADDED, CONTEXT, REMOVED, Hunk, HunkLine, Line, Span
from verifier.change.patch.refusals import cut_off

_HEADER = re.compile(rb"@@ *-(\d{1,9})(?:,(\d{1,9}))? +\+(\d{1,9})(?:,(\d{1,9}))? *(?:@@|$)")
_GIT_VERSION = re.compile(rb"\d+\.\d+\S*(?: \(.*\))?")
_NEXT_PART = re.compile(rb"@@|diff |Index: |commit [0-9a-f]{7}|From [0-9a-f]{40}")
_NO_NEWLINE = b"\\"
_LIST_CONTINUATION = re.compile(rb"(?: +\S.*)?")

BULLET_OR_RULE = re.compile(rb"- \S.*|---+ *")


def read_hunk(cursor: Cursor, *, from_git: bool, in_mail: bool) -> Hunk:
    header = cursor.take()
    old_span, new_span = _spans(header.text)
    sizes = (old_span.size, new_span.size) if old_span and new_span else None
    body, counted = _take_body(cursor, sizes, from_git=from_git, in_mail=in_mail)
    while len(body) > (counted or 0) and not body[-1].text:
        body.pop()
    surplus = body[counted:] if counted else []
    if not any(line.raw.startswith((ADDED, REMOVED, _NO_NEWLINE)) for line in surplus):
        body, surplus = body[: counted or None], []
    lines = _hunk_lines(body, crlf_added=header.raw.endswith(b"\r\n"))
    if all(line.sign == CONTEXT for line in lines):
        raise cut_off(header.number, "this hunk neither adds nor removes a line")
    closed = _NEXT_PART.match(cursor.peek()) or cursor.at_names() or _at_signature(cursor)
    return Hunk(
        header.number,
        lines,
        old_span,
        new_span,
        open_ended=not closed and (bool(cursor) or not cursor.fenced),
        ends_mid_line=not body[-1].raw.endswith(b"\n"),
        possible_prose=len(surplus) if not cursor.fenced and _is_list(surplus) else 0,
    )


def _spans(header: bytes) -> tuple[Span, Span] | tuple[None, None]:
    if match := _HEADER.match(header):
        return _span(match[1], match[2]), _span(match[3], match[4])
    return None, None


def _span(start: bytes, size: bytes | None) -> Span:
    count = int(size or 1)
    # An empty side names the line before it.
    return Span(max(0, int(start) - 1) if count else int(start), count)


def _take_body(
    cursor: Cursor, sizes: tuple[int, int] | None, *, from_git: bool, in_mail: bool
) -> tuple[list[Line], int | None]:
    """Every line that can belong to the hunk, and after how many of them the counts were met exactly."""
    body: list[Line] = []
    counted = None
    old = new = 0
    while cursor and (sign := cursor.peek()[:1]) in (b"", CONTEXT, ADDED, REMOVED, _NO_NEWLINE):
        if sign == REMOVED:
            owed = sizes is not None and old < sizes[0]
            # Removing `-- x` and adding `++ y` looks just like the next file's names.
            completes_hunk = from_git and sizes == (old + 1, new + 1)
            if cursor.at_names() and not completes_hunk and (not owed or cursor.peek(2).startswith(b"@@")):
                break
            if _at_signature(cursor) or (in_mail and counted and cursor.peek() in (b"-- ", b"--")):
                break
        body.append(cursor.take())
        old += sign not in (ADDED, _NO_NEWLINE)
        new += sign not in (REMOVED, _NO_NEWLINE)
        if (old, new) == sizes:
            counted = len(body)
    return body, counted


def _at_signature(cursor: Cursor) -> bool:
    return cursor.peek() in (b"-- ", b"--") and bool(_GIT_VERSION.fullmatch(cursor.peek(1)))


def _is_list(lines: list[Line]) -> bool:
    """Whether these lines read as a blank line and then a bulleted list."""
    patterns = (BULLET_OR_RULE, _LIST_CONTINUATION)
    fits = all(any(pattern.fullmatch(line.text) for pattern in patterns) for line in lines)
    return bool(lines) and not lines[0].text and fits


def _hunk_lines(body: list[Line], *, crlf_added: bool) -> tuple[HunkLine, ...]:
    lines: list[HunkLine] = []
    for number, raw in body:
        text = raw.removesuffix(b"\n")
        if crlf_added:
            text = text.removesuffix(b"\r")
        if text in (b"", b"\r"):
            lines.append(HunkLine(number, CONTEXT, text + b"\n"))
        elif not text.startswith(_NO_NEWLINE):
            lines.append(HunkLine(number, text[:1], text[1:] + b"\n"))
        elif lines:
            lines[-1] = lines[-1]._replace(content=lines[-1].content.removesuffix(b"\n"))
    return tuple(lines)
