"""Remembers the objects that a call can reach, to tell which it altered and to put them back.

Copies would lose identity, which sentinels and parent links rely on, and most real objects cannot be copied.
"""

from __future__ import annotations

import io
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from operator import is_
from random import Random
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import Any, NamedTuple

from .frames import tree_file

# A root's name, then attributes as ".name" and keys or indexes in a tuple of one.
Route = tuple[Any, ...]

ABSENT: Any = object()
ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes})
_MOST_OBJECTS = 3000
_LISTS = (list, deque, bytearray)


def is_a(value: object, kinds: type | tuple[type, ...]) -> bool:
    """Unlike `isinstance`, it runs none of the object's code and is not misled by proxies."""
    return issubclass(type(value), kinds)


def class_of(value: object) -> Any:
    return type(value)


@cache
def is_own(kind: type) -> bool:
    """Whether the project or its tests define the class."""
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    return bool(file and tree_file(file))


@cache
def _slots(kind: type) -> dict[str, Any]:
    slotted = (vars(base) for base in kind.__mro__ if "__slots__" in vars(base))
    return {name: m for members in slotted for name, m in members.items() if type(m) is MemberDescriptorType}


def _own_dict(value: object) -> Any:
    try:
        return object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}


def attributes(value: Any) -> dict[str, Any]:
    found = dict(vars(value) if is_a(value, type) else _own_dict(value))
    for name, slot in _slots(class_of(value)).items():
        with suppress(AttributeError):
            found[name] = slot.__get__(value)
    return found


def assign(holder: Any, name: str, value: object) -> None:
    """Past any `__setattr__` of the holder's own."""
    if is_a(holder, (type, FunctionType)) or name in _slots(class_of(holder)):
        plain: Any = type if is_a(holder, type) else object
        with suppress(AttributeError):
            plain.__delattr__(holder, name) if value is ABSENT else plain.__setattr__(holder, name, value)
    elif value is ABSENT:
        _own_dict(holder).pop(name, None)
    else:
        _own_dict(holder)[name] = value


def spell(route: Route) -> str:
    return "".join(step if isinstance(step, str) else f"[{step[0]!r}]" for step in route)


def follow(roots: Mapping[str, Any], route: Route) -> Any:
    value: Any = roots.get(route[0], ABSENT)
    for step in route[1:]:
        if step == ".__class__":
            value = class_of(value)
        else:
            value = attributes(value).get(step[1:], ABSENT) if type(step) is str else _item(value, step[0])
    return value


def _item(holder: Any, key: Any) -> Any:
    if is_a(holder, dict):
        return holder.get(key, ABSENT)
    is_there = is_a(holder, (list, tuple, deque)) and type(key) is int and key < len(holder)
    return holder[key] if is_there else ABSENT


def _contents(value: Any) -> list[Any] | None:
    if is_a(value, dict):
        return [*value.keys(), *value.values()]
    if is_a(value, (*_LISTS, set)):
        return list(value)
    if is_a(value, (io.StringIO, io.BytesIO)) and not value.closed:
        return [value.getvalue(), value.tell()]
    return [value.getstate()] if type(value) is Random else None


def _refill(value: Any, contents: list[Any]) -> None:
    if type(value) is Random:
        value.setstate(contents[0])
    elif is_a(value, io.IOBase):
        value.seek(0)
        value.truncate()
        value.write(contents[0])
        value.seek(contents[1])
    else:
        value.clear()
        if is_a(value, dict):
            for key, item in zip(contents, contents[len(contents) // 2 :], strict=False):
                value[key] = item
        else:
            (value.update if is_a(value, set) else value.extend)(contents)


class _Record(NamedTuple):
    value: Any
    route: Route
    contents: list[Any] | None
    attributes: dict[str, Any]

    def has_other_contents(self) -> bool:
        if self.contents is None:
            return False
        now = _contents(self.value) or []
        if is_a(self.value, (io.IOBase, Random)):
            return now != self.contents
        return len(now) != len(self.contents) or not all(map(is_, now, self.contents))

    def altered_attributes(self) -> list[str]:
        if type(self.value) in (list, dict, set):
            return []
        now, then = attributes(self.value), self.attributes
        if now.keys() == then.keys() and all(map(is_, now.values(), then.values())):
            return []
        return [name for name in then | now if now.get(name, ABSENT) is not then.get(name, ABSENT)]


class Heap:
    def __init__(self, roots: Mapping[str, Any]) -> None:
        self.known: dict[int, Any] = {}
        self._records: list[_Record] = []
        waiting: deque[tuple[Route, Any]] = deque(((name,), value) for name, value in roots.items())
        while waiting and len(self.known) < _MOST_OBJECTS:
            route, value = waiting.popleft()
            if id(value) not in self.known and (len(route) == 1 or _holds_state(value)):
                self.known[id(value)] = value
                record = _Record(value, route, _contents(value), attributes(value))
                self._records += [] if type(value) in (*ATOMS, tuple) else [record]
                waiting += _children(record)

    def __len__(self) -> int:
        return len(self._records)

    def alterations(self) -> list[tuple[_Record, str | None]]:
        """Each with the attribute that differs, or None where the contents do."""
        found: list[tuple[_Record, str | None]] = []
        for record in self._records:
            if record.has_other_contents():
                found.append((record, None))
            for name in record.altered_attributes():
                found.append((record, name))
        return found

    @staticmethod
    def routes(alterations: list[tuple[_Record, str | None]]) -> list[Route]:
        routes = (
            (*record.route, f".{name}") if name else record.route
            for record, name in alterations
            if not (name and is_incidental(record.value, name))
        )
        return [route for route in routes if None not in route]

    @staticmethod
    def undo(alterations: list[tuple[_Record, str | None]]) -> None:
        for record, name in alterations:
            if name:
                assign(record.value, name, record.attributes.get(name, ABSENT))
            else:
                with suppress(ValueError):  # a buffer that was closed
                    _refill(record.value, record.contents or [])


def is_incidental(holder: Any, name: str) -> bool:
    """Python's own bookkeeping, a cached property, or a private part of a library's object."""
    kind = class_of(holder)
    if name.startswith("_") and (
        name.startswith("__") or not (is_a(holder, (type, ModuleType)) or is_own(kind))
    ):
        return True
    return name in _cached_properties(kind)


@cache
def _cached_properties(kind: type) -> set[str]:
    members = (member for base in kind.__mro__ for member in vars(base).items())
    return {name for name, member in members if "cached" in class_of(member).__name__.lower()}


def _holds_state(value: Any) -> bool:
    if is_a(value, type):
        return is_own(value)
    is_code = is_a(value, (FunctionType, ModuleType, staticmethod, classmethod, property))
    return not is_code and class_of(value).__module__.partition(".")[0] not in (
        "logging",
        "typing",
        "_pytest",
    )


def _children(record: _Record) -> Iterator[tuple[Route, Any]]:
    """A step is None where no report could name it."""
    value, route = record.value, record.route
    items = (
        value.items() if is_a(value, dict) else enumerate(value) if is_a(value, (list, tuple, deque)) else ()
    )
    for key, item in items:
        if type(item) not in ATOMS:
            yield (*route, (key,) if type(key) in ATOMS else None), item
    for name, item in record.attributes.items():
        if type(item) not in ATOMS and not name.startswith("__"):
            yield (*route, None if is_incidental(value, name) else f".{name}"), item
    if is_own(class_of(value)):
        yield (*route, ".__class__"), class_of(value)
