"""Names for the project's functions, and the way that one call takes through changed lines."""

from __future__ import annotations

import os
from collections.abc import Collection
from functools import cache
from inspect import CO_VARARGS, CO_VARKEYWORDS
from types import CodeType, FrameType
from typing import Any

from .. import redirect

Place = tuple[str, str, int]  # a function's file, name and first line, its decorators included
Arc = tuple[int, int]  # from a changed line to the next one that ran

_ENDINGS = {"return": 0, "exception": -1}


@cache
def tree_file(file: str) -> str | None:
    return redirect.in_tree(os.path.realpath(file)) if os.path.isabs(file) else None


def place_of(code: CodeType) -> Place | None:
    path = tree_file(code.co_filename)
    return None if path is None else (path, code.co_name, code.co_firstlineno)


def parameters(code: CodeType) -> tuple[str, ...]:
    rests = bool(code.co_flags & CO_VARARGS) + bool(code.co_flags & CO_VARKEYWORDS)
    return code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + rests]


class Trail:
    """The trace function of one call."""

    def __init__(self, changed: Collection[int]) -> None:
        self.arcs: set[Arc] = set()
        self._changed = changed
        self._last = 0

    def __call__(self, frame: FrameType, event: str, argument: object) -> Any:
        line = _ENDINGS.get(event, frame.f_lineno)
        if self._last in self._changed and line != self._last:
            self.arcs.add((self._last, line))
        self._last = line
        return self
