"""Where a call's arguments can be varied, and how. Nothing is altered in place.

An object is varied only through its constructor, so that it keeps whatever invariants that enforces.
"""

from __future__ import annotations

import copy
import inspect
from collections import deque
from collections.abc import Iterator, Mapping
from enum import Enum
from functools import cache
from types import SimpleNamespace
from typing import Any, NamedTuple

from ..objects import attributes, class_of, is_a, namespace
from .objects import ATOMS, Route, is_own

_DEEPEST = 4
_MOST_SPOTS = 80
_ITEMS = 8  # of one collection


class Stream(list[Any]):
    """What an iterator argument held. Each run gets a new iterator over it."""


class Edit(NamedTuple):
    route: Route
    action: str  # "put" a value, "pick" items by index, "rekey" one key, or take an enum's "member"
    operand: Any

    @property
    def rebuilds(self) -> bool:
        """Whether it calls a constructor."""
        return any(type(step) is str for step in self.route[1:])


def edited(arguments: Mapping[str, Any], edits: tuple[Edit, ...]) -> dict[str, Any]:
    values = dict(arguments)
    for edit in edits:
        values[edit.route[0]] = _edited(values[edit.route[0]], edit.route[1:], edit)
    return values


def _edited(value: Any, route: Route, edit: Edit) -> Any:
    if not route:
        return _acted_on(value, edit.action, edit.operand)
    if type(route[0]) is str:
        name, given = route[0][1:], fields(value)
        return _rebuilt(value, {**given, name: _edited(given[name], route[1:], edit)})
    items: Any = copy.copy(value) if is_a(value, dict) else list(value)
    items[route[0][0]] = _edited(items[route[0][0]], route[1:], edit)
    return items if is_a(value, dict) else getattr(value, "_make", class_of(value))(items)


def _acted_on(value: Any, action: str, operand: Any) -> Any:
    if action == "put":
        return operand
    if action == "member":
        return class_of(value)[operand]
    if not is_a(value, dict):
        return class_of(value)(value[index] for index in operand)
    pairs, result = list(value.items()), copy.copy(value)
    result.clear()
    if action == "pick":
        result.update(dict(pairs[index] for index in operand))
    else:
        result.update({operand[1] if key == operand[0] else key: item for key, item in pairs})
    return result


@cache
def _constructor(kind: Any) -> list[inspect.Parameter]:
    if not is_own(kind) or kind.__name__.startswith("_") or {Enum, type} & set(kind.__mro__):
        return []
    try:
        listed = inspect.signature(kind).parameters.values()
    except (TypeError, ValueError):
        return []
    return [each for each in listed if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]


def _is_a_bag(value: object) -> bool:
    """An object that only carries a test's data, so that any attribute may be set."""
    module = class_of(value).__module__
    is_for_tests = any(word.startswith(("test", "conftest")) for word in module.split("."))
    bases = class_of(value).__mro__[1:-1]
    return type(value) is SimpleNamespace or (is_for_tests and is_own(class_of(value)) and not bases)


def fields(value: object) -> dict[str, Any]:
    """What to build an object like this one from. Empty if that is not known."""
    stored = attributes(value)
    if _is_a_bag(value):
        return {name: item for name, item in stored.items() if not name.startswith("_")}
    found: dict[str, Any] = {}
    for parameter in _constructor(class_of(value)):
        if name := next((n for n in (parameter.name, f"_{parameter.name}") if n in stored), None):
            found[parameter.name] = stored[name]
        elif parameter.default is parameter.empty:
            return {}
    return found


def _rebuilt(value: Any, given: dict[str, Any]) -> Any:
    if not _is_a_bag(value):
        return class_of(value)(**given)
    twin = copy.copy(value)
    namespace(twin).update(given)
    return twin


def spots(arguments: Mapping[str, Any]) -> Iterator[tuple[Route, Any]]:
    """The arguments and their parts, shallow ones first."""
    waiting: deque[tuple[Route, Any]] = deque(((name,), value) for name, value in arguments.items())
    for _ in range(_MOST_SPOTS):
        if not waiting:
            return
        route, value = waiting.popleft()
        yield route, value
        if len(route) <= _DEEPEST:
            waiting += (((*route, step), part) for step, part in _parts(value) if part is not None)


def _parts(value: Any) -> list[tuple[Any, Any]]:
    if is_a(value, dict):
        return [((key,), item) for key, item in value.items() if type(key) in ATOMS][:_ITEMS]
    if type(value) in (list, tuple, Stream) or (is_a(value, tuple) and hasattr(value, "_make")):
        items = [((index,), item) for index, item in enumerate(value)]
        return items if len(items) <= _ITEMS else [*items[: _ITEMS - 1], items[-1]]
    return [] if type(value) in ATOMS else [(f".{name}", item) for name, item in fields(value).items()]
