"""Turns each kind of change into the two snapshots that it compares."""

import io
import os
import posixpath
import tokenize
from itertools import islice
from pathlib import Path

from verifier.change.comparison import Comparison
from verifier.change.disk import Disk
from verifier.change.git import git_text
from verifier.change.kinds import Change, Edits, Patch, Range, Staged, Uncommitted
from verifier.change.location import Location
from verifier.change.repository import Entries, Repository
from verifier.change.snapshot import Entry, Mode, Snapshot, folders_of, writable_path
from verifier.errors import VerifyError
lazy from verifier.change.patch import apply_patch

PLAIN_FOLDER_FILES = 100_000


def resolve(change: Change, location: Location) -> Comparison:
    if not location.is_git:
        if not isinstance(change, Patch | Edits) or change.base:
            raise VerifyError(
                f"{location.top} is not in a git repository.",
                "Run inside one, name one with --repo, or pass a patch with --diff.",
            )
        folder = _plain_folder(location.top)
        return Comparison(folder, _applied(change, folder, location))

    repository = Repository(location.top, _hook_index(location.top) if isinstance(change, Staged) else None)
    match change:
        case Staged():
            base, head = repository.tree(repository.commit("HEAD")), repository.staged()
        case Range():
            tip = _commit(repository, change.head)
            fork = _merge_base(repository, change.base, tip) if change.base else None
            base, head = repository.tree(fork), repository.tree(tip)
        case _ if change.base:
            fork = _merge_base(repository, change.base, _commit(repository, "HEAD"))
            base, head = repository.tree(fork), repository.working()
        case Uncommitted():
            base, head = repository.tree(repository.commit("HEAD")), repository.working()
        case _:
            base = head = repository.working()
    ignored = _fitting(repository.ignored(), base | head)
    after = Snapshot(ignored | head)
    if isinstance(change, Patch | Edits):
        after = _applied(change, after, location)
    return Comparison(Snapshot(ignored | base), after)


def _fitting(ignored: Entries, tracked: Entries) -> Entries:
    """Without the ignored files that stand where either side has a file or a folder."""
    if not ignored:
        return ignored
    folders = folders_of(tracked)
    return {
        path: entry
        for path, entry in ignored.items()
        if path not in folders and not any(place in tracked for place in _lineage(path))
    }


def _lineage(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]


def _hook_index(top: Path) -> str | None:
    """The temporary index that `git commit -a` hands to its hooks."""
    named = os.environ.get("GIT_INDEX_FILE")
    return os.path.abspath(named) if named and Path.cwd().is_relative_to(top) else None


def _commit(repository: Repository, revision: str) -> str:
    if commit := repository.commit(revision):
        return commit
    raise VerifyError(f"{revision!r} names no commit in {repository.top}.", "Check the name, or fetch it.")


def _merge_base(repository: Repository, base: str, tip: str) -> str:
    if fork := git_text("merge-base", _commit(repository, base), tip, cwd=repository.top):
        return fork
    raise VerifyError(
        f"{base!r} shares no history with the head.",
        "If this is a shallow clone, run `git fetch --unshallow`.",
    )


def _plain_folder(top: Path) -> Snapshot:
    disk = Disk(top)
    paths = list(islice(disk.walk(""), PLAIN_FOLDER_FILES + 1))
    if len(paths) > PLAIN_FOLDER_FILES:
        raise VerifyError(
            f"{top} is not a git repository and holds more than {PLAIN_FOLDER_FILES:,} files.",
            "Name the project's own folder with --repo.",
        )
    return Snapshot({path: entry for path in paths if (entry := disk.entry(path))})


def _applied(change: Patch | Edits, snapshot: Snapshot, location: Location) -> Snapshot:
    if isinstance(change, Patch):
        return apply_patch(change.data, snapshot, location.project)
    edits: dict[str, Entry | None] = {}
    for name, content in change.files.items():
        path = writable_path(posixpath.join(location.start, name), snapshot)
        old = snapshot.get(path)
        if content is None and old is None:
            raise VerifyError(f"Cannot delete {name!r}: there is no such file.", "Check the path.")
        if old and old.mode == Mode.LINK and content is not None:
            raise VerifyError(f"{name!r} is a symbolic link.", "Edit the file that it points to.")
        edits[path] = (
            None if content is None else Entry.of(_encoded(name, content), old.mode if old else Mode.FILE)
        )
    edited = snapshot.edited(edits)
    if clashes := edited.folders.intersection(edited):
        raise VerifyError(f"{min(clashes)!r} would be both a file and a folder.", "Check the paths.")
    return edited


def _encoded(name: str, content: str | bytes) -> bytes:
    if isinstance(content, bytes):
        return content
    try:
        encoding = "utf-8"
        if name.endswith(".py"):
            encoding, _ = tokenize.detect_encoding(io.BytesIO(content.encode()).readline)
        return content.encode(encoding.removesuffix("-sig"))
    except (SyntaxError, UnicodeError) as error:
        raise VerifyError(
            f"Cannot encode {name!r}: {error}.", "Mend its coding line, or pass bytes."
        ) from None
