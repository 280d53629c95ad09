"""Reads files that git does not hold: edited, untracked and ignored ones, and plain folders."""

import os
import stat
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from verifier.change.snapshot import Entry, Mode
from verifier.errors import VerifyError
from verifier.system import change_time

_CLUTTER = frozenset(
    {
        *(".git", ".hg", ".svn", ".jj", ".DS_Store", ".venv", ".direnv", ".pixi", ".tox", ".nox", ".eggs"),
        *("__pycache__", "__pypackages__", "node_modules", ".cache", ".coverage", "htmlcov", ".testmondata"),
        *(".hypothesis", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".import_linter_cache"),
    }
)
_FOREIGN_FOLDER_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", ".git")
_HELD_IN_MEMORY = 4 << 20


class Disk:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._is_clutter = cache(self._judge)

    def is_clutter(self, path: str) -> bool:
        """Whether this is, or is inside, an environment, a cache or another checkout."""
        return self._is_clutter(path.rstrip("/"))

    def _judge(self, path: str) -> bool:
        parent, _, name = path.rpartition("/")
        if name in _CLUTTER or (parent and self._is_clutter(parent)):
            return True
        place = f"{self.root}/{path}"
        return os.path.isdir(place) and any(os.path.exists(f"{place}/{m}") for m in _FOREIGN_FOLDER_MARKS)

    def walk(self, path: str) -> Iterator[str]:
        """The files at or under `path`, without clutter."""
        place = self.root / path
        if path and self.is_clutter(path):
            return
        if place.is_symlink() or not place.is_dir():
            yield path
        elif os.access(place, os.R_OK | os.X_OK):
            for name in sorted(os.listdir(place)):
                yield from self.walk(f"{path}/{name}".lstrip("/"))

    def entry(self, path: str, ignored: bool = False) -> Entry | None:
        """None for what is gone, and for sockets and the like."""
        try:
            status = os.lstat(self.root / path)
        except FileNotFoundError, NotADirectoryError:
            return None
        if stat.S_ISLNK(status.st_mode):
            mode = Mode.LINK
        elif stat.S_ISREG(status.st_mode):
            mode = Mode.EXECUTABLE if status.st_mode & stat.S_IXUSR else Mode.FILE
        else:
            return None
        if ignored and mode != Mode.LINK and not os.access(self.root / path, os.R_OK):
            return None
        if ignored or status.st_size > _HELD_IN_MEMORY:
            read = partial(self._read_ignored, path) if ignored else partial(self._read_same, path, status)
            return Entry(mode, _stamp(status), read, ignored, status.st_size)
        # Read now, so that an edit during the run does not alter what is judged.
        return Entry.of(self.read(path), mode)

    def read(self, path: str) -> bytes:
        place = os.path.join(self.root, path)  # pathlib would take longer than the reading
        try:
            if os.path.islink(place):
                return os.fsencode(os.readlink(place))
            with open(place, "rb", buffering=0) as file:
                return file.read()
        except OSError as error:
            raise VerifyError(f"Cannot read {place}: {error.strerror}.", "Mend that and run again.") from None

    def _read_same(self, path: str, status: os.stat_result) -> bytes:
        content = self.read(path)
        if _stamp(os.lstat(self.root / path)) != _stamp(status):
            raise VerifyError(f"{path} was edited during the run.", "Run again.")
        return content

    def _read_ignored(self, path: str) -> bytes:
        # Ignored files come and go (logs, editors' swap files), and are no part of the change.
        return self.read(path) if os.path.lexists(self.root / path) else b""


def _stamp(status: os.stat_result) -> str:
    return f"{status.st_ino}-{status.st_size}-{change_time(status)}"
