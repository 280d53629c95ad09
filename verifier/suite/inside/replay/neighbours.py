"""Values near an observed one and of its type, the likeliest to matter first."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from itertools import chain, islice, zip_longest
from typing import Any

from ..objects import class_of, is_a
from .edits import Stream

Action = tuple[str, Any]  # see `Edit`

_NUMBERS = (int, float, Decimal, Fraction)
_SEPARATORS = (".", " ", ",", "/", "-", "_", ":", "=", "\n", "\t")
_MARKUP = ("'", '"', "\\", "<b>", "&", "%", "{}")
_LONGEST = 5000
_KEYS = 8


def near(value: Any, literals: Sequence[Any]) -> Iterator[Action]:
    if is_a(value, Enum):
        return (
            ("member", name) for name, member in class_of(value).__members__.items() if member is not value
        )
    if type(value) in (list, Stream):
        return (("pick", order) for order in _orders(len(value)))
    if is_a(value, dict):
        return _near_mapping(value, literals)
    return (("put", other) for other in _distinct(value, _near_value(value, literals)))


def size_of(value: Any) -> float | None:
    """The quantity that a comparison may depend on: a number itself, or a length."""
    if type(value) in _NUMBERS:
        return float(value)
    return len(value) if type(value) in (str, bytes, list, Stream) else None


def resized(value: Any, size: float) -> Iterator[Action]:
    """With that size, and one step to either side."""
    for each in (size, size + 1, size - 1):
        if type(value) in _NUMBERS:
            yield "put", round(each) if class_of(value) is int else class_of(value)(str(round(each, 9)))
        elif value and 0 <= each <= _LONGEST:
            count = round(each)
            if is_a(value, list):
                yield "pick", [index % len(value) for index in range(count)]
            else:
                yield "put", (value * (count // len(value) + 1))[:count]


def smaller(value: Any) -> Iterator[Action]:
    """A number nearer to zero; anything else without a half, then without one item."""
    if class_of(value) is int and abs(value) > 1:
        yield from (("put", other) for other in (value // abs(value), value // 2))
    if type(value) not in (str, bytes, list, Stream, dict) or not value:
        return
    count = len(value)
    cuts = [(0, count), (count // 2, count), (0, count // 2), *((i, i + 1) for i in range(min(count, _KEYS)))]
    for start, end in dict.fromkeys(cut for cut in cuts if cut[0] < cut[1]):
        if type(value) in (str, bytes):
            yield "put", value[:start] + value[end:]
        else:
            yield "pick", [*range(start), *range(end, count)]


def _near_value(value: Any, literals: Sequence[Any]) -> Iterable[Any]:
    kind = class_of(value)
    if kind is bool:
        return [not value]
    if kind in _NUMBERS:
        return _near_number(value, [each for each in literals if type(each) in (int, float)])
    if kind is str:
        return _near_text(value, [each for each in literals if type(each) is str])
    if kind is bytes:
        texts = [each.decode("latin-1") for each in literals if type(each) is bytes]
        return (text.encode("latin-1", "replace") for text in _near_text(value.decode("latin-1"), texts))
    if kind in (set, frozenset) and all(type(item) in (str, int) for item in value):
        return [kind(), kind(sorted(value, key=repr)[1:])]
    return _near_time(value) if kind in (datetime.date, datetime.datetime, datetime.timedelta) else ()


def _near_number(value: Any, literals: list[Any]) -> Iterator[Any]:
    kind = class_of(value)
    yield from (value + 1, value - 1, kind(0), -value, kind(1), kind(-1), -value - 1)
    for literal in literals:
        if kind is not int or literal == int(literal):
            number = int(literal) if kind is int else kind(str(literal))
            yield from (number, number + 1, number - 1)
    yield from (value * 2, kind(2), value + 2, value * 10 + 5)
    if kind is not int:
        yield from (value + kind("0.5"), value / 2, kind("0.5"), kind("2.5"))


def _near_time(value: Any) -> Iterator[Any]:
    is_span = type(value) is datetime.timedelta
    if is_span:
        yield from (value * 0, -value)
    for unit in ("days",) if type(value) is datetime.date else ("days", "seconds", "microseconds"):
        step = datetime.timedelta(**{unit: 1})
        yield from (value + step, value - step, *([-value - step] if is_span else []))


def _near_text(text: str, literals: list[str]) -> Iterator[str]:
    return _in_turn(
        (
            text + (text[-1:] or "a"),
            "",
            text.upper(),
            text.lower(),
            text[:-1],
            text[1:],
            text * 2,
            text.title(),
        ),
        _with_other_parts(text),
        _in_turn(*(_with(text, literal) for literal in literals)),
        _in_turn(*(_with(text, mark) for mark in (*_SEPARATORS, *_MARKUP))),
    )


def _with_other_parts(text: str) -> Iterator[str]:
    for separator in dict.fromkeys(re.findall(r"\W|_", text[:200])):
        parts = text.split(separator)
        for order in islice(_orders(len(parts)), 6):
            yield separator.join(parts[index] for index in order)
        yield from (text.replace(separator, separator * 2, 1), text.replace(separator, "", 1))


def _with(text: str, piece: str) -> Iterator[str]:
    middle = (len(text) + 1) // 2
    if len(piece) > 1:
        yield piece
    yield from (text[:middle] + piece + text[middle:], text + piece, piece + text, piece)
    yield from (
        piece.swapcase(),
        text.replace(piece, piece.swapcase()),
        piece + text + piece,
        text + piece * 2,
    )


def _orders(count: int) -> Iterator[list[int]]:
    """Indexes that rearrange a sequence: longer, empty, mirrored, shorter, reversed, doubled."""
    every = list(range(count))
    orders: Sequence[list[int]] = (
        every + every[-1:],
        [],
        every + every[-2::-1],
        every[:-1],
        every[::-1],
        every[1:],
        every[:1],
    )
    return _distinct(every, (*orders, every * 2, every[:1] + every))


def _near_mapping(value: dict[Any, Any], literals: Sequence[Any]) -> Iterator[Action]:
    keys = [key for key in value if type(key) is str][:_KEYS]
    return _in_turn(smaller(value), *(_other_keys(key, literals) for key in keys))


def _other_keys(key: str, literals: Sequence[Any]) -> Iterator[Action]:
    for other in _distinct(key, chain([f"{key}.{key}"], _near_value(key, literals))):
        yield "rekey", (key, other)


def _in_turn(*sources: Iterable[Any]) -> Iterator[Any]:
    return (item for row in zip_longest(*sources) for item in row if item is not None)


def _distinct(value: Any, others: Iterable[Any]) -> Iterator[Any]:
    seen = {repr(value)}
    for other in others:
        if repr(other) not in seen:
            seen.add(repr(other))
            yield other
