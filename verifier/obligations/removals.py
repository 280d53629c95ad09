"""Obligations of code that is gone."""

import ast
from collections.abc import Iterator

from verifier.names.privacy import is_public
from verifier.names.scopes import bound_by, defined_by
from verifier.obligations.demands import Demands, in_order
from verifier.obligations.matching import Matching
from verifier.obligations.model import Complaint, Demand, Noticed, Obligation, Probe, Way
from verifier.obligations.moves import old_place
from verifier.obligations.outline import Step, outline
from verifier.obligations.parts import Part, is_definition, is_function
from verifier.obligations.reach import ran
from verifier.obligations.shapes import Shapes, is_literal
from verifier.suite.plan import Edit, Watch

REMOVED = Complaint(
    code="removal-unproven",
    message="this code is gone, and no test shows that it was not needed",
    hint="",
)
REPLACED = Complaint(
    code="replaced-untested",
    message="the code that this replaces was not pinned by tests, so what it did may be lost",
    hint="",
)


def names_of(step: Step) -> list[str]:
    node = step.node
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [bound_by(alias) for alias in node.names]
    return defined_by(node) if isinstance(node, ast.stmt) else []


def old_evidence(steps: list[Step], demands: Demands, shapes: Shapes) -> list[Demand]:
    """That tests ran these statements on the base, and noticed faults in them."""
    found: list[Demand] = []
    for step in steps:
        if is_definition(step.node):
            found += old_evidence(outline(step.part, shapes), demands, shapes)
        elif not step.is_import and not demands.is_familiar(step.part):
            found += demands.of_statement(step.part)
    return in_order(found)


class Removals:
    """Those of one scope."""

    def __init__(self, matching: Matching, new_scope: Part, demands: Demands, shapes: Shapes) -> None:
        self._matching = matching
        self._new_scope = new_scope
        self._demands = demands
        self._shapes = shapes
        self._replaced = {step for gap in matching.gaps if _does_something(gap.new) for step in gap.old}
        self._removed = set(matching.removed)

    @property
    def outermost(self) -> list[Step]:
        return [step for step in self._matching.removed if step.parent not in self._removed]

    def of_statement(self, step: Step) -> Iterator[Obligation]:
        inner = [s for s in self._matching.removed if s is step or step in (a for a, _ in s.ancestors())]
        evidence = [demand for s in inner for demand in self._evidence_for(s)]
        before = Way(tuple(in_order(evidence)), on_base=True)
        if not evidence or self._is_idle(step):
            return
        if step in self._replaced and is_function(self._new_scope.node):
            # Put back beside what replaces it, it would run twice, and that failure would show nothing.
            yield Obligation(step.part, (before,), REPLACED)
        else:
            yield Obligation(step.part, (*self._put_back(step), before), REMOVED)

    def of_name(self, step: Step) -> Obligation:
        """A module's or class's definition, constant or import that is not shown to be unreachable."""
        part, scopes = step.part, self._new_scope.version.source.scopes
        owner = part.parent.scope_name if part.parent else ""
        lost = [name for name in names_of(step) if name not in scopes.opened_by[self._new_scope.node].bound]
        base = self._demands.facts.aligned
        public = [name for name in lost if is_public(base, part.version.path, f"{owner}.{name}".lstrip("."))]
        if public and not step.is_import and not getattr(self._new_scope.node, "bases", None):
            return public_removal(part, f"{owner}.{public[0]}".lstrip("."))
        ways = list(self._put_back(step)) if lost else []
        if not lost:  # the name is bound in another way now
            ways.append(Way(tuple(old_evidence([step], self._demands, self._shapes)), on_base=True))
        return Obligation(part, tuple(ways), REMOVED)

    def _evidence_for(self, step: Step) -> list[Demand]:
        if is_definition(step.node):
            return old_evidence([step], self._demands, self._shapes)
        if step.is_import:
            return [ran(step.part)]
        return self._demands.of_statement(step.part)

    def _is_idle(self, step: Step) -> bool:
        """A local that nothing reads now, and whose value took no work or only fed other removed code."""
        if not is_function(self._new_scope.node) or not (names := names_of(step)):
            return False
        old_scopes = step.part.version.source.scopes
        now = {node.id for node in ast.walk(self._new_scope.node) if isinstance(node, ast.Name)}
        if now & {*names, "locals", "vars"} or not set(names) <= old_scopes.around[step.part.node].bound:
            return False
        if old_scopes.around[step.part.node].globals or old_scopes.around[step.part.node].nonlocals:
            return False
        value = getattr(step.node, "value", None)
        is_read = any(_reads(other.part) & set(names) for other in self._removed if other is not step)
        is_free = value is not None and (is_literal(value) or isinstance(value, ast.Name))
        return is_free or (is_read and step not in self._replaced)

    def _put_back(self, step: Step) -> Iterator[Way]:
        scope = self._new_scope
        kept = [
            self._matching.partner[s]
            for s in self._matching.old
            if s.parent is step and s not in self._removed
        ]
        if kept:  # only a header is gone
            first, last = kept[0].part.address, kept[-1].part.address
            if first[:-1] != last[:-1] or int(last[-1]) < int(first[-1]):
                return
            edit = Edit(scope.version.path, first, (step.node,), int(last[-1]) - int(first[-1]) + 1)
        else:
            edit = old_place(step, self._matching, scope, (*self._feeders(step), step.node))
        if edit and (scope.node.body or not is_definition(scope.node)):
            probe = Probe(step.part, (edit,), "put back", "and fails with this code put back", restores=True)
            yield Way((Noticed((probe,), scope.mark(Watch.ENTER) if is_function(scope.node) else None),))

    def _feeders(self, step: Step) -> list[ast.AST]:
        """Removed locals that the statement needs, so that it can run as it did."""
        needed = {node.id for node in ast.walk(step.node) if isinstance(node, ast.Name)}
        found: list[ast.AST] = []
        for other in reversed(self._matching.removed[: self._matching.removed.index(step)]):
            if needed.intersection(names_of(other)) and self._is_idle(other):
                found.insert(0, other.node)
                needed |= _reads(other.part)
        return found


def public_removal(part: Part, name: str) -> Obligation:
    complaint = Complaint(
        code="public-name-removed",
        message=f"the public name `{name}` is gone, and code elsewhere may use it",
        hint="Keep it, or accept the break with `--accept public-name-removed`. "
        "An application can list its public names in the `public` setting.",
    )
    return Obligation(part, (), complaint)


def _does_something(steps: list[Step]) -> bool:
    return any(not step.is_import for step in steps)


def _reads(statement: Part) -> set[str]:
    return {part.node.id for part in statement.walk() if isinstance(part.node, ast.Name)}
