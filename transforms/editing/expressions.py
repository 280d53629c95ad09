"""What an expression may do, when it is evaluated, and when it needs brackets."""

import ast
from collections.abc import Iterator

from verifier.names.scopes import Comprehension, children
from verifier.names.source import Source

_ACTS = (
    ast.Call,
    ast.Await,
    ast.Yield,
    ast.YieldFrom,
    ast.NamedExpr,
    ast.ListComp,
    ast.SetComp,
    ast.DictComp,
)
_ATOMS = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.List, ast.Dict, ast.Set, ast.JoinedStr)
_NEVER_BARE = (ast.Tuple, ast.Yield, ast.YieldFrom, ast.NamedExpr)
_TAKE_ANY = (ast.stmt, ast.keyword, ast.List, ast.Tuple, ast.Set, ast.withitem)


def has_effects(node: ast.AST) -> bool:
    return any(isinstance(each, _ACTS) for each in ast.walk(node))


def is_constant(node: ast.AST) -> bool:
    """It gives an equal, unchangeable value wherever it stands."""
    allowed = (ast.Constant, ast.Tuple, ast.UnaryOp, ast.BinOp, ast.operator, ast.unaryop, ast.Load)
    return all(isinstance(each, allowed) for each in ast.walk(node))


def is_trivial(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) or is_constant(node)


def bracketed(text: str, value: ast.AST, outer: ast.AST, spot: ast.AST) -> str:
    """The text of `value`, fit to take the place of `spot` within `outer`."""
    is_number = isinstance(value, ast.Constant) and isinstance(value.value, int | float | complex)
    is_atom = isinstance(value, (*_ATOMS, Comprehension)) or (
        isinstance(value, ast.Constant) and not (is_number and isinstance(outer, ast.Attribute))
    )
    is_free = isinstance(outer, _TAKE_ANY) or (isinstance(outer, ast.Call) and spot is not outer.func)
    is_free |= isinstance(outer, ast.Subscript) and spot is outer.slice
    binds_tighter = isinstance(value, ast.BinOp) and isinstance(outer, ast.Compare | ast.BoolOp | ast.IfExp)
    if isinstance(value, ast.Tuple) and _is_enclosed(text):
        return text
    fits = is_atom or binds_tighter or (is_free and not isinstance(value, _NEVER_BARE))
    return text if fits and is_whole(text) else f"({text})"


def is_whole(text: str) -> bool:
    """False for one that goes over several lines by leave of the brackets around it."""
    try:
        return "\n" not in text or bool(ast.parse(f"_ = {text}").body[1:] == [])
    except SyntaxError:
        return False


def _is_enclosed(text: str) -> bool:
    try:
        return text.startswith("(") and isinstance(ast.parse(f"_{text}", mode="eval").body, ast.Call)
    except SyntaxError:
        return text.startswith("(") and text.endswith(")")


def is_conditional(source: Source, node: ast.AST) -> bool:
    """Whether its statement may evaluate it other than exactly once."""
    while not isinstance(node, ast.stmt):
        match outer := source.parents[node]:
            case ast.BoolOp(values=[first, *_]) | ast.IfExp(test=first) if node is not first:
                return True
            case ast.Compare(comparators=[_, *later]) if node in later:
                return True
            case ast.comprehension(iter=first):
                whole = source.parents[outer]
                if node is not first or outer is not getattr(whole, "generators", [None])[0]:
                    return True
                outer = whole
            case ast.Lambda() | ast.While() | ast.Assert() | ast.ExceptHandler() | ast.match_case():
                return True
            case _ if isinstance(outer, Comprehension):
                return True
            case _:
                pass
        node = outer
    return False


def evaluated_before(source: Source, node: ast.AST) -> Iterator[ast.AST]:
    """The parts of its statement that come first."""
    while not isinstance(node, ast.stmt):
        parts = in_order(outer := source.parents[node])
        yield from parts[: parts.index(node)]
        node = outer


def in_order(node: ast.AST) -> list[ast.AST]:
    """Its children, as Python evaluates them."""
    parts = children(node)
    first: list[ast.AST] = []
    match node:
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value) | ast.NamedExpr(value=value):
            first = [value]
        case ast.For(iter=value) | ast.AsyncFor(iter=value) | ast.comprehension(iter=value):
            first = [value]
        case ast.Dict(keys=keys, values=values):
            first = [each for pair in zip(keys, values, strict=True) for each in pair if each]
        case _:
            first = list(getattr(node, "generators", []))
    return [*first, *(each for each in parts if each not in first)]


def would_overtake(earlier: list[ast.AST], node: ast.AST) -> bool:
    """Whether it matters if `node` is evaluated before these. Looking up a name or a method does not."""
    reads = any(
        isinstance(inner, ast.Subscript | ast.BinOp | ast.Compare)
        for each in earlier
        for inner in ast.walk(each)
    )
    return any(map(has_effects, earlier)) or (reads and has_effects(node))
