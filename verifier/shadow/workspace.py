"""One repository's folder in the user's cache, held by one verification at a time."""

import hashlib
import itertools
import os
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from verifier.change.snapshot import Snapshot
from verifier.errors import VerifyError
from verifier.shadow import cache
from verifier.shadow.mirror import Mirror, remove_folder
from verifier.system import locks


class Workspace:
    def __init__(self, original: Path, kind: str = "plain") -> None:
        """Workspaces of different kinds share nothing."""
        self.original = original
        name = hashlib.sha256(os.fsencode(original)).hexdigest()[:16]
        limit = cache.size_limit()
        self.root, self.lock = _claim_slot(cache.cache_folder() / cache.SHADOWS / name, kind)
        self.scratch = self.root / "scratch"
        self.bytecode = self.root / "bytecode"
        self._mirrors: dict[str, Mirror] = {}
        self._is_suspect = False
        with ExitStack() as stack:
            stack.callback(cache.trim_if_due, limit, has_grown=not self.root.exists())
            stack.enter_context(self.lock)
            os.utime(self.lock.file)
            cache.mark_as_cache()
            self._clear()
            stack.callback(self._clear)
            self.scratch.mkdir(parents=True)
            self._close = stack.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def _clear(self) -> None:
        if self.lock.is_in_place:  # or the folder may be another run's by now
            for folder in [self.root] if self._is_suspect else [self.scratch, self.root / cache.HELD]:
                remove_folder(folder)

    def distrust(self) -> None:
        """The next run starts afresh, in case a damaged file here is why this one failed."""
        self._is_suspect = True

    def require_intact(self) -> None:
        if not (self.lock.is_in_place and self.scratch.is_dir()):
            raise VerifyError(
                "The cache folder was deleted during the run.",
                "Run again. `verify-diff clean` is safe at any time.",
            )

    def hold(self, store: Path) -> None:
        """Keeps a file of the cache from being trimmed during this run, and counts as using it."""
        with suppress(OSError):  # there is none yet, or the disk is full
            (self.root / cache.HELD).mkdir(exist_ok=True)
            (self.root / cache.HELD / cache.name_when_held(store)).touch()
            os.utime(store, ns=(time.time_ns(), store.stat().st_mtime_ns))  # its content is no newer

    def checkout(self, name: str, snapshot: Snapshot) -> Path:
        """A folder that holds exactly this snapshot. Each name is for one thread at a time."""
        self.require_intact()
        if name not in self._mirrors:
            # Some projects rely on their folder's name.
            folder = self.root / name / (self.original.name or "project")
            self._mirrors[name] = Mirror(folder, self.original, self.bytecode)
        self._mirrors[name].sync(snapshot)
        return self._mirrors[name].folder

    def checkout_around(self, place: Path) -> Path | None:
        folders = [mirror.folder for mirror in list(self._mirrors.values())]
        return next(filter(place.is_relative_to, folders), None)


def _claim_slot(home: Path, kind: str) -> tuple[Path, locks.Lock]:
    """The first slot that no other verification holds, and its lock."""
    for number in itertools.count():
        slot = home / f"{kind}-{number}"
        try:
            if lock := locks.take(cache.lock_of(slot)):
                return slot, lock
        except OSError as error:
            remedy = "Set XDG_CACHE_HOME to a folder that you can write to, on a local disk with room."
            raise VerifyError(f"Cannot use the cache folder {home}: {error.strerror}.", remedy) from None
    raise AssertionError
