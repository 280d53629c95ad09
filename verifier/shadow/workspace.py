"""One repository's folder in the user's cache, held by one verification at a time."""

import fcntl
import hashlib
import itertools
import os
from pathlib import Path
from typing import Self

from platformdirs import user_cache_path

from verifier.change.snapshot import Snapshot
from verifier.errors import VerifyError
from verifier.shadow.mirror import Mirror, remove_folder


def cache_folder() -> Path:
    return user_cache_path("verify-diff").resolve()


class Workspace:
    def __init__(self, original: Path, kind: str = "plain") -> None:
        """Workspaces of different kinds share nothing."""
        self.original = original
        name = hashlib.sha256(os.fsencode(original)).hexdigest()[:16]
        home = cache_folder() / "shadows" / name
        home.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds copies of ignored files too
        self.root, self.lock = _claim_slot(home, kind)
        self.scratch = self.root / "scratch"
        self.bytecode = self.root / "bytecode"
        self._mirrors: dict[str, Mirror] = {}
        remove_folder(self.scratch)
        self.scratch.mkdir(parents=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            remove_folder(self.scratch)
        finally:
            os.close(self.lock)

    def checkout(self, name: str, snapshot: Snapshot) -> Path:
        """A folder that holds exactly this snapshot. Each name is for one thread at a time."""
        if name not in self._mirrors:
            # Some projects rely on their folder's name.
            folder = self.root / name / (self.original.name or "project")
            self._mirrors[name] = Mirror(folder, self.original, self.bytecode)
        self._mirrors[name].sync(snapshot)
        return self._mirrors[name].folder

    def checkout_around(self, place: Path) -> Path | None:
        folders = [mirror.folder for mirror in list(self._mirrors.values())]
        return next(filter(place.is_relative_to, folders), None)


def _claim_slot(home: Path, kind: str) -> tuple[Path, int]:
    """The first slot that no other verification holds, and its lock."""
    for number in itertools.count():
        lock = os.open(home / f"{kind}-{number}.lock", os.O_RDWR | os.O_CREAT, 0o600)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return home / f"{kind}-{number}", lock
        except BlockingIOError:
            os.close(lock)
        except OSError as error:
            os.close(lock)
            remedy = "Set XDG_CACHE_HOME to a folder on a local disk."
            raise VerifyError(f"Cannot lock {home}: {error.strerror}.", remedy) from None
    raise AssertionError
