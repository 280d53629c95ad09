"""The user's cache folder, and what keeps it small. All that is in it can be made again.

A slot in `shadows/REPOSITORY/` is in use while its lock is held, and so are the stores that it names.
"""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_cache_path

from verifier.errors import VerifyError
from verifier.shadow.mirror import remove_folder
from verifier.system import locks

SHADOWS, INDEXES, AUDITS = "shadows", "indexes", "audits"
HELD = "held"  # a folder in a slot, with an empty file for each store that its run uses
LIMIT_VARIABLE = "VERIFY_DIFF_CACHE_MIB"
_DEFAULT_LIMIT = 4096
_KEPT_SECONDS = 30 * 24 * 3600
_TRIM_EVERY_SECONDS = 3600
_BLOCK = 4096


@dataclass(frozen=True)
class Trimmed:
    freed: int  # bytes
    kept: int


@dataclass(frozen=True, order=True)
class _Item:
    used: float
    size: int
    place: Path
    is_held: bool


def cache_folder() -> Path:
    return user_cache_path("verify-diff").resolve()


def mark_as_cache() -> None:
    """For backup programs, and for us where CI keeps the folder inside the repository."""
    with suppress(FileExistsError), open(cache_folder() / "CACHEDIR.TAG", "x") as tag:
        tag.write("Signature: 8a477f597d28d172789f06886806bc55\n")


def lock_of(slot: Path) -> Path:
    return slot.with_suffix(".lock")


def name_when_held(store: Path) -> str:
    return f"{store.parent.name}-{store.stem}"


def size_limit() -> int:
    """In bytes."""
    given = os.environ.get(LIMIT_VARIABLE, "").strip() or str(_DEFAULT_LIMIT)
    if not (given.isascii() and given.isdigit()):
        raise VerifyError(f"{LIMIT_VARIABLE} is {given!r}.", "Give a whole number of MiB, or unset it.")
    return int(given) << 20


def trim_if_due(limit: int, has_grown: bool) -> None:
    stamp = cache_folder() / "trimmed"
    with suppress(OSError):  # housekeeping must not cost a verdict
        if has_grown or not stamp.exists() or abs(time.time() - stamp.stat().st_mtime) > _TRIM_EVERY_SECONDS:
            stamp.touch()
            trim(limit)


def trim(limit: int) -> Trimmed:
    """Deletes what has long been unused, and then the least recently used until `limit` bytes are left."""
    slots = list(_slots())
    held = {file.name for slot in slots if slot.is_held for file in slot.place.glob(f"{HELD}/*")}
    items = sorted([*slots, *_stores(held)])
    total = kept = sum(item.size for item in items)
    for item in items:
        is_due = kept > limit or not limit or time.time() - item.used > _KEPT_SECONDS
        if is_due and not item.is_held and _delete(item.place):
            kept -= item.size
    return Trimmed(total - kept, kept)


def _slots() -> Iterator[_Item]:
    for slot in {each.with_suffix("") for each in cache_folder().glob(f"{SHADOWS}/*/*-[0-9]*")}:
        lock_file, note = lock_of(slot), slot.with_suffix(".size")
        if not (lock := locks.take(lock_file)):
            yield _Item(time.time(), _measure(slot), slot, is_held=True)
            continue
        with lock:
            # Each run touches the lock, so only slots that were used since are measured again.
            used = lock_file.stat()
            try:
                noted_at, size = map(int, note.read_bytes().split())
            except OSError, ValueError:
                noted_at = size = 0
            if noted_at != used.st_mtime_ns:
                size = _measure(slot)
                with suppress(OSError):  # a full disk is when trimming matters most
                    note.write_text(f"{used.st_mtime_ns} {size}")
        yield _Item(used.st_mtime, size, slot, is_held=False)


def _stores(held: set[str]) -> Iterator[_Item]:
    for kind in (INDEXES, AUDITS):
        for file in cache_folder().glob(f"{kind}/*.sqlite"):
            with suppress(FileNotFoundError):
                status = file.stat()
                yield _Item(status.st_atime, status.st_size, file, name_when_held(file) in held)


def _measure(folder: Path) -> int:
    """In whole blocks, since a tree is mostly small files."""
    size = 0
    for parent, _, names in os.walk(folder):
        size += _BLOCK
        for name in names:
            with suppress(OSError):
                size += -(-os.lstat(f"{parent}/{name}").st_size // _BLOCK) * _BLOCK
    return size


def _delete(place: Path) -> bool:
    if place.suffix:
        discard_store(place)
        return True
    if not (lock := locks.take(lock_of(place))):
        return False
    with lock:
        remove_folder(place)
        place.with_suffix(".size").unlink(missing_ok=True)
        with suppress(OSError):  # other slots are left, or the system keeps an open file
            lock.file.unlink()
            place.parent.rmdir()
    return True


def discard_store(file: Path) -> None:
    """With the journal that a killed write leaves."""
    for each in (file, file.with_name(f"{file.name}-journal")):
        each.unlink(missing_ok=True)
