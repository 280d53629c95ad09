"""A function's parameters as they are written, and its body as text."""

import ast
import re
from collections.abc import Sequence

from transforms.editing import blocks
from transforms.editing.draft import Draft, Span, place
from transforms.editing.lists import Listing
from transforms.errors import Declined
from verifier.names.scopes import Function


def name_in(item: str) -> str:
    """With its stars; `*` and `/` stand for themselves."""
    return re.split(r"[:=]", item)[0].replace(" ", "")


def written_parameters(draft: Draft, path: str, function: Function) -> list[str]:
    return [draft.take(path, span) for span in Listing.of(draft, path, function).items]


def parsed(items: Sequence[str]) -> ast.arguments:
    text = f"def f({', '.join(items)}): pass"
    try:
        compile(text, "", "exec")
    except SyntaxError as error:
        raise Declined(f"`({', '.join(items)})` is no valid signature: {error.msg}.") from None
    function = ast.parse(text).body[0]
    assert isinstance(function, ast.FunctionDef)
    return function.args


def without_idle_markers(items: Sequence[str]) -> list[str]:
    """Without a `*` or a `/` that no longer marks anything."""
    following = [*items[1:], "**"]
    items = [e for e, after in zip(items, following, strict=False) if e != "*" or not after.startswith("**")]
    return items[1:] if items[:1] == ["/"] else items


def set_parameters(draft: Draft, path: str, function: Function, items: Sequence[str]) -> None:
    parsed(items)
    Listing.of(draft, path, function).become(items)


def defaults(signature: ast.arguments) -> dict[str, ast.expr]:
    positional = [each.arg for each in (*signature.posonlyargs, *signature.args)]
    named = zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
    found = dict(zip(reversed(positional), reversed(signature.defaults), strict=False))
    return found | {each.arg: default for each, default in named if default}


def code_of(function: Function) -> list[ast.stmt]:
    """Its body without the docstring."""
    return function.body[ast.get_docstring(function) is not None :]


def body_span(draft: Draft, path: str, function: Function) -> Span:
    """The whole lines of the body, without the docstring."""
    source, code = draft.source(path), code_of(function)
    if source.content[source.offset(function.body[0].lineno) : source.span(function.body[0])[0]].strip():
        raise Declined(
            f"The body at {place(path, function)} is on the line of its `def`.", "Give it a line of its own."
        )
    end = source.offset((function.end_lineno or 0) + 1)
    return source.offset(blocks.lines_of(draft, path, code[0]).start) if code else end, end
