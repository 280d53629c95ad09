"""A record of each write, saved before it starts. Undoing one and recovering from a kill are the same."""

import base64
import hashlib
import json
import os
from collections.abc import Generator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_state_path

from verifier.errors import VerifyError
from verifier.system import locks
from verifier.system.signals import undisturbed

VERSION = 1
_KEPT = 20
_PENDING, _DONE = ".pending", ".json"


@dataclass(frozen=True)
class File:
    content: bytes
    permissions: int


@dataclass(frozen=True)
class Record:
    title: str
    files: dict[str, tuple[File | None, File | None]]  # before and after; None where there is no file


def on_disk(path: Path) -> File | None:
    if path.is_symlink():
        raise VerifyError(f"{path} is a symbolic link.", "Make this change by hand.")
    return File(path.read_bytes(), path.stat().st_mode & 0o7777) if path.exists() else None


@contextmanager
def opened(root: Path) -> Generator[Journal]:
    """One process has it at a time."""
    folder = user_state_path("verify-diff") / "writes" / hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    try:
        with locks.wait_for(folder / "lock"):
            yield Journal(root, folder)
    except OSError as error:
        raise VerifyError(
            f"Cannot write {error.filename or root}: {error.strerror}.", "Mend that and run again."
        ) from None


class Journal:
    def __init__(self, root: Path, folder: Path) -> None:
        self._root, self._folder = root, folder

    def recover(self) -> list[str]:
        """Takes back what a killed process left half done. Returns what to tell the user."""
        told: list[str] = []
        for file in self._files(_PENDING):
            record = _read(file)
            edited = self._take_back(file, record)
            told.append(f"`{record.title}` was cut short, and has been taken back.")
            told += [f"{path} has been edited since, and is left as it is." for path in edited]
        return told

    def write(self, record: Record) -> None:
        number = max((int(each.stem) for each in self._files(_DONE)), default=0) + 1
        file = self._folder / f"{number:08}{_PENDING}"
        with undisturbed():
            put(file, File(_serialised(record), 0o600))
            try:
                for path, (_, after) in record.files.items():
                    self._set(path, after)
            except OSError:
                self._take_back(file, record)
                raise
            file.rename(file.with_suffix(_DONE))
        for old in self._files(_DONE)[:-_KEPT]:
            old.unlink()

    def undo(self) -> Record:
        if not (files := self._files(_DONE)):
            raise VerifyError(
                "There is no write to undo.", "Only what `safe-refactor` wrote here can be undone."
            )
        record = _read(files[-1])
        if edited := self._edited(record):
            raise VerifyError(
                f"Undoing `{record.title}` would lose later edits to {', '.join(edited)}.",
                "Nothing was changed. Take those edits back first, or use git.",
            )
        with undisturbed():
            self._take_back(files[-1].rename(files[-1].with_suffix(_PENDING)), record)
        return record

    def _edited(self, record: Record) -> list[str]:
        return [path for path, states in record.files.items() if on_disk(self._root / path) not in states]

    def _take_back(self, file: Path, record: Record) -> list[str]:
        edited = self._edited(record)
        for path, (before, _) in reversed(record.files.items()):
            with suppress(FileNotFoundError, NotADirectoryError):
                _temporary(self._root / path).unlink()
            if path not in edited and on_disk(self._root / path) != before:
                self._set(path, before)
        file.unlink()
        return edited

    def _set(self, path: str, state: File | None) -> None:
        file = self._root / path
        if state:
            file.parent.mkdir(parents=True, exist_ok=True)
            put(file, state)
            return
        file.unlink()
        # A folder with nothing but bytecode in it would still be imported, as an empty package.
        for stale in file.parent.glob(f"__pycache__/{file.stem}.*.pyc") if file.suffix == ".py" else ():
            stale.unlink()
        with suppress(OSError):
            (file.parent / "__pycache__").rmdir()
        with suppress(OSError):
            for folder in Path(path).parents[:-1]:
                (self._root / folder).rmdir()

    def _files(self, suffix: str) -> list[Path]:
        return sorted(self._folder.glob(f"*{suffix}"))


def _temporary(file: Path) -> Path:
    return file.with_name(f".{file.name}.safe-refactor")


def put(file: Path, state: File) -> None:
    """A kill leaves the old content or the new."""
    with open(_temporary(file), "wb") as stream:
        os.fchmod(stream.fileno(), state.permissions)
        stream.write(state.content)
        stream.flush()
        os.fsync(stream.fileno())
    os.replace(_temporary(file), file)


def _serialised(record: Record) -> bytes:
    def plain(state: File | None) -> object:
        return state and {
            "content": base64.b64encode(state.content).decode(),
            "permissions": state.permissions,
        }

    files = {path: list(map(plain, states)) for path, states in record.files.items()}
    return json.dumps({"version": VERSION, "title": record.title, "files": files}).encode()


def _read(file: Path) -> Record:
    try:
        data = json.loads(file.read_bytes())
        if data["version"] != VERSION:
            raise VerifyError(f"{file} was written by a later release.", "Upgrade verify-diff.")
        files: dict[str, tuple[File | None, File | None]] = {}
        for path, states in data["files"].items():
            before, after = (e and File(base64.b64decode(e["content"]), e["permissions"]) for e in states)
            files[path] = before, after
        return Record(data["title"], files)
    except ValueError, KeyError, TypeError:
        raise VerifyError(f"The record {file} is damaged.", "Delete it to go on.") from None
