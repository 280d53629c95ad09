"""Docstrings. They are free, unless the program reads them."""

import ast
import posixpath
from collections.abc import Iterator

from verifier.names.source import Source
from verifier.obligations.facts import BLIND, Facts
from verifier.obligations.model import Obligation, Probe, on_head
from verifier.obligations.parts import Part, is_definition
from verifier.obligations.reach import noticed
from verifier.obligations.shapes import last_name
from verifier.suite.plan import Edit

_SHOWS_DOCSTRINGS = frozenset({"command", "group", "callback", "tool", "resource", "prompt"})
_LOOK_UPS = frozenset({"getattr", "getmembers", "globals", "vars", "__dict__"})


def altered_docstring(old: Part, new: Part, facts: Facts) -> Iterator[Obligation]:
    before, after = ast.get_docstring(old.node), ast.get_docstring(new.node)
    if before == after or not new.node.body or not _is_read(new, facts):
        return
    first = new.child("body", 0)
    edit = Edit(new.version.path, first.address, (ast.Expr(ast.Constant(before)),), int(after is not None))
    label, advice = "given its old text, which the program reads", "and checks the text it shows"
    yield on_head(first, noticed(Probe(first, (edit,), label, advice), whole_suite=True))


def _is_read(scope: Part, facts: Facts) -> bool:
    reads = ((owner, source) for source in facts.docstring_readers for owner in _owners_read(source))
    if not is_definition(scope.node):
        module = posixpath.basename(scope.version.path.removesuffix(".py").removesuffix("/__init__"))
        own = scope.version.source
        is_named = any(last_name(owner) == module for owner, _ in reads)
        return is_named or (b"__doc__" in own.content and own.reads_global("__doc__"))
    return bool(_SHOWS_DOCSTRINGS.intersection(map(last_name, scope.node.decorator_list))) or any(
        last_name(owner) == scope.node.name or _may_be(scope, owner, source, facts) for owner, source in reads
    )


def _owners_read(source: Source) -> Iterator[ast.expr]:
    """Whose docstrings are read. Copying one to a wrapper is no reading."""
    for node in source.nodes(ast.Attribute, ast.Call):
        statement = source.statement_of(node)
        if isinstance(statement, ast.Assign) and last_name(statement.targets[0]) == "__doc__":
            continue
        if isinstance(node, ast.Attribute) and node.attr == "__doc__":
            yield node.value
        elif isinstance(node, ast.Call) and last_name(node.func) == "getdoc" and node.args:
            yield node.args[0]


def _may_be(definition: Part, owner: ast.expr, source: Source, facts: Facts) -> bool:
    """A reader of any object gets what is decorated, passed around or looked up; one of `self`, its heirs."""
    if isinstance(owner, ast.Name) and not source.scopes.home(owner).is_local:
        return False
    around = [scope.node for scope in source.scopes.around[owner].outwards()]
    names = {getattr(node, "name", "") for node in around}
    if names & _lineage(definition) or set(map(last_name, definition.node.decorator_list)) - BLIND:
        return True
    is_near = source.content == definition.version.source.content
    is_near |= bool(definition.parent and names & _lineage(definition.parent))
    looks_up = not _LOOK_UPS.isdisjoint(map(last_name, ast.walk(around[0])))
    return (is_near and looks_up) or facts.is_passed_around(definition)


def _lineage(scope: Part) -> set[str]:
    return (
        {scope.node.name, *map(last_name, scope.node.bases)}
        if isinstance(scope.node, ast.ClassDef)
        else set()
    )
