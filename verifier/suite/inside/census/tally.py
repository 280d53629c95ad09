"""Counts the uses of changed functions and files. A second go that needs fewer was served by a cache."""

from __future__ import annotations

import sys

from .. import journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TRACED = 32  # uses by one owner whose callers are all looked at; after that, ever fewer


class Tally:
    def __init__(self, owners: list[str]) -> None:
        self.needs: dict[str, None] = {}
        self.counts: dict[str, dict[str, int]] = {}  # by owner, for its latest go
        # For each call on the way to changed code, who made it last. If it fills a cache, that is still warm.
        self.last_callers: dict[tuple[Any, Any], tuple[str, ...]] = {}
        self.callers: set[tuple[str, str]] = set()  # the project's functions on those ways
        self._owners = owners

    def begin(self, owner: str) -> None:
        self.counts.pop(owner, None)

    def __getitem__(self, need: str) -> None:
        self.needs[need]
        if under_way := tuple(self._owners):
            counts = self.counts.setdefault(under_way[-1], {})
            count = counts[need] = counts.get(need, 0) + 1
            if count <= _TRACED or not count & (count - 1):
                self._trace(need, under_way)

    def _trace(self, need: str, under_way: tuple[str, ...]) -> None:
        frame: Any = sys._getframe(2)  # pyright: ignore[reportPrivateUsage]
        callee: object = need
        tree: str = journal.request["tree"]
        self.last_callers[need, None] = under_way
        while frame:
            if (file := frame.f_code.co_filename).startswith(tree):
                caller = file, frame.f_code.co_firstlineno
                if frame.f_code.co_name.startswith("test"):  # or each test would be a way of its own
                    return
                self.last_callers[callee, caller] = under_way
                self.callers.add((file[len(tree) + 1 :], frame.f_code.co_name))
                callee = caller
            frame = frame.f_back
