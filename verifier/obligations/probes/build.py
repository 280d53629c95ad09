"""The forms of probe that several kinds share."""

import ast

from verifier.obligations.model import Probe
from verifier.obligations.parts import Part, quote

EXACT = "and checks the exact result"


def replacing(part: Part, node: ast.AST, advice: str = EXACT) -> Probe:
    return Probe(part, (part.replaced_by(node),), f"replaced with {quote(node)}", advice)


def wrong_value(part: Part) -> Probe:
    return _through(part, "__vd_wrong__", "given a wrong value of the same type")


def blank_value(part: Part) -> Probe:
    return _through(part, "__vd_blank__", "given an empty value")


def _through(part: Part, fault: str, label: str) -> Probe:
    call = ast.Call(ast.Name(fault, ast.Load()), [part.node], [])
    return Probe(part, (part.replaced_by(call),), label, f"and checks what comes of {quote(part.node)}")


def forced(part: Part, outcome: bool) -> Probe:
    """The condition is still evaluated, for the names that it binds."""
    node = ast.IfExp(part.node, ast.Constant(outcome), ast.Constant(outcome))
    advice = f"with {quote(part.node)} {str(not outcome).lower()} and checks what differs"
    return Probe(part, (part.replaced_by(node),), f"made always {str(outcome).lower()}", advice)


def skipped(part: Part) -> Probe:
    """Kept behind `if False`, so that a function stays a generator and its names stay local."""
    node = ast.If(ast.Constant(False), [part.node], [])
    return Probe(part, (part.replaced_by(node),), "left out", "and checks this statement's effect")
