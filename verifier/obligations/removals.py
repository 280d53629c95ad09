"""Obligations of code that is gone."""

import ast
from collections.abc import Iterator

from verifier.names.classes import Class, ancestry, is_plain, members
from verifier.names.privacy import is_public
from verifier.names.scopes import bound_by, defined_by
from verifier.obligations.demands import Demands, in_order
from verifier.obligations.matching import Matching
from verifier.obligations.model import Complaint, Demand, Noticed, Obligation, Probe, Way
from verifier.obligations.moves import old_place
from verifier.obligations.outline import Step, outline
from verifier.obligations.parts import Part, is_definition, is_function, is_jump
from verifier.obligations.probes.build import skipped
from verifier.obligations.reach import noticed, ran
from verifier.obligations.shapes import Shapes, is_literal
from verifier.obligations.wording import has_effect, needs_execution_only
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
        if not evidence or self._is_idle(step) or _follows_a_jump(step.part):
            return
        if step in self._replaced and is_function(self._new_scope.node):
            # Put back beside what replaces it, it would run twice, and that failure would show nothing.
            yield Obligation(step.part, (Way(tuple(in_order(evidence)), on_base=True),), REPLACED)
        else:
            before = Way(tuple(in_order([*evidence, *self._was_needed(step)])), on_base=True)
            yield Obligation(step.part, (*self._put_back(step), before), REMOVED)

    def of_name(self, step: Step) -> Obligation:
        """A module's or class's definition, constant or import that is not shown to be unreachable."""
        part, scopes = step.part, self._new_scope.version.source.scopes
        owner = part.parent.scope_name if part.parent else ""
        lost = [name for name in names_of(step) if name not in scopes.opened_by[self._new_scope.node].bound]
        base = self._demands.facts.aligned
        public = [name for name in lost if is_public(base, part.version.path, f"{owner}.{name}".lstrip("."))]
        if public and not step.is_import and not self._may_inherit(step, lost):
            return public_removal(part, f"{owner}.{public[0]}".lstrip("."))
        ways = list(self._put_back(step)) if lost else []
        if not lost:  # the name is bound in another way now
            ways.append(Way(tuple(old_evidence([step], self._demands, self._shapes)), on_base=True))
        return Obligation(part, tuple(ways), REMOVED)

    def _may_inherit(self, step: Step, names: list[str]) -> bool:
        head, path = self._demands.facts.head, self._new_scope.version.path
        source = head.source(path) if self._new_scope.parent else None
        if not source or not (owner := source.classes.get(self._new_scope.scope_name)):
            return False
        lineage = ancestry(head, Class(path, owner))
        is_inherited = any(members(head, each, name) for each in lineage for name in names)
        return is_inherited or (is_function(step.node) and not all(is_plain(head, each) for each in lineage))

    def _was_needed(self, step: Step) -> list[Demand]:
        """A wrong value shows only that the target was read. Its absence has to have failed a test."""
        is_assignment = isinstance(step.node, ast.Assign | ast.AnnAssign) and step.node.value
        is_probed = is_assignment and not needs_execution_only(step.part, self._demands.facts)
        return [noticed(skipped(step.part))] if is_probed else []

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
        readers = [
            other.part for other in self._removed if other is not step and _reads(other.part) & {*names}
        ]
        # Its work may have been an effect, which the obligation of a mere logger would not stand for.
        is_pure = value is not None and not has_effect(value)
        is_read = any(is_pure or not needs_execution_only(part, self._demands.facts) for part in readers)
        is_free = value is not None and (is_literal(value) or isinstance(value, ast.Name))
        return is_free or (is_read and step not in self._replaced)

    def _put_back(self, step: Step) -> Iterator[Way]:
        scope = self._new_scope
        if scope.version.path not in self._demands.facts.head.snapshot:
            return  # its file is gone, and nothing loads it now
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


def _follows_a_jump(statement: Part) -> bool:
    """It could never run, and had no say in what is a generator or a global either."""
    if not isinstance(statement.node, ast.stmt) or statement.parent is None:
        return False
    earlier = statement.parent.field(statement.role)[: int(statement.address[-1])]
    has_a_say = any(
        isinstance(node, ast.Yield | ast.YieldFrom | ast.Global | ast.Nonlocal)
        for node in ast.walk(statement.node)
    )
    return not has_a_say and any(is_jump(part.node) for part in earlier)


def _does_something(steps: list[Step]) -> bool:
    return any(not step.is_import for step in steps)


def _reads(statement: Part) -> set[str]:
    return {part.node.id for part in statement.walk() if isinstance(part.node, ast.Name)}
