"""One side of `and` or `or`, or one alternative of a pattern, left out."""

import ast
from collections.abc import Iterator

from verifier.obligations.model import Probe
from verifier.obligations.parts import Part, altered, quote


def probes(part: Part) -> Iterator[Probe]:
    if not isinstance(part.node, ast.BoolOp | ast.MatchOr):
        return
    name = "values" if isinstance(part.node, ast.BoolOp) else "patterns"
    operands = part.field(name)
    for operand in operands:
        rest = [other.node for other in operands if other is not operand]
        without = rest[0] if len(rest) == 1 else altered(part.node, **{name: rest})
        advice = f"where {quote(operand.node)} decides the outcome, and checks the result"
        yield Probe(operand, (part.replaced_by(without),), "left out", advice)
