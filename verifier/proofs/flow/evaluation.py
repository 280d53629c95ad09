"""In what order the parts of an expression are evaluated, and which of them may change places."""

import ast
from collections.abc import Callable, Iterator

from verifier.proofs.flow.variables import is_local, rebuilt


def leading(node: ast.expr, can_pass: Callable[[ast.expr, ast.expr], bool]) -> Iterator[ast.expr]:
    """The parts that are evaluated exactly once, with nothing before them but what can be passed."""
    yield node
    for part in _parts(node):
        yield from leading(part, can_pass)
        if not can_pass(part, node):
            return


def with_part(node: ast.expr, part: ast.expr, new: ast.expr) -> ast.expr:
    return rebuilt(node, lambda each: new if each is part else None)


def is_inert(node: ast.expr, pinned: set[str]) -> bool:
    """Cannot raise, does nothing, and depends on nothing but the locals in it."""
    match node:
        case ast.Constant() | ast.Dict(keys=[]) | ast.UnaryOp(op=ast.USub(), operand=ast.Constant(int())):
            return True
        case ast.Name(id=token):
            return is_local(token) and token not in pinned
        case ast.Tuple(elts=items) | ast.List(elts=items):
            return all(is_inert(item, pinned) for item in items)
        case _:
            return False


def is_quiet(node: ast.expr, pinned: set[str]) -> bool:
    """Arithmetic on locals: it changes nothing, though it may raise for operands of the wrong type."""
    match node:
        case ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult(), left=left, right=right):
            return is_quiet(left, pinned) and is_quiet(right, pinned)
        case ast.BinOp(op=ast.Div() | ast.FloorDiv() | ast.Mod(), left=left, right=ast.Constant(by)):
            return bool(by) and is_quiet(left, pinned)
        case ast.Call(func=ast.Name(id="len" | "abs"), args=[inner], keywords=[]):
            return is_quiet(inner, pinned)
        case ast.FormattedValue(value=inner, format_spec=None):
            return is_quiet(inner, pinned)
        case _:
            return is_inert(node, pinned)


def _parts(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.Call():
            spread = next((i + 1 for i, each in enumerate(node.keywords) if each.arg is None), None)
            return [node.func, *node.args, *(each.value for each in node.keywords[:spread])]
        case ast.BinOp():
            return [node.left, node.right]
        case ast.Compare():
            return [node.left, node.comparators[0]]
        case ast.BoolOp(values=[first, *_]) | ast.IfExp(test=first) | ast.UnaryOp(operand=first):
            return [first]
        case ast.Subscript():
            return [node.value, node.slice]
        case ast.Slice():
            return [each for each in (node.lower, node.upper, node.step) if each]
        case ast.Attribute() | ast.Await() | ast.Starred() | ast.FormattedValue() | ast.Yield():
            return [node.value] if node.value else []
        case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items) | ast.JoinedStr(values=items):
            return items
        case ast.Dict() if all(node.keys):
            return [each for pair in zip(node.keys, node.values, strict=True) for each in pair if each]
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            return [node.generators[0].iter]
        case _:
            return []
