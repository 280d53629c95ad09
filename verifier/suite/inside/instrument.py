"""Writes a plan's edits and marks into a file's syntax tree. Line numbers stay as they are."""

from __future__ import annotations

import ast
import warnings
from typing import Any

from .trees import Address, decode


def parse(source: bytes, file: str = "<unknown>") -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # bytecode would have spared the project these
        return ast.parse(source, file)


def apply(plan: dict[str, Any], source: bytes) -> ast.Module:
    tree = parse(source)
    apply_edits(tree, plan["edits"])
    _apply_marks(tree, plan["marks"])
    return tree


def follow(start: Any, address: Address) -> Any:
    for step in address:
        start = start[step] if isinstance(step, int) else getattr(start, step)
    return start


def apply_edits(tree: ast.Module, edits: list[tuple[Address, int, list[Any]]]) -> None:
    # From the end backwards, so that no edit shifts the address of another.
    for address, replaced, encoded in sorted(edits, key=lambda edit: edit[:2], reverse=True):
        holder, last = follow(tree, address[:-1]), address[-1]
        nodes: list[Any] = decode(encoded)
        if isinstance(last, int):
            holder[last : last + replaced] = nodes
        else:
            setattr(holder, last, nodes[0] if nodes else None)
        prefixes = (follow(tree, address[:depth]) for depth in reversed(range(len(address))))
        anchor = next((node for node in prefixes if hasattr(node, "lineno")), None)
        for node in (inner for root in nodes for inner in ast.walk(root)):
            if "lineno" in node._attributes and not hasattr(node, "lineno"):
                _place(node, anchor)


def _place(node: Any, anchor: Any) -> None:
    node.lineno = node.end_lineno = getattr(anchor, "lineno", 1)
    node.col_offset = node.end_col_offset = getattr(anchor, "col_offset", 0)


def placed(node: Any, anchor: ast.AST) -> Any:
    """Gives the nodes that we made the anchor's place, without descending into the project's own."""
    if not hasattr(node, "lineno"):
        if "lineno" in node._attributes:
            _place(node, anchor)
        for child in ast.iter_child_nodes(node):
            placed(child, anchor)
    return node


def _hit(number: int) -> ast.expr:
    table = ast.Name("__vd_once__" if number < 0 else "__vd_hit__", ast.Load())
    return ast.Subscript(table, ast.Constant(number), ast.Load())


def _after_hit(number: int, value: ast.expr) -> ast.expr:
    return ast.BoolOp(ast.Or(), [_hit(number), value])


def _watched(node: ast.expr, watch: str, number: int) -> ast.expr:
    if watch == "run":
        return _after_hit(number, node)
    # Only asked for where nothing but the value's truth is used.
    true, false = ast.Constant(True), ast.Constant(False)
    if watch == "true":
        return ast.IfExp(node, _after_hit(number, true), false)
    return ast.IfExp(node, true, _after_hit(number, false))


def _must_lead(statement: ast.stmt, block: list[ast.stmt]) -> bool:
    """A docstring and `from __future__` lose their meaning behind another statement."""
    if isinstance(statement, ast.ImportFrom):
        return statement.module == "__future__"
    is_text = isinstance(statement, ast.Expr) and isinstance(getattr(statement.value, "value", None), str)
    return is_text and statement is block[0]


def first_free(block: list[ast.stmt], index: int) -> int:
    """The first place from `index` on where a statement of ours may go."""
    while index < len(block) and _must_lead(block[index], block):
        index += 1
    return index


def _apply_marks(tree: ast.Module, marks: list[tuple[Address, str, int]]) -> None:
    located = [(follow(tree, address[:-1]), address[-1], watch, number) for address, watch, number in marks]
    insertions: dict[int, tuple[list[ast.stmt], list[tuple[int, ast.stmt]]]] = {}
    for holder, last, watch, number in located:
        node = follow(holder, (last,))
        if isinstance(node, ast.stmt):
            block, index = (follow(node, ("body",)), 0) if watch == "enter" else (holder, int(last))
            index = first_free(block, index)
            marker = placed(ast.Expr(_hit(number)), block[min(index, len(block) - 1)])
            insertions.setdefault(id(block), (block, []))[1].append((index, marker))
        elif isinstance(last, int):
            holder[last] = placed(_watched(node, watch, number), node)
        else:
            setattr(holder, last, placed(_watched(node, watch, number), node))
    for block, markers in insertions.values():
        for index, marker in sorted(markers, key=lambda pair: -pair[0]):
            block.insert(index, marker)
