"""Faults in what a statement as a whole does: its value is wrong, or it is left out."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from verifier.obligations.model import Probe
from verifier.obligations.parts import Part, altered, is_function
from verifier.obligations.probes.build import replacing, skipped, wrong_value
from verifier.obligations.probes.values import value_probes
from verifier.obligations.shapes import dotted_name, last_name

_STORING = frozenset({"append", "appendleft", "add", "extend", "insert", "update", "put", "write", "print"})
_BLANK_MAKERS = frozenset({"set", "dict", "list", "Counter", "OrderedDict", "deque", "object", "auto"})
_NO_ERROR_IN_FLIGHT = "__import__('sys').exc_info()[0] is None"


def effect_probes(statement: Part) -> Iterator[tuple[Probe, ...]]:
    """Each tuple is met by any one of its probes."""
    match statement.node:
        case ast.Return(value=None | ast.Constant(value=None)) | ast.Continue():
            if not _ends_its_block(statement):
                yield (skipped(statement),)
        case ast.Return():
            yield from value_probes(statement.child("value"))
        case ast.Assign() | ast.AnnAssign(value=ast.expr()):
            yield from _of_assignment(statement)
        case ast.Expr(value=ast.Yield(value=ast.expr())):
            yield from value_probes(statement.child("value").child("value"))
        case ast.Global() | ast.Nonlocal() | ast.AnnAssign():
            edit = statement.replaced_by(ast.Pass())
            yield (Probe(statement, (edit,), "left out", "and checks its effect"),)
        case ast.Expr() | ast.AugAssign() | ast.Delete() | ast.Break() | ast.For() | ast.AsyncFor():
            yield (skipped(statement),)
            for value in _stored_by(statement):
                yield from () if isinstance(value.node, ast.Constant | ast.Starred) else value_probes(value)
        case ast.Raise():
            yield from ((probe,) for probe in _of_raise(statement))
        case _:
            yield from ((probe,) for probe in _of_header(statement))


def _of_assignment(statement: Part) -> Iterator[tuple[Probe, ...]]:
    value = statement.child("value")
    left_out = replace(skipped(statement), optional=True)  # an import may need the name
    yield from [(wrong_value(value), left_out)] if _starts_blank(value) else value_probes(value)
    targets = (
        part for name in ("targets", "target") for root in statement.field(name) for part in root.walk()
    )
    if any(isinstance(getattr(part.node, "ctx", None), ast.Store) and _had_a_value(part) for part in targets):
        yield (left_out,)


def _starts_blank(value: Part) -> bool:
    """An empty table or a marker, where an entry that nobody asks for, or another marker, does as well."""
    match value.node:
        case ast.Dict(keys=[]) | ast.List(elts=[]):
            return True
        case ast.Constant(value=None):
            return value.function is not None
        case ast.Call(func=maker, args=arguments):
            return last_name(maker) == "defaultdict" or (not arguments and last_name(maker) in _BLANK_MAKERS)
        case _:
            return False


def _had_a_value(target: Part) -> bool:
    """Then a wrong value shows only that the target is read, not that this assignment changed it."""
    node, scopes = target.node, target.version.source.scopes
    if isinstance(node, ast.Name):
        bindings = scopes.bindings(scopes.home(node), node.id)
        return any(getattr(binding, "lineno", 0) < node.lineno for binding in bindings)
    if isinstance(node, ast.Attribute) and target.function and target.function.node.name == "__init__":
        return dotted_name(node) in map(dotted_name, ast.walk(target.statement.node.value))
    return isinstance(node, ast.Attribute | ast.Subscript)


def _stored_by(statement: Part) -> list[Part]:
    """Leaving the statement out shows that something is stored, not what."""
    match statement.node:
        case ast.AugAssign():
            return [statement.child("value")]
        case ast.Expr(value=ast.Call(func=callee)) if last_name(callee) in _STORING:
            return statement.child("value").field("args")[-1:]
        case _:
            return []


def _of_raise(statement: Part) -> Iterator[Probe]:
    yield skipped(statement)
    error = statement.node.exc
    is_class = isinstance(error, ast.Name | ast.Attribute) and last_name(error)[:1].isupper()
    if (is_class or isinstance(error, ast.Call)) and last_name(error) != "Exception":
        vague = ast.Call(ast.Name("Exception", ast.Load()), getattr(error, "args", []), [])
        yield replacing(statement.child("exc"), vague, "and expects this very type of exception")


def _of_header(statement: Part) -> Iterator[Probe]:
    def probe(node: ast.AST, label: str, advice: str) -> Probe:
        return Probe(statement, (statement.replaced_by(node),), label, advice)

    match node := statement.node:
        case ast.With() | ast.AsyncWith() if not any(item.optional_vars for item in node.items):
            bare = ast.If(ast.Constant(True), node.body, [])
            yield probe(bare, "left out, but for its body", "and checks what the `with` does")
        case ast.Try() | ast.TryStar() if node.finalbody:
            guarded = ast.If(ast.parse(_NO_ERROR_IN_FLIGHT, mode="eval").body, node.finalbody, [])
            advice = "so that the `try` raises, and checks what the `finally` did"
            yield probe(altered(node, finalbody=[guarded]), "made to skip its `finally` on an error", advice)
        case ast.ExceptHandler():
            deaf = altered(node, type=ast.Tuple([], ast.Load()))
            yield probe(deaf, "made to catch nothing", "and checks what the handler does")
        case (
            ast.match_case(pattern=ast.MatchAs(pattern=None), guard=None) | ast.match_case(body=[ast.Pass()])
        ):
            pass  # as with `else`, the body has faults of its own
        case ast.match_case():
            never = altered(node, guard=ast.Constant(False))
            yield probe(never, "made to match nothing", "and checks what the case does")
        case _:
            pass


def _ends_its_block(statement: Part) -> bool:
    """Whether control would go to the same place without this `return` or `continue`."""
    loops = (ast.For, ast.AsyncFor, ast.While)
    for part in statement.outwards():
        is_alternative = part.role in ("cases", "handlers")
        if part.parent is None or not (is_alternative or part.parent.field(part.role)[-1] == part):
            return False
        if is_function(part.parent.node) or isinstance(part.parent.node, loops):
            return isinstance(statement.node, ast.Continue) == isinstance(part.parent.node, loops)
    return False
