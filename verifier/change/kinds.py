"""The forms in which a caller can describe a change."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Uncommitted:
    """The working tree, untracked files included, against HEAD or its merge base with `base`."""

    base: str | None = None


@dataclass(frozen=True)
class Staged:
    """The index against HEAD. Honours GIT_INDEX_FILE, which git sets for commit hooks."""


@dataclass(frozen=True)
class Range:
    """`head` against its merge base with `base`. With no base, against an empty tree."""

    base: str | None
    head: str = "HEAD"


@dataclass(frozen=True)
class Patch:
    """A patch on top of the working tree.

    The base is the working tree, or with `base` the merge base of HEAD and that revision.
    """

    data: bytes | str
    base: str | None = None


@dataclass(frozen=True)
class Edits:
    """Whole files on top of the working tree; None deletes one. `base` is as for `Patch`.

    Paths are relative to `Options.repo`. Text is written in the encoding that the file declares.
    """

    files: Mapping[str, str | bytes | None]
    base: str | None = None


Change = Uncommitted | Staged | Range | Patch | Edits
