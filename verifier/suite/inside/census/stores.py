"""State that a shared fixture keeps outside Python's objects: in SQLite, or in temporary files."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePath
from stat import S_ISDIR
from typing import Any

from .. import journal, redirect

_MOST_FILES = 200
_SYSTEM = (os.stat, os.listdir)  # tests may mock them


class Stores:
    def __init__(self, objects: Iterable[Any]) -> None:
        connection = getattr(sys.modules.get("_sqlite3"), "Connection", ())
        temporary = journal.request["census"]["temporary"].rpartition("/")[0] + "/"
        kinds: list[tuple[Any, Any]] = [(each, type(each)) for each in objects]
        paths = {str(each) for each, kind in kinds if kind is str or issubclass(kind, PurePath)}
        self._databases = [each for each, kind in kinds if issubclass(kind, connection)]
        # What is written within the tree is a need of its own.
        self._paths = sorted(p for p in paths if p.startswith(temporary) and redirect.in_tree(p) is None)

    def marks(self) -> list[object]:
        """They differ after any write."""
        stat, listing = _SYSTEM
        found: list[object] = []
        for database in self._databases:
            with suppress(Exception):  # it is closed
                found.append(database.total_changes)
        paths = list(self._paths)
        for path in paths:
            with suppress(OSError, ValueError):
                if not S_ISDIR((status := stat(path)).st_mode):
                    found.append((path, status.st_size, status.st_mtime_ns))
                elif len(paths) < _MOST_FILES:
                    found.append(names := sorted(set(listing(path)) - {"__pycache__"}))
                    paths += [f"{path}/{name}" for name in names[:_MOST_FILES]]
        return found
