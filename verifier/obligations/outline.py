"""One scope's statements in a flat list, without those that do nothing."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from verifier.names.scopes import Definition
from verifier.obligations.parts import BLOCKS, Part, altered
from verifier.obligations.shapes import Shapes, dotted_name, last_name

_ACCESSORS = ("setter", "getter", "deleter")


@dataclass(eq=False)
class Step:
    """A simple statement, one name of an import, a definition, or the header of a compound statement."""

    part: Part
    node: ast.AST  # `part.node`, or an import cut down to its one name
    shape: int
    parent: Step | None
    block: str  # which of the parent's blocks holds it

    def ancestors(self) -> Iterator[tuple[Step, str]]:
        step = self
        while step.parent:
            yield step.parent, step.block
            step = step.parent

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)


def outline(scope: Part, shapes: Shapes) -> list[Step]:
    return list(_steps(scope.field("body"), scope, shapes, None, "body"))


def _steps(block: list[Part], scope: Part, shapes: Shapes, parent: Step | None, name: str) -> Iterator[Step]:
    for part in block:
        node = part.node
        if _does_nothing(node, scope.node):
            continue
        if _is_for_type_checkers(part):
            yield from _steps(part.field("orelse"), scope, shapes, parent, name)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                single = altered(node, names=[alias])
                yield Step(part, single, shapes.of(single), parent, name)
        elif isinstance(node, Definition):
            accessors = tuple(word for word in map(last_name, node.decorator_list) if word in _ACCESSORS)
            identity = (isinstance(node, ast.ClassDef), node.name, accessors)
            yield Step(part, node, shapes.number(identity), parent, name)
        else:
            yield (step := Step(part, node, shapes.of(node), parent, name))
            for inner in BLOCKS:
                yield from _steps(part.field(inner), scope, shapes, step, inner)


def _is_for_type_checkers(part: Part) -> bool:
    if not isinstance(part.node, ast.If) or dotted_name(part.node.test).rpartition(".")[2] != "TYPE_CHECKING":
        return False
    source = part.version.source
    assigned = (source.parents[node] for node in source.global_bindings("TYPE_CHECKING"))
    return all(ast.unparse(each.value) == "False" for each in assigned if isinstance(each, ast.Assign))


def _does_nothing(node: ast.AST, scope: ast.AST) -> bool:
    match node:
        case ast.Pass() | ast.Expr(value=ast.Constant()):
            return True
        case ast.AnnAssign(value=None):
            return not may_have_fields(scope)
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return "overload" in map(last_name, node.decorator_list)
        case _:
            return False


def may_have_fields(scope: ast.AST) -> bool:
    """Whether a bare `name: type` in this scope can make a field, as in a dataclass."""
    if not isinstance(scope, ast.ClassDef):
        return False
    bases = set(map(last_name, scope.bases)) - {"object", "Generic", "ABC", "Protocol", "Exception"}
    return bool(bases or scope.decorator_list or scope.keywords)
