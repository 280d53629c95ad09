"""The comments that hide diagnostics, and the trees as they would be without them."""

import io
import re
import tokenize
from collections.abc import Iterable, Iterator

from verifier.change.snapshot import Entry, Snapshot
from verifier.context import Context
from verifier.gates.analysers.model import Analyser, Diagnostic
from verifier.gates.analysers.novelty import new_among
from verifier.gates.analysers.running import changed_code


def head_as_strict_as_base(context: Context, analyser: Analyser) -> Snapshot | None:
    """The changed tree without the suppressions that the change adds, and with the tightenings it drops.

    None if there are neither.
    """
    head = context.comparison.head
    changes = changed_code(context)
    present = [found for c in changes for found in _directives(c.path, c.new, analyser.suppression)]
    added = new_among(context, present, _of_base(context, analyser)) if present else []
    edits = _without(head, added)
    for change in changes:
        if analyser.tightening and change.new_path:
            had, has = (
                _directives(change.path, side, analyser.tightening) for side in (change.old, change.new)
            )
            if dropped := sorted({found.message for found in had} - {found.message for found in has}):
                content = edits[change.path].read() if change.path in edits else change.new
                edits[change.path] = Entry.of(content + "".join(f"\n{text}\n" for text in dropped).encode())
    return head.edited(edits) if edits else None


def base_without_suppressions(context: Context, analyser: Analyser) -> Snapshot:
    base = context.comparison.base
    return base.edited(_without(base, _of_base(context, analyser)))


def _of_base(context: Context, analyser: Analyser) -> list[Diagnostic]:
    changes = changed_code(context)
    return [found for c in changes for found in _directives(c.old_path or "", c.old, analyser.suppression)]


def _directives(path: str, content: bytes, pattern: re.Pattern[str]) -> Iterator[Diagnostic]:
    """Each one as a diagnostic, since whether it is new is the same question."""
    text = b"\n".join(content.splitlines()).decode("utf-8-sig", "surrogateescape")
    for comment in _comments(text) if pattern.search(text) else ():
        for match in pattern.finditer(comment.string):
            line, column = comment.start[0], comment.start[1] + match.start()
            # On a line of its own, the same words may cover the whole file.
            reach = "line" if comment.line[: comment.start[1]].strip() else "file"
            directive = match[0].strip()
            rule = f"{reach}:{directive.replace(' ', '')}"
            yield Diagnostic(path, line, column, line, comment.end[1], rule, directive)


def _comments(text: str) -> Iterator[tokenize.TokenInfo]:
    readable = text.encode(errors="replace").decode()
    try:
        tokens = list(tokenize.generate_tokens(io.StringIO(readable).readline))
    except tokenize.TokenError, SyntaxError:
        # Syntax newer than our own: anything after a `#` may be a comment.
        for number, line in enumerate(readable.split("\n"), 1):
            if (column := line.find("#")) >= 0:
                yield tokenize.TokenInfo(
                    tokenize.COMMENT, line[column:], (number, column), (number, len(line)), line
                )
    else:
        yield from (token for token in tokens if token.type == tokenize.COMMENT)


def _without(snapshot: Snapshot, directives: Iterable[Diagnostic]) -> dict[str, Entry]:
    files: dict[str, list[bytes]] = {}
    for found in directives:
        if found.path not in files:
            files[found.path] = snapshot.read(found.path).splitlines()
        lines = files[found.path]
        kept = lines[found.line - 1].decode("utf-8-sig", "surrogateescape")[: found.column]
        lines[found.line - 1] = (kept.rstrip() or f"{kept}#").encode(errors="surrogateescape")
    return {path: Entry.of(b"\n".join(lines) + b"\n", snapshot[path].mode) for path, lines in files.items()}
