"""Runs many short trials from one collection: each is a fork, with its edits swapped into the live code."""

from __future__ import annotations

import ast
import atexit
import gc
import os
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

import pytest

from . import instrument, journal, redirect
from .identity import identify

_forked = False


def can_fork() -> bool:
    # Threads do not survive a fork, and macOS's own libraries crash after one.
    return sys.platform == "linux" and threading.active_count() == 1


def serve(session: pytest.Session) -> bool:
    """Returns True in each fork, which then runs its tests, and False in the server when it is done."""
    global _forked
    if not can_fork():
        return False
    live = _LiveCode()
    items = {identify(item): item for item in session.items}
    gc.freeze()  # a collection in the fork would copy every page
    commands = os.open(os.path.join(journal.folder, "commands"), os.O_RDONLY)
    replies = os.open(os.path.join(journal.folder, "replies"), os.O_WRONLY)
    while os.write(replies, b".") and (folder := os.read(commands, 4096)):
        journal.load(os.fsdecode(folder))
        live.prepare(journal.request["plans"])
        if process := os.fork():
            os.waitpid(process, 0)
            continue
        _forked = True
        exits: Any = atexit
        exits._clear()  # those are the server's to run
        if not live.swap(journal.request["plans"]):
            os._exit(0)
        session.items[:] = [items[name] for name in journal.request["only"] if name in items]
        session.testsfailed = 0
        journal.emit("collected", [identify(item) for item in session.items])
        return True
    return False


def leave_if_forked() -> None:
    if _forked:
        exits: Any = atexit
        exits._run_exitfuncs()
        os._exit(0)


class _LiveCode:
    def __init__(self) -> None:
        self._functions: dict[str, list[FunctionType]] = {}
        self._trees: dict[str, ast.Module] = {}
        for found in gc.get_objects():
            if type(found) is FunctionType and (path := redirect.in_tree(found.__code__.co_filename)):
                self._functions.setdefault(path, []).append(found)

    def prepare(self, plans: dict[str, Any]) -> None:
        for path, plan in plans.items():
            if path in self._functions and path not in self._trees:
                self._trees[path] = instrument.parse(plan["source"])

    def swap(self, plans: dict[str, Any]) -> bool:
        """False where only a fresh import can show the edit."""
        try:
            for path, plan in plans.items():
                if path in self._trees:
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
