"""Docstrings and annotations. They are free, unless something reads them or evaluating them can fail."""

import ast
import builtins
from collections.abc import Iterator

from verifier.names.scopes import parameters
from verifier.names.source import Source
from verifier.obligations.facts import Facts
from verifier.obligations.model import Obligation, Probe, on_head
from verifier.obligations.parts import Part, altered, is_definition, is_function
from verifier.obligations.reach import noticed, ran
from verifier.obligations.shapes import dotted_name, last_name
from verifier.suite.plan import Edit

# Decorators and bases that are known to make nothing of either.
_BLIND = frozenset(
    {"property", "staticmethod", "classmethod", "cached_property", "abstractmethod", "override", "final"}
    | {"contextmanager", "asynccontextmanager", "cache", "lru_cache", "wraps", "setter", "deleter", "getter"}
    | {"dataclass", "define", "frozen", "mutable", "s", "total_ordering", "runtime_checkable", "unique"}
    | {"NamedTuple", "TypedDict", "Protocol", "Generic", "ABC", "Enum", "IntEnum", "StrEnum", "deprecated"}
)
_SHOWS_DOCSTRINGS = frozenset({"command", "group", "callback", "tool", "resource", "prompt"})
_STRUCTURAL = ("ClassVar", "InitVar", "KW_ONLY")


def docstring(old: Part, new: Part, facts: Facts) -> Iterator[Obligation]:
    before, after = ast.get_docstring(old.node), ast.get_docstring(new.node)
    if before == after or not new.node.body or not _docstring_is_read(new, facts):
        return
    first = new.child("body", 0)
    edit = Edit(new.version.path, first.address, (ast.Expr(ast.Constant(before)),), int(after is not None))
    probe = Probe(
        first, (edit,), "given its old text, which the program reads", "and checks the text it shows"
    )
    yield on_head(first, noticed(probe, whole_suite=True))


def _docstring_is_read(scope: Part, facts: Facts) -> bool:
    if not is_definition(scope.node):
        own = scope.version.source
        return b"__doc__" in own.content and own.reads_global("__doc__")
    decorators = set(map(last_name, scope.node.decorator_list)) - _BLIND
    if decorators & _SHOWS_DOCSTRINGS:
        return True
    for source in facts.docstring_readers:
        for owner, reader in _docstring_reads(source):
            if last_name(owner) == scope.node.name or decorators & _definitions_around(reader, source):
                return True
            if _is_parameter_or_loop(owner, source) and _may_receive(reader, source, scope, facts):
                return True
    return False


def _docstring_reads(source: Source) -> Iterator[tuple[ast.expr, ast.AST]]:
    """Whose docstring is read, and where. Copying one to a wrapper is no reading."""
    for node in source.nodes(ast.Attribute, ast.Call):
        statement = source.statement_of(node)
        if isinstance(statement, ast.Assign) and last_name(statement.targets[0]) == "__doc__":
            continue
        if isinstance(node, ast.Attribute) and node.attr == "__doc__":
            yield node.value, node
        elif isinstance(node, ast.Call) and last_name(node.func) == "getdoc" and node.args:
            yield node.args[0], node


def _definitions_around(node: ast.AST, source: Source) -> set[str]:
    return {getattr(scope.node, "name", "") for scope in source.scopes.around[node].outwards()}


def _is_parameter_or_loop(owner: ast.expr, source: Source) -> bool:
    return not isinstance(owner, ast.Name) or source.scopes.home(owner).is_local


def _may_receive(reader: ast.AST, source: Source, scope: Part, facts: Facts) -> bool:
    """A reader of any object's docstring gets what is passed around; one of `self`, its subclasses."""
    bases = set(map(last_name, getattr(scope.node, "bases", ())))
    return bool(bases & _definitions_around(reader, source)) or facts.is_passed_around(scope)


def signature_annotations(old: Part, new: Part, facts: Facts) -> Iterator[Obligation]:
    before, after = _annotations(old.node), _annotations(new.node)
    changed = [name for name in before.keys() & after.keys() if _text(before[name]) != _text(after[name])]
    if changed and _signature_is_read(new, facts):
        arguments = {
            field: [altered(each, annotation=before.get(each.arg, each.annotation)) for each in value]
            for field in ("posonlyargs", "args", "kwonlyargs")
            for value in [getattr(new.node.args, field)]
        }
        undone = altered(new.node, args=altered(new.node.args, **arguments), returns=old.node.returns)
        yield _undone(new, undone)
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


def _undone(new: Part, node: ast.AST) -> Obligation:
    label, advice = "given its old annotation, which is read at run time", "and checks what the type does"
    probe = Probe(new, (new.replaced_by(node),), label, advice, restores=True)
    return on_head(new, ran(new), noticed(probe, whole_suite=True))


def _annotations(function: ast.FunctionDef) -> dict[str, ast.expr | None]:
    return {each.arg: each.annotation for each in parameters(function.args)} | {"return": function.returns}


def _text(annotation: ast.expr | None) -> str:
    return ast.unparse(annotation) if annotation else ""


def _signature_is_read(function: Part, facts: Facts) -> bool:
    decorators = set(map(last_name, function.node.decorator_list)) - _BLIND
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
        name for name in names - _BLIND if not hasattr(builtins, name) and not _is_defined_here(name, facts)
    ]
    return bool(foreign) or (facts.reads_annotations and (bool(names) or facts.is_passed_around(owner)))


def _is_defined_here(name: str, facts: Facts) -> bool:
    """By the project, and on top of nothing foreign."""
    for path in facts.head.mentioning(name) if name else ():
        source = facts.head.source(path)
        for node in source.global_bindings(name) if source else ():
            if is_function(node):
                return True
            if isinstance(node, ast.ClassDef):
                bases = {last_name(base) for base in node.bases} - _BLIND - {name}
                return all(hasattr(builtins, base) or _is_defined_here(base, facts) for base in bases)
    return False


def _may_raise(annotation: ast.expr | None, place: Part) -> bool:
    source = place.version.source
    if annotation is None or any(
        each.module == "__future__" and each.member == "annotations" for each in source.imports
    ):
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
