"""Where in a file's text a node spells its name."""

import ast
import re

from verifier.names.source import Source

_ENDS_WITH_ITS_NAME = ast.Attribute | ast.MatchAs | ast.MatchStar | ast.MatchMapping


def name_spans(source: Source, node: ast.AST, name: str) -> list[tuple[int, int]]:
    """Of the name that this very node holds; in a string, of every occurrence of it."""
    start, end = source.span(node)
    if isinstance(node, ast.ExceptHandler) and node.type:
        start = source.span(node.type)[1]
    word = re.compile(rb"(?<!\w)%b(?!\w)" % re.escape(name.encode()))
    spans = [match.span() for match in word.finditer(source.content, start, end)]
    if isinstance(node, ast.Constant | ast.Global | ast.Nonlocal):
        return spans
    return spans[-1:] if isinstance(node, _ENDS_WITH_ITS_NAME) else spans[:1]


def is_printed(source: Source, node: ast.AST) -> bool:
    """Whether it lies in a field that shows its own source: an f-string's `{x=}`, or any of a t-string."""
    while not isinstance(node, ast.stmt) and (outer := source.parents.get(node)):
        values: list[ast.AST] = getattr(outer, "values", [])
        if isinstance(node, ast.Interpolation):
            return True
        if isinstance(node, ast.FormattedValue):
            label = values[values.index(node) - 1]
            printed = re.sub(r"\s", "", str(label.value)) if isinstance(label, ast.Constant) else ""
            field = getattr(node, "value", node)
            follows = source.content[source.span(field)[1] :][:40].lstrip(b") ")
            if printed.endswith("=") and follows[:1] not in (b"}", b"!", b":"):
                return True
        node = outer
    return False
