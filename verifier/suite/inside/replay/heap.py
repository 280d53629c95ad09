"""Remembers the objects that a call can reach, to tell which it altered and to put them back.

Copies would lose identity, which sentinels and parent links rely on, and most real objects cannot be copied.
"""

from __future__ import annotations

import gc
import io
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain
from operator import is_
from random import Random
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from ..objects import attributes, class_of, is_a, namespace
from .objects import ABSENT, ATOMS, Route, assign, is_incidental, is_own

_MOST_OBJECTS = 3000
_BLOCK = 32  # objects that are checked together
_LISTS = (list, deque, bytearray)
_UNTRACED = (io.IOBase, Random, bytearray)  # their contents are not objects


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

    def alterations(self) -> Iterator[Alteration]:
        if self.contents is not None:
            now = _contents(self.value) or []
            if not (now == self.contents if is_a(self.value, _UNTRACED) else _identical(now, self.contents)):
                yield self, None
        now, then = attributes(self.value), self.attributes
        for name in then | now:
            if now.get(name, ABSENT) is not then.get(name, ABSENT):
                yield self, name


Alteration = tuple[_Record, "str | None"]  # with the attribute that differs, or None if the contents do


def _identical(first: list[Any], second: list[Any]) -> bool:
    return len(first) == len(second) and all(map(is_, first, second))


class _Block:
    """Tells at the speed of C that none of its objects was altered, which is the usual case."""

    def __init__(self, records: list[_Record]) -> None:
        self.records = records
        self._values = [record.value for record in records]
        namespaces = list(map(namespace, self._values))
        self._views = [*namespaces, *(each.values() for each in namespaces)]
        self._views += [value for value in self._values if is_a(value, (dict, list, deque, set))]
        self._is_traced = not any(is_a(value, _UNTRACED) for value in self._values)
        self._references, self._sizes = self._look()

    def _look(self) -> tuple[list[Any], list[int]]:
        return [*gc.get_referents(*self._values), *chain(*self._views)], list(map(len, self._views))

    def is_untouched(self) -> bool:
        references, sizes = self._look()
        return self._is_traced and sizes == self._sizes and _identical(references, self._references)


class Heap:
    def __init__(self, roots: Mapping[str, Any]) -> None:
        self.known: dict[int, Any] = {}
        self.checks = 0  # objects that had to be looked at one by one
        records: list[_Record] = []
        waiting: deque[tuple[Route, Any]] = deque(((name,), value) for name, value in roots.items())
        while waiting and len(self.known) < _MOST_OBJECTS:
            route, value = waiting.popleft()
            if (identity := id(value)) not in self.known and (len(route) == 1 or _holds_state(value)):
                self.known[identity] = value
                record = _Record(value, route, _contents(value), attributes(value))
                records += [] if type(value) in (*ATOMS, tuple) else [record]
                waiting += _children(record)
        self._blocks = [_Block(records[start : start + _BLOCK]) for start in range(0, len(records), _BLOCK)]

    def alterations(self) -> list[Alteration]:
        touched = [record for block in self._blocks if not block.is_untouched() for record in block.records]
        self.checks += len(touched)
        return [alteration for record in touched for alteration in record.alterations()]


def routes(alterations: list[Alteration]) -> list[Route]:
    found = (
        (*record.route, f".{name}") if name else record.route
        for record, name in alterations
        if not (name and is_incidental(class_of(record.value), name))
    )
    return [route for route in found if None not in route]


def undo(alterations: list[Alteration]) -> None:
    for record, name in alterations:
        if name:
            assign(record.value, name, record.attributes.get(name, ABSENT))
        else:
            with suppress(ValueError):  # a buffer that was closed
                _refill(record.value, record.contents or [])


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
            yield (*route, None if is_incidental(class_of(value), name) else f".{name}"), item
    if is_own(class_of(value)):
        yield (*route, ".__class__"), class_of(value)
