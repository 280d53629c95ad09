"""The calls that a test makes, and what they return, raise or fill."""

from __future__ import annotations

import inspect
import re
from collections import Counter, deque
from typing import Any

from ..objects import attributes, class_of, is_a
from .digests import digest
from .sitting import Sitting
from .spoilers import giving, raising, show
from .variants import compares_by_value

_READS_OUTSIDE = re.compile(
    r"read\w*|getvalue|exists|is_?(file|dir|link)|listdir|fetch\w+|load|getenv|getcwd"
)
_WATCHED_CONTAINERS = 30
_WATCHED_ITEMS = 100


class Calls:
    def __init__(self, sitting: Sitting) -> None:
        self.sitting = sitting
        self.containers: deque[Any] = deque(maxlen=_WATCHED_CONTAINERS)  # the test's, which a call may fill
        self.has_begun = False
        self.repeats = Counter[tuple[str, str]]()
        self._returned: dict[int, tuple[Any, str]] = {}

    def make(self, function: Any, is_product: bool, /, *positional: Any, **named: Any) -> Any:
        self.has_begun |= is_product
        call = _Call(self, function, is_product, positional, named)
        try:
            result = function(*positional, **named)
        except (Exception, SystemExit) as error:
            return call.raised(error)
        return call.awaited(result) if is_product and inspect.iscoroutine(result) else call.returned(result)

    def note_returned(self, value: Any, depth: int = 0) -> None:
        if is_a(value, (list, tuple)) and depth < 2:
            for item in value[:_WATCHED_ITEMS]:
                self.note_returned(item, depth + 1)
        elif compares_by_value(value) and not callable(value) and attributes(value):
            self._returned[id(value)] = value, digest(value)

    def has_spoilers_for(self, owner: Any, name: str) -> bool:
        """Whether this is a field of what a call returned, which gets its faults at the call."""
        return (
            id(owner) in self._returned
            and name in attributes(owner)
            and self._returned[id(owner)][1] == digest(owner)
        )


class _Call:
    def __init__(
        self,
        calls: Calls,
        function: Any,
        is_product: bool,
        positional: tuple[Any, ...],
        named: dict[str, Any],
    ) -> None:
        self._calls, self._sitting = calls, calls.sitting
        self._is_product = is_product
        is_routine = inspect.isroutine(function)
        receiver = getattr(function, "__self__", None) if is_routine else function
        titled = function if is_routine or is_a(function, type) else class_of(function)
        self._name = str(getattr(titled, "__qualname__", "")).rpartition("<locals>.")[2]
        self._given = digest((receiver, positional, [(name, named[name]) for name in sorted(named)]))
        arguments = [*map(show, positional), *(f"{name}={show(value)}" for name, value in named.items())]
        self._label = f"`{self._name}({', '.join(arguments)})`"
        self._containers = [(each, digest(each)) for each in calls.containers]
        self._entries, self._sightings = self._sitting.entries, len(self._sitting.sightings)

    async def awaited(self, coroutine: Any) -> Any:
        try:
            result = await coroutine
        except Exception as error:
            return self.raised(error)
        return self.returned(result)

    def returned(self, value: Any) -> Any:
        sitting, counts = self._sitting, self._end()
        # What a test reads before it calls the product is its input, not a result.
        may_be_result = not self._is_product and self._calls.has_begun
        if may_be_result and _READS_OUTSIDE.fullmatch(self._name.rpartition(".")[2]):
            key = ("read", "", "", digest(value))
            value = sitting.see(key, self._label, sitting.spoilers.of_value(value), giving(value))
        call = self._name, self._given
        self._calls.repeats[call] += value is None  # to do a thing twice is not to do it once
        if counts:
            self._calls.note_returned(value)
        key = ("call", *call, digest((value, self._calls.repeats[call] if value is None else 0)))
        return sitting.see(key, self._label, sitting.spoilers.of_result(value), giving(value), counts)

    def raised(self, error: BaseException) -> Any:
        sitting, counts = self._sitting, self._end()
        key = ("call", self._name, self._given, digest(error))
        return sitting.see(key, self._label, sitting.spoilers.of_error(error), raising(error), counts)

    def _end(self) -> bool:
        """Whether it counts. A library's does if it ran the product itself, not by way of the test's code."""
        sitting = self._sitting
        is_direct = sitting.entries > self._entries and len(sitting.sightings) == self._sightings
        counts = self._is_product or is_direct
        for container, before in self._containers:
            if (now := digest(container)) != before:
                key, faults = ("filled", self._name, self._given, now), sitting.spoilers.of_filling(container)
                sitting.see(key, f"what {self._label} fills", faults, giving(None), counts)
        return counts
