"""Notes when a process asks for a variable, or opens a changed file."""

from __future__ import annotations

import os
import sys

from . import journal, redirect

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def _caller_in_project() -> bool:
    frame: Any = sys._getframe(2)  # pyright: ignore[reportPrivateUsage]
    while frame.f_back and frame.f_globals.get("__name__") in ("os", "_collections_abc", "collections.abc"):
        frame = frame.f_back
    return redirect.in_tree(frame.f_code.co_filename) is not None


def _watch_variables(withheld: frozenset[str], note: Callable[[str], None] | None) -> None:
    kind: Any = type(os.environ)
    look_up = kind.__getitem__

    def watched(self: Any, name: Any) -> Any:
        if note and isinstance(name, str) and _caller_in_project():
            note(name)
        try:
            return look_up(self, name)
        except KeyError:
            if name in withheld:
                journal.emit("asked", name, _caller_in_project())
            raise

    kind.__getitem__ = watched


def _watch_files(paths: frozenset[str]) -> None:
    names = frozenset(map(os.path.basename, paths))

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            file = os.fsdecode(arguments[0])
            if (
                os.path.basename(file) in names
                and (path := redirect.in_tree(os.path.realpath(file))) in paths
            ):
                journal.emit("opened", path)

    sys.addaudithook(audit)


def install() -> None:
    withheld = frozenset[str](journal.request["withheld"])
    if journal.request["census"]:
        from .census import ledger, words

        _watch_variables(withheld, lambda name: ledger.note(words.VARIABLE + name))
    elif withheld:
        _watch_variables(withheld, None)
    if journal.request["watched_files"]:
        _watch_files(frozenset(journal.request["watched_files"]))
