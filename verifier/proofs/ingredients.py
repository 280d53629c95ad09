"""A quick look at what two bodies are made of, which spares nearly every real edit the full comparison."""

import ast
from collections.abc import Iterator, Mapping
from typing import cast

from verifier.names.scopes import Function

_EXITS = ast.Return | ast.Raise | ast.Break | ast.Continue
_FREE_TO_DIFFER = {"None", "True", "False", "bool"}

Definitions = Mapping[str, list[ast.stmt]]


def could_be_equivalent(old: Function, new: Function, definitions: Definitions) -> bool:
    """Whether each has all that the other surely evaluates, in its text or in a definition that it uses."""
    for one, other in ((old, new), (new, old)):
        needed = set(_surely_evaluated(one.body)) - _FREE_TO_DIFFER - definitions.keys() - _variables(one)
        if not needed <= _within_reach(other, definitions, needed):
            return False
    return True


def _variables(function: Function) -> set[str]:
    names = (n for n in ast.walk(function) if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load))
    others = (
        node.arg if isinstance(node, ast.arg) else getattr(node, "name", "") for node in ast.walk(function)
    )
    return {*(node.id for node in names), *others}


def _within_reach(function: Function, definitions: Definitions, needed: set[str]) -> set[str]:
    found = {_word(node) for node in ast.walk(function)}
    unexplored = sorted(found & definitions.keys())
    for name in unexplored:
        if needed <= found:
            break
        fresh = {_word(node) for statement in definitions[name] for node in ast.walk(statement)} - found
        found |= fresh
        unexplored += sorted(fresh & definitions.keys())
    return found


def _surely_evaluated(nodes: list[ast.stmt] | list[ast.AST]) -> Iterator[str]:
    for node in nodes:
        value: ast.AST | None = getattr(node, "value", None)
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.Expr):
            if not isinstance(value, ast.Constant | ast.List | ast.Tuple | ast.UnaryOp | None):
                yield from _surely_evaluated([value])
        else:
            yield _word(node)
            for _, field in ast.iter_fields(node):
                parts = cast("list[object]", field if isinstance(field, list) else [field])
                yield from _surely_evaluated([part for part in parts if isinstance(part, ast.AST)])
        if isinstance(node, _EXITS):
            return


def _word(node: ast.AST) -> str:
    match node:
        case ast.Name(id=word) | ast.Attribute(attr=word):
            return word
        case ast.Constant(value=value):
            return repr(value)
        case (
            ast.operator() | ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() | ast.Raise() | ast.For() | ast.Try()
        ):
            return f"<{type(node).__name__}>"
        case _:
            return "None"
