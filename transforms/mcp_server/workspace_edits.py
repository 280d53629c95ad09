"""A plan in the form that language clients apply."""

import difflib
import io
import re
import tokenize
from collections.abc import Iterator
from typing import Any

from transforms.patches import FileEdit
from transforms.planning import Plan


def workspace_edit(plan: Plan) -> dict[str, Any]:
    return {"documentChanges": [change for edit in plan.edits for change in _changes(plan, edit)]}


def _changes(plan: Plan, edit: FileEdit) -> Iterator[dict[str, Any]]:
    old, new = (path and (plan.root / path).as_uri() for path in (edit.old_path, edit.new_path))
    if not new:
        yield {"kind": "delete", "uri": old}
        return
    if old != new:
        yield {"kind": "rename", "oldUri": old, "newUri": new} if old else {"kind": "create", "uri": new}
    if edit.old != edit.new:
        before, after = (_lines(content, new.endswith(".py")) for content in (edit.old, edit.new))
        edits = [
            {
                "range": {"start": _position(before, start), "end": _position(before, end)},
                "newText": "".join(after[first:last]),
            }
            for tag, start, end, first, last in difflib.SequenceMatcher(None, before, after).get_opcodes()
            if tag != "equal"
        ]
        yield {"textDocument": {"uri": new, "version": None}, "edits": edits}


def _lines(content: bytes, is_python: bool) -> list[str]:
    encoding = tokenize.detect_encoding(io.BytesIO(content).readline)[0] if is_python else "utf-8-sig"
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", content.decode(encoding, "replace"))


def _position(lines: list[str], line: int) -> dict[str, int]:
    if line == len(lines) and lines and not lines[-1].endswith(("\r", "\n")):
        return {"line": line - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}
    return {"line": line, "character": 0}
