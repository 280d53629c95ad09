"""Plain descriptions of values, which outlast the value and can be compared across processes."""

from __future__ import annotations

import io
import math
import re
from collections import deque
from collections.abc import Collection, Iterator, KeysView, Mapping, ValuesView
from enum import Enum
from functools import cache
from numbers import Number
from typing import Any, NamedTuple

from ..objects import attributes, class_of, is_a
from .objects import ABSENT, ATOMS, is_incidental, is_own

_MOST_PARTS = 600
_DEEPEST = 8
_TOLERANCE = 1e-9  # regrouping a sum of floats is not a change of behaviour
_ACCIDENTAL = re.compile(r"(?<= at 0x)[0-9a-fA-F]+|(?<=/pytest-)\d+")
_NUMBERS = frozenset({bool, int, float, complex})
_SEQUENCES: tuple[type, ...] = (list, tuple, deque)
_FAMILIES: tuple[type, ...] = (
    *(Enum, type, Number, str, bytes, bytearray, io.StringIO, io.BytesIO, dict, set, frozenset),
    *(*_SEQUENCES, KeysView, ValuesView, object),
)
_BRACKETS = {"list": "[{}]", "tuple": "({})", "dict": "{{{}}}", "iterator": "[{}]"}


class Portrait(NamedTuple):
    kind: str
    value: Any = None  # of a number or a text; the length of a collection
    parts: Mapping[str, Portrait] = {}  # by how each is reached: "[0]", "['key']" or ".name"

    @property
    def literal(self) -> str | None:
        """Source text for an equal value, if there is one."""
        if self.kind in ("plain", "number"):
            return repr(self.value) if self.value == self.value else None
        if self.kind == "set":
            return self.value
        texts = {step[1:-1]: part.literal for step, part in self.parts.items()}
        if self.kind not in _BRACKETS or None in texts.values() or len(texts) != self.value:
            return None
        listed = ", ".join(
            f"{key}: {text}" if self.kind == "dict" else f"{text}" for key, text in texts.items()
        )
        return _BRACKETS[self.kind].format(listed + "," * (self.kind == "tuple" and len(texts) == 1))

    def __str__(self) -> str:
        if (literal := self.literal) is not None:
            return f"an iterator over {literal}" if self.kind == "iterator" else literal
        if self.kind in (MISSING.kind, "shown"):
            return self.value
        return f"<{self.kind}{'' if self.value is None else f': {self.value!r}'}>"


UNKNOWN = Portrait("unknown")  # equal to anything
MISSING = Portrait("missing", "not set")


class Painter:
    """`known` holds the ids of objects from before the call. Their own changes are reported apart."""

    def __init__(self, known: Collection[int] = ()) -> None:
        self._known = known
        self.parts = 0
        self._within: set[int] = set()

    def paint(self, value: Any, depth: int = _DEEPEST) -> Portrait:
        if (kind := class_of(value)) in ATOMS:
            return Portrait(
                "number" if kind in _NUMBERS else "plain", steady(value) if kind is str else value
            )
        if value is ABSENT:
            return MISSING
        if depth <= 0 or self.parts >= _MOST_PARTS or (identity := id(value)) in self._within:
            return UNKNOWN
        self._within.add(identity)
        try:
            return self._compound(value, _family(kind), depth - 1, identity in self._known)
        except Exception:
            return UNKNOWN
        finally:
            self._within.remove(identity)

    def _compound(self, value: Any, family: type, depth: int, is_known: bool) -> Portrait:
        if family is object:
            return self._object(value, min(depth, 1) if is_known else depth)
        kind = class_of(value)
        if family in (Enum, type):
            return Portrait("shown", f"{kind.__name__}.{value.name}" if family is Enum else value.__name__)
        if family is Number:
            return Portrait("number", float(value))
        if family in (str, bytes, bytearray):
            return Portrait(kind.__name__, steady(str(value)))
        if family in (io.StringIO, io.BytesIO):
            return Portrait("buffer", value.getvalue())
        if family is dict:
            if not all(map(_is_plain, value)):
                return Portrait("dict", len(value))
            return Portrait(
                "dict", len(value), self._parts(((f"[{k!r}]", v) for k, v in value.items()), depth)
            )
        if family in (set, frozenset):
            listed = ", ".join(sorted(map(repr, value))) if all(map(_is_plain, value)) else None
            return UNKNOWN if listed is None else Portrait("set", f"{{{listed}}}" if listed else "set()")
        name = family.__name__ if family in _SEQUENCES else "view"
        return Portrait(name, len(value), self._parts(((f"[{i}]", v) for i, v in enumerate(value)), depth))

    def _object(self, value: Any, depth: int) -> Portrait:
        kind = class_of(value)
        name = "object" if kind.__name__.startswith("_") else kind.__name__
        if is_a(value, BaseException):
            return Portrait(kind.__name__)
        if is_own(kind):
            own = ((f".{n}", v) for n, v in attributes(value).items() if not is_incidental(kind, n))
            return Portrait(name, None, self._parts(own, depth))
        if callable(value) or is_a(value, re.Pattern) or hasattr(kind, "__next__"):
            return UNKNOWN  # only using these could tell them apart
        is_value = kind.__eq__ is not object.__eq__ and kind.__repr__ is not object.__repr__
        return Portrait("shown", steady(repr(value))) if is_value else Portrait(name)

    def _parts(self, parts: Iterator[tuple[str, Any]], depth: int) -> dict[str, Portrait]:
        found: dict[str, Portrait] = {}
        for step, part in parts:
            self.parts += 1
            found[step] = self.paint(part, depth)
        return found


@cache
def _family(kind: type) -> type:
    return next(family for family in _FAMILIES if issubclass(kind, family))


def _is_plain(value: Any) -> bool:
    return type(value) in ATOMS or (class_of(value) is tuple and all(map(_is_plain, value)))


def steady(text: str) -> str:
    """Without the addresses and folder numbers that differ from run to run."""
    return _ACCIDENTAL.sub("0", text) if "0x" in text or "pytest-" in text else text


class Mismatch(NamedTuple):
    where: str  # an expression
    old: Portrait
    new: Portrait


def mismatches(where: str, old: Portrait, new: Portrait, ignored: re.Pattern[str]) -> Iterator[Mismatch]:
    """`ignored` matches the attributes that say how state is kept, not what it is."""
    if old == new or UNKNOWN in (old, new) or ignored.search(where):
        return
    attribute = "" if where.endswith("]") or "." not in where else where.rpartition(".")[2]
    if (attribute and old == MISSING) or (attribute.startswith("_") and _is_other_form(old, new)):
        return  # nothing can have relied on what was not there, or on a private container's type
    if old.kind != new.kind or not _is_same(old.value, new.value):
        yield Mismatch(where, old, new)
    else:
        for step in {**old.parts, **new.parts}:
            before, after = old.parts.get(step, MISSING), new.parts.get(step, MISSING)
            for inner in mismatches(where + step, before, after, ignored):
                is_whole = old.kind == "iterator" or (old.literal and new.literal)
                yield Mismatch(where, old, new) if is_whole else inner


def _is_other_form(old: Portrait, new: Portrait) -> bool:
    return old.kind != new.kind and not {old.kind, new.kind} & {"plain", "number", MISSING.kind}


def _is_same(old: Any, new: Any) -> bool:
    if float in (type(old), type(new)) and complex not in (type(old), type(new)):
        return math.isclose(old, new, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE**2) or (
            old != old and new != new
        )
    return old == new
