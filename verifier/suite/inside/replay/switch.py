"""Turns the live project into its old form and back: function bodies, constants, imports and members."""

from __future__ import annotations
import __future__

import ast
import functools
import sys
from collections.abc import Collection, Generator
from contextlib import contextmanager, suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from ..live import freeze, inner_codes
from ..objects import namespace
from ..trees import decode
from .frames import Place, place_of, tree_file
from .objects import ABSENT, assign

_CLASS_BOOKKEEPING = frozenset(
    {"__module__", "__qualname__", "__doc__", "__annotations__", "__firstlineno__", "__static_attributes__"}
    | {"__classdictcell__", "__slots__"}
)


class Live(NamedTuple):
    modules: dict[str, ModuleType]  # the project's, by file
    functions: dict[Place, list[FunctionType]]
    caches: list[Any]


def live_objects(restorations: Collection[str]) -> Live:
    files = ((vars(m).get("__file__"), m) for m in list(sys.modules.values()) if type(m) is ModuleType)
    modules = {path: m for file, m in files if isinstance(file, str) and (path := tree_file(file))}
    return Live(modules, *_scan(frozenset(modules).intersection(restorations)))


@functools.cache
def _scan(loaded: frozenset[str]) -> tuple[dict[Place, list[FunctionType]], list[Any]]:
    functions: dict[Place, list[FunctionType]] = {}
    caches: list[Any] = []
    for found in freeze():
        if type(found) is not FunctionType:
            code = getattr(namespace(found).get("__wrapped__"), "__code__", None)
            caches += [found] if code and place_of(code) else []
        elif (place := place_of(found.__code__)) and place[0] in loaded:
            functions.setdefault(place, []).append(found)
    return functions, caches


class Switch:
    """A quick likeness of the old project. What it leads to is confirmed on the real one."""

    def __init__(self, live: Live, restorations: dict[str, list[dict[str, Any]]]) -> None:
        self.old_codes: dict[Place, CodeType] = {}
        self._live = live
        self._settings: list[tuple[object, str, object, object]] = []  # holder, name, old and new value
        for path, listed in restorations.items():
            for restoration in listed if path in live.modules else ():
                with suppress(Exception):
                    self._restore(live.modules[path], **restoration)
        self._turn_new()

    @contextmanager
    def turned_old(self) -> Generator[None]:
        for holder, name, old, _ in self._settings:
            assign(holder, name, old)
        try:
            yield
        finally:
            self._turn_new()

    def _turn_new(self) -> None:
        for holder, name, _, new in reversed(self._settings):
            assign(holder, name, new)

    def _set(self, holder: object, name: str, old: object, new: object) -> None:
        assign(holder, name, old)
        self._settings.append((holder, name, old, new))

    def _restore(
        self, module: ModuleType, owners: list[str], statement: Any, twin: Place | None, added: list[str]
    ) -> None:
        """`twin` is the function that the statement has become; `added` are members that it lacked."""
        owner: Any = functools.reduce(getattr, owners, module)
        for name in added:
            self._set(owner, name, ABSENT, namespace(owner).get(name, ABSENT))
        if statement is None or (twin and self._swap_body(module, owner, decode(statement), twin)):
            return
        for name, old in self._evaluate(module, owner, decode(statement)).items():
            new = namespace(owner).get(name, ABSENT)
            importers = () if owners or new is ABSENT else self._live.modules.values()
            for holder in (owner, *(m for m in importers if m is not owner and vars(m).get(name) is new)):
                self._set(holder, name, old, new)

    def _swap_body(self, module: ModuleType, owner: Any, definition: Any, twin: Place) -> bool:
        definition.lineno = min(node.lineno for node in (definition, *definition.decorator_list))
        definition.decorator_list = []
        (old,) = self._evaluate(module, owner, definition).values()
        old = getattr(old, "__func__", old)
        functions = self._live.functions.get(twin, [])
        if any(function.__code__.co_freevars != old.__code__.co_freevars for function in functions):
            return False
        for function in functions:
            for name in ("__code__", "__defaults__", "__kwdefaults__"):
                self._set(function, name, getattr(old, name), getattr(function, name))
        return True

    def _evaluate(self, module: ModuleType, owner: Any, statement: Any) -> dict[str, Any]:
        """The names that the statement binds in the module or class."""
        tree: Any = ast.Module([statement], [])
        if owner is not module:  # a class body mangles private names, and gives `super()` its cell
            tree = ast.parse(f"class {owner.__name__}: pass")
            tree.body[0].body = [statement]
        flags = __future__.annotations.compiler_flag
        code = compile(tree, module.__file__ or "", "exec", flags, dont_inherit=True)
        codes = list(inner_codes(code))
        self.old_codes |= {place: inner for inner in codes if (place := place_of(inner))}
        given: dict[str, Any] = {} if owner is module else dict(namespace(owner))
        bound = dict(given)
        exec(code if owner is module else codes[0], vars(module), bound)
        if cell := bound.pop("__classcell__", None):
            cell.cell_contents = owner
        return {
            name: value
            for name, value in bound.items()
            if given.get(name, ABSENT) is not value and name not in _CLASS_BOOKKEEPING
        }
