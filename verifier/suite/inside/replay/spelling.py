"""Writes a call's arguments as source text, for the report and the test that it suggests."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from enum import Enum
from types import CodeType
from typing import Any

from ..objects import class_of, is_a
from .calls import split
from .edits import Stream, fields
from .objects import ATOMS, is_own
from .portraits import Painter, steady

_DEEPEST = 5
_MOST_ITEMS = 50
_LONGEST_GIST = 40
_SELF_SPELLING = {
    "datetime": "import datetime",
    "decimal": "from decimal import Decimal",
    "fractions": "from fractions import Fraction",
    "uuid": "from uuid import UUID",
}


class Speller:
    """What it cannot write out it shows as `<Class>`, and is then no longer `exact`."""

    def __init__(self) -> None:
        self.imports: set[str] = set()
        self.exact = True

    def arguments(self, code: CodeType, values: Mapping[str, Any]) -> list[tuple[str, str, bool]]:
        """Each one's name and text, and whether it has to be passed by name."""
        positional, named = split(code, values)
        in_order = code.co_varnames[: code.co_argcount]
        has_rest = code.co_flags & inspect.CO_VARARGS
        return [
            (name, self.spell(value), not has_rest and in_order[index] != name)
            for index, (name, value) in enumerate(positional.items())
        ] + [(name, self.spell(value), True) for name, value in named.items()]

    def spell(self, value: Any, depth: int = _DEEPEST) -> str:
        kind = class_of(value)
        if kind in ATOMS:
            return steady(repr(value))
        if kind.__module__ in _SELF_SPELLING:
            self.imports.add(_SELF_SPELLING[kind.__module__])
            return repr(value)
        if is_a(value, type):
            return self._name(value)
        if is_a(value, Enum):
            return f"{self._name(kind)}.{value.name}"
        if depth and kind in (list, Stream, tuple, set, frozenset, dict) and len(value) <= _MOST_ITEMS:
            return self._collection(value, depth - 1)
        if depth and is_own(kind) and "<" not in kind.__qualname__ and (given := _recipe(value)) is not None:
            listed = ", ".join(f"{name}={self.spell(item, depth - 1)}" for name, item in given.items())
            return f"{self._name(kind)}({listed})"
        self.exact = False
        return f"<{kind.__name__}{_gist(value)}>"

    def _collection(self, value: Any, depth: int) -> str:
        kind = class_of(value)
        if kind is dict:
            pairs = (f"{self.spell(key, depth)}: {self.spell(item, depth)}" for key, item in value.items())
            return f"{{{', '.join(pairs)}}}"
        items = [self.spell(item, depth) for item in value]
        if kind is tuple:
            return f"({', '.join(items)}{',' * (len(items) == 1)})"
        listed = f"[{', '.join(items if is_a(value, list) else sorted(items))}]"
        if kind is set:
            return f"{{{listed[1:-1]}}}" if items else "set()"
        return listed if kind is list else f"{'iter' if kind is Stream else 'frozenset'}({listed})"

    def _name(self, kind: type) -> str:
        if "<" in kind.__qualname__:
            self.exact = False
            return f"<class {kind.__name__}>"
        if kind.__module__ != "builtins":
            self.imports.add(f"from {kind.__module__} import {kind.__qualname__.partition('.')[0]}")
        return kind.__qualname__


def _gist(value: object) -> str:
    """The start of the object's text, where its class gives it one."""
    try:
        has_text = class_of(value).__str__ is not object.__str__
        return f" {steady(str(value))[:_LONGEST_GIST]!r}" if has_text else ""
    except BaseException:
        return ""


def _recipe(value: object) -> dict[str, Any] | None:
    """Arguments with which the class builds the same object again, without those that it would assume."""
    kind = class_of(value)
    try:
        defaults = {name: each.default for name, each in inspect.signature(kind).parameters.items()}
        given = {name: item for name, item in fields(value).items() if item is not defaults.get(name, kind)}
        return given if Painter().paint(kind(**given)) == Painter().paint(value) else None
    except BaseException:
        return None
