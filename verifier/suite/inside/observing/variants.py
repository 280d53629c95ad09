"""The ways in which a value could be wrong. Each may pass some weak check, and fails an exact one."""

from __future__ import annotations

import copy
import datetime
import enum
import numbers
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..faults import wrong
from ..objects import attributes, class_of, is_a

_DEEPEST = 4
_THOROUGH_PARTS = 2  # of a container; each of the others gets one near miss
_FIRST_NUMBERS = 6  # of the hints, which start with those that checks hold
_NEAREST_NUMBERS = 3
_CONTAINERS = (list, tuple, set, frozenset, dict)


class Stray(Exception):
    """An error that no test expects."""


def compares_by_value(value: Any) -> bool:
    kind = class_of(value)
    return value is None or isinstance(value, enum.Enum) or kind.__eq__ is not object.__eq__


class Variants:
    def __init__(self, hints: Sequence[Any]) -> None:
        """`hints`: the literals and names in both forms of a test, where their checks draw lines."""
        self._texts = [hint for hint in hints if isinstance(hint, str) and hint]
        self._numbers = [hint for hint in hints if isinstance(hint, (int, float))]

    def of(self, value: Any, depth: int = 0) -> Iterator[Any]:
        if value is None:
            yield from (wrong(value), False)
        elif isinstance(value, bool):
            yield from (not value, int(value), "yes" if value else None)
        elif isinstance(value, enum.Enum):
            yield from (member for member in value.__class__ if member is not value)
        elif isinstance(value, numbers.Number):
            yield from self._of_number(value)
        elif isinstance(value, str):
            yield from self._of_text(value)
        elif isinstance(value, bytes):
            yield from (each.encode("latin-1", "replace") for each in self._of_text(value.decode("latin-1")))
        elif isinstance(value, datetime.datetime | datetime.timedelta):
            yield from (value + datetime.timedelta(seconds=step) for step in (1e-6, -1, 86400, -86400))
        elif depth < _DEEPEST:
            yield from (self._of_container if isinstance(value, _CONTAINERS) else self._of_object)(
                value, depth
            )
        if not depth and not isinstance(value, bool) and value is not None:
            yield None

    def _of_number(self, value: Any) -> Iterator[Any]:
        kind = class_of(value)
        bounds = sorted(self._numbers, key=lambda n: abs(complex(n) - complex(value)))[:_NEAREST_NUMBERS]
        found = [value + 1, value - 1, -value, 0, value + 10**9, value - 10**9]
        found += [
            kind(bound) + step for bound in (*self._numbers[:_FIRST_NUMBERS], *bounds) for step in (0, 1, -1)
        ]
        if kind is int:
            yield from (each for each in dict.fromkeys(map(int, found)) if each != value)
            yield from (float(value), value + 1e-9)
            return
        tolerances = [abs(n) * 1.01 for n in self._numbers if isinstance(n, float) and 0 < abs(n) < 1]
        steps = [
            kind(str(step))
            for step in (*tolerances, *(2 * 10.0**-power for power in (1, 2, 3, 4, 5, 6, 7, 9, 12, 15)))
        ]
        found += [value + step * scale for step in steps for scale in (1, -value)]
        yield from (kind(each) for each in dict.fromkeys(found) if each != value)

    def _of_text(self, value: str) -> Iterator[str]:
        found = [value + "x", "x" + value, f" {value}\n", value.swapcase(), "", value * 2]
        spans = [(0, len(value))] if value else []
        for hint in self._texts:
            pieces = [hint] if hint in value else re.findall(r"\w{3,}", hint) if " " in hint else []
            spans += [
                (value.find(piece), value.find(piece) + len(piece)) for piece in pieces if piece in value
            ]
        for start, end in spans:
            for place in (start, (start + end) // 2, end - 1):
                found.append(value[:place] + wrong(value[place])[-1] + value[place + 1 :])
            found.append(value[:start] + value[start:end].replace(value[start], "#") + value[end:])
            found.append(value.replace(value[start:end], value[start : end - 1] + "#"))
            found.append(value.replace(value[start:end], "#" + value[start + 1 : end]))
        yield from (each for each in dict.fromkeys(found) if each != value)

    def _of_container(self, value: Any, depth: int) -> Iterator[Any]:
        is_mapping = is_a(value, dict)
        items: list[Any] = list(value.items() if is_mapping else value)
        if is_a(value, (set, frozenset)):
            items.sort(key=ascii)
        if not hasattr(value, "_make"):
            extra: Any = ("extra", 0) if is_mapping else wrong(items[-1]) if items else 0
            reshaped = [[*items, extra], items[:-1], items[1:], items[::-1], items + items[-1:], []]
            yield from (_refilled(value, each) for each in reshaped[: 6 if len(items) > 1 else 2])
        for index, item in enumerate(items):
            is_named = is_mapping and isinstance(item[0], str) and item[0] in self._texts
            part = item[1] if is_mapping else item
            for other in self._of_part(part, depth, is_named or index < _THOROUGH_PARTS):
                yield _refilled(
                    value, [*items[:index], (item[0], other) if is_mapping else other, *items[index + 1 :]]
                )

    def _of_part(self, part: Any, depth: int, is_thorough: bool) -> Iterator[Any]:
        is_whole = isinstance(part, _CONTAINERS) or bool(
            attributes(part) and not isinstance(part, numbers.Number)
        )
        return self.of(part, depth + 1) if is_thorough or is_whole else iter([wrong(part)])

    def _of_object(self, value: Any, depth: int) -> Iterator[Any]:
        kind = class_of(value)
        stored = attributes(value)
        if callable(value) or not stored:
            yield from [wrong(value)] if compares_by_value(value) and not callable(value) else ()
            return
        for base in kind.__mro__[1:-1]:
            if base.__name__ in self._texts and base.__module__ != "builtins":
                yield _altered(value, "__class__", base)
        if not compares_by_value(value):
            return  # a test can only read its attributes, and those reads get faults of their own
        yield copy.copy(value)
        for name, part in stored.items():
            yield from (
                _altered(value, name, other) for other in self._of_part(part, depth, name in self._texts)
            )

    def of_error(self, error: BaseException) -> Iterator[BaseException]:
        kind = type(error)
        named = [each for each in _subclasses(BaseException) if each.__name__ in self._texts]
        for other in dict.fromkeys(
            [Stray, *kind.__mro__[1:-2], *sorted(named, key=lambda each: each.__name__)]
        ):
            if other is not kind and "Group" not in other.__name__:
                yield _recast(error, other, error.args)
        has_own_words = kind.__str__ not in (BaseException.__str__, KeyError.__str__)
        for text in self._of_text(str(error)):
            yield (
                _recast(error, _saying(kind, text), error.args)
                if has_own_words
                else _recast(error, kind, (text,))
            )


def _refilled(container: Any, items: list[Any]) -> Any:
    if hasattr(container, "_make"):
        return container._make(items)
    if not is_a(container, dict):
        return container.__class__(items)
    twin = container.copy()
    twin.clear()
    twin.update(dict(items))
    return twin


def _altered(value: Any, name: str, part: Any) -> Any:
    twin = copy.copy(value)
    if twin is not value:
        object.__setattr__(twin, name, part)
    return twin


def _recast(error: BaseException, kind: Any, arguments: tuple[Any, ...]) -> BaseException:
    twin: BaseException = kind.__new__(kind)
    twin.args = arguments
    vars(twin).update(vars(error))
    return twin


def _saying(kind: type, text: str) -> type:
    def say(_: object) -> str:
        return text

    return type(kind.__name__, (kind,), {"__str__": say})


def _subclasses(kind: type) -> Iterator[Any]:
    for inner in kind.__subclasses__():
        yield inner
        yield from _subclasses(inner)
