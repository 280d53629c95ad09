"""Two snapshots, and the files that differ between them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from verifier.change.hunks import Hunk, hunks_between
from verifier.change.limits import require_size
from verifier.change.snapshot import Mode, Snapshot

_RENAME_SIMILARITY = 0.5  # git's default
_RENAME_PAIR_LIMIT = 250_000


@dataclass(frozen=True)
class FileChange:
    old_path: str | None  # None for a new file
    new_path: str | None  # None for a deleted file
    old: bytes
    new: bytes
    old_mode: Mode | None
    new_mode: Mode | None

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""

    @property
    def is_python(self) -> bool:
        paths = filter(None, (self.old_path, self.new_path))
        return all(path.endswith(".py") for path in paths) and Mode.LINK not in (self.old_mode, self.new_mode)

    @property
    def is_binary(self) -> bool:
        return b"\0" in self.old or b"\0" in self.new

    @cached_property
    def hunks(self) -> tuple[Hunk, ...]:
        return hunks_between(self.old, self.new)

    def new_line(self, old_line: int) -> int:
        """Where a one-based line of the old file is now, or where it was taken out."""
        shift = 0
        for hunk in self.hunks:
            if old_line <= hunk.old.start:
                break
            if old_line <= hunk.old.stop:
                return max(1, min(hunk.new.start + 1, len(self.new.splitlines())))
            shift = hunk.new.stop - hunk.old.stop
        return old_line + shift


@dataclass(frozen=True)
class Comparison:
    base: Snapshot
    head: Snapshot

    @cached_property
    def files(self) -> tuple[FileChange, ...]:
        gone = [path for path in self.base if path not in self.head]
        renamed = self._renames(gone, [path for path in self.head if path not in self.base])
        pairs: list[tuple[str | None, str | None]] = [
            (path if path in self.base else renamed.get(path), path)
            for path, entry in self.head.items()
            if entry is not (before := self.base.get(path)) and entry != before
        ]
        pairs += [(path, None) for path in set(gone) - set(renamed.values())]
        changes = (self._file_change(old, new) for old, new in pairs)
        # Keys of equal content can differ, when a filter or line-end conversion stands between.
        real = (c for c in changes if (c.old_path, c.old_mode, c.old) != (c.new_path, c.new_mode, c.new))
        return tuple(sorted(real, key=lambda change: change.path))

    def _file_change(self, old: str | None, new: str | None) -> FileChange:
        return FileChange(
            old,
            new,
            _read(self.base, old),
            _read(self.head, new),
            self.base[old].mode if old else None,
            self.head[new].mode if new else None,
        )

    def _renames(self, gone: list[str], added: list[str]) -> dict[str, str]:
        """New path to old path, most similar first."""
        if not 0 < len(gone) * len(added) <= _RENAME_PAIR_LIMIT:
            return {}
        old_lines = {path: Counter(_read(self.base, path).splitlines()) for path in gone}
        scored: list[tuple[float, bool, str, str]] = []
        for new in added:
            lines = Counter(_read(self.head, new).splitlines())
            for old, before in old_lines.items():
                if old.endswith(".py") == new.endswith(".py"):
                    size = max(before.total(), lines.total())
                    share = (before & lines).total() / size if size else 1
                    scored.append((-share, old.rpartition("/")[2] != new.rpartition("/")[2], old, new))
        renamed: dict[str, str] = {}
        taken: set[str] = set()
        for score, _, old, new in sorted(scored):
            if -score >= _RENAME_SIMILARITY and new not in renamed and old not in taken:
                renamed[new] = old
                taken.add(old)
        return renamed


def _read(side: Snapshot, path: str | None) -> bytes:
    if path is None:
        return b""
    require_size(path, side[path].known_size)
    require_size(path, len(content := side.read(path)))
    return content
