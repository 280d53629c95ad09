"""Applies a patch's commits to a copy of the tree, under one reading of its paths."""

import posixpath
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from itertools import accumulate

from verifier.change.patch.content import patched
from verifier.change.patch.model import FilePatch
from verifier.change.patch.names import Names
from verifier.change.patch.refusals import USE_GIT_DIFF, Budget, already_applied, ambiguous, refusal, stale
from verifier.change.snapshot import Entry, Mode, Snapshot, writable_path
from verifier.errors import VerifyError


class Tree:
    def __init__(self, snapshot: Snapshot, root: str, names: Names, *, is_text: bool) -> None:
        self._root = root
        self._names = names
        self._is_text = is_text
        self._budget = Budget()
        self._files = dict(snapshot.items())
        self._folders = Counter[str]()
        for parent, files in Counter(path[: path.rfind("/") + 1] for path in snapshot).items():
            for folder in _folders(parent):
                self._folders[folder] += files
        # Within one commit, git's renames and copies read the files as they were before it.
        self._before: dict[str, Entry | None] = {}
        self._displaced: dict[str, Entry] = {}  # overwritten, to be renamed later in the commit
        self._written: dict[str, int] = {}

    def snapshot(self) -> Snapshot:
        return Snapshot(self._files)

    def footing(self, patch: FilePatch) -> int:
        """How many leading parts of the file's name exist here."""
        try:
            names = self._names.meanings(patch, self._exists)
        except VerifyError:
            return 0
        return max(sum(map(self._exists, [name, *_folders(name)])) for name in names)

    def apply(self, commit: Sequence[FilePatch]) -> None:
        self._before, self._written = {}, {}
        leaving = {self._path(p.source, p) for p in commit if p.source and not p.copies}
        for patch in commit:
            self._apply_file(patch, leaving)
        # Only now, since a commit may turn a file into a folder or back, in either order.
        for path, line in self._written.items():
            with _located(line):
                writable_path(path, self._files)
        for path, line in self._written.items():
            if path in self._files and self._folders[path]:
                raise stale(line, f"{path!r} is a folder")

    def _apply_file(self, patch: FilePatch, leaving: set[str]) -> None:
        path = self._find(patch)
        old = None if patch.creates else self._take(path, patch)
        target = self._path(patch.destination, patch) if patch.destination else path
        if old is None and not (patch.creates or _only_adds(patch)):
            with _located(patch.line):
                writable_path(path, self._files)
            if patch.deletes or (patch.source and target in self._files):
                raise stale(patch.line, f"{path!r} is gone, as if this were already applied")
            raise stale(patch.line, f"there is no file {path!r}")
        new = self._new_entry(patch, path, old)
        if new and new == (old if target == path and old else self._files.get(target)) and not patch.source:
            raise already_applied(patch.line, path)
        if (old is None or patch.source) and target in self._files:
            if target not in leaving:
                raise stale(patch.line, f"{target!r} exists already")
            self._displaced[target] = self._files[target]
        leaving.discard(path)
        self._set(target, new)
        if new:
            self._written[target] = patch.line

    def _new_entry(self, patch: FilePatch, path: str, old: Entry | None) -> Entry | None:
        is_link = old is not None and old.mode == Mode.LINK
        if old and (patch.old_mode or patch.hunks) and is_link != (patch.old_mode == Mode.LINK):
            raise stale(patch.line, f"{path!r} is {'' if is_link else 'not '}a symbolic link")
        content = patched(patch, path, old.read() if old else b"", self._budget, is_text=self._is_text)
        if patch.deletes:
            if content:
                raise stale(patch.line, f"{path!r} holds more than the lines that are deleted with it")
            return None
        mode = patch.new_mode or (old.mode if old else Mode.FILE)
        if mode == Mode.LINK and (not content or b"\0" in content):
            raise refusal(patch.line, f"the symbolic link {path!r} has no valid target.", USE_GIT_DIFF)
        return Entry.of(content, mode)

    def _take(self, path: str, patch: FilePatch) -> Entry | None:
        """The file that `patch` starts from. A rename removes it."""
        if patch.copies:
            return self._before.get(path) or self._files.get(path)
        if patch.source and path in self._displaced:
            return self._displaced.pop(path)
        entry = self._files.get(path)
        if patch.source:
            self._set(path, None)
        return entry

    def _find(self, patch: FilePatch) -> str:
        names = self._names.meanings(patch, self._exists)
        found = [] if patch.creates else [name for name in names if self._rooted(name) in self._files]
        if len(found) > 1:
            raise ambiguous(patch.line, f"the header may mean {found[0]!r} or {found[1]!r}", USE_GIT_DIFF)
        return self._path((found or names)[0], patch)

    def _path(self, name: str, patch: FilePatch) -> str:
        with _located(patch.line):
            return self._rooted(writable_path(name, {}))

    def _rooted(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self._root, name))

    def _exists(self, name: str) -> bool:
        path = self._rooted(name)
        return path in self._files or self._folders[path] > 0

    def _set(self, path: str, entry: Entry | None) -> None:
        previous = self._files.pop(path, None)
        self._before.setdefault(path, previous)
        if entry:
            self._files[path] = entry
        for folder in _folders(path):
            self._folders[folder] += (entry is not None) - (previous is not None)


def _folders(path: str) -> list[str]:
    return list(accumulate(path.split("/")[:-1], "{}/{}".format))


def _only_adds(patch: FilePatch) -> bool:
    """Whether the hunks make a new file, though the header does not say so."""
    from_nothing = (not hunk.old and hunk.old_span == (0, 0) for hunk in patch.hunks)
    return bool(patch.hunks) and not (patch.source or patch.old_id.strip("0")) and all(from_nothing)


@contextmanager
def _located(line: int) -> Generator[None]:
    try:
        yield
    except VerifyError as error:
        raise refusal(line, error.cause[0].lower() + error.cause[1:], error.remedy) from error
