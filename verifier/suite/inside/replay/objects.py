"""Follows routes into objects, and alters them, without running their code."""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from types import FunctionType, ModuleType
from typing import Any

from ..objects import attributes, class_of, is_a, namespace, slots
from .frames import tree_file

# A root's name, then attributes as ".name" and keys or indexes in a tuple of one.
Route = tuple[Any, ...]

ABSENT: Any = object()
ATOMS = frozenset({type(None), bool, int, float, complex, str, bytes})


@cache
def is_own(kind: type) -> bool:
    """Whether the project or its tests define the class."""
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    return bool(file and tree_file(file))


def assign(holder: Any, name: str, value: object) -> None:
    """Past any `__setattr__` of the holder's own."""
    if is_a(holder, (type, FunctionType)) or name in slots(class_of(holder)):
        plain: Any = type if is_a(holder, type) else object
        with suppress(AttributeError):
            plain.__delattr__(holder, name) if value is ABSENT else plain.__setattr__(holder, name, value)
    elif value is ABSENT:
        namespace(holder).pop(name, None)
    else:
        namespace(holder)[name] = value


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


@cache
def is_incidental(kind: Any, name: str) -> bool:
    """Python's own bookkeeping, a cached property, or a private part of a library's object."""
    if name.startswith("_") and (
        name.startswith("__") or not (issubclass(kind, (type, ModuleType)) or is_own(kind))
    ):
        return True
    return name in _cached_properties(kind)


@cache
def _cached_properties(kind: type) -> set[str]:
    members = (member for base in kind.__mro__ for member in vars(base).items())
    return {name for name, member in members if "cached" in class_of(member).__name__.lower()}
