"""One test under observation: what was seen of it, or the one fault that it gets."""

from __future__ import annotations

import itertools
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from types import FrameType
from typing import Any

from .. import journal, redirect
from .spoilers import Faults, Spoilers

Key = tuple[str, str, str, str]  # the kind, a name, what was given and what came of it

_MOST_FAULTS = 1000


class Sitting:
    def __init__(self, test_side: list[str], hints: list[Any] | None, fault: Any) -> None:
        self.spoilers = Spoilers(hints or ())
        self.sightings: list[tuple[Key, str, list[str]]] = []
        self.checks: dict[str, tuple[str | None, int]] = {}
        self.entries = 0  # into the product's functions
        self._lines: set[tuple[str, int]] = set()
        self._test_side = frozenset(test_side)
        self.sees_values = hints is not None
        self._fault = fault
        self.is_product = cache(self._is_product)  # asked at every call of any function
        if fault is None:
            threading.settrace(self._trace)
            sys.settrace(self._trace)

    def close(self) -> None:
        sys.settrace(None)
        lines = {(redirect.in_tree(file), line) for file, line in list(self._lines)}
        journal.emit("observed", self.sightings, lines, self.checks)

    def _is_product(self, file: str | None) -> bool:
        path = file and redirect.in_tree(file)
        return bool(path) and path not in self._test_side

    def _trace(self, frame: FrameType, event: str, _: Any) -> Any:
        if event == "line":
            self._lines.add((frame.f_code.co_filename, frame.f_lineno))
        elif event == "call":
            if not self.is_product(frame.f_code.co_filename):
                return None
            self.entries += 1
        return self._trace

    def see(self, key: Key, label: str, faults: Faults, truth: Callable[[], Any], counts: bool = True) -> Any:
        """What the test gets: the true outcome, unless this is where the fault goes."""
        if self._fault is None and counts:
            sys.settrace(None)  # making faults may run the product's code, which the test did not ask for
            self.sightings.append((key, label, [words for words, _ in _listed(faults)]))
            sys.settrace(self._trace)
        elif self._fault and all(a in (None, b) for a, b in zip(self._fault[0], key, strict=True)):
            for _, instead in itertools.islice(_listed(faults), self._fault[1], None):
                return instead()
        return truth()


def _listed(faults: Faults) -> Faults:
    with suppress(Exception):  # a value of an unusual type may refuse to be copied or built
        yield from itertools.islice(faults, _MOST_FAULTS)
