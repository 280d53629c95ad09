"""Watches what outlives a test: module and class variables, shared fixtures, and the process itself."""

from __future__ import annotations

import builtins
import gc
import locale
import logging
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from operator import is_
from types import CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any

from .. import journal, redirect
from .stores import Stores

Root = tuple[str, str]  # a file or a fixture, and a name within it

_PLAIN = frozenset({str, bytes, int, float, bool, complex, type(None), range, CodeType, FrameType})
_UNCHANGING = (tuple, frozenset, MethodType, staticmethod, classmethod, property)
_NOT_THE_PROJECTS = (
    "_pytest",
    "pluggy",
    "logging",
    "typing",
    "hypothesis",
    "_abc",
    "_io",
    "_frozen_importlib",
)
_INCIDENTAL = ("__", "@py", "_abc_", "PYTEST_", "VERIFY_DIFF_")  # the interpreter's and pytest's own notes
_CACHED = type(cache(len))
_DEPTH = 6
_LARGEST = 20_000  # objects under one name
# References to compare for each test. What a whole run overlooks, a partial one reports as new.
_CHECKED_IN_PART, _CHECKED_IN_WHOLE = 20_000, 1_000
_SYSTEM = (os.getcwd, gc.get_referents)


class _Contents:
    """All that can change under one name."""

    def __init__(self, root: Root, nodes: list[object]) -> None:
        self.root, self.nodes = root, nodes
        self.held = _SYSTEM[1](*nodes)

    def altered(self) -> Iterator[tuple[Root, list[object]]]:
        """With the objects that changed or arrived."""
        if not _same(self.held, now := _SYSTEM[1](*self.nodes)):
            before = set(map(id, self.held))
            yield self.root, [*self.nodes, *(each for each in now if id(each) not in before)]


class _Names(_Contents):
    """A namespace, in which each name is a root of its own."""

    def __init__(self, home: str, names: dict[Any, Any], prefix: str = "") -> None:
        super().__init__((home, prefix), [names])
        self._names, self._before = names, dict(names)

    def altered(self) -> Iterator[tuple[Root, list[object]]]:
        if _same(self.held, held := _SYSTEM[1](self._names)):
            return
        before, now = self._before, dict(self._names)
        self._before, self.held = now, held
        for key in before.keys() | now.keys():
            name = os.fsdecode(key) if isinstance(key, bytes) else str(key)
            old, new = before.get(key, self), now.get(key, self)
            is_same = old is new or (type(old) is type(new) and type(old) in _PLAIN and old == new)
            if not (is_same or name.startswith(_INCIDENTAL) or (old is self and type(new) is ModuleType)):
                yield (self.root[0], self.root[1] + name), [new]


class _Fixture(_Contents):
    """Its value, and what that stands for outside the process."""

    def __init__(self, fixture: str, value: object, nodes: list[object]) -> None:
        self._stores = Stores([value, *_SYSTEM[1](value, *nodes)])
        self._marks = self._stores.marks()
        super().__init__((fixture, ""), nodes)

    def altered(self) -> Iterator[tuple[Root, list[object]]]:
        yield from super().altered()
        if self._stores.marks() != self._marks:
            yield self.root, self.nodes


class State:
    """Reports each root once, when it is first seen to have changed."""

    def __init__(self, on_cache: Callable[[Any], None]) -> None:
        self._on_cache = on_cache
        is_part = journal.request["only"] is not None or journal.request["shard"]
        self._allowance = _CHECKED_IN_PART if is_part else _CHECKED_IN_WHOLE
        environment: Any = os.environ
        self._quiet: list[_Contents] = [_Contents(("", "sys.path"), [sys.path])]
        self._busy: list[_Contents] = [_Names("", environment._data), _Names("", builtins.__dict__)]
        self._all: _Contents | None = None  # of the quiet ones, to compare them in one go
        self._seen: dict[int, object] = {}
        self._reported: set[Root] = set()
        self._settings = _settings()
        self._tests: list[str] = []  # since the last check

    def add_module(self, path: str, names: dict[str, Any]) -> None:
        for value in list(names.values()):
            if type(value) is ModuleType and id(value) not in self._seen:
                self._seen[id(value)] = value
                if redirect.in_tree(str(value.__dict__.get("__file__"))) is None:
                    self._quiet.append(_Names("", value.__dict__, f"{value.__dict__.get('__name__')}."))
        self._add_names(path, names)

    def add_fixture(self, fixture: str, value: object) -> _Contents:
        watched = _Fixture(fixture, value, self._nodes(value, {}))
        self._busy.append(watched)
        return watched

    def drop_fixture(self, watched: _Contents) -> None:
        if watched in self._busy:
            self._busy.remove(watched)
            self._report(watched)

    def after(self, test: str) -> None:
        """The larger the state, the more tests share one check."""
        self._tests.append(test)
        if self._all is None or len(self._tests) > len(self._all.held) // self._allowance:
            self.check()

    def check(self) -> None:
        self._busy = [each for each in self._busy if not self._report(each) or isinstance(each, _Names)]
        if self._all is None or any(self._all.altered()):
            stirred = dict.fromkeys(each for each in self._quiet if self._report(each))
            self._busy += [each for each in stirred if isinstance(each, _Names)]
            self._quiet = [each for each in self._quiet if each not in stirred]
            self._all = _Contents(("", ""), [node for each in self._quiet for node in each.nodes])
        before, self._settings = self._settings, _settings()
        for name, value in self._settings.items():
            if before.get(name, value) != value:
                self._tell(("", name), [])
        self._tests = []

    def _report(self, watched: _Contents) -> bool:
        found = list(watched.altered())
        for root, objects in found:
            self._tell(root, objects)
        return bool(found)

    def _tell(self, root: Root, objects: list[object]) -> None:
        if root not in self._reported:
            self._reported.add(root)
            classes = {base for kind in set(map(type, objects)) for base in kind.__mro__ if _home(base)}
            journal.emit("altered", root, [each.__name__ for each in classes], self._tests)

    def _add_names(self, path: str, names: dict[str, Any]) -> None:
        self._all = None
        self._quiet.append(_Names(path, names))
        for name, value in list(names.items()):
            if not str(name).startswith(_INCIDENTAL) and (nodes := self._nodes(value, self._seen)):
                self._quiet.append(_Contents((path, str(name)), nodes))

    def _nodes(self, start: object, seen: dict[int, object]) -> list[object]:
        """The objects under it that can change, and that no other name has claimed."""
        nodes: list[object] = []
        pending: deque[tuple[Any, int]] = deque([(start, 0)])
        while pending and len(nodes) < _LARGEST:
            value, depth = pending.popleft()
            kind: Any = type(value)  # pyright: ignore[reportUnknownVariableType]
            if kind in _PLAIN or id(value) in seen or id(value) in self._seen or depth > _DEPTH:
                continue
            if issubclass(kind, type):
                self._seen[id(value)] = value
                if home := _home(value):
                    self._add_names(home, _SYSTEM[1](value.__dict__)[0])
                continue
            seen[id(value)] = value
            if kind is _CACHED:
                self._on_cache(value)
            can_change, parts = _opened_up(value, kind)
            nodes += [value] if can_change else []
            pending += [(part, depth + 1) for part in parts if type(part) not in _PLAIN]
        return nodes


def _settings() -> dict[str, object]:
    """Those of the process that live in no namespace."""
    found: dict[str, object] = {"the recursion limit": sys.getrecursionlimit()}
    with suppress(Exception):
        found["the logging level"] = logging.root.level, logging.root.manager.disable
        found["the locale"] = locale.setlocale(locale.LC_ALL)
        if "decimal" in sys.modules:
            context = sys.modules["decimal"].getcontext()
            found["the decimal context"] = context.prec, context.rounding
    with suppress(OSError):
        found["the current folder"] = _SYSTEM[0]()
    return found


def _opened_up(value: Any, kind: Any) -> tuple[bool, list[Any]]:
    """Whether the object itself is worth comparing, and what it holds."""
    if kind is FunctionType:
        is_ours = redirect.in_tree(value.__code__.co_filename) is not None
        parts = (value.__defaults__, value.__kwdefaults__, value.__closure__, value.__dict__ or None)
        return False, [*parts] if is_ours else [value.__dict__.get("__wrapped__")]
    if kind is _CACHED:  # `Caches` follows what it keeps
        return False, [value.__wrapped__]
    if issubclass(kind, ModuleType) or str(kind.__module__).startswith(_NOT_THE_PROJECTS):
        return False, []
    if kind is dict and ("__builtins__" in value or value is sys.modules):
        return False, []
    if kind.__dictoffset__:
        with suppress(Exception):
            object.__getattribute__(value, "__dict__")  # made on first use, which would look like a change
    return not issubclass(kind, _UNCHANGING) and kind is not type(os.environ), (
        [] if kind is type(os.environ) else _SYSTEM[1](value)
    )


def _home(kind: type) -> str | None:
    """The project's file that defines the class."""
    module = sys.modules.get(str(type.__getattribute__(kind, "__module__")))
    file = module.__dict__.get("__file__") if type(module) is ModuleType else None
    return redirect.in_tree(file) if isinstance(file, str) else None


def _same(before: list[object], now: list[object]) -> bool:
    return len(before) == len(now) and all(map(is_, before, now))
