"""Wrong values, chosen by how the value is read: a fault that no reader could see would only be noise."""

import ast
from collections.abc import Iterator

from verifier.names.scopes import defined_by
from verifier.names.source import Source
from verifier.obligations.model import Probe
from verifier.obligations.parts import Part
from verifier.obligations.probes.build import blank_value, replacing, wrong_value
from verifier.obligations.shapes import dotted_name, last_name

_TESTS_ITS_TRUTH = ast.If | ast.While | ast.IfExp | ast.UnaryOp | ast.BoolOp | ast.Compare


def value_probes(value: Part) -> Iterator[tuple[Probe, ...]]:
    """Each tuple is met by any one of its probes. Comparisons, lambdas and conditions have their own."""
    if isinstance(value.node, ast.Compare | ast.Lambda) or any(p.is_condition for p in value.outwards()):
        return
    if isinstance(value.node, ast.IfExp):
        for arm in ("body", "orelse"):
            yield from value_probes(value.child(arm))
    else:
        yield faults_in(value)


def faults_in(value: Part) -> tuple[Probe, ...]:
    readers = _readers(value)
    if readers and all(map(_is_length, readers)):
        longer = ast.List([ast.Starred(value.node, ast.Load()), ast.Constant(None)], ast.Load())
        return (replacing(value, longer),)
    is_only_tested = bool(readers) and all(isinstance(r, _TESTS_ITS_TRUTH) or _is_length(r) for r in readers)
    if is_only_tested or _is_sort_key(value):
        return wrong_value(value), blank_value(value)
    if _is_unused_result(value):
        return wrong_value(value), replacing(value, ast.Constant(None))
    return (wrong_value(value),)


def _readers(value: Part) -> list[ast.AST]:
    """The nodes that take the value: by way of a local variable, or else a `len` right around it."""
    source, holder = value.version.source, value.parent and value.parent.node
    if not (value.function and isinstance(holder, ast.Assign) and len(names := defined_by(holder)) == 1):
        return [holder] if holder and _is_length(holder) else []
    variable = source.scopes.variable(source.scopes.around[holder], names[0])
    return [source.parents[each.node] for each in variable if not each.binds]


def _is_length(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and dotted_name(node.func) == "len"


def _is_sort_key(value: Part) -> bool:
    """One more than each key is the same order."""
    if any(isinstance(outer.node, ast.keyword) and outer.node.arg == "key" for outer in value.outwards()):
        return any(isinstance(outer.node, ast.Lambda) for outer in value.outwards())
    keys = (last_name(each.value) for each in value.version.source.nodes(ast.keyword) if each.arg == "key")
    return value.function is not None and value.function.node.name in keys


def _is_unused_result(value: Part) -> bool:
    """A hash, which may be any number, or what a procedure passes on from another."""
    function = value.function
    if not (function and value.parent and isinstance(value.parent.node, ast.Return)):
        return False
    if function.node.name == "__hash__":
        return True
    call = value.node.value if isinstance(value.node, ast.Await) else value.node
    return isinstance(call, ast.Call) and (
        _is_declared_a_procedure(function.node) or _calls_a_procedure(call, value.version.source)
    )


def _is_declared_a_procedure(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    return isinstance(function.returns, ast.Constant) and function.returns.value is None


def _calls_a_procedure(call: ast.Call, source: Source) -> bool:
    name = last_name(call.func)
    callees = [each for each in source.nodes(ast.FunctionDef, ast.AsyncFunctionDef) if each.name == name]
    if not callees:
        return isinstance(call.func, ast.Attribute) and name in ("append", "extend", "clear", "sort", "close")
    return all(
        _is_declared_a_procedure(each) or not any(map(_gives_a_value, ast.walk(each))) for each in callees
    )


def _gives_a_value(node: ast.AST) -> bool:
    is_return = isinstance(node, ast.Return) and node.value is not None
    return is_return or isinstance(node, ast.Yield | ast.YieldFrom | ast.Raise)
