"""Names a file's functions, and makes each report that it is entered."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from typing import Any

from ..instrument import first_free, placed
from .words import call

_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


def functions_in(node: Any, prefix: str = "") -> Iterator[tuple[str, ast.FunctionDef | ast.AsyncFunctionDef]]:
    """By dotted name, outermost first. Several may share a name, as a property and its setter do."""
    for inner in (each for block in _BLOCKS for each in getattr(node, block, ())):
        if isinstance(inner, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield prefix + inner.name, inner
        is_scope = isinstance(inner, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef))
        yield from functions_in(inner, f"{prefix}{inner.name}." if is_scope else prefix)


def add_reports(tree: ast.Module, path: str, source: bytes, tallied: Collection[str]) -> None:
    """A lambda reports as the function that holds it, since it may be called long after that has returned."""
    lines = source.splitlines()
    for name, function in reversed(list(functions_in(tree))):
        need = call(path, name)
        if any(b"lambda" in line for line in lines[function.lineno - 1 : function.end_lineno]):
            for inner in [node for top in function.body for node in ast.walk(top)]:
                if isinstance(inner, ast.Lambda) and not hasattr(inner, "reports"):
                    inner.body = placed(
                        ast.BoolOp(ast.Or(), [_report(need, tallied), inner.body]), inner.body
                    )
                    inner.__dict__["reports"] = True
        start = first_free(function.body, 0)
        anchor = function.body[min(start, len(function.body) - 1)]
        function.body.insert(start, placed(ast.Expr(_report(need, tallied)), anchor))
    start = first_free(tree.body, 0)
    loading = ast.Call(ast.Name("__vd_loading__", ast.Load()), [ast.Constant(path)], [])
    block = ast.With([ast.withitem(loading, None)], tree.body[start:] or [ast.Pass()])
    tree.body[start:] = [placed(block, tree.body[start] if tree.body[start:] else ast.Pass())]


def _report(need: str, tallied: Collection[str]) -> ast.expr:
    table = ast.Name("__vd_tally__" if need in tallied else "__vd_needs__", ast.Load())
    return ast.Subscript(table, ast.Constant(need), ast.Load())
