"""Annotations. They are free, unless something reads them or evaluating them can fail."""

import ast
import builtins
import copy
from collections.abc import Iterator

from verifier.names.scopes import parameters
from verifier.names.source import Source
from verifier.obligations.facts import BLIND, Facts
from verifier.obligations.model import Obligation, Probe, on_head
from verifier.obligations.outline import may_have_fields
from verifier.obligations.parts import Part, altered, is_definition, is_function
from verifier.obligations.reach import noticed, ran
from verifier.obligations.shapes import dotted_name, last_name

_OWN_READS = frozenset({"__annotations__", "get_type_hints", "get_annotations"})
_STRUCTURAL = ("ClassVar", "InitVar", "KW_ONLY")


def signature_annotations(old: Part, new: Part, facts: Facts) -> Iterator[Obligation]:
    before, after = _annotations(old.node), _annotations(new.node)
    changed = [name for name in before.keys() & after.keys() if _text(before[name]) != _text(after[name])]
    if changed and _signature_is_read(new, facts):
        arguments = copy.deepcopy(new.node.args)
        for each in parameters(arguments):
            each.annotation = before.get(each.arg, each.annotation)
        yield _undone(new, altered(new.node, args=arguments, returns=old.node.returns))
    elif any(_may_raise(after[name], new) for name in changed):
        yield on_head(new, ran(new))


def variable_annotation(old: Part, new: Part, facts: Facts) -> Iterator[Obligation]:
    before, after = getattr(old.node, "annotation", None), getattr(new.node, "annotation", None)
    if _text(before) == _text(after) or new.function:
        return
    owner = next((part for part in new.outwards() if isinstance(part.node, ast.ClassDef)), None)
    if owner and _fields_are_read(owner, before, after, facts):
        yield _undone(new, old.node)
    elif _may_raise(after, new):
        yield on_head(new, ran(new))


def bare_annotations(old: Part, new: Part, facts: Facts) -> Iterator[Obligation]:
    """The `name: type` lines of a class that makes no fields of them, which are no statements to compare."""
    if not isinstance(new.node, ast.ClassDef) or may_have_fields(new.node):
        return
    before, after = ([part for part in side.field("body") if _is_bare(part.node)] for side in (old, new))
    known, now = ([ast.unparse(part.node) for part in side] for side in (before, after))
    if known != now and _fields_are_read(new, None, None, facts):
        body = [*(node for node in new.node.body if not _is_bare(node)), *(part.node for part in before)]
        place = next((part for part, text in zip(after, now, strict=True) if text not in known), new)
        yield _undone(new, altered(new.node, body=body or [ast.Pass()]), place)


def _is_bare(node: ast.AST) -> bool:
    return isinstance(node, ast.AnnAssign) and node.value is None


def _undone(new: Part, node: ast.AST, place: Part | None = None) -> Obligation:
    label, advice = "given its old annotation, which is read at run time", "and checks what the type does"
    probe = Probe(place or new, (new.replaced_by(node),), label, advice, restores=True)
    return on_head(new, ran(new), noticed(probe, whole_suite=True))


def _annotations(function: ast.FunctionDef) -> dict[str, ast.expr | None]:
    return {each.arg: each.annotation for each in parameters(function.args)} | {"return": function.returns}


def _text(annotation: ast.expr | None) -> str:
    return ast.unparse(annotation) if annotation else ""


def _signature_is_read(function: Part, facts: Facts) -> bool:
    decorators = set(map(last_name, function.node.decorator_list)) - BLIND
    if any(not _is_defined_here(name, facts) for name in decorators):
        return True
    owner = function.parent if function.node.name == "__init__" and function.parent else function
    is_reachable = bool(decorators) or (
        is_definition(owner.node) and facts.reads_annotations and facts.is_passed_around(owner)
    )
    return is_reachable and facts.reads_annotations


def _fields_are_read(owner: Part, before: ast.expr | None, after: ast.expr | None, facts: Facts) -> bool:
    names = {
        last_name(node) for node in (*owner.node.bases, *owner.node.decorator_list, *owner.node.keywords)
    }
    makes_fields = names & {"dataclass", "define", "frozen", "mutable", "s", "NamedTuple"}
    restructures = (before is None) != (after is None) or any(
        (w in _text(before)) != (w in _text(after)) for w in _STRUCTURAL
    )
    if makes_fields and restructures:
        return True
    foreign = [
        name for name in names - BLIND if not hasattr(builtins, name) and not _is_defined_here(name, facts)
    ]
    is_reachable = bool(names) or not _OWN_READS.isdisjoint(map(last_name, ast.walk(owner.node)))
    return bool(foreign) or (facts.reads_annotations and (is_reachable or facts.is_passed_around(owner)))


def _is_defined_here(name: str, facts: Facts) -> bool:
    """By the project, and on top of nothing foreign."""
    for path in facts.head.mentioning(name) if name else ():
        source = facts.head.source(path)
        for node in source.global_bindings(name) if source else ():
            if is_function(node):
                return True
            if isinstance(node, ast.ClassDef):
                bases = {last_name(base) for base in node.bases} - BLIND - {name}
                return all(hasattr(builtins, base) or _is_defined_here(base, facts) for base in bases)
    return False


def _may_raise(annotation: ast.expr | None, place: Part) -> bool:
    source = place.version.source
    if annotation is None or source.postpones_annotations:
        return False
    for node in ast.walk(annotation):
        if isinstance(node, ast.Name) and not hasattr(builtins, node.id):
            bindings = set(source.scopes.bindings(source.scopes.home(node), node.id)) - source.never_bound
            is_finished = (getattr(binding, "end_lineno", 0) < place.line for binding in bindings)
            if not any(is_finished):
                return True
        is_quoted_union = isinstance(node, ast.BinOp) and any(
            isinstance(side, ast.Constant) and isinstance(side.value, str) for side in (node.left, node.right)
        )
        if is_quoted_union or isinstance(node, ast.Call):
            return True
        if isinstance(node, ast.Subscript | ast.Attribute) and not _is_for_types(
            dotted_name(node.value), source
        ):
            return True
    return False


def _is_for_types(name: str, source: Source) -> bool:
    """Whether it is sure to take a subscript or have the attribute: a container, or from a typing module."""
    first = name.partition(".")[0]
    modules = {each.module for each in source.imports if each.bound == first}
    if not modules:
        return first in ("list", "dict", "set", "frozenset", "tuple", "type")
    return modules <= {"typing", "collections", "collections.abc", "typing_extensions"}
