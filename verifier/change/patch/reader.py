"""Finds the patches in a text, and refuses any edit that lies outside them."""

import re

from verifier.change.patch.binary import BINARY_HEADER, read_binary
from verifier.change.patch.cursor import Cursor
from verifier.change.patch.headers import GIT_HEADER, read_header
from verifier.change.patch.hunks import BULLET_OR_RULE, read_hunk
from verifier.change.patch.model import ADDED, REMOVED, FilePatch, Line, Series
from verifier.change.patch.refusals import USE_GIT_DIFF, USE_REVISIONS, cut_off, refusal, shown
from verifier.errors import VerifyError

_MAIL = re.compile(rb"From [0-9a-f]{40,64} .*|Subject: .*\[.*PATCH.*")
_LOG_ENTRY = re.compile(rb"commit [0-9a-f]{7,64}(?: \(.*\))?")
_ONE_LINE_LOG_ENTRY = re.compile(rb"[0-9a-f]{7,64} .*")
_FENCE = re.compile(rb"([ \t]*+(?:(?:[-*]|\d+\.) +)?)(`{3,}+|~{3,}+) *+([^`]*)")
_ELLIPSIS = re.compile(rb"\.\.\.|\xe2\x80\xa6")
_UNUSABLE = (
    (rb"Binary files? .* (?:differ|has changed)$", "a binary file's content is left out", USE_GIT_DIFF),
    (rb"(?:Files|Symbolic links) .* differ$|Only in \S.*: ", "a file's content is left out", USE_GIT_DIFF),
    (
        rb"diff --(?:cc|combined) |@@@",
        "this is the combined diff of a merge",
        "Compare the merge with one parent: `git diff MERGE^ MERGE`.",
    ),
    (rb"Submodule \S+ (?:[0-9a-f]+\.\.|contains )", "a submodule's files are left out", USE_REVISIONS),
    (
        rb"\*{15}$|\*\*\* (?:Begin Patch|\w+ File: )|\d+(?:,\d+)?[acd]\d+(?:,\d+)?$|<{7} SEARCH",
        "this edit is not a unified diff",
        USE_GIT_DIFF,
    ),
)
_ANY_UNUSABLE = re.compile(b"|".join(b"(%b)" % pattern for pattern, _, _ in _UNUSABLE))


def read_series(lines: list[Line]) -> Series:
    series = Series()
    _Reader(Cursor(lines), series).read()
    series.commits = [commit for commit in series.commits if commit]
    if not series.commits:
        remedy = "Pass a unified diff: `---` and `+++` lines that name a file, then its `@@` hunks."
        raise VerifyError("There is no patch in the input.", remedy)
    return series


class _Reader:
    def __init__(
        self, cursor: Cursor, series: Series, *, nested: bool = False, is_diff: bool = False
    ) -> None:
        self._cursor = cursor
        self._series = series
        self._nested = nested
        self._expects_edits = is_diff  # so a line that starts with + or - is no prose
        self._in_message = False
        self._in_mail = False
        self._file: FilePatch | None = None  # the one that a hunk here would belong to

    def read(self) -> None:
        cursor = self._cursor
        while cursor:
            if cursor.peek().startswith(GIT_HEADER) or cursor.at_names():
                self._read_file_header()
            elif self._file and cursor.peek().startswith(b"@@") and not cursor.peek().startswith(b"@@@"):
                hunk = read_hunk(cursor, from_git=self._file.from_git, in_mail=self._in_mail)
                self._file.hunks.append(hunk)
            elif not cursor.peek().strip():
                cursor.take()
            elif not cursor.take_if(_ELLIPSIS):
                self._file = None
                if not (self._read_commit_start() or self._read_block()):
                    self._skip_prose()

    def _read_file_header(self) -> None:
        self._file = read_header(self._cursor)
        self._series.commits[-1].append(self._file)
        self._in_message, self._expects_edits = False, True
        if self._cursor.take_if(BINARY_HEADER):
            self._file.binary = read_binary(self._cursor, self._file.line)
            self._file = None

    def _read_commit_start(self) -> bool:
        text = self._cursor.peek()
        one_line = _ONE_LINE_LOG_ENTRY.fullmatch(text) and self._cursor.peek(1).startswith(GIT_HEADER)
        in_log = bool(one_line or _LOG_ENTRY.fullmatch(text))
        if self._in_message or not (in_log or _MAIL.fullmatch(text)):
            return False
        self._cursor.take()
        self._series.commits.append([])
        self._series.from_log |= in_log
        self._in_message, self._in_mail, self._expects_edits = True, not in_log, False
        return True

    def _read_block(self) -> bool:
        """Reads a fenced or indented code block, if one starts here."""
        if self._nested or self._in_message:
            return False
        cursor, text = self._cursor, self._cursor.peek()
        indent = text[: len(text) - len(text.lstrip())]
        if fence := _FENCE.fullmatch(text):
            block = _take_fenced(cursor, len(fence[1]), fence[2])
        elif indent and (text.startswith(indent + GIT_HEADER) or cursor.at_names(indent=indent)):
            block = _take_indented(cursor, indent)
        else:
            return False
        is_diff = fence is not None and fence[3].strip().lower() in (b"diff", b"patch", b"udiff")
        reader = _Reader(block, self._series, nested=True, is_diff=is_diff)
        reader.read()
        if fence and not block.fenced and reader._expects_edits and block.lines:
            raise cut_off(block.lines[-1].number, "the code fence is never closed")
        self._expects_edits = False
        return True

    def _skip_prose(self) -> None:
        line = self._cursor.take()
        if unusable := _ANY_UNUSABLE.match(line.text):
            _, cause, remedy = _UNUSABLE[(unusable.lastindex or 1) - 1]
            raise refusal(line.number, f"{cause}: {shown(line.text)}.", remedy)
        if line.text in (b"-- ", b"--"):  # a mail's signature follows
            self._expects_edits = False
        elif self._is_stray_edit(line.text):
            cause = f"{shown(line.text)} looks like part of a change, but belongs to no file's hunk."
            remedy = "Put `---` and `+++` lines above each file's hunks, and a space before unchanged lines."
            raise refusal(line.number, cause, remedy)
        elif line.raw == line.text and (GIT_HEADER.startswith(line.text) or line.text == b"@"):
            raise cut_off(line.number, "the input ends in the middle of a header")

    def _is_stray_edit(self, text: bytes) -> bool:
        if self._in_message:
            return False
        is_prose = not self._nested and BULLET_OR_RULE.fullmatch(text)
        is_edit = self._expects_edits and text.startswith((ADDED, REMOVED)) and not is_prose
        return is_edit or text.lstrip(b"> \t").startswith((b"@@ -", GIT_HEADER)) or text.rstrip() == b"@@"


def _take_fenced(cursor: Cursor, indent: int, fence: bytes) -> Cursor:
    # A fence that is indented further is an unchanged line of a Markdown file.
    closing = re.compile(rb"[ \t]{0,%d}%b%b*\s*" % (indent, fence, fence[:1]))
    cursor.take()
    lines: list[Line] = []
    while cursor and not closing.fullmatch(cursor.peek()):
        lines.append(cursor.take())
    # Markdown lets a block's text stand to the left of its fence; a hunk's header shows where it stands.
    headers = (line.raw for line in lines if line.raw.lstrip().startswith((b"@@", b"--- ", GIT_HEADER)))
    margin = next((len(raw) - len(raw.lstrip()) for raw in headers), indent)
    return Cursor([_dedented(line, margin) for line in lines], fenced=bool(cursor and cursor.take()))


def _take_indented(cursor: Cursor, indent: bytes) -> Cursor:
    lines: list[Line] = []
    while cursor and (cursor.peek().startswith(indent) or not cursor.peek().strip()):
        lines.append(_dedented(cursor.take(), len(indent)))
    return Cursor(lines)


def _dedented(line: Line, width: int) -> Line:
    return Line(line.number, line.raw[:width].lstrip(b" \t") + line.raw[width:])
