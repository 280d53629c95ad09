"""Obligations of statements that only changed their place."""

import ast
from collections.abc import Iterator

from verifier.names.scopes import Definition, defined_by
from verifier.obligations.demands import Demands
from verifier.obligations.matching import Matching
from verifier.obligations.model import Complaint, Obligation, Probe, Way, on_head
from verifier.obligations.outline import Step
from verifier.obligations.parts import Part, is_definition, is_function
from verifier.obligations.reach import noticed, ran
from verifier.obligations.shapes import is_literal, last_name
from verifier.suite.plan import Edit

_ORDERLESS_DECORATORS = frozenset(
    {"property", "staticmethod", "classmethod", "cached_property", "abstractmethod", "override", "final"}
    | {"contextmanager", "asynccontextmanager", "cache", "dataclass", "setter", "deleter"}
)
_MOVED = Complaint(
    code="move-unproven",
    message="this statement has moved, and no test tells the new place from the old",
    hint="",
)
_ADVICE = "and checks what depends on this statement's place"


def moved_statements(
    matching: Matching, old_scope: Part, new_scope: Part, demands: Demands
) -> Iterator[Obligation]:
    groups: list[list[Step]] = []
    for step in (new for _, new in matching.pairs if _has_moved(new, matching)):
        if not matching.is_renested(step) and step.is_import:
            yield on_head(step.part, ran(step.part))
        elif _is_under_a_rewritten_header(step, matching):
            yield on_head(step.part, *demands.of_statement(step.part))
        elif matching.is_renested(step) or not _is_orderless(step, new_scope):
            last = groups[-1][-1] if groups else None
            if last and _follows(last, step) and _follows(matching.partner[last], matching.partner[step]):
                groups[-1].append(step)
            else:
                groups.append([step])
    for group in groups:
        yield _undone(group[0].part, _move_back(group, matching, new_scope))
    # Each move undone alone may break the code, though the old order as a whole passes.
    only_moves = sorted(step.shape for step in matching.old) == sorted(step.shape for step in matching.new)
    if len(groups) > 1 and only_moves and is_function(new_scope.node):
        start = new_scope.child("body", 0)
        whole = Edit(start.version.path, start.address, tuple(old_scope.node.body), len(new_scope.node.body))
        yield _undone(groups[0][0].part, (whole,))


def _is_under_a_rewritten_header(new: Step, matching: Matching) -> bool:
    """It has no place to go back to. Both headers have obligations, and it counts as new code."""
    headers = (matching.partner[new].parent, new.parent)
    return not is_definition(new.node) and all(each and each not in matching.partner for each in headers)


def _undone(part: Part, edits: tuple[Edit, ...]) -> Obligation:
    back = Probe(part, edits, "moved back", _ADVICE, restores=True)
    # Moved back, it may matter to tests that do not reach its new place.
    demand = noticed(back, reach=part.function)
    return Obligation(part, (Way((ran(part), demand)),) if edits else (), _MOVED)


def _has_moved(new: Step, matching: Matching) -> bool:
    old = matching.partner[new]
    carried = (
        new.parent in matching.out_of_order and old.parent and matching.partner.get(old.parent) is new.parent
    )
    return matching.is_renested(new) or (new in matching.out_of_order and not carried)


def _is_orderless(step: Step, scope: Part) -> bool:
    """A plain definition or constant, bound once. Use before it is bound is the lint gate's to find."""
    node = step.part.node
    names = defined_by(node) if isinstance(node, ast.stmt) else []
    scopes = scope.version.source.scopes
    if not names or any(len(scopes.bindings(scopes.opened_by[scope.node], name)) != 1 for name in names):
        return False
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return not isinstance(scope.node, ast.ClassDef) and bool(node.value and is_literal(node.value))
    if (
        not isinstance(node, Definition)
        or not set(map(last_name, node.decorator_list)) <= _ORDERLESS_DECORATORS
    ):
        return False
    defaults = [] if isinstance(node, ast.ClassDef) else [*node.args.defaults, *node.args.kw_defaults]
    return all(is_literal(default) or _is_bound_once(default, scope) for default in defaults if default)


def _is_bound_once(node: ast.expr, scope: Part) -> bool:
    return isinstance(node, ast.Name) and len(scope.version.source.global_bindings(node.id)) <= 1


def _follows(first: Step, second: Step) -> bool:
    if first.part.address[:-1] != second.part.address[:-1]:
        return False
    return int(second.part.address[-1]) - int(first.part.address[-1]) in (0, 1)


def _move_back(group: list[Step], matching: Matching, new_scope: Part) -> tuple[Edit, ...]:
    parts = list(dict.fromkeys(step.part for step in group))
    insertion = old_place(matching.partner[group[0]], matching, new_scope, tuple(part.node for part in parts))
    if insertion is None or any(_is_inside(insertion, part) for part in parts):
        return ()
    filler = (ast.Pass(),) if isinstance(parts[0].node, ast.stmt) else ()
    return Edit(insertion.path, parts[0].address, filler, len(parts)), insertion


def _is_inside(edit: Edit, part: Part) -> bool:
    return len(edit.address) > len(part.address) and edit.address[: len(part.address)] == part.address


def old_place(old: Step, matching: Matching, new_scope: Part, nodes: tuple[ast.AST, ...]) -> Edit | None:
    """Inserts the nodes into the new version where `old` stood: beside a neighbour that has stayed put."""
    path = new_scope.version.path
    siblings = [step for step in matching.old if step.parent is old.parent and step.block == old.block]
    position = siblings.index(old)
    for neighbours, offset in ((reversed(siblings[:position]), 1), (siblings[position + 1 :], 0)):
        for neighbour in neighbours:
            if (new := matching.partner.get(neighbour)) and not _has_moved(new, matching):
                return Edit(path, (*new.part.address[:-1], int(new.part.address[-1]) + offset), nodes, 0)
    if old.parent is None:
        return Edit(path, (*new_scope.address, "body", len(new_scope.node.body)), nodes, 0)
    holder = matching.partner.get(old.parent)
    return holder and Edit(path, (*holder.part.address, old.block, 0), nodes, 0)
