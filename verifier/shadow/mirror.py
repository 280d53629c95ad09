"""Brings a folder to exactly a snapshot, touching as little as it can so that bytecode stays valid."""

import glob
import marshal
import os
import shutil
import stat
from pathlib import Path

from verifier.change.snapshot import Entry, Mode, Snapshot
from verifier.system import change_time

OUTSIDE_LINK = "outside"  # the key of a link that is meant to reach the user's own folder

_Stamp = tuple[str, str, int, int]


class Mirror:
    def __init__(self, folder: Path, original: Path, bytecode: Path) -> None:
        self.folder = folder
        self._original = original
        self._bytecode = bytecode
        self._manifest = folder.parent / f".{folder.name}.manifest"
        try:
            self._stamps: dict[str, _Stamp] = dict(marshal.loads(self._manifest.read_bytes()))
        except OSError, EOFError, ValueError, TypeError:
            self._stamps = {}  # a cache: everything is written again

    def sync(self, snapshot: Snapshot) -> None:
        if self.folder.is_symlink():
            self.folder.unlink()
        self.folder.mkdir(parents=True, exist_ok=True)
        intact: dict[str, _Stamp] = {}
        self._prune("", snapshot, intact)
        for path, entry in snapshot.items():
            if path not in intact:
                intact[path] = self._write(path, entry)
        if intact != self._stamps:
            self._stamps = intact
            self._manifest.write_bytes(marshal.dumps(intact))

    def _prune(self, prefix: str, snapshot: Snapshot, intact: dict[str, _Stamp]) -> None:
        """Removes whatever is not as the snapshot has it, and lists the rest."""
        here = f"{self.folder}/{prefix}"
        if not os.access(here, os.R_OK | os.W_OK | os.X_OK):
            os.chmod(here, 0o755)
        for found in list(os.scandir(here)):
            path = prefix + found.name
            if not found.is_dir(follow_symlinks=False):
                entry = snapshot.get(path)
                if entry and self._stamps.get(path) == _stamp(entry, found.stat(follow_symlinks=False)):
                    intact[path] = self._stamps[path]
                else:
                    os.unlink(found.path)
            elif path in snapshot.folders:
                self._prune(f"{path}/", snapshot, intact)
            elif found.name != "__pycache__":
                remove_folder(Path(found.path))

    def _write(self, path: str, entry: Entry) -> _Stamp:
        place = self.folder / path
        place.parent.mkdir(parents=True, exist_ok=True)
        if entry.mode == Mode.LINK:
            place.symlink_to(self._link_target(path, entry))
        else:
            permissions = 0o777 if entry.mode == Mode.EXECUTABLE else 0o666
            with open(os.open(place, os.O_WRONLY | os.O_CREAT | os.O_EXCL, permissions), "wb") as file:
                file.write(entry.read())
        if path.endswith(".py"):
            # Python trusts bytecode whose source has the same size and the same second.
            for cache in (place.parent / "__pycache__", self._bytecode.joinpath(*place.parent.parts[1:])):
                for stale in cache.glob(f"{glob.escape(place.stem)}.*.pyc"):
                    stale.unlink()
        return _stamp(entry, place.lstat())

    def _link_target(self, path: str, entry: Entry) -> str:
        """A link into the user's tree must stay in the shadow; one that leaves it keeps its meaning."""
        target = os.fsdecode(entry.read())
        meant = Path(os.path.normpath((self._original / path).parent / target))
        if entry.key == OUTSIDE_LINK or not meant.is_relative_to(self._original):
            return str(meant)
        return str(self.folder / meant.relative_to(self._original)) if os.path.isabs(target) else target


def _stamp(entry: Entry, status: os.stat_result) -> _Stamp:
    return entry.key, str(entry.mode), change_time(status), status.st_size


def remove_folder(folder: Path) -> None:
    """Also where a test has left it read-only."""
    if folder.is_symlink() or folder.is_file():
        folder.unlink()
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        folder.chmod(stat.S_IRWXU)
        for parent, names, _ in os.walk(folder):
            for name in names:
                if not (inner := Path(parent, name)).is_symlink():
                    inner.chmod(stat.S_IRWXU)
        shutil.rmtree(folder)
