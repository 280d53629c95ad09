"""Writes the difference between two snapshots as a patch in git's form."""

import difflib
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from verifier.change.snapshot import Snapshot

_NO_NEWLINE = b"\n\\ No newline at end of file\n"


@dataclass(frozen=True)
class FileEdit:
    old_path: str | None  # None for a new file
    new_path: str | None  # None for a deleted one
    old: bytes
    new: bytes
    mode: str


def edits_between(base: Snapshot, head: Snapshot, moved: Mapping[str, str]) -> list[FileEdit]:
    """`moved` gives the old path of a new one."""
    gone, found = set(base.keys() - head.keys()), list[FileEdit]()
    for path, entry in head.items():
        if entry != base.get(path):
            old = path if path in base else moved[path] if moved.get(path) in gone else None
            gone -= {old}
            found.append(FileEdit(old, path, base.read(old) if old else b"", entry.read(), entry.mode))
    found += [FileEdit(path, None, base.read(path), b"", base[path].mode) for path in gone]
    return sorted(found, key=lambda each: each.new_path or each.old_path or "")


def patch_of(edits: list[FileEdit]) -> bytes:
    return b"".join(line for edit in edits for line in _section(edit))


def _section(edit: FileEdit) -> Iterator[bytes]:
    old, new = edit.old_path or edit.new_path, edit.new_path or edit.old_path
    before, after = _quoted(f"a/{old}"), _quoted(f"b/{new}")
    yield b"diff --git %b %b\n" % (before, after)
    if not (edit.old_path and edit.new_path):
        yield b"%b file mode %b\n" % (b"new" if edit.new_path else b"deleted", edit.mode.encode())
    elif old != new:
        yield b"rename from %b\nrename to %b\n" % (_quoted(f"{old}"), _quoted(f"{new}"))
    names = before if edit.old_path else b"/dev/null", after if edit.new_path else b"/dev/null"
    for line in difflib.diff_bytes(difflib.unified_diff, _lines(edit.old), _lines(edit.new), *names):
        yield line if line.endswith(b"\n") else line + _NO_NEWLINE


def _lines(content: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", content)  # to git, a lone CR ends no line


def _quoted(path: str) -> bytes:
    raw = os.fsencode(path)
    escaped = re.sub(rb'[^ -~]|["\\]', lambda match: b"\\%03o" % match[0][0], raw)
    return raw if escaped == raw and b" " not in raw else b'"%b"' % escaped
