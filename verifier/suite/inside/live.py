"""Swaps a plan's edits into the functions that are already loaded."""

from __future__ import annotations

import ast
import functools
import gc
from collections import Counter
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from . import instrument, redirect
from .replay.frames import tree_file

_CACHED: Any = type(functools.cache(len))

_frozen: list[Any] = []


def freeze() -> list[Any]:
    """The project's functions and every `functools.cache`. Later searches pass over all that exists now.

    So does the garbage collector, which in a fork would copy every page.
    """
    _frozen.extend(
        found
        for found in gc.get_objects()
        if (type(found) is FunctionType and tree_file(found.__code__.co_filename)) or type(found) is _CACHED
    )
    gc.freeze()
    return _frozen


class LiveCode:
    def __init__(self) -> None:
        self._functions: dict[str, list[FunctionType]] = {}
        self._trees: dict[str, ast.Module] = {}
        for found in freeze():
            if type(found) is FunctionType and (path := redirect.in_tree(found.__code__.co_filename)):
                self._functions.setdefault(path, []).append(found)

    def prepare(self, plans: dict[str, Any]) -> None:
        for path, plan in plans.items():
            if plan["edits"] and path in self._functions and path not in self._trees:
                self._trees[path] = instrument.parse(plan["source"])

    def swap(self, plans: dict[str, Any]) -> bool:
        """False where only a fresh import can show the edit."""
        try:
            for path, plan in plans.items():
                if plan["edits"] and path in self._trees:
                    self._swap_file(self._trees[path], plan["edits"], self._functions[path])
        except (SyntaxError, ValueError, KeyError):
            return False
        return True

    def _swap_file(self, tree: ast.Module, edits: list[Any], functions: list[FunctionType]) -> None:
        edited = [_outermost_function(tree, address) for address, _, _ in edits]
        instrument.apply_edits(tree, edits)
        spans = [
            (min(n.lineno for n in (f, *getattr(f, "decorator_list", ()))), f.end_lineno) for f in edited
        ]
        _empty_other_functions(tree, spans)
        codes = list(inner_codes(compile(tree, functions[0].__code__.co_filename, "exec", dont_inherit=True)))
        count = Counter(map(_name, codes))
        by_name = {_name(code): code for code in codes if count[_name(code)] == 1}
        for function in functions:
            if any(first <= function.__code__.co_firstlineno <= last for first, last in spans):
                function.__code__ = by_name[_name(function.__code__)]


def _outermost_function(tree: ast.Module, address: tuple[Any, ...]) -> Any:
    for depth, step in enumerate(address):
        node = instrument.follow(tree, address[:depth])
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)) and step == "body":
            return node
    raise ValueError("the edit is to code that runs at import")


def _empty_other_functions(scope: ast.Module | ast.ClassDef, spans: list[tuple[int, int]]) -> None:
    """They need not be compiled, and in a large file that is most of a trial's time."""
    for node in scope.body:
        if isinstance(node, ast.ClassDef):
            _empty_other_functions(node, spans)
        elif isinstance(node, ast.FunctionDef) and not any(
            first <= node.lineno <= last for first, last in spans
        ):
            node.body = [ast.copy_location(ast.Pass(), node)]


def _name(code: CodeType) -> tuple[str, int]:
    return code.co_name, code.co_firstlineno


def inner_codes(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from inner_codes(constant)
