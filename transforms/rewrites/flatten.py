"""Turns a function's nested conditions into guard clauses."""

import ast
from collections.abc import Iterator

from transforms.editing import blocks
from transforms.editing.draft import Draft
from transforms.editing.expressions import is_whole
from transforms.editing.flow import Loop, never_ends, own_nodes
from transforms.editing.lists import tokens
from transforms.errors import Declined
from transforms.finding.regions import is_elif
from transforms.finding.targets import find_function
from transforms.specs import Flatten
from verifier.names.scopes import Function
from verifier.names.source import Source

# `<` is not the opposite of `>=` for sets or NaN.
_OPPOSITES: dict[type[ast.cmpop], str] = {
    ast.Is: "is not",
    ast.IsNot: "is",
    ast.In: "not in",
    ast.NotIn: "in",
    ast.Eq: "!=",
    ast.NotEq: "==",
}


def apply(draft: Draft, spec: Flatten) -> None:
    target, function = find_function(draft, spec.target)
    path, start, steps = target.path, (function.lineno, function.col_offset), 0
    while any(_flatten(draft, path, *each) for each in _conditions(draft.source(path), function)):
        draft.apply()
        functions = draft.source(path).nodes(ast.FunctionDef, ast.AsyncFunctionDef)
        function, steps = (
            next(each for each in functions if (each.lineno, each.col_offset) == start),
            steps + 1,
        )
    if not steps:
        raise Declined(f"`{function.name}` has no condition that a guard clause would make flatter.")


def _conditions(source: Source, function: Function) -> Iterator[tuple[ast.If, str]]:
    """Each with the statement that does what reaching its end does, if there is one."""
    gives = any(isinstance(node, ast.Return) and node.value for node in own_nodes(function.body))
    for node in own_nodes(function.body):
        if isinstance(node, ast.If) and not is_elif(source, node):
            outer = source.parents[node]
            if node is function.body[-1]:
                yield node, "return None" if gives else "return"
            else:
                yield node, "continue" * (isinstance(outer, Loop) and node is outer.body[-1])


def _flatten(draft: Draft, path: str, node: ast.If, leave: str) -> bool:
    source = draft.source(path)
    indent, inner = blocks.indent_of(source, node), blocks.indent_of(source, node.body[0])
    body, orelse = node.body, node.orelse
    is_chain = bool(orelse) and is_elif(source, orelse[0])
    if inner == indent or (orelse and not is_chain and blocks.indent_of(source, orelse[0]) == indent):
        return False  # a block on the line of its header
    colon = next(each for each in tokens(source.content, source.span(node.test)[1]) if each[0] == b":")
    middle = next(tokens(source.content, source.span(body[-1])[1])).start() if orelse else 0
    start, end = source.content.index(b"\n", colon.end()) + 1, source.offset((node.end_lineno or 0) + 1)
    first = draft.text(path, (start, middle - len(indent) if orelse else end)).rstrip() + "\n"
    if is_chain:
        if never_ends(body):
            draft.replace(path, (middle, middle + len("el")), "")
        return never_ends(body)
    after_else = source.content.index(b"\n", middle) + 1 if orelse else end
    remark = draft.text(path, (middle, after_else)).partition("#")[2] if orelse else ""
    second = f"{inner}#{remark}" * bool(remark) + (
        draft.text(path, (after_else, end)).rstrip() + "\n"
    ) * bool(orelse)
    is_shorter = _size(orelse) < _size(body)
    if orelse and never_ends(body) and not (never_ends(orelse) and is_shorter):
        guard, rest = first, second
    elif orelse and (never_ends(orelse) or (leave and is_shorter)):
        guard, rest = second + f"{inner}{leave}\n" * (not never_ends(orelse)), first
    elif leave and not orelse and _size(body) > 1:
        guard, rest = f"{inner}{leave}\n", first
    else:
        return False
    if rest is first:
        draft.replace(path, node.test, _negated(draft, path, node.test))
    draft.replace(path, (start, end), guard + blocks.reindented(rest, inner, indent))
    return True


def _size(block: list[ast.stmt]) -> int:
    return sum(isinstance(node, ast.stmt) for each in block for node in ast.walk(each))


def _negated(draft: Draft, path: str, test: ast.expr) -> str:
    source, text = draft.source(path), draft.text(path, test)
    match test:
        case ast.UnaryOp(op=ast.Not()):
            return text.removeprefix("not").lstrip()
        case ast.Compare(left=left, ops=[operator], comparators=[right]) if type(operator) in _OPPOSITES:
            between = tokens(source.content, source.span(left)[1], source.span(right)[0])
            signs, start = [each for each in between if each[0] not in b"()"], source.span(test)[0]
            before, after = (start, signs[0].start()), (signs[-1].end(), source.span(test)[1])
            return draft.text(path, before) + _OPPOSITES[type(operator)] + draft.text(path, after)
        case ast.BoolOp() | ast.IfExp() | ast.NamedExpr() | ast.Lambda() | ast.Compare():
            return f"not ({text})"
        case _:
            return f"not {text}" if is_whole(text) else f"not ({text})"
