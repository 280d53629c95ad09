"""How long, deep and branchy a function is, and which part of it is best taken out."""

import ast
from collections.abc import Iterator
from contextlib import suppress

from complexipy import code_complexity

from transforms.audit.scan.facts import Measure
from transforms.editing.flow import Loop, jumps_out, never_ends, own_nodes
from transforms.editing.signatures import code_of
from verifier.names.scopes import Definition, Function
from verifier.names.source import Source

_TOO_SHORT_TO_MEASURE = 6  # statements
_STAYS = (ast.Yield, ast.YieldFrom, ast.Global, ast.Nonlocal)


def inner_blocks(node: ast.AST) -> list[list[ast.stmt]]:
    """An `elif` is one more block of its `if`."""
    found: list[list[ast.stmt]] = []
    while isinstance(node, ast.If) and _has_elif(node):
        found.append(node.body)
        node = node.orelse[0]
    clauses = (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ()))
    return found + [
        b for c in clauses for name in ("body", "orelse", "finalbody") if (b := getattr(c, name, []))
    ]


def _has_elif(node: ast.If) -> bool:
    return (
        bool(node.orelse)
        and isinstance(node.orelse[0], ast.If)
        and node.orelse[0].col_offset == node.col_offset
    )


def measure(source: Source, name: str, function: Function) -> Measure:
    body = code_of(function)
    levels = dict(_levels(body, 0))
    depth, is_worth_it = max(levels.values(), default=0), len(levels) >= _TOO_SHORT_TO_MEASURE
    return Measure(
        name,
        function.lineno,
        function.end_lineno or 0,
        len(levels),
        depth,
        _complexity(source, function) if is_worth_it and not _is_class_factory(function) else 0,
        flattens=any(map(_is_guard, _path_to_deepest(function, levels))) if depth > 2 else False,
        piece=_piece(body, len(levels)) if is_worth_it else None,
    )


def _levels(block: list[ast.stmt], depth: int) -> Iterator[tuple[ast.stmt, int]]:
    for statement in block:
        yield statement, depth
        for inner in () if isinstance(statement, ast.ClassDef) else inner_blocks(statement):
            yield from _levels(inner, depth + 1)


def _is_class_factory(function: Function) -> bool:
    """Its methods would add up to one huge function."""
    lines = sum((e.end_lineno or 0) - e.lineno for e in function.body if isinstance(e, ast.ClassDef))
    return 2 * lines > (function.end_lineno or 0) - function.lineno


def _complexity(source: Source, function: Function) -> int:
    # One function at a time, since complexipy passes over those under a module's `if` or `try`.
    text = source.content[source.offset(function.lineno) : source.offset((function.end_lineno or 0) + 1)]
    with suppress(ValueError):  # its grammar is not quite Python's
        found = code_complexity("class _:\n" * bool(function.col_offset) + text.decode(), False, True, False)
        return sum(each.complexity for each in found.functions)
    return 0


def _path_to_deepest(function: Function, levels: dict[ast.stmt, int]) -> Iterator[tuple[ast.AST, ast.stmt]]:
    line, outer = max(levels, key=levels.__getitem__).lineno, function
    for statement in levels:
        if statement.lineno < line <= (statement.end_lineno or 0):
            if isinstance(statement, Definition):
                return
            yield outer, statement
            outer = statement


def _is_guard(step: tuple[ast.AST, ast.stmt]) -> bool:
    outer, node = step
    is_last = isinstance(outer, Function | Loop) and node is outer.body[-1]
    return (
        isinstance(node, ast.If)
        and not _has_elif(node)
        and (is_last or bool(node.orelse and never_ends(node.body)))
    )


def _piece(body: list[ast.stmt], total: int) -> tuple[int, int] | None:
    """Of the statements and blocks that could be a function, the one nearest to half the size."""
    runs = [body[: len(body) // 2], body[len(body) // 2 :]]
    for statement, _ in _levels(body, 0):
        runs += [] if isinstance(statement, ast.ClassDef) else [[statement], *inner_blocks(statement)]
    sizes = [(sum(1 for _ in _levels(run, 0)), run) for run in runs]
    for size, run in sorted(sizes, key=lambda each: abs(each[0] - total / 2)):
        if 4 <= size <= total * 3 / 4 and not any(jumps_out(run)):
            kinds = {*map(type, own_nodes(run))}
            if kinds.isdisjoint(_STAYS) and (ast.Return not in kinds or never_ends(run)):
                return run[0].lineno, run[-1].end_lineno or 0
    return None
