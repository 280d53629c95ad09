"""What the code around a diagnostic looks like."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise

from verifier.gates.analysers.model import Diagnostic
from verifier.names.scopes import Function
from verifier.names.source import Source

_ABOUT_ENVIRONMENT = re.compile(r"version_info|platform|os\.name|hasattr\(|\bPY\d|TYPE_CHECKING")


def function_at(source: Source | None, line: int) -> str:
    """The dotted name of the innermost definition that holds the line."""
    names: list[str] = []
    body = source.tree.body if source else []
    while definitions := [s for s in body if isinstance(s, Function | ast.ClassDef) and _holds(s, line)]:
        names.append(definitions[0].name)
        body = definitions[0].body
    return ".".join(names)


def defined_names(source: Source) -> set[str]:
    """Every name that the file gives to something of its own, in any scope."""
    names: set[str] = set()
    for node in source.parents:
        match node:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.arg(arg=name) | ast.Name(id=name, ctx=ast.Store()):
                names.add(name)
            case ast.Attribute(attr=name, ctx=ast.Store()):
                names.add(name)
            case _:
                pass
    return names


def nodes_around(source: Source, found: Diagnostic) -> list[ast.AST]:
    """The innermost node that covers the diagnostic, and then each of its ancestors."""
    lines = source.content.removeprefix(b"\xef\xbb\xbf").splitlines()

    def position(line: int, column: int) -> tuple[int, int]:
        text = b"".join(lines[line - 1 : line]).decode(errors="replace")
        return line, len(text[:column].encode())  # the tree counts bytes

    start, end = position(found.line, found.column), position(found.end_line, found.end_column)
    covering = [
        node
        for node in source.parents  # breadth first, so the innermost comes last
        if isinstance(node, ast.expr | ast.stmt)
        and (node.lineno, node.col_offset) <= start
        and end <= (node.end_lineno or 0, node.end_col_offset or 0)
    ]
    return list(_outwards(source, covering[-1])) if covering else []


def is_guarded(around: list[ast.AST], exception: str) -> bool:
    """Whether the code expects this exception here, or runs here only in some environments."""
    expected = re.compile(rf"\b{exception}\b")
    for inner, outer in pairwise(around):
        match outer:
            case ast.Try(handlers=handlers, body=body) if inner in body:
                if any(handler.type and expected.search(ast.unparse(handler.type)) for handler in handlers):
                    return True
            case ast.With(items=items) if not isinstance(inner, ast.withitem):
                if any(re.search(rf"\b({exception}|Exception)\b", ast.unparse(item)) for item in items):
                    return True
            case ast.Call(args=[first, *_]) if isinstance(inner, ast.Lambda):
                if expected.search(ast.unparse(first)):  # as in assertRaises(TypeError, lambda: ...)
                    return True
            case ast.If(test=test) | ast.IfExp(test=test) | ast.BoolOp(values=[test, *_]) if (
                inner is not test
            ):
                if _ABOUT_ENVIRONMENT.search(ast.unparse(test)):
                    return True
            case _:
                pass
    return False


def is_never_evaluated(source: Source, around: list[ast.AST], version: tuple[int, ...]) -> bool:
    """Whether this is an annotation that Python only stores."""
    deferred = version >= (3, 14) or any(
        (each.module, each.member) == ("__future__", "annotations") for each in source.imports
    )
    for inner, outer in pairwise(around):
        if inner is getattr(outer, "annotation", None) or inner is getattr(outer, "returns", None):
            scope = next((node for node in around if isinstance(node, Function | ast.ClassDef)), None)
            is_local = isinstance(outer, ast.AnnAssign) and isinstance(scope, Function)
            return deferred or is_local or isinstance(around[0], ast.Constant)
    return False


def _holds(statement: ast.stmt, line: int) -> bool:
    return statement.lineno <= line <= (statement.end_lineno or 0)


def _outwards(source: Source, node: ast.AST | None) -> Iterator[ast.AST]:
    while node:
        yield node
        node = source.parents.get(node)
