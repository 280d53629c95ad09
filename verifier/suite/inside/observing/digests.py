"""Names a value by its content, alike in every run, without running any of the project's code."""

from __future__ import annotations

import enum
import hashlib
import itertools
import os
import re
import tempfile
import types
from pathlib import PurePath
from typing import Any

from .. import redirect
from ..objects import attributes, class_of, is_a

_DEEPEST = 5
_MOST_VALUES = 2000
_LARGEST_FILE = 1 << 20
_ADDRESSES = range(1 << 46, 1 << 47)
_TEMPORARY = tempfile.gettempdir()
_VARYING = re.compile(r"0x[0-9a-f]{6,}|pytest-of-[^/]+/pytest-\d+/[^/\s'\"]+|(?<=/)tmp\w{8}")
_SPELLED_IN_FULL = r"builtins|datetime|decimal|fractions|re|uuid|ipaddress|array|collections|numpy"
_CONTAINERS: tuple[Any, ...] = (dict, list, tuple, set, frozenset)
_MACHINERY = ("_pytest", "pluggy", "logging", "threading", "asyncio", "unittest.case")


def digest(value: Any) -> str:
    try:
        text = ascii(_Reader().read(value, 0))
    except Exception:  # a proxy, or a container that another thread alters
        text = type(value).__name__
    return hashlib.sha256(text.encode()).hexdigest()[:16]


class _Reader:
    def __init__(self) -> None:
        self._count = itertools.count()

    def read(self, value: Any, depth: int) -> Any:
        kind = class_of(value)
        if depth > _DEEPEST or next(self._count) > _MOST_VALUES:
            return None
        if is_a(value, (str, PurePath)) and not is_a(value, enum.Enum):
            path = os.fsdecode(value)
            return _VARYING.sub("", path), _content(path)
        if kind is int and value in _ADDRESSES:
            return "id"
        for plain in _CONTAINERS:
            if is_a(value, plain):
                stored = getattr(plain, "items", plain.__iter__)(value)
                items = [self.read(item, depth + (plain is not dict)) for item in stored]
                return plain.__name__, sorted(map(ascii, items)) if plain in (set, frozenset) else items
        return self._read_object(value, kind, depth)

    def _read_object(self, value: Any, kind: Any, depth: int) -> Any:
        if kind is types.FunctionType:  # by what it does, since a test's helper may be renamed
            code = value.__code__
            constants = [each for each in code.co_consts if not isinstance(each, types.CodeType)]
            return code.co_code, code.co_names, self.read(constants, depth + 1)
        if is_a(value, (type, types.ModuleType)):
            return value.__name__
        if is_a(value, enum.Enum):
            return kind.__name__, value._name_
        if is_a(value, BaseException):
            return kind.__name__, self.read((value.args, attributes(value)), depth + 1)
        if kind is types.MethodType:
            return value.__name__, self.read(value.__self__, depth + 1)
        if kind.__module__ == "_io" and hasattr(kind, "getvalue") and not value.closed:
            return value.getvalue()
        if re.fullmatch(_SPELLED_IN_FULL, kind.__module__):
            return _VARYING.sub("", repr(value))
        is_opaque = kind.__module__.startswith(_MACHINERY)
        return kind.__name__, None if is_opaque else self.read(attributes(value), depth)


def _content(path: str) -> Any:
    """A path stands for what is there: a file, or a temporary folder that a test has filled."""
    if path.endswith(".py") and redirect.in_tree(path):  # such as the test's own `__file__`
        return None
    if os.path.isfile(path) and os.path.getsize(path) < _LARGEST_FILE:
        with open(path, "rb") as file:
            return _VARYING.sub("", file.read().decode("latin-1"))
    if path.startswith(_TEMPORARY) and _VARYING.search(path) and os.path.isdir(path):
        names = sorted(set(os.listdir(path)) - {"__pycache__", ".git"})[:20]
        inner = ((name, os.path.join(path, name)) for name in names)
        return [
            (_VARYING.sub("", f"/{name}"), _content(each)) for name, each in inner if not os.path.islink(each)
        ]
    return None
