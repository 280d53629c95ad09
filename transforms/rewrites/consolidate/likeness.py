"""Lays copies of a function side by side, and finds where they differ."""

import ast
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from transforms.editing.draft import Draft, place
from transforms.editing.signatures import code_of
from transforms.errors import Declined
from verifier.names.meanings import Meaning, Symbol, definition, foreign_name, last_name, meaning
from verifier.names.scopes import Definition, Function, Scope, parameters
from verifier.names.source import Source
from verifier.names.spans import is_printed

_NEEDS_ITS_PLACE = ("locals", "vars", "eval", "exec", "globals", "_getframe", "currentframe")
_ABOUT_THE_MODULE = ("__name__", "__file__", "__package__")


@dataclass(frozen=True, eq=False)
class Copy:
    draft: Draft
    path: str
    function: Function

    @property
    def source(self) -> Source:
        return self.draft.source(self.path)

    @property
    def name(self) -> str:
        return self.source.scopes.opened_by[self.function].qualified_name

    @property
    def parameters(self) -> list[str]:
        return [each.arg for each in parameters(self.function.args)]


Difference = tuple[ast.expr, ...]  # a literal or a global, from each copy


def differences(copies: Sequence[Copy], stays_in_class: bool) -> list[Difference]:
    """Declines if they differ in anything else, other than the names of their locals."""
    for copy in copies:
        _require_movable(copy, stays_in_class)
    first = copies[0]
    for copy in copies:
        if len(copy.parameters) != len(first.parameters) or type(copy.function) is not type(first.function):
            raise Declined(f"`{first.name}` and `{copy.name}` are not called in the same way.")
    return list(
        _Comparison(copies).of([code_of(each.function) for each in copies], [e.function for e in copies])
    )


def _require_movable(copy: Copy, stays_in_class: bool) -> None:
    scopes = copy.source.scopes
    if any(scope.is_local and not scope.generic for scope in scopes.around[copy.function].outwards()):
        raise Declined(f"`{copy.name}` is within a function.", "Move it out first.")
    if copy.function.type_params or not code_of(copy.function):
        raise Declined(f"`{copy.name}` is generic, or has no code.")
    for node in (inner for each in copy.function.body for inner in ast.walk(each)):
        word = last_name(node)
        is_mangled = "." in copy.name and word.startswith("__") and not word.endswith("__")
        needs_class = not stays_in_class and (
            is_mangled or word == "super" or getattr(node, "id", "") == "__class__"
        )
        is_async_generator = isinstance(node, ast.Yield) and isinstance(copy.function, ast.AsyncFunctionDef)
        is_frame = word in _NEEDS_ITS_PLACE and (isinstance(node, ast.Name) or "frame" in word)
        if is_frame or needs_class or is_async_generator or _reaches_out(node):
            raise Declined(f"`{ast.unparse(node)}` at {place(copy.path, node)} has to stay in its function.")


def _reaches_out(node: ast.AST) -> bool:
    match node:
        case ast.Global() | ast.keyword(arg="stacklevel") | ast.Call(func=ast.Name(id="dir"), args=[]):
            return True
        case _:
            return False


def _is_steady(copy: Copy, node: ast.Name, meant: Meaning | None) -> bool:
    """As an argument it is looked up sooner and on every path, so it must be bound once, and for certain."""
    source, code = copy.source, copy.draft.code
    if node.id in _ABOUT_THE_MODULE:
        return True
    if not meant or (isinstance(meant, Symbol) and not definition(code, meant)):
        return False
    bound = [source.statement_of(each) for each in source.global_bindings(node.id)]
    if any(each not in source.tree.body or getattr(each, "is_lazy", False) for each in bound):
        return False
    meanwhile = range(copy.function.lineno, max((each.end_lineno or 0 for each in bound), default=0) + 1)
    calls = (
        e for e in source.nodes(ast.Call) if e.lineno in meanwhile and not source.scopes.around[e].is_local
    )
    return all(foreign_name(code, copy.path, each.func) for each in calls)  # others may call the copy


class _Comparison:
    def __init__(self, copies: Sequence[Copy]) -> None:
        self._copies = copies
        homes = [each.source.scopes.opened_by[each.function] for each in copies]
        # For each copy, its variables by the order in which they first appear.
        self._numbers: list[dict[tuple[Scope, str], int]] = [
            {(home, name): number for number, name in enumerate(copy.parameters)}
            for copy, home in zip(copies, homes, strict=True)
        ]

    def of(self, values: Sequence[Any], outer: Sequence[ast.AST]) -> Iterator[Difference]:
        first: Any = values[0]
        self._require(len({*map(type, values)}) == 1, outer)
        if isinstance(first, ast.Name):
            yield from self._of_names(values)
        elif isinstance(first, ast.Constant):
            if len({ast.dump(each) for each in values}) > 1:
                self._require(not isinstance(outer[0], ast.Expr), outer)  # an inner function's docstring
                yield tuple(values)
        elif isinstance(first, ast.ImportFrom) and first.level:
            folders = {posixpath.dirname(each.path) for each in self._copies}
            self._require(len(folders) == 1 and len({*map(ast.dump, values)}) == 1, values)
        elif isinstance(first, ast.AST):
            here = values if hasattr(first, "lineno") else outer
            for field in first._fields:
                parts = [getattr(each, field) for each in values]
                if isinstance(first, ast.ExceptHandler | ast.arg) and field in ("name", "arg") and all(parts):
                    is_called_by_name = isinstance(first, ast.arg) and self._passes_keyword(parts)
                    self._require(
                        self._is_one_local(values, parts) and not (is_called_by_name and len({*parts}) > 1),
                        here,
                    )
                else:
                    yield from self.of(parts, here)
        elif type(first) is list:
            self._require(len({*map(len, values)}) == 1, outer)
            for parts in zip(*values, strict=True):
                yield from self.of(parts, outer)
        else:
            self._require(len({*values}) == 1, outer)

    def _of_names(self, nodes: Sequence[ast.Name]) -> Iterator[Difference]:
        pairs = list(zip(self._copies, nodes, strict=True))
        if any(copy.source.scopes.home(node).parent for copy, node in pairs):
            names, is_shown = [each.id for each in nodes], is_printed(self._copies[0].source, nodes[0])
            self._require(self._is_one_local(nodes, names) and not (is_shown and len({*names}) > 1), nodes)
            return
        code = self._copies[0].draft.code
        meanings = [meaning(code, copy.path, node) for copy, node in pairs]
        is_one_file = len({copy.path for copy in self._copies}) == 1
        if is_one_file and len({each.id for each in nodes}) == 1:
            return
        is_one_thing = len({*meanings}) == 1 and meanings[0] and nodes[0].id not in _ABOUT_THE_MODULE
        unbound = [copy.source.is_for_typing(node.id) for copy, node in pairs]
        if is_one_thing and (all(unbound) or not unbound[0]):  # the helper takes the first one's
            return
        for (copy, node), meant in zip(pairs, meanings, strict=True):
            if not _is_steady(copy, node, meant):
                raise Declined(
                    f"`{node.id}` at {place(copy.path, node)} may change or be unbound,"
                    " so it cannot be passed in."
                )
        yield tuple(nodes)

    def _passes_keyword(self, names: Sequence[str]) -> bool:
        nodes = (node for copy in self._copies for node in ast.walk(copy.function))
        return any(isinstance(node, ast.keyword) and node.arg in (None, *names) for node in nodes)

    def _is_one_local(self, nodes: Sequence[ast.AST], names: Sequence[str]) -> bool:
        found = set[int]()
        for copy, numbers, node, name in zip(self._copies, self._numbers, nodes, names, strict=True):
            home = copy.source.scopes.around[node].home(name)
            is_spelled = home.is_class or any(
                isinstance(each, Definition | ast.alias | ast.pattern)
                for each in copy.source.scopes.bindings(home, name)
            )
            if not home.parent or (is_spelled and len({*names}) > 1):
                return False
            found.add(numbers.setdefault((home, name), len(numbers)))
        return len(found) == 1

    def _require(self, holds: bool, nodes: Sequence[ast.AST]) -> None:
        if not holds:
            places = " and ".join(place(c.path, n) for c, n in zip(self._copies, nodes, strict=True))
            raise Declined(
                f"The copies differ in more than names and literals, at {places}.",
                "Extract what they share, or give those lines as ranges.",
            )
