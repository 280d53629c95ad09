"""Puts a variable's value wherever it is read."""

import ast

from transforms.editing import blocks
from transforms.editing.draft import Draft, place
from transforms.editing.expressions import (
    bracketed,
    evaluated_before,
    has_effects,
    is_conditional,
    is_constant,
    would_overtake,
)
from transforms.editing.flow import Loop
from transforms.editing.imports import drop_unused
from transforms.errors import Declined
from transforms.finding.targets import Local, bindings
from transforms.rewrites.remove import withdraw
from verifier.names.meanings import Symbol, uses
from verifier.names.scopes import defined_by
from verifier.names.source import Source

_FRESH = (ast.List, ast.Dict, ast.Set, ast.GeneratorExp, ast.Lambda)  # each evaluation gives another object


def inline(draft: Draft, target: Symbol | Local) -> None:
    path, source = target.path, draft.source(target.path)
    statement, *others = map(source.statement_of, bindings(draft, target))
    value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
    if others or not value or defined_by(statement) != [target.name]:
        raise Declined(f"`{target.name}` is not set by exactly one plain assignment.")
    if isinstance(target, Symbol):
        reads = [(user, node) for user, node in uses(draft.code, target) if node not in ast.walk(statement)]
        if not is_constant(value) or any(not isinstance(node.ctx, ast.Load) for _, node in reads):
            raise Declined(
                f"`{target.name}` is no literal constant, so its value may differ where it is read."
            )
    else:
        reads = [(path, e.node) for e in source.scopes.variable(target.home, target.name) if not e.binds]
        _require_same_value(draft, path, statement, value, [node for _, node in reads])
    if not reads:
        raise Declined(f"Nothing reads `{target.name}`.", "Use `remove`.")
    for user, node in reads:
        draft.replace(
            user, node, bracketed(draft.text(path, value), value, draft.source(user).parents[node], node)
        )
    withdraw(draft, target, [statement], comments=isinstance(target, Symbol))
    for user, node in reads:
        if isinstance(node, ast.Attribute):
            drop_unused(draft, user, [ast.unparse(node).partition(".")[0]])


def _require_same_value(
    draft: Draft, path: str, statement: ast.stmt, value: ast.expr, reads: list[ast.AST]
) -> None:
    source = draft.source(path)
    block = blocks.siblings(source, statement)
    later = block[block.index(statement) + 1 :]
    within = {node for each in later for node in ast.walk(each)}
    if stray := next((node for node in reads if node not in within), None):
        raise Declined(f"{place(path, stray)} may be reached without passing the assignment.")
    operands = [node for node in ast.walk(value) if isinstance(node, ast.Name)]
    for read in reads:
        for each in operands:
            home = source.scopes.home(each)
            if home.node not in ast.walk(value) and source.scopes.around[read].home(each.id) is not home:
                raise Declined(f"`{each.id}` means something else at {place(path, read)}.")
    if is_constant(value) or not reads or _comes_next(source, later[0], value, reads):
        return
    if has_effects(value) or any(isinstance(node, _FRESH) for node in ast.walk(value)):
        doubt = "may have an effect" if has_effects(value) else "is a new object each time"
        when = (
            f"{len(reads)} times" if reads[1:] else f"later, or not exactly once, at {place(path, reads[0])}"
        )
        raise Declined(f"The value at {place(path, value)} {doubt}, and would be evaluated {when}.")
    last = max(number for number, each in enumerate(later) if any(node in reads for node in ast.walk(each)))
    between = [node for each in later[: last + 1] for node in ast.walk(each)]
    rebinds = (
        node for each in operands for node in source.scopes.bindings(source.scopes.home(each), each.id)
    )
    is_deferred = any(source.scopes.around[read] is not source.scopes.around[statement] for read in reads)
    if rebound := next((node for node in rebinds if node in (within if is_deferred else between)), None):
        raise Declined(f"{place(path, rebound)} changes what the value is made of.")
    if not isinstance(value, ast.Name) and (acting := _acts_between(source, later[: last + 1], reads)):
        raise Declined(f"{place(path, acting)} may change the value before it is read.")


def _comes_next(source: Source, following: ast.stmt, value: ast.expr, reads: list[ast.AST]) -> bool:
    (read, *more), is_next = reads, source.statement_of(reads[0]) is following
    return is_next and not (
        more or is_conditional(source, read) or would_overtake(list(evaluated_before(source, read)), value)
    )


def _acts_between(source: Source, statements: list[ast.stmt], reads: list[ast.AST]) -> ast.AST | None:
    """A call, or an assignment to part of an object, that may run before one of the reads."""
    last = max(source.span(read)[0] for read in reads)
    for statement in statements:
        repeats = any(isinstance(node, Loop) for node in ast.walk(statement))
        for node in ast.walk(statement):
            stores = isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)
            acts = stores or isinstance(
                node, ast.Call | ast.Await | ast.Yield | ast.YieldFrom | ast.AugAssign
            )
            end = source.span(source.statement_of(node) if stores else node)[1] if acts else 0
            if acts and (repeats or end <= last):
                return node
    return None
