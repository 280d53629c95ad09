"""What a patch says, before any of it is held against the tree."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from verifier.change.snapshot import Mode

CONTEXT, ADDED, REMOVED = b" ", b"+", b"-"


class Line(NamedTuple):
    number: int  # one-based, in the patch
    raw: bytes  # with its line end

    @property
    def text(self) -> bytes:
        return without_line_end(self.raw)


class HunkLine(NamedTuple):
    number: int
    sign: bytes
    content: bytes  # with its line end, unless the patch says that it has none


class Span(NamedTuple):
    """One side of a hunk's header."""

    start: int  # zero-based
    size: int


@dataclass(frozen=True)
class Hunk:
    line: int
    lines: tuple[HunkLine, ...]
    old_span: Span | None  # None under a bare `@@`
    new_span: Span | None
    open_ended: bool  # no header, signature or closing fence shows that it ends where it was meant to
    ends_mid_line: bool
    possible_prose: int = 0  # how many of the last lines may be a bulleted list that follows the patch

    @cached_property
    def old(self) -> list[bytes]:
        return [line.content for line in self.lines if line.sign != ADDED]

    @cached_property
    def new(self) -> list[bytes]:
        return [line.content for line in self.lines if line.sign != REMOVED]


@dataclass(frozen=True)
class BinaryHunk:
    line: int
    is_delta: bool
    size: int
    deflated: bytes


@dataclass
class FilePatch:
    line: int
    from_git: bool = False
    old_name: str | None = None  # as written, prefix and all
    new_name: str | None = None
    source: str | None = None  # of a rename or copy; these two never have a prefix
    destination: str | None = None
    copies: bool = False
    creates: bool = False
    deletes: bool = False
    promises_hunks: bool = False
    old_mode: Mode | None = None
    new_mode: Mode | None = None
    old_id: str = ""  # abbreviated, from git's `index` line
    new_id: str = ""
    hunks: list[Hunk] = field(default_factory=list[Hunk])
    binary: BinaryHunk | None = None


@dataclass
class Series:
    commits: list[list[FilePatch]] = field(default_factory=lambda: [[]])
    from_log: bool = False  # `git log` lists commits in either order


def without_line_end(line: bytes) -> bytes:
    return line.removesuffix(b"\n").removesuffix(b"\r")


def has_id(content: bytes, blob_id: str) -> bool:
    """Whether git would give `content` this abbreviated id, under either of its hash functions."""
    blob = b"blob %d\0%b" % (len(content), content)
    digests = (hashlib.new(name, blob, usedforsecurity=False).hexdigest() for name in ("sha1", "sha256"))
    return bool(blob_id) and any(digest.startswith(blob_id) for digest in digests)
