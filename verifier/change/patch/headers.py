"""Reads the lines that say which file a patch is about and what happens to it."""

import codecs
import re

from verifier.change.patch.cursor import Cursor
from verifier.change.patch.model import FilePatch
from verifier.change.patch.refusals import MAX_PATH_LENGTH, USE_GIT_DIFF, USE_REVISIONS, refusal, shown
from verifier.change.snapshot import Mode

GIT_HEADER = b"diff --git "

_EXTENDED = re.compile(
    rb"((?:old|new|new file|deleted file) mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index)"
    rb" (.+)"
)
_IDS = re.compile(rb"([0-9a-f]+)\.\.([0-9a-f]+)(?: (\d+))?")
_QUOTED = rb'"(?:[^"\\]|\\[abfnrtv"\\]|\\[0-3][0-7]{2})*"'
_TWO_NAMES_QUOTED = re.compile(rb'(%b|[^"]+) (%b|[^"]+)' % (_QUOTED, _QUOTED))
_STAMP = re.compile(rb"\t| (?=\d{4}-\d\d-\d\d[ T]\d\d:)")
_ABSENT_STAMP = re.compile(rb"1970-01-01 |1969-12-31 |Thu Jan  1 \S+ 1970|\(nonexistent\)")
_MODES = {b"100644": Mode.FILE, b"100664": Mode.FILE, b"100755": Mode.EXECUTABLE, b"120000": Mode.LINK}


def read_header(cursor: Cursor) -> FilePatch:
    """Reads git's header, the `---` and `+++` pair, or both."""
    patch = FilePatch(cursor.lines[cursor.index].number, from_git=cursor.peek().startswith(GIT_HEADER))
    if patch.from_git:
        names = _bounded(cursor.take().text.removeprefix(GIT_HEADER), patch)
        patch.old_name, patch.new_name = _split_names(names)
        while match := cursor.take_if(_EXTENDED):
            _read_extended(patch, match[1], _bounded(match[2], patch))
    if cursor.at_names():
        old, old_is_absent = _read_name(_bounded(cursor.take().text[4:], patch))
        new, new_is_absent = _read_name(_bounded(cursor.take().text[4:], patch))
        patch.old_name, patch.new_name = old or patch.old_name, new or patch.new_name
        patch.creates |= old_is_absent and not (new_is_absent and new)
        patch.deletes |= new_is_absent and not (old_is_absent and old)
        patch.promises_hunks |= not (patch.creates or patch.deletes) or not (cursor or cursor.fenced)
    if (patch.source is None) != (patch.destination is None) or (patch.creates and patch.deletes):
        raise refusal(patch.line, "this file's header is incomplete or contradicts itself.", USE_GIT_DIFF)
    return patch


def _read_extended(patch: FilePatch, keyword: bytes, value: bytes) -> None:
    if keyword in (b"old mode", b"deleted file mode"):
        patch.old_mode = _mode(value, patch)
        patch.deletes |= keyword == b"deleted file mode"
    elif keyword in (b"new mode", b"new file mode"):
        patch.new_mode = _mode(value, patch)
        patch.creates |= keyword == b"new file mode"
    elif keyword.endswith(b" from"):
        patch.source, patch.copies = _unquoted(value), keyword == b"copy from"
    elif keyword.endswith(b" to"):
        patch.destination = _unquoted(value)
    elif keyword == b"similarity index":
        patch.promises_hunks = value.strip() != b"100%"
    elif ids := _IDS.fullmatch(value.strip()):
        patch.old_id, patch.new_id = ids[1].decode(), ids[2].decode()
        patch.old_mode = _mode(ids[3], patch) if ids[3] else patch.old_mode


def _mode(digits: bytes, patch: FilePatch) -> Mode:
    if digits.strip() == b"160000":
        cause = "this moves a submodule to another commit, and a patch does not hold that commit's files."
        raise refusal(patch.line, cause, USE_REVISIONS)
    if digits.strip() not in _MODES:
        raise refusal(patch.line, f"{shown(digits)} is not a file mode that git knows.", USE_GIT_DIFF)
    return _MODES[digits.strip()]


def _bounded(names: bytes, patch: FilePatch) -> bytes:
    if len(names) > MAX_PATH_LENGTH:
        raise refusal(patch.line, f"a header line is longer than {MAX_PATH_LENGTH:,} bytes.", USE_GIT_DIFF)
    return names


def _split_names(names: bytes) -> tuple[str | None, str | None]:
    """The two names of a `diff --git` line, where either may hold spaces."""
    if b'"' in names and (quoted := _TWO_NAMES_QUOTED.fullmatch(names)):
        return _unquoted(quoted[1]), _unquoted(quoted[2])
    splits = [(names[: space.start()], names[space.end() :]) for space in re.finditer(b" ", names)]
    alike = [(old, new) for old, new in splits if old.split(b"/", 1)[-1] == new.split(b"/", 1)[-1]]
    same_file = [(old, new) for old, new in splits if old.rpartition(b"/")[2] == new.rpartition(b"/")[2]]
    for choices in (splits, alike, same_file):
        if len(choices) == 1:
            return _unquoted(choices[0][0]), _unquoted(choices[0][1])
    return None, None


def _read_name(field: bytes) -> tuple[str | None, bool]:
    """The name on a `---` or `+++` line, and whether the line says that there is no such file."""
    name, *stamp = _STAMP.split(field, maxsplit=1)
    if stamp != [b""]:  # git ends a name that holds spaces with a bare tab
        name = name.strip()
    if name in (b"/dev/null", b"a/dev/null", b"b/dev/null", b"NUL", b"nul"):
        return None, True
    return _unquoted(name), bool(stamp and _ABSENT_STAMP.match(stamp[0]))


def _unquoted(name: bytes) -> str:
    if re.fullmatch(_QUOTED, name):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    else:
        name = name.replace(b"\\", b"/")  # git quotes any name that really has a backslash
    return name.decode(errors="surrogateescape")
