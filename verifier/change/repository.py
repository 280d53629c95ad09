"""A git repository's commits, index and working tree as entries, with submodules laid out flat."""

import os
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path

from verifier.change.disk import Disk
from verifier.change.git import git, git_records, git_text
from verifier.change.snapshot import Entry, Mode
from verifier.errors import VerifyError
from verifier.system import change_time

Entries = dict[str, Entry]

_SUBMODULE = "160000"
_ASSUMED_UNCHANGED = "h"  # git does not look at such a file, and `core.ignoreStat` makes all of them so
_CONFLICT_MARKER = re.compile(rb"^<{7,} ", re.MULTILINE)
_MODES = {mode.value: mode for mode in Mode}
IGNORED_FOLDER_FILES = 20_000
IGNORED_FOLDER_BYTES = 500 << 20


@dataclass
class _Status:
    unstaged: dict[str, str] = field(default_factory=dict[str, str])  # path to git's letter
    untracked: list[str] = field(default_factory=list[str])
    ignored: list[str] = field(default_factory=list[str])


class Repository:
    def __init__(self, top: Path, index_file: str | None = None) -> None:
        self.top = top
        self._disk = Disk(top)
        self._index_env: Mapping[str, str] = {"GIT_INDEX_FILE": index_file} if index_file else {}
        self._opened_ns = time.time_ns()
        self._submodule = cache(self._open_submodule)
        self._from_git = cache(self._read_blob)
        self._entry = cache(self._make_entry)  # the two sides of a change have most in common

    def commit(self, revision: str) -> str | None:
        return git_text(
            "rev-parse", "--verify", "-q", "--end-of-options", f"{revision}^{{commit}}", cwd=self.top
        )

    def tree(self, commit: str | None) -> Entries:
        entries: Entries = {}
        for record in git_records("ls-tree", "-r", "-z", commit, cwd=self.top) if commit else ():
            description, _, path = record.partition("\t")
            mode, _, blob = description.split()
            entries |= self._tracked(path, mode, blob)
        return entries

    def staged(self) -> Entries:
        if self._index[1]:
            raise VerifyError("The index has unresolved merge conflicts.", "Resolve and stage them first.")
        entries: Entries = {}
        for path, (_, mode, blob) in self._index[0].items():
            if self._status.unstaged.get(path) != "A":  # `git add -N` stages nothing
                entries |= self._tracked(path, mode, blob)
        return entries

    def working(self) -> Entries:
        entries: Entries = {}
        for path, (tag, mode, blob) in self._index[0].items():
            if mode == _SUBMODULE:
                entries |= self._within(path, Repository.working) or self._tracked(path, mode, blob)
            elif path not in self._status.unstaged and tag != _ASSUMED_UNCHANGED:
                entries |= self._tracked(path, mode, blob)
            elif entry := self._disk.entry(path):
                if path in self._index[1] and _CONFLICT_MARKER.search(entry.read()):
                    raise VerifyError(f"{path} has unresolved merge conflicts.", "Resolve them first.")
                entries[path] = self._with_index_mode(entry, mode)
        for path in self._status.untracked:
            if not self._disk.is_clutter(path) and (entry := self._disk.entry(path)):
                entries[path] = entry
        return entries

    def ignored(self) -> Entries:
        """Ignored files that tests may need. A folder past the size limits is left out."""
        entries: Entries = {}
        for place in self._status.ignored:
            paths = list(islice(self._disk.walk(place.rstrip("/")), IGNORED_FOLDER_FILES + 1))
            found = {path: entry for path in paths if (entry := self._disk.entry(path, ignored=True))}
            size = sum(
                os.lstat(self.top / path).st_size for path in found if os.path.lexists(self.top / path)
            )
            if len(paths) <= IGNORED_FOLDER_FILES and size <= IGNORED_FOLDER_BYTES:
                entries |= found
        for path, (_, mode, _) in self._index[0].items():
            if mode == _SUBMODULE:
                entries |= self._within(path, Repository.ignored)
        return entries

    @cached_property
    def _status(self) -> _Status:
        flags = ("--untracked-files=all", "--ignored=matching", "--no-renames", "--ignore-submodules=all")
        status = _Status()
        for record in git_records(
            "status", "--porcelain=v1", "-z", *flags, cwd=self.top, env=self._index_env
        ):
            letter, path = record[1], record[3:]
            # An install's metadata is no part of a change, even where nobody has told git so.
            if letter == "!" or (letter == "?" and ".egg-info/" in path):
                status.ignored.append(path)
            elif letter == "?":
                status.untracked.append(path)
            elif letter != " ":
                status.unstaged[path] = letter
        return status

    @cached_property
    def _index(self) -> tuple[dict[str, tuple[str, str, str]], set[str]]:
        """Each path's tag, mode and blob; and the paths that are in conflict."""
        index: dict[str, tuple[str, str, str]] = {}
        conflicts: set[str] = set()
        for record in git_records("ls-files", "--stage", "-v", "-z", cwd=self.top, env=self._index_env):
            description, _, path = record.partition("\t")
            tag, mode, blob, stage = description.split()
            index[path] = tag, mode, blob
            if stage != "0":
                conflicts.add(path)
        return index, conflicts

    @cached_property
    def _trusts_modes(self) -> bool:
        return git_text("config", "--type=bool", "core.fileMode", cwd=self.top) != "false"

    def _with_index_mode(self, entry: Entry, mode: str) -> Entry:
        differs = entry.mode != mode and Mode.LINK not in (entry.mode, mode)
        return replace(entry, mode=Mode(mode)) if differs and not self._trusts_modes else entry

    def _tracked(self, path: str, mode: str, blob: str) -> Entries:
        if mode != _SUBMODULE:
            return {path: self._entry(path, mode, blob)}
        files = self._within(path, lambda submodule: submodule.tree(submodule.commit(blob)))
        # Where its files are not here, a stand-in still shows that the submodule moved.
        return files or {f"{path}/.submodule-commit": Entry.of(blob.encode())}

    def _make_entry(self, path: str, mode: str, blob: str) -> Entry:
        return Entry(_MODES[mode], blob, partial(self._read, path, mode, blob))

    def _read(self, path: str, mode: str, blob: str) -> bytes:
        # The working file is quicker than git and already filtered, if nobody has touched it since.
        if self._index[0].get(path) == ("H", mode, blob) and path not in self._status.unstaged:
            try:
                content = self._disk.read(path)
                if change_time(os.lstat(f"{self.top}/{path}")) < self._opened_ns:
                    return content
            except OSError, VerifyError:
                pass
        return self._from_git(path, mode, blob)

    def _read_blob(self, path: str, mode: str, blob: str) -> bytes:
        how = ("blob",) if mode == Mode.LINK else ("--filters", f"--path={path}")
        return git("cat-file", *how, blob, cwd=self.top)

    def _open_submodule(self, path: str) -> Repository | None:
        return Repository(self.top / path) if (self.top / path / ".git").exists() else None

    def _within(self, path: str, read: Callable[[Repository], Entries]) -> Entries:
        submodule = self._submodule(path)
        return {f"{path}/{inner}": entry for inner, entry in read(submodule).items()} if submodule else {}
