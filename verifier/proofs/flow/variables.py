"""Copies a function's body with each local spelled as a token that says which variable it is.

One that ends in `@` must keep its name, since callers or inner scopes rely on it. The rest may be renamed.
"""

import ast
from collections.abc import Callable, Iterable
from typing import Any, cast

from verifier.names.scopes import Comprehension, Function, Occurrence, parameters, scopes_of
from verifier.names.source import parents_in

Swap = Callable[[ast.AST], ast.AST | None]

_IN_COMPREHENSION = "@c"
_CONSUMERS = (
    "all",
    "any",
    "dict",
    "extend",
    "frozenset",
    "join",
    "list",
    "max",
    "min",
    "set",
    "sorted",
    "sum",
)


def is_local(token: str) -> bool:
    return "@" in token


def is_free_to_rename(token: str) -> bool:
    return is_local(token) and not token.endswith("@")


def rebuilt[Node: ast.AST](node: Node, swap: Swap) -> Node:
    """A copy in which `swap` replaces the nodes for which it has an answer."""
    if (swapped := swap(node)) is not None:
        return cast("Node", swapped)
    if isinstance(node, ast.Name | ast.Constant):
        return node
    copy = type(node).__new__(type(node))
    fields: dict[str, Any] = vars(node)
    vars(copy).update({name: _rebuilt_field(value, swap) for name, value in fields.items()})
    return copy


def _rebuilt_field(value: object, swap: Swap) -> object:
    if isinstance(value, list):
        return [_rebuilt_field(each, swap) for each in cast("list[object]", value)]
    return rebuilt(value, swap) if isinstance(value, ast.AST) else value


def tokens_in(nodes: Iterable[ast.AST | None], stored: bool) -> frozenset[str]:
    """The locals that these nodes assign, or those that they read."""
    names = (each for node in nodes if node for each in ast.walk(node) if isinstance(each, ast.Name))
    wanted = (each.id for each in names if isinstance(each.ctx, ast.Store) == stored)
    return frozenset(token for token in wanted if is_local(token) and _IN_COMPREHENSION not in token)


class Variables:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._scopes = scopes_of(function)
        self._scope = self._scopes.opened_by[function]
        self._parents = parents_in(function)
        self.parameters = [each.arg for each in parameters(function.args)]
        self._own = {name: self._scopes.variable(self._scope, name) for name in sorted(self._scope.bound)}
        self.names = [name for name, occurrences in self._own.items() if occurrences]
        # Seen or changed from elsewhere than the statement in hand, so never moved or dropped.
        self.pinned = {name for name in self.names if self._is_pinned(self._own[name])}

    @property
    def returned(self) -> str | None:
        """The variable that the last statement returns."""
        match self._function.body[-1]:
            case ast.Return(value=ast.Name(id=name)):
                return name
            case _:
                return None

    def token(self, name: str) -> str:
        plain = all(isinstance(each.node, ast.Name | ast.ExceptHandler) for each in self._own.get(name, ()))
        return f"{name}@v" if plain else f"{name}@"

    def body(self, spell: Callable[[str], ast.expr | str], suffix: str = "") -> list[ast.stmt]:
        """`spell` gives each of the function's own variables a token, or a value to stand in its place."""

        def swap(node: ast.AST) -> ast.AST | None:
            if isinstance(node, ast.Name):
                found = self._spelled(node, node.id, spell, suffix)
                return ast.Name(found, node.ctx) if isinstance(found, str) else found
            if isinstance(node, ast.ExceptHandler) and node.name:
                token = str(self._spelled(node, node.name, spell, suffix))
                kind = node.type and rebuilt(node.type, swap)
                return ast.ExceptHandler(kind, token, [rebuilt(each, swap) for each in node.body])
            return None

        return [rebuilt(statement, swap) for statement in self._function.body]

    def _spelled(
        self, node: ast.AST, name: str, spell: Callable[[str], ast.expr | str], suffix: str
    ) -> ast.expr | str:
        home = self._scopes.around[node].home(name)
        if home is self._scope:
            return spell(name)
        if isinstance(home.node, Comprehension):
            return f"{name}{_IN_COMPREHENSION}{suffix}{home.node.lineno}.{home.node.col_offset}"
        return f"{name}@inner@" if home.parent else name

    def _is_pinned(self, occurrences: list[Occurrence]) -> bool:
        match self._parents.get(occurrences[-1].node):
            case ast.Assign(value=ast.Constant(value=None)):
                return True  # lets go of an object
            case _:
                return any(map(self._is_unusual, occurrences))

    def _is_unusual(self, each: Occurrence) -> bool:
        node, outer = each.node, self._parents[each.node]
        if not isinstance(node, ast.Name):
            return not isinstance(node, ast.arg)
        if isinstance(node.ctx, ast.Del) or (isinstance(outer, ast.NamedExpr) and each.binds):
            return True
        scopes = list(each.scope.outwards())
        return not all(self._runs_at_once(scope.node) for scope in scopes[: scopes.index(self._scope)])

    def _runs_at_once(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.GeneratorExp):
            return isinstance(node, Comprehension)
        call = self._parents[node]
        return isinstance(call, ast.Call) and ast.unparse(call.func).rpartition(".")[2] in _CONSUMERS
