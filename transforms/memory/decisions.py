"""What was decided, kept in one SQLite file a repository."""

import hashlib
import json
import sqlite3
from array import array
from collections.abc import Generator, Iterable
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from transforms.memory.home import home_of
from transforms.memory.likeness import Vector
from verifier.errors import VerifyError

VERSION = 1  # of the table, of a decision's fields and of how vectors are made
FILE = "decisions.sqlite"
_SCHEMA = "CREATE TABLE IF NOT EXISTS decisions (key PRIMARY KEY, fields, vector, is_shared)"


@dataclass(frozen=True)
class Decision:
    path: str  # from the repository's top
    target: str  # what was changed there
    pattern: str  # what was wrong with it, in a model's words
    transform: str
    names: tuple[str, ...]  # those that were chosen
    verdict: str

    @property
    def key(self) -> str:
        """A later verdict on the same choice replaces the earlier one."""
        return hashlib.sha256(
            ascii((self.path, self.target, self.transform, self.names)).encode()
        ).hexdigest()

    def as_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def of(fields: object) -> Decision | None:
        """None for what is no decision, which anyone may have put in a shared store."""
        match fields:
            case {
                "path": str(path),
                "target": str(target),
                "pattern": str(pattern),
                "transform": str(transform),
                "names": [*names],  # pyright: ignore[reportUnknownVariableType]
                "verdict": str(verdict),
            }:
                return Decision(path, target, pattern, transform, tuple(map(str, names)), verdict)  # pyright: ignore[reportUnknownArgumentType]
            case _:
                return None


Entry = tuple[Decision, Vector]  # with the code as it was before


def decisions_of(root: Path) -> list[Decision]:
    """Those of the repository that `root` lies in, the oldest first."""
    home = home_of(root)
    return [decision for decision, _ in LocalStore(home / FILE).entries()] if home else []


class LocalStore:
    def __init__(self, file: Path) -> None:
        self._file = file

    def add(self, entries: Iterable[Entry], is_shared: bool = False) -> None:
        self._file.parent.mkdir(parents=True, exist_ok=True)
        rows = [
            (each.key, each.as_json(), array("f", vector).tobytes(), is_shared) for each, vector in entries
        ]
        with self._opened() as database:
            database.execute(_SCHEMA)
            database.execute(f"PRAGMA user_version = {VERSION}")
            database.executemany("REPLACE INTO decisions VALUES (?, ?, ?, ?)", rows)

    def amend(self, keys: list[str], verdict: str) -> None:
        self.add((replace(each, verdict=verdict), v) for each, v in self.entries() if each.key in keys)

    def entries(self, only_unshared: bool = False) -> list[Entry]:
        if not self._file.exists():
            return []
        query = "SELECT fields, vector FROM decisions WHERE NOT (? AND is_shared) ORDER BY rowid"
        with self._opened() as database:
            rows = database.execute(query, (only_unshared,)).fetchall() if _version(database) else []
        found = ((Decision.of(json.loads(fields)), tuple(array("f", vector))) for fields, vector in rows)
        return [(decision, vector) for decision, vector in found if decision]

    @contextmanager
    def _opened(self) -> Generator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._file, timeout=60)) as database, database:
                if _version(database) > VERSION:
                    raise VerifyError(f"{self._file} was written by a later release.", "Upgrade verify-diff.")
                yield database
        except sqlite3.Error as error:
            raise VerifyError(
                f"Cannot use the decisions in {self._file}: {error}.", "If it is damaged, delete it to go on."
            ) from None


def _version(database: sqlite3.Connection) -> int:
    return database.execute("PRAGMA user_version").fetchone()[0]
