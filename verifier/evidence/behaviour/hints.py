"""What the code of both versions suggests trying: its literals, its patterns and its boundaries."""

import ast
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from verifier.evidence.behaviour import patterns
from verifier.evidence.behaviour.changes import Changes, identifiers
from verifier.evidence.behaviour.functions import Function, place_of
from verifier.obligations.parts import Part
from verifier.obligations.shapes import last_name
from verifier.suite.inside.replay.frames import Place

_LITERALS = 16
_SAMPLES = 16
_LONGEST_LITERAL = 40
_LARGEST_LITERAL = 10**9
_COMPARISONS = 12  # in one function
_PURE_CALLS = ("len", "abs", "min", "max", "int", "float", "round")


def literals(changes: Changes, function: Function) -> list[Any]:
    """Those of the changed lines first."""
    file = changes.files[function.place[0]]
    sides = [side for side in (function.new, function.old) if side]
    read = identifiers(node for side in sides for node in ast.walk(side.node))
    constants = [side.version.source.definitions.get(name) for side in sides for name in sorted(read)]
    changed = [
        *changes.changed_nodes(function),
        *(n for part in file.constants for n in file.changed_nodes(part)),
    ]
    wholes = [
        *(side.node for side in sides),
        *(c for c in constants if isinstance(c, ast.Assign | ast.AnnAssign)),
    ]
    prose = {
        inner for whole in wholes for node in ast.walk(whole) if _is_prose(node) for inner in ast.walk(node)
    }
    nodes = (*changed, *(node for whole in wholes for node in ast.walk(whole)))
    values = dict.fromkeys(n.value for n in nodes if isinstance(n, ast.Constant) and n not in prose)
    sampled = patterns.samples([value for value in values if isinstance(value, str)][:_LITERALS])
    plain = list(filter(_is_usable, values))
    return [*plain[: _LITERALS // 4], *sampled[:_SAMPLES], *plain[_LITERALS // 4 : _LITERALS]]


def _is_prose(node: ast.AST) -> bool:
    return isinstance(node, ast.Raise) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )


def _is_usable(value: object) -> bool:
    if isinstance(value, str | bytes):
        return 0 < len(value) <= _LONGEST_LITERAL
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= _LARGEST_LITERAL


def comparisons(changes: Changes, on_base: bool) -> dict[Place, dict[int, list[str]]]:
    """By function and line, expressions for how far each comparison is from its boundary."""
    found: dict[Place, dict[int, list[str]]] = {}
    for function in dict.fromkeys((*changes.targets, *changes.altered)):
        if side := function.old if on_base else function.new:
            lines = changes.files[function.place[0]].lines_in(side)
            for line, gap in sorted(_gaps(side), key=lambda each: each[0] not in lines)[:_COMPARISONS]:
                found.setdefault(place_of(side), {}).setdefault(line, []).append(gap)
    return found


def _gaps(function: Part) -> Iterator[tuple[int, str]]:
    for node in ast.walk(function.node):
        if isinstance(node, ast.Compare):
            for operator, (left, right) in zip(
                node.ops, pairwise([node.left, *node.comparators]), strict=True
            ):
                gap = ast.BinOp(left, ast.Sub(), right)
                if not isinstance(operator, ast.Is | ast.IsNot | ast.In | ast.NotIn) and _is_pure(gap):
                    yield node.lineno, ast.unparse(gap)


def _is_pure(expression: ast.expr) -> bool:
    return not any(
        isinstance(node, ast.NamedExpr | ast.Await | ast.Yield | ast.YieldFrom)
        or (isinstance(node, ast.Call) and last_name(node.func) not in _PURE_CALLS)
        for node in ast.walk(expression)
    )
