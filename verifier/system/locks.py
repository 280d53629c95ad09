"""Locks between processes. The system lets go of one when its holder dies."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from filelock import lock_descriptor


class Lock:
    """Held from `take` until the end of its `with` block, and by any child that is given the descriptor."""

    def __init__(self, file: Path, descriptor: int) -> None:
        self.file, self.descriptor = file, descriptor

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)

    @property
    def is_in_place(self) -> bool:
        """False once its file has been deleted, after which it keeps nobody out."""
        with suppress(FileNotFoundError, NotADirectoryError):
            return os.path.samestat(os.fstat(self.descriptor), self.file.stat())
        return False


def wait_for(file: Path) -> Lock:
    lock = take(file, wait=True)
    assert lock
    return lock


def take(file: Path, wait: bool = False) -> Lock | None:
    """None if another has it. A holder may delete the file, and its folder, before it lets go."""
    while True:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                lock = stack.enter_context(Lock(file, os.open(file, os.O_RDWR | os.O_CREAT, 0o600)))
            except FileNotFoundError:
                if file.is_symlink():
                    raise
                continue
            if not lock_descriptor(lock.descriptor, blocking=wait):
                return None
            if lock.is_in_place:
                stack.pop_all()
                return lock
