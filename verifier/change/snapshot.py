"""An immutable view of every file in a tree. Paths are relative to the repository's top, with `/`."""

import hashlib
from collections.abc import Callable, Collection, ItemsView, Iterable, Iterator, KeysView, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import PurePosixPath, PureWindowsPath
from typing import Any

from verifier.errors import VerifyError


class Mode(StrEnum):
    FILE = "100644"
    EXECUTABLE = "100755"
    LINK = "120000"  # the content is the link's target


@dataclass(frozen=True, slots=True)
class Entry:
    mode: Mode
    key: str  # equal keys mean equal content
    read: Callable[[], bytes] = field(compare=False, repr=False)
    ignored: bool = False  # git ignores it, but tests may need it: a version file, a built extension
    known_size: int = field(default=0, compare=False)  # where reading it to find out could take long

    @staticmethod
    def of(content: bytes, mode: Mode = Mode.FILE) -> Entry:
        key = hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()
        return Entry(mode, key, lambda: content)


class Snapshot(Mapping[str, Entry]):
    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self._entries = {path: entries[path] for path in sorted(entries)}

    def __getitem__(self, path: str) -> Entry:
        return self._entries[path]

    def __contains__(self, path: object) -> bool:
        return path in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    # These three only spare a large tree the slow versions that Mapping has.
    def get(self, key: str, default: Any = None) -> Entry | None:  # pyright: ignore[reportIncompatibleMethodOverride]
        return self._entries.get(key, default)

    def keys(self) -> KeysView[str]:
        return self._entries.keys()

    def items(self) -> ItemsView[str, Entry]:
        return self._entries.items()

    def read(self, path: str) -> bytes:
        return self._entries[path].read()

    def text(self, path: str) -> str:
        """For searching and showing; empty if there is no such file."""
        return self.read(path).decode("utf-8-sig", "replace") if path in self else ""

    def edited(self, edits: Mapping[str, Entry | None]) -> Snapshot:
        """A copy with these entries; None removes one."""
        entries = self._entries.copy()
        for path, entry in edits.items():
            if entry:
                entries[path] = entry
            else:
                entries.pop(path, None)
        return Snapshot(entries)

    def named(self, names: Collection[str]) -> list[str]:
        """The files, in any folder, that have one of these names."""
        endings = tuple(f"/{name}" for name in names)
        return [path for path in self._entries if path.endswith(endings) or path in names]

    @cached_property
    def folders(self) -> frozenset[str]:
        """All that hold a file at any depth, other than the top."""
        return folders_of(self._entries)

    @cached_property
    def python_files(self) -> tuple[str, ...]:
        return tuple(
            path for path, entry in self._entries.items() if path.endswith(".py") and entry.mode != Mode.LINK
        )

    @cached_property
    def digest(self) -> str:
        """Names the tree by its content, leaving out ignored files."""
        listing = [f"{entry.mode} {entry.key} {path}\0" for path, entry in self.items() if not entry.ignored]
        return hashlib.sha256("".join(listing).encode("utf-8", "surrogatepass")).hexdigest()


def folders_of(paths: Iterable[str]) -> frozenset[str]:
    folders: set[str] = set()
    for folder in {path.rpartition("/")[0] for path in paths}:
        while folder and folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    return frozenset(folders)


def writable_path(path: str, snapshot: Mapping[str, Entry]) -> str:
    """`path` in its plain form, refused if writing there would leave the tree or enter `.git`."""
    plain = PurePosixPath(path)
    parts = PureWindowsPath(path).parts  # splits on both kinds of slash
    remedy = "Give paths relative to the repository, without `..`, `.git` or symbolic links on the way."
    if not parts or "\0" in path or PureWindowsPath(path).anchor or ".." in parts:
        raise VerifyError(f"The path {path!r} is not inside the repository.", remedy)
    if any(part.lower().rstrip(". ") == ".git" for part in parts):
        raise VerifyError(f"The path {path!r} is inside .git.", remedy)
    for parent in plain.parents:
        if entry := snapshot.get(str(parent)):
            kind = "symbolic link" if entry.mode == Mode.LINK else "file"
            raise VerifyError(f"The path {path!r} passes through the {kind} {str(parent)!r}.", remedy)
    return str(plain)
