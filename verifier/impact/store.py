"""A project's file in the cache: named records in SQLite. Compression also gives each a checksum."""

import hashlib
import marshal
import os
import sqlite3
import time
import zlib
from collections.abc import Generator, Iterable
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from verifier.change.git import git_text
from verifier.context import Context
from verifier.shadow.cache import INDEXES, cache_folder, discard_store

_SCHEMA = "CREATE TABLE IF NOT EXISTS records (kind, name, used, data, PRIMARY KEY (kind, name))"
_PATIENCE = 60  # seconds to wait for another run's write


class Damaged(Exception):
    """A record is missing or unreadable."""


class Records:
    """One transaction's view."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def get(self, kind: str, name: str = "") -> Any:
        query = "SELECT data FROM records WHERE kind = ? AND name = ?"
        try:
            [(data,)] = self._database.execute(query, (kind, name))
            return marshal.loads(zlib.decompress(data))
        except (ValueError, TypeError, zlib.error) as error:
            raise Damaged from error

    def names(self, kind: str) -> list[str]:
        """The most recently used first."""
        query = "SELECT name FROM records WHERE kind = ? ORDER BY used DESC"
        return [name for (name,) in self._database.execute(query, (kind,))]

    def put(self, kind: str, name: str, value: Any) -> None:
        row = (kind, name, time.time(), zlib.compress(marshal.dumps(value), 1))
        self._database.execute("REPLACE INTO records VALUES (?, ?, ?, ?)", row)

    def touch(self, kind: str, name: str) -> None:
        query = "UPDATE records SET used = ? WHERE kind = ? AND name = ?"
        self._database.execute(query, (time.time(), kind, name))

    def drop(self, kind: str, names: Iterable[str]) -> None:
        query = "DELETE FROM records WHERE kind = ? AND name = ?"
        self._database.executemany(query, ((kind, name) for name in names))

    def clear(self) -> None:
        self._database.execute("DELETE FROM records")


class Store:
    def __init__(self, context: Context, kind: str = INDEXES) -> None:
        top = context.workspace.original
        # Linked worktrees share one index.
        shared = git_text("rev-parse", "--git-common-dir", cwd=top) if (top / ".git").is_file() else None
        home = os.fsencode((top / (shared or ".git")).resolve() / context.project)
        self.file = cache_folder() / kind / f"{hashlib.sha256(home).hexdigest()[:16]}.sqlite"
        context.workspace.hold(self.file)

    @contextmanager
    def opened(self, to_write: bool = False) -> Generator[Records]:
        address = f"{self.file.as_uri()}?mode=rw"  # a file that was discarded stays gone
        try:
            with (
                closing(
                    sqlite3.connect(address, timeout=_PATIENCE, isolation_level=None, uri=True)
                ) as database,
                database,
            ):
                database.execute("BEGIN IMMEDIATE" if to_write else "BEGIN")
                database.execute(_SCHEMA)
                yield Records(database)
        except sqlite3.OperationalError as error:  # a full disk, a lock held too long
            raise OSError(f"{self.file}: {error}") from error
        except sqlite3.DatabaseError as error:
            raise Damaged from error

    def create(self) -> None:
        self.file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds source code
        self.file.touch()

    def discard(self) -> None:
        discard_store(self.file)


def index_folder() -> Path:
    return cache_folder() / INDEXES
