"""Whole statements: where they begin and end, their indentation, and the blank lines around them."""

import ast
import itertools
import re
from collections.abc import Collection, Sequence

from transforms.editing.draft import Draft, Span, decoded, encoded, place
from transforms.editing.lists import tokens
from transforms.errors import Declined
from verifier.names.scopes import Definition
from verifier.names.source import Source


def line_at(source: Source, number: int) -> str:
    return decoded(source.content[source.offset(number) : source.offset(number + 1)])


def indent_of(source: Source, node: ast.stmt) -> str:
    line = line_at(source, node.lineno)
    return line.removesuffix(line.lstrip(" \t"))


def indent_step(source: Source) -> str:
    nested = (each.body[0] for each in source.tree.body if isinstance(each, Definition))
    return next(filter(None, (indent_of(source, each) for each in nested)), "    ")


def siblings(source: Source, node: ast.stmt) -> list[ast.stmt]:
    """The block that holds it."""
    blocks = (getattr(source.parents[node], name, []) for name in ("body", "orelse", "finalbody"))
    return next(block for block in blocks if node in block)


def top_statement(source: Source, node: ast.AST) -> ast.stmt:
    while source.parents[node] is not source.tree:
        node = source.parents[node]
    assert isinstance(node, ast.stmt)
    return node


def lines_of(draft: Draft, path: str, node: ast.stmt, comments: bool = True) -> range:
    """With its decorators and, unless declined, the comments directly above. It must share no line."""
    source, decorators = draft.source(path), list[ast.expr](getattr(node, "decorator_list", []))
    first, last = min(each.lineno for each in (node, *decorators)), node.end_lineno or 0
    start, end = source.span(node)
    before, after = (
        source.content[source.offset(node.lineno) : start],
        source.content[end : source.offset(last + 1)],
    )
    if before.strip() or after.strip()[:1] not in b"#":
        raise Declined(f"{place(path, node)} holds several statements.", "Give each a line of its own.")
    block = siblings(source, node)
    earlier = block[: block.index(node)]
    floor = (earlier[-1].end_lineno or 0) if earlier else 0
    above = first
    while comments and above - 1 > floor and line_at(source, above - 1).lstrip().startswith("#"):
        above -= 1
    return range(first if above == 1 else above, last + 1)  # a comment at the very top is the file's own


def span_of(source: Source, lines: range) -> Span:
    return source.offset(lines.start), source.offset(lines.stop)


def remove_statements(
    draft: Draft, path: str, nodes: Collection[ast.stmt], comments: bool = True, also: Collection[int] = ()
) -> None:
    """And the lines in `also`. Of the blank lines above and below, the longer run stays."""
    source = draft.source(path)
    gone = {line for node in nodes for line in lines_of(draft, path, node, comments)} | {*also}
    blocks = (siblings(source, node) for node in nodes)
    emptied = {b[0].lineno: b[0] for b in blocks if b is not source.tree.body and all(e in nodes for e in b)}
    texts = source.content.splitlines()
    loose = [n for n, text in enumerate(texts, 1) if n in gone or not text.strip()]
    for _, group in itertools.groupby(enumerate(loose), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in group]
        if not (taken := [number for number in run if number in gone]):
            continue
        above, below = taken[0] - run[0], run[-1] - taken[-1]
        if filler := next((emptied[number] for number in run if number in emptied), None):
            text = f"{indent_of(source, filler)}pass\n" + "\n" * below
        elif run[-1] == len(texts) or run[0] == 1:
            text = ""
        else:
            text = "\n" * (above if texts[run[0] - 2].rstrip().endswith(b":") else max(above, below))
        draft.replace(path, span_of(source, range(run[0], run[-1] + 1)), text)


def reindented(text: str, old: str, new: str) -> str:
    """Lines within strings stay as they are, apart from those of docstrings."""
    content = encoded(text)
    strings = [token.span() for token in tokens(content, 0) if b"\n" in token[0]]
    fixed = [span for span in strings if not _is_docstring(content, *span)]

    def shifted(match: re.Match[bytes]) -> bytes:
        return match[0] if any(start < match.start() < end for start, end in fixed) else encoded(new)

    return decoded(re.sub(rb"(?m)^%b(?=.*\S)" % re.escape(encoded(old)), shifted, content))


def _is_docstring(content: bytes, start: int, end: int) -> bool:
    follows_a_header = re.search(rb":[ \t]*(#.*)?\s+[rRuU]?\Z", content[max(0, start - 200) : start])
    return bool(follows_a_header) and content[end : end + 1] in b"\n"


def insert_definitions(draft: Draft, path: str, texts: Sequence[str], before: ast.stmt | None) -> None:
    """At module level, two blank lines from their neighbours. None stands for the end of the file."""
    source = draft.source(path)
    text = "\n\n\n".join(each.strip("\n") for each in texts) + "\n"
    end = source.offset(lines_of(draft, path, before).start) if before else len(source.content)
    start = len(source.content[:end].rstrip())
    draft.replace(path, (start, end), "\n\n\n" * bool(start) + text + "\n\n" * bool(before))


def insert_after(draft: Draft, path: str, node: ast.stmt, text: str) -> None:
    source = draft.source(path)
    end = source.offset((node.end_lineno or 0) + 1)
    draft.insert(path, end, "\n" * (not source.content[:end].endswith(b"\n")) + text)
