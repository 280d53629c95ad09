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

    def fitted(hunks: Sequence[Hunk]) -> bytes:
        placer = Placer(path, lines, budget, written_by_git=has_id(old, patch.old_id))
        return _joined(lines, [edit for hunk in hunks for edit in _edits(lines, *placer.place(hunk))])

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
            if start == 0 and added and _mark_is_unseen(lines, hunk):
                added[0] = codecs.BOM_UTF8 + added[0].removeprefix(codecs.BOM_UTF8)
            yield _Edit(start, end, added, run[0].number)
        start = end


def _mark_is_unseen(lines: list[bytes], hunk: Hunk) -> bool:
    """Whether the file starts with a byte-order mark that the patch does not show."""
    in_file, in_patch = (b"".join(side[:1]).startswith(codecs.BOM_UTF8) for side in (lines, hunk.old))
    return in_file and not in_patch


def _line_end(line: bytes) -> bytes:
    return line[len(without_line_end(line)) :] if line.endswith(b"\n") else b""


def _line_end_to_impose(lines: list[bytes], start: int, hunk: Hunk) -> bytes:
    """The file's line end here, unless the hunk shows that its own line ends can be trusted."""
    theirs = zip(hunk.old, lines[start : start + len(hunk.old)], strict=True)
    pairs = [
        (_line_end(ours), _line_end(line)) for ours, line in theirs if _line_end(ours) and _line_end(line)
    ]
    if pairs and all(ours == actual for ours, actual in pairs):
        return b""
    return pairs[0][1] if pairs else _line_end(lines[max(0, start - 2)]) if lines else b""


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
    line_end = (lines and _line_end(lines[0])) or b"\n"
    if (
        lines
        and lines[0].startswith(codecs.BOM_UTF8)
        and result[1:]
        and result[0].startswith(codecs.BOM_UTF8)
    ):
        result[1:] = [line.removeprefix(codecs.BOM_UTF8) if line is lines[0] else line for line in result[1:]]
    return b"".join([line if line.endswith(b"\n") else line + line_end for line in result[:-1]] + result[-1:])
