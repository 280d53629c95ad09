"""Gives an expression a name."""

import ast

from transforms.editing import blocks
from transforms.editing.draft import Draft, place
from transforms.editing.expressions import (
    evaluated_before,
    is_conditional,
    is_constant,
    is_whole,
    would_overtake,
)
from transforms.editing.variables import require_free
from transforms.errors import Declined
from transforms.finding.regions import find_region, is_elif
from transforms.specs import ExtractVariable


def apply(draft: Draft, spec: ExtractVariable) -> None:
    path, region = find_region(draft, spec.target)
    source = draft.source(path)
    match region:
        case ast.expr() as node:
            pass
        case [ast.Expr(value=node)]:
            pass
        case _:
            raise Declined(f"{spec.target} is no expression.", "Statements are extracted as a function.")
    statement = source.statement_of(node)
    if not is_constant(node):
        if is_conditional(source, node) or is_elif(source, statement):
            raise Declined(f"The expression at {place(path, node)} is not evaluated exactly once.")
        if would_overtake(list(evaluated_before(source, node)), node):
            raise Declined(
                f"The expression at {place(path, node)} would come before others that it now follows."
            )
    while is_elif(source, statement):
        statement = source.statement_of(source.parents[statement])
    home = source.scopes.around[statement]
    if home.is_class:
        raise Declined(f"A variable at {place(path, statement)} would become a member of the class.")
    require_free(draft, path, home, spec.name, [source.scopes.around[node]])
    text = draft.text(path, node)
    text = text if is_whole(text) and not isinstance(node, ast.NamedExpr) else f"({text})"
    is_bare = (
        isinstance(node, ast.GeneratorExp) and source.span(node)[1] == source.span(source.parents[node])[1]
    )
    draft.replace(
        path, node, f"({spec.name})" if is_bare and isinstance(source.parents[node], ast.Call) else spec.name
    )
    start = source.offset(blocks.lines_of(draft, path, statement).start)
    draft.insert(path, start, f"{blocks.indent_of(source, statement)}{spec.name} = {text}\n")
