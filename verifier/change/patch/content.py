"""Turns one file's old content into its new content."""

import codecs
import io
import tokenize
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from verifier.change.patch.binary import apply_binary
from verifier.change.patch.model import ADDED, CONTEXT, REMOVED, FilePatch, Hunk, has_id, without_line_end
from verifier.change.patch.placement import Placer
from verifier.change.patch.refusals import Budget, ambiguous, cut_off, refusal, stale
from verifier.errors import VerifyError


class _Edit(NamedTuple):
    start: int
    end: int
    lines: list[bytes]
    patch_line: int


def patched(patch: FilePatch, path: str, old: bytes, budget: Budget, *, is_text: bool) -> bytes:
    if patch.binary:
        if not patch.creates and patch.old_id and not has_id(old, patch.old_id):
            raise stale(patch.line, f"{path!r} is not the file that this binary hunk was made from")
        return apply_binary(patch.binary, old, budget)
    if not patch.hunks:
        return _without_hunks(patch, path, old)
    lines = io.BytesIO(old).readlines()
    budget.spend(len(lines), patch.line)
    as_stated = _as_stated(patch.hunks, lines)
    if as_stated is not None and has_id(as_stated, patch.new_id):
        return as_stated

    # A byte-order mark that the patch does not show stays where it is.
    shows_mark = any(line.startswith(codecs.BOM_UTF8) for hunk in patch.hunks for line in hunk.old[:1])
    mark = codecs.BOM_UTF8 if old.startswith(codecs.BOM_UTF8) and not shows_mark else b""
    lines[:1] = [first.removeprefix(mark) for first in lines[:1]]

    def fitted(hunks: Sequence[Hunk]) -> bytes:
        placer = Placer(path, lines, budget, written_by_git=has_id(old, patch.old_id))
        new = _joined(lines, [edit for hunk in hunks for edit in _edits(lines, *placer.place(hunk))])
        return mark + new.removeprefix(mark) if new else b""

    if not is_text:
        with suppress(VerifyError):
            return fitted(patch.hunks)
    return fitted(_transcoded(patch.hunks, path, old))


def _without_hunks(patch: FilePatch, path: str, old: bytes) -> bytes:
    if patch.deletes and not patch.promises_hunks:
        return b""
    says_something = patch.creates or patch.source or patch.new_mode
    content_differs = (
        patch.new_id.strip("0") and patch.new_id != patch.old_id and not has_id(old, patch.new_id)
    )
    if patch.promises_hunks or content_differs or not says_something:
        raise cut_off(patch.line, f"no hunk follows the header for {path!r}")
    return old


def _as_stated(hunks: Sequence[Hunk], lines: list[bytes]) -> bytes | None:
    """The result of taking every line number and byte at its word, if they all fit."""
    result: list[bytes] = []
    done = 0
    for hunk in hunks:
        start = hunk.old_span.start if hunk.old_span else -1
        if start < done or lines[start : start + len(hunk.old)] != hunk.old:
            return None
        result += lines[done:start] + hunk.new
        done = start + len(hunk.old)
    return b"".join(result + lines[done:])


def _transcoded(hunks: Sequence[Hunk], path: str, old: bytes) -> Sequence[Hunk]:
    """UTF-8 hunks in the encoding that a Python file declares."""
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(old or b"".join(hunks[0].new)).readline)
    except SyntaxError:
        return hunks
    if encoding.startswith("utf-8") or not path.endswith((".py", ".pyi")):
        return hunks

    def recoded(number: int, content: bytes) -> bytes:
        try:
            return content.decode(errors="surrogateescape").encode(encoding, "surrogateescape")
        except (UnicodeError, LookupError) as error:
            cause = f"{path!r} is in {encoding}, which cannot hold this line."
            raise refusal(number, cause, "Write the character as an escape sequence.") from error

    return [
        replace(hunk, lines=tuple(x._replace(content=recoded(x.number, x.content)) for x in hunk.lines))
        for hunk in hunks
    ]


def _edits(lines: list[bytes], start: int, hunk: Hunk) -> Iterator[_Edit]:
    """Each run of changed lines. Unchanged ones keep the file's bytes, whatever the patch did to them."""
    line_end = _line_end_to_impose(lines, start, hunk)
    for is_context, group in groupby(hunk.lines, lambda line: line.sign == CONTEXT):
        run = list(group)
        end = start + sum(line.sign != ADDED for line in run)
        if not is_context:
            added = [line.content for line in run if line.sign != REMOVED]
            if line_end:
                added = [without_line_end(new) + line_end if _line_end(new) else new for new in added]
            yield _Edit(start, end, added, run[0].number)
        start = end


def _line_end(line: bytes) -> bytes:
    return line[len(without_line_end(line)) :] if line.endswith(b"\n") else b""


def _line_end_to_impose(lines: list[bytes], start: int, hunk: Hunk) -> bytes:
    """The file's line end here, unless the hunk shows that its own line ends can be trusted."""
    ends = zip(map(_line_end, hunk.old), map(_line_end, lines[start : start + len(hunk.old)]), strict=True)
    pairs = [(stated, actual) for stated, actual in ends if stated and actual]
    if not pairs:
        return _line_end(lines[max(0, start - 2)]) if lines else b""
    return next((actual for stated, actual in pairs if stated != actual), b"")


def _joined(lines: list[bytes], edits: list[_Edit]) -> bytes:
    result: list[bytes] = []
    previous = _Edit(-1, 0, [], 0)
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if edit.start < previous.end or (lines and edit.end == previous.start):
            detail = f"this edit overlaps the one on line {previous.patch_line}"
            raise ambiguous(edit.patch_line, detail, "Merge the two hunks into one.")
        result += lines[previous.end : edit.start] + edit.lines
        previous = edit
    result += lines[previous.end :]
    line_end = _line_end(b"".join(lines[:1])) or b"\n"
    return b"".join([line if line.endswith(b"\n") else line + line_end for line in result[:-1]] + result[-1:])
