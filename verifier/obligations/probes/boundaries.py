"""`<` for `<=`, and the like."""

import ast
from collections.abc import Iterator

from verifier.obligations.model import Probe
from verifier.obligations.parts import Part, altered, quote
from verifier.obligations.probes.build import replacing
from verifier.obligations.shapes import dotted_name

_ACROSS: dict[type, type[ast.cmpop]] = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt}


def probes(part: Part) -> Iterator[Probe]:
    node = part.node
    if not isinstance(node, ast.Compare) or dotted_name(node.left).endswith("version_info"):
        return
    sides = [node.left, *node.comparators]
    for index, operator in enumerate(node.ops):
        if across := _ACROSS.get(type(operator)):
            moved = altered(node, ops=[*node.ops[:index], across(), *node.ops[index + 1 :]])
            yield replacing(part, moved, boundary_advice(sides[index], sides[index + 1]))


def boundary_advice(left: ast.AST, right: ast.AST) -> str:
    return f"with {quote(left)} equal to {quote(right)} and checks the result"
