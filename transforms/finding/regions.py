"""The statements or the expression that a range of text stands for."""

import ast

from transforms.editing import blocks
from transforms.editing.draft import Draft, Span
from transforms.editing.lists import tokens
from transforms.errors import Declined
from transforms.finding.targets import find_range
from verifier.names.source import Source


def find_region(draft: Draft, address: str) -> tuple[str, list[ast.stmt] | ast.expr]:
    """Statements where both would fit. Comments at either end of the range do not count."""
    path, (start, end) = find_range(draft, address)
    source = draft.source(path)
    if words := list(tokens(source.content, start, end)):
        span = words[0].start(), words[-1].end()
        if found := _statements(source, span) or _expression(source, span):
            return path, found
    raise Declined(f"{address} is neither whole statements of one block nor one expression.")


def _statements(source: Source, span: Span) -> list[ast.stmt]:
    for node in source.parents:
        if isinstance(node, ast.stmt) and _start(source, node) == span[0] and not is_elif(source, node):
            block = blocks.siblings(source, node)
            run = [each for each in block[block.index(node) :] if source.span(each)[1] <= span[1]]
            if run and source.span(run[-1])[1] == span[1]:
                return run
    return []


def _start(source: Source, node: ast.stmt) -> int:
    decorators: list[ast.expr] = getattr(node, "decorator_list", [])
    return (
        source.content.rindex(b"@", 0, source.span(decorators[0])[0]) if decorators else source.span(node)[0]
    )


def is_elif(source: Source, node: ast.AST) -> bool:
    return isinstance(node, ast.If) and source.text(node).startswith(b"elif")


def _expression(source: Source, span: Span) -> ast.expr | None:
    for node in source.parents:
        if isinstance(node, ast.expr) and not isinstance(node, ast.Starred | ast.Slice):
            start, end = source.span(node)
            if span[0] <= start and end <= span[1] and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
                around = source.content[span[0] : start] + source.content[end : span[1]]
                is_piece = isinstance(source.parents[node], ast.JoinedStr | ast.TemplateStr)
                if not around.strip(b"() \n") and not is_piece:
                    return node
    return None
