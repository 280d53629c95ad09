"""Syntax trees as plain values, so that they can pass between interpreters of different versions."""

from __future__ import annotations

import ast
import marshal
import sys
import warnings
from typing import Any, cast

# From the module to a node: field names, each followed by an index where the field is a list.
Address = tuple["str | int", ...]

MARSHAL_VERSION = 4  # every supported Python reads it
TOO_DEEP = 3  # the exit status for a tree that cannot be passed on
_FRAMES = 3000  # about as deep as marshal goes
_PLACE = ("lineno", "col_offset", "end_lineno", "end_col_offset")
_newer_kinds: dict[str, type] = {}


def encode(value: object) -> Any:
    if isinstance(value, ast.AST):
        fields = {name: encode(field) for name, field in ast.iter_fields(value)}
        place = tuple(getattr(value, name, None) for name in _PLACE) if hasattr(value, "lineno") else ()
        return type(value).__name__, type(value).__mro__[1].__name__, fields, place
    if isinstance(value, list):
        return [encode(item) for item in cast("list[object]", value)]
    return value


def decode(value: Any) -> Any:
    if isinstance(value, list):
        return [decode(item) for item in cast("list[Any]", value)]
    if not isinstance(value, tuple):
        return value
    name, family, fields, place = cast("tuple[str, str, dict[str, Any], tuple[int, ...]]", value)
    kind: Any = getattr(ast, name, None) or _newer_kinds.get(name)
    if kind is None:
        parent = getattr(ast, family, ast.AST)
        kind = _newer_kinds[name] = type(name, (parent,), {"_fields": tuple(fields), "_attributes": _PLACE})
    node = kind.__new__(kind)
    if "is_lazy" in kind._fields:  # or an older Python's import would differ from the same one parsed here
        node.is_lazy = 0
    node.__dict__.update({field: decode(item) for field, item in fields.items()})
    node.__dict__.update(zip(_PLACE, place, strict=False))
    if not fields.keys() <= set(kind._fields):
        node._fields = tuple(fields)
    return node


def read(source: bytes, compiled: bool) -> ast.Module | tuple[int, int, str]:
    """The tree, or the line, column and message of the error. `compiled` also finds what parsing lets by."""
    try:
        tree = ast.parse(source)
        if compiled:
            compile(tree, "<source>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return error.lineno or 1, error.offset or 0, error.msg
    except (ValueError, RecursionError, MemoryError) as error:
        return 1, 0, str(error) or "it is nested too deeply"
    return tree


def _answer() -> None:
    """Reads sources from stdin for an engine that runs another version."""
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(_FRAMES)
    sources, compiled = marshal.loads(sys.stdin.buffer.read())
    results = [read(source, compiled) for source in sources]
    try:
        answers = [(None, found) if isinstance(found, tuple) else (encode(found), None) for found in results]
        sys.stdout.buffer.write(marshal.dumps(answers, MARSHAL_VERSION))
    except (RecursionError, ValueError):
        sys.exit(TOO_DEEP)


if __name__ == "__main__":
    _answer()
