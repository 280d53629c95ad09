"""`<` for `<=`, and the like."""

import ast
from collections.abc import Iterator

from verifier.obligations.model import Probe
from verifier.obligations.parts import Part, altered, quote
from verifier.obligations.probes.build import replacing
from verifier.obligations.probes.seams import is_seamless
from verifier.obligations.shapes import dotted_name

_ACROSS: dict[type, type[ast.cmpop]] = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}


def probes(part: Part) -> Iterator[Probe]:
    """For a comparison, and for a number that is its limit."""
    comparison = limited_by(part) or part
    node = comparison.node
    if not isinstance(node, ast.Compare) or dotted_name(node.left).endswith("version_info"):
        return
    sides = [node.left, *node.comparators]
    for index, operator in enumerate(node.ops):
        is_concerned = any(part.node in ast.walk(side) for side in sides[index : index + 2])
        if (across := _ACROSS.get(type(operator))) and (is_concerned or part == comparison):
            moved = altered(node, ops=[*node.ops[:index], across(), *node.ops[index + 1 :]])
            if not is_seamless(comparison):
                yield replacing(comparison, moved, boundary_advice(sides[index], sides[index + 1]))


def limited_by(literal: Part) -> Part | None:
    """The `<` or its like that has this literal for one side."""
    if not isinstance(literal.node, ast.Constant):
        return None
    outer = next(part for part in literal.outwards() if not isinstance(part.node, ast.Constant | ast.UnaryOp))
    is_order = isinstance(outer.node, ast.Compare) and all(type(each) in _ACROSS for each in outer.node.ops)
    return outer if is_order else None


def boundary_advice(left: ast.AST, right: ast.AST) -> str:
    return f"with {quote(left)} equal to {quote(right)} and checks the result"
