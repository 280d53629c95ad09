"""Faults in what a statement as a whole does: its value is wrong, or it is left out."""

import ast
from collections.abc import Iterator

from verifier.names.scopes import defined_by
from verifier.obligations.model import Probe
from verifier.obligations.parts import Part, altered, is_function
from verifier.obligations.probes.build import blank_value, replacing, skipped, wrong_value
from verifier.obligations.shapes import last_name


def effect_probes(statement: Part) -> Iterator[tuple[Probe, ...]]:
    """Each tuple is met by any one of its probes."""
    match statement.node:
        case ast.Return(value=None | ast.Constant(value=None)) | ast.Continue():
            if not _ends_its_block(statement):
                yield (skipped(statement),)
        case ast.Return() | ast.Assign() | ast.AnnAssign(value=ast.expr()):
            yield from value_probes(statement.child("value"))
        case ast.Expr(value=ast.Yield(value=ast.expr())):
            yield from value_probes(statement.child("value").child("value"))
        case ast.Raise(exc=ast.expr() as error):
            yield (skipped(statement),)
            if isinstance(error, ast.Call) and getattr(error.func, "id", "") != "Exception":
                vague = ast.Call(ast.Name("Exception", ast.Load()), error.args, [])
                yield (replacing(statement.child("exc"), vague, "and expects this very type of exception"),)
        case ast.For() | ast.AsyncFor():
            yield (skipped(statement),)
        case ast.With(items=items, body=body) if not any(item.optional_vars for item in items):
            bare = replacing(
                statement, ast.If(ast.Constant(True), body, []), "and checks what the `with` does"
            )
            yield (Probe(statement, bare.edits, "left out, but for its body", bare.advice),)
        case ast.ExceptHandler():
            edit = statement.replaced_by(altered(statement.node, type=ast.Tuple([], ast.Load())))
            yield (Probe(statement, (edit,), "made to catch nothing", "and checks what the handler does"),)
        case ast.match_case() if not isinstance(statement.node.body[0], ast.Pass):
            edit = statement.replaced_by(altered(statement.node, guard=ast.Constant(False)))
            yield (Probe(statement, (edit,), "made to match nothing", "and checks what the case does"),)
        case ast.Global() | ast.Nonlocal() | ast.AnnAssign():
            yield (
                Probe(statement, (statement.replaced_by(ast.Pass()),), "left out", "and checks its effect"),
            )
        case ast.Expr() | ast.AugAssign() | ast.Delete() | ast.Break() | ast.Raise():
            yield (skipped(statement),)
        case _:
            pass


def value_probes(value: Part) -> Iterator[tuple[Probe, ...]]:
    """Nothing for a comparison, a lambda or a condition, which have faults of their own."""
    if isinstance(value.node, ast.Compare | ast.Lambda) or any(p.is_condition for p in value.outwards()):
        return
    if _is_an_empty_table(value):
        return
    if isinstance(value.node, ast.IfExp):
        for arm in ("body", "orelse"):
            yield from value_probes(value.child(arm))
    elif _only_its_truth_is_read(value):
        yield wrong_value(value), blank_value(value)
    else:
        yield (wrong_value(value),)


def _is_an_empty_table(value: Part) -> bool:
    """A new variable for look-ups, where an entry that nobody asks for changes nothing."""
    match value.node:
        case ast.Dict(keys=[]) | ast.Call(func=ast.Name(id="set" | "dict"), args=[], keywords=[]):
            pass
        case ast.Call() if last_name(value.node) == "defaultdict":
            pass
        case _:
            return False
    names, source = defined_by(value.statement.node), value.version.source
    scope = source.scopes.around[value.statement.node]
    return len(names) == 1 and len(source.scopes.bindings(scope, names[0])) == 1


def _only_its_truth_is_read(value: Part) -> bool:
    source, statement = value.version.source, value.statement.node
    if not value.function or not isinstance(statement, ast.Assign) or len(defined_by(statement)) != 1:
        return False
    variable = source.scopes.variable(source.scopes.around[statement], defined_by(statement)[0])
    holders = (source.parents[each.node] for each in variable if not each.binds)
    return all(
        isinstance(h, ast.If | ast.While | ast.IfExp | ast.UnaryOp | ast.BoolOp | ast.Compare)
        for h in holders
    )


def _ends_its_block(statement: Part) -> bool:
    """Whether control would go to the same place without this `return` or `continue`."""
    loops = (ast.For, ast.AsyncFor, ast.While)
    for part in statement.outwards():
        if part.parent is None or part.parent.field(part.role)[-1] != part:
            return False
        if is_function(part.parent.node) or isinstance(part.parent.node, loops):
            return isinstance(statement.node, ast.Continue) == isinstance(part.parent.node, loops)
    return False
