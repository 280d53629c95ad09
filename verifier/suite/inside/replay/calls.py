"""A call that a test was about to make, in a form that can be made again with other code or arguments."""

from __future__ import annotations

import inspect
import io
from collections.abc import Collection, Mapping
from itertools import islice
from types import CellType, CodeType, FrameType, FunctionType
from typing import Any

from ..objects import class_of, is_a
from .edits import Stream
from .frames import parameters

_LONGEST_STREAM = 1000
_MOST_YIELDS = 100


class NotComparable(Exception):
    """Its text says why, for the report."""


class Yielded(list[Any]):
    """What an iterator gave."""


class Call:
    def __init__(self, frame: FrameType) -> None:
        self.code = frame.f_code
        self.globals = frame.f_globals
        values = dict(frame.f_locals)
        self.arguments = {name: _repeatable(values[name]) for name in parameters(self.code)}
        self.closure = {name: values[name] for name in self.code.co_freevars if name in values}

    def leave_out(self, names: Collection[str]) -> None:
        self.arguments = {name: value for name, value in self.arguments.items() if name not in names}

    def left_at_default(self, defaults: Mapping[str, str]) -> list[str]:
        """The parameters that a caller need not have passed. `defaults` is source text."""
        values = {name: eval(source, self.globals) for name, source in defaults.items()}
        return [name for name, value in values.items() if _is_same(self.arguments[name], value)]

    def function(self, code: CodeType, defaults: Mapping[str, str]) -> Any:
        """Takes the arguments as one mapping."""
        names = parameters(code)
        if not self.arguments.keys() <= set(names) <= {*self.arguments, *defaults}:
            raise NotComparable("its parameters changed")
        if not self.closure.keys() >= set(code.co_freevars):
            raise NotComparable("it closes over other variables than before")
        filled = {name: eval(defaults[name], self.globals) for name in names if name not in self.arguments}

        def call(arguments: Mapping[str, Any]) -> Any:
            values = {name: _fresh(value) for name, value in {**filled, **arguments}.items()}
            cells = tuple(CellType(self.closure[name]) for name in code.co_freevars)
            positional, named = split(code, values)
            return FunctionType(code, self.globals, closure=cells)(*positional.values(), **named)

        return call


def split(code: CodeType, values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Into what is passed by position, and what by name. What `values` lacks is left out."""
    names, plain = parameters(code), code.co_argcount + code.co_kwonlyargcount
    positional = {name: values[name] for name in names[: code.co_argcount] if name in values}
    named = {name: values[name] for name in names[code.co_argcount : plain] if name in values}
    if code.co_flags & inspect.CO_VARARGS:
        positional |= {f"{names[plain]}[{i}]": value for i, value in enumerate(values[names[plain]])}
    return positional, named | (values[names[-1]] if code.co_flags & inspect.CO_VARKEYWORDS else {})


def _is_same(value: object, default: object) -> bool:
    return value is default or (type(value) is type(default) and (value == default) is True)


def _repeatable(value: Any) -> Any:
    kind = class_of(value)
    if not (hasattr(kind, "__next__") and kind.__module__ in ("builtins", "itertools")):
        return value
    try:
        items = Stream(islice(value, _LONGEST_STREAM))
    except Exception:
        raise NotComparable("its arguments cannot be copied") from None
    if len(items) == _LONGEST_STREAM:
        raise NotComparable("its arguments cannot be copied")
    return items


def _fresh(value: Any) -> Any:
    return (item for item in value) if type(value) is Stream else value


def finished(result: Any) -> Any:
    """A coroutine's result, or an iterator's first items."""
    if inspect.iscoroutine(result):
        return finished(_awaited(result))
    if inspect.isasyncgen(result):
        return _awaited(_gathered(result))
    if hasattr(class_of(result), "__next__") and not is_a(result, io.IOBase):
        return Yielded(islice(result, _MOST_YIELDS))
    return result


async def _gathered(generator: Any) -> Yielded:
    items = Yielded()
    async for item in generator:
        items.append(item)
        if len(items) == _MOST_YIELDS:
            break
    return items


def _awaited(coroutine: Any) -> Any:
    try:
        while coroutine.send(None) is None:
            pass
    except StopIteration as stop:
        return stop.value
    raise NotComparable("it waits for an event loop")
