"""Gives a function another body."""

import ast

from transforms.editing import blocks
from transforms.editing.draft import Draft
from transforms.editing.imports import add_import, drop_unused, requested
from transforms.editing.signatures import body_span
from transforms.errors import Declined
from transforms.finding.targets import find_function
from transforms.moving.supplies import globals_used
from transforms.specs import ReplaceBody
from verifier.names.scopes import Function


def apply(draft: Draft, spec: ReplaceBody) -> None:
    target, function = find_function(draft, spec.target)
    path, source = target.path, draft.source(target.path)
    text = spec.source.removeprefix("\ufeff").replace("\r\n", "\n").strip("\n").rstrip() + "\n"
    first = next((line for line in text.split("\n") if line.strip()[:1] not in ("", "#")), "")
    body = blocks.reindented(
        text, first.removesuffix(first.lstrip()), blocks.indent_of(source, function.body[0])
    )
    start, end = body_span(draft, path, function)
    if ast.get_docstring(_parsed(draft, body, function)) is not None:
        start = source.offset(function.body[0].lineno)
    draft.replace(path, (start, end), body)
    for wanted in requested(spec.imports):
        add_import(draft, path, wanted)
    drop_unused(draft, path, globals_used(source, function.body))


def _parsed(draft: Draft, body: str, function: Function) -> Function:
    content = f"async def f():\n{body}".encode()
    tree = draft.context.parser.parse(content)
    if tree is None:
        fault = draft.context.parser.faults([content])[content]
        raise Declined(f"Line {fault.line - 1} of the new body does not parse: {fault.message}.")
    match tree.body:
        case [ast.AsyncFunctionDef(body=[only])] if isinstance(only, Function) and only.name == function.name:
            raise Declined("The source is a whole function.", "Give its body alone, without the `def` line.")
        case [ast.AsyncFunctionDef() as whole]:
            return whole
        case _:
            raise Declined("The new body's indentation takes it out of the function.")
