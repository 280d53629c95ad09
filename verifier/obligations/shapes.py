"""What is left of code without its layout, quoting and annotations. Equal shapes run alike."""

import ast
from collections.abc import Hashable
from typing import Any, cast

from verifier.obligations.parts import altered, header_fields

_CASTS = ("typing.cast", "t.cast", "typing_extensions.cast")


class Shapes:
    """Numbers shapes, for the two versions of one file. A compound statement's shape is its header's."""

    def __init__(self, casts_are_typing: bool) -> None:
        self._casts = (*_CASTS, "cast") if casts_are_typing else _CASTS
        self._numbers: dict[Hashable, int] = {}
        self._known: dict[ast.AST, int] = {}

    def of(self, node: ast.AST) -> int:
        if node not in self._known:
            plain = self.plain(node)
            self._known[node] = self.number(self._describe(plain)) if plain is node else self.of(plain)
        return self._known[node]

    def number(self, description: Hashable) -> int:
        return self._numbers.setdefault(description, len(self._numbers))

    def of_field(self, value: object) -> Hashable:
        if isinstance(value, list):
            return tuple(map(self.of_field, cast("list[object]", value)))
        return self.of(value) if isinstance(value, ast.AST) else repr(value)  # repr tells 1 from 1.0 and True

    def plain(self, node: Any) -> ast.AST:
        """The simpler way to write this very node, if there is one."""
        match node:
            case ast.AnnAssign(value=ast.expr() as value):
                return ast.Assign([node.target], value)
            case ast.Return(value=ast.Constant(value=None)):
                return ast.Return(None)
            case ast.JoinedStr(values=values) if all(isinstance(value, ast.Constant) for value in values):
                return ast.Constant("".join(str(cast("ast.Constant", value).value) for value in values))
            case ast.Call() if self.is_cast(node):
                return node.args[1]
            case ast.ExceptHandler(name=str(name)) if name not in map(dotted_name, ast.walk(node)):
                return altered(node, name=None)
            case _:
                return node

    def is_cast(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Call) and len(node.args) == 2 and dotted_name(node.func) in self._casts

    def _describe(self, node: ast.AST) -> Hashable:
        return type(node).__name__, *(
            self.of_field(getattr(node, name, None)) for name in header_fields(node)
        )


def dotted_name(node: ast.AST) -> str:
    """`a.b.c` for that expression; what precedes the first name of any other is left empty."""
    if isinstance(node, ast.Attribute):
        return f"{dotted_name(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def last_name(node: ast.AST) -> str:
    """What a decorator, base or callee is called, without its module or arguments."""
    while isinstance(node, ast.Call | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    return dotted_name(node).rpartition(".")[2]


def is_literal(node: ast.AST) -> bool:
    plain = ast.Constant | ast.Tuple | ast.List | ast.Set | ast.Dict | ast.UnaryOp | ast.unaryop | ast.Load
    return all(isinstance(inner, plain) for inner in ast.walk(node))
