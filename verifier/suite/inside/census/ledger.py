"""Credits each need to whoever is under way: a test, and within it perhaps a fixture or an import."""

from __future__ import annotations

import builtins
import os
import sys
from collections import defaultdict

from .. import journal
from .tally import Tally
from .words import EVERY_TEST, IMPORT, LOAD, script

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any


class _Prompt(dict[str, None]):
    """For a child, which may end without warning. The engine knows which test started it."""

    def __missing__(self, need: str) -> None:
        self[need] = None
        journal.emit("needs", None, [need])


needs: dict[str, None] = _Prompt()  # code evaluates `needs[need]`
owners: list[str] = []  # outermost first; empty in a child
on_loaded: list[Callable[[str, dict[str, Any]], None]] = []
polled: list[Callable[[], Iterable[str]]] = []  # for needs that do not report themselves
tally = Tally(owners)


def note(need: str) -> None:
    needs[need]


def _keep(table: dict[str, None], *under_way: str) -> None:
    global needs
    needs = builtins.__dict__["__vd_needs__"] = tally.needs = table
    owners[:] = under_way


def take_charge() -> None:
    """In the process that runs the tests, where needs are written out only as their owner changes."""
    _keep(defaultdict(type(None)), EVERY_TEST)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: _keep(_Prompt()))


def flush() -> None:
    for poll in polled if owners else ():
        needs.update(dict.fromkeys(poll()))
    if owners and (found := list(needs)):
        journal.emit("needs", list(owners), found)
        for need in found:  # another thread may have added more
            needs.pop(need, None)


def switch(owner: str) -> None:
    flush()
    if owners:
        owners[:] = [owner]
        tally.begin(owner)


class Within:
    """Its needs count for the owners around it too."""

    def __init__(self, owner: str) -> None:
        self._owner = owner

    def __enter__(self) -> None:
        flush()
        if owners:
            owners.append(self._owner)
            tally.begin(self._owner)

    def __exit__(self, *_: object) -> None:
        flush()
        if self._owner in owners[1:]:
            owners.remove(self._owner)


def exchange(others: list[str]) -> None:
    """Puts these owners in charge and leaves the present ones in the list, so a second call undoes it."""
    flush()
    if owners and others:
        owners[:], others[:] = list(others), list(owners)


class _Loading(Within):
    def __init__(self, path: str) -> None:
        super().__init__(IMPORT + path)
        self._path = path
        self._globals = sys._getframe(1).f_globals  # pyright: ignore[reportPrivateUsage]
        self._is_script = self._globals.get("__name__") == "__main__"  # nothing of it is kept

    def __enter__(self) -> None:
        note(LOAD + self._path)
        if self._is_script:
            note(script(self._path))
        else:
            super().__enter__()

    def __exit__(self, *_: object) -> None:
        if not self._is_script:
            super().__exit__()
            for listener in on_loaded if owners else ():
                listener(self._path, self._globals)


def install() -> None:
    _keep(_Prompt())
    builtins.__dict__.update(__vd_loading__=_Loading, __vd_tally__=tally)
