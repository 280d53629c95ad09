"""Which lines differ between two forms of a file."""

import difflib
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from verifier.change.git import git

_SHORT = 2000  # lines; difflib starts sooner than git, but its time grows with the square
_HEADER = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_PLAIN_DIFF = (
    *("diff", "--no-index", "--no-ext-diff", "--no-textconv", "--no-color", "--text"),
    *("--unified=0", "--inter-hunk-context=0", "--diff-algorithm=myers"),
)


@dataclass(frozen=True)
class Hunk:
    """Lines that differ, as zero-based ranges of `bytes.splitlines`."""

    old: range
    new: range


def hunks_between(old: bytes, new: bytes) -> tuple[Hunk, ...]:
    sides = old.splitlines(True), new.splitlines(True)
    if all(sides) and max(map(len, sides)) > _SHORT:
        return _from_git(*sides)
    return tuple(
        Hunk(range(old_start, old_end), range(new_start, new_end))
        for tag, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, *sides).get_opcodes()
        if tag != "equal"
    )


def _from_git(old: list[bytes], new: list[bytes]) -> tuple[Hunk, ...]:
    numbers: dict[bytes, int] = {}  # in place of the lines, whose ends git would read another way
    with tempfile.TemporaryDirectory() as folder:
        for name, lines in (("old", old), ("new", new)):
            numbered = (b"%d\n" % numbers.setdefault(line, len(numbers)) for line in lines)
            Path(folder, name).write_bytes(b"".join(numbered))
        patch = git(
            *_PLAIN_DIFF, "old", "new", cwd=Path(folder), env={"GIT_DIFF_OPTS": ""}, status=old != new
        )
    return tuple(Hunk(_span(*header[:2]), _span(*header[2:])) for header in _HEADER.findall(patch))


def _span(first: bytes, count: bytes) -> range:
    length = int(count or 1)
    start = int(first) - bool(length)  # an empty span is named by the line before it
    return range(start, start + length)
