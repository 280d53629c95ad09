"""Boundaries where both arms give the same value, as in a clamp or a tiered rate. No test can pin those."""

import ast

from verifier.obligations.parts import Part

_ZERO = ast.Constant(0)


def is_seamless(comparison: Part) -> bool:
    if comparison.role != "test" or len(comparison.node.ops) != 1 or comparison.parent is None:
        return False
    arms = _arms(comparison.parent)
    left, right = comparison.node.left, comparison.node.comparators[0]
    if isinstance(left, ast.Constant):
        left, right = right, left
    return arms is not None and _same(*(_where_equal(arm, left, right) for arm in arms))


def _arms(choice: Part) -> tuple[ast.expr, ast.expr] | None:
    match choice.node:
        case ast.IfExp(body=taken, orelse=otherwise):
            return taken, otherwise
        case ast.If(ast.Compare(left=subject), [ast.Return(value=ast.expr() as taken)], orelse):
            otherwise = _returned([*orelse, *_after(choice)], subject)
            return otherwise and (taken, otherwise)
        case ast.If(body=[ast.Assign(targets=[target], value=taken)], orelse=[] | [ast.If()]):
            return taken, target
        case ast.If(body=[ast.Assign() as first], orelse=[ast.Assign() as second]):
            return (first.value, second.value) if _same(first.targets[0], second.targets[0]) else None
        case ast.If(body=[ast.AugAssign(op=ast.Add() | ast.Sub(), value=taken)], orelse=[]):
            return taken, _ZERO
        case _:
            return None


def _after(choice: Part) -> list[ast.stmt]:
    """What follows an `if`, or the chain that an `elif` ends."""
    if (outer := choice.parent) is None:
        return []
    following = [part.node for part in outer.field(choice.role)[int(choice.address[-1]) + 1 :]]
    is_elif = choice.role == "orelse" and isinstance(outer.node, ast.If)
    return following + _after(outer) if is_elif else following


def _returned(block: list[ast.stmt], subject: ast.expr) -> ast.expr | None:
    """What the block returns, past the other end of a clamp on `subject`."""
    match block:
        case [ast.Return(value=value), *_]:
            return value
        case [ast.If(ast.Compare(left, _, [limit]), [ast.Return(ast.expr() as value)], orelse), *rest]:
            is_clamp = _same(left, subject) and _same(limit, value)
            return _returned([*orelse, *rest], subject) if is_clamp else None
        case _:
            return None


def _where_equal(node: ast.expr, left: ast.expr, right: ast.expr) -> ast.expr:
    """The expression with `right` for `left`, and without the terms that are zero then."""
    if _same(node, left):
        return right
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        return _ZERO if _same(_where_equal(node.operand, left, right), _ZERO) else node
    if not isinstance(node, ast.BinOp):
        return node
    first, second = (_where_equal(side, left, right) for side in (node.left, node.right))
    match node.op:
        case ast.Sub() if _same(first, second):
            return _ZERO
        case ast.Add() | ast.Sub() if _same(second, _ZERO):
            return first
        case ast.Add() if _same(first, _ZERO):
            return second
        case ast.Mult() | ast.Div() | ast.FloorDiv() if _same(first, _ZERO) or _same(second, _ZERO):
            return _ZERO
        case _:
            return ast.BinOp(first, node.op, second)


def _same(first: ast.expr, second: ast.expr) -> bool:
    return ast.unparse(first) == ast.unparse(second)
