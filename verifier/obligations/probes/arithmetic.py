"""An operator swapped, or an operand left out where a swap would only raise TypeError."""

import ast
from collections.abc import Iterator

from verifier.obligations.model import Probe
from verifier.obligations.parts import Part, altered, quote
from verifier.obligations.probes.build import replacing

_SWAPS: dict[type, type[ast.operator]] = {
    ast.FloorDiv: ast.Div,
    ast.BitAnd: ast.BitOr,
    ast.LShift: ast.RShift,
    ast.RShift: ast.LShift,
}


def probes(part: Part) -> Iterator[Probe]:
    node = part.node
    if not isinstance(node, ast.BinOp):
        return
    if swap := _SWAPS.get(type(node.op)):
        yield replacing(part, altered(node, op=swap()))
    elif not isinstance(node.right, ast.Constant):  # a literal has a probe of its own
        yield replacing(
            part, node.left, f"where {quote(node.right)} makes a difference, and checks the result"
        )
