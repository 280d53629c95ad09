"""Compares two versions of a Python file, scope by scope."""

import ast
from collections.abc import Iterable

from verifier.obligations import annotations, bindings, definitions, exemptions
from verifier.obligations.alterations import altered_statement
from verifier.obligations.demands import Demands, in_order, of_effect
from verifier.obligations.docstrings import altered_docstring
from verifier.obligations.facts import Facts
from verifier.obligations.matching import Matching
from verifier.obligations.model import Obligation, Raised, Way, on_head
from verifier.obligations.moves import moved_statements
from verifier.obligations.outline import Step, outline
from verifier.obligations.parts import Part, Version, is_compound, is_definition, is_function
from verifier.obligations.probes.build import skipped
from verifier.obligations.reach import noticed, ran
from verifier.obligations.removals import REPLACED, Removals, names_of, old_evidence
from verifier.obligations.shapes import Shapes
from verifier.obligations.supplies import supplied
from verifier.obligations.wording import needs_execution_only, only_logs
from verifier.proofs.unreachable import needless_import, unreachable


class FileComparison:
    def __init__(self, old: Version, new: Version, facts: Facts, raised: Raised) -> None:
        self._old, self._new = old, new
        self._facts = facts
        self._raised = raised
        casts = {each.module for v in (old, new) for each in v.source.imports if each.bound == "cast"}
        self._shapes = Shapes(casts_are_typing=casts == {"typing"})
        self._new_names: list[Step] = []
        self._dead: list[Step] = []

    def run(self) -> None:
        first = len(self._raised.obligations)
        self._scope(self._old.root, self._new.root)
        self._owe(bindings.withdrawn_exports(self._old, self._new))
        self._owe(bindings.deferred_imports(self._old, self._new, self._facts))
        obliged = {each.part.statement.node for each in self._raised.obligations[first:]}
        for step in self._new_names:
            self._owe(bindings.rebound_uses(step, self._old, obliged, self._facts))
        self._replaced_helpers()
        self._raised.notes += exemptions.added_exemptions(self._old, self._new)

    def _owe(self, obligations: Iterable[Obligation], exempted_by: Part | None = None) -> None:
        owed = list(obligations)
        if owed and exempted_by and (reason := exemptions.reason_on(exempted_by)):
            self._raised.notes.append(exemptions.used_exemption(owed[0].part.statement, reason))
            owed = list(map(exemptions.without_probes, owed))
        self._raised.obligations += (supplied(each, self._old, self._new) for each in owed)

    def _scope(self, old: Part, new: Part) -> None:
        shapes, first = self._shapes, len(self._raised.obligations)
        matching = Matching(outline(old, shapes), outline(new, shapes), shapes)
        altered = [(before, after) for before, after in matching.pairs if before.shape != after.shape]
        ahead = self._demands([*matching.removed, *(before for before, _ in altered)])
        behind = self._demands([*matching.added, *(after for _, after in altered)])
        added = set(matching.added)
        for step in matching.added:
            self._added(step, ahead, new)
            if names_of(step) == ["__slots__"]:  # the class used to take any attribute
                self._owe([on_head(step.part, noticed(skipped(step.part)))])
        for before, after in matching.pairs:
            self._kept(before, after, ahead, behind, added)
        self._owe(moved_statements(matching, old, new, ahead))
        removals = Removals(matching, new, behind, shapes)
        for step in removals.outermost:
            self._removed(step, removals, old)
        if is_function(new.node) and len(self._raised.obligations) > first:
            self._raised.functions.append((old, new))
        self._owe(altered_docstring(old, new, self._facts))
        self._owe(annotations.bare_annotations(old, new, self._facts))

    def _demands(self, other_side: list[Step]) -> Demands:
        parts = (part for step in other_side if not is_definition(step.node) for part in step.part.walk())
        return Demands(self._facts, self._shapes, {self._shapes.of(part.node) for part in parts})

    def _added(self, step: Step, demands: Demands, scope: Part) -> None:
        if (step.is_import and is_function(scope.node)) or (
            scope.parent is None and (step.is_import or is_definition(step.node))
        ):
            self._new_names.append(step)
        if is_definition(step.node):
            inner = outline(step.part, self._shapes)
            self._owe(definitions.new_definition(step.part, demands, is_empty=not inner))
            for each in inner:
                self._added(each, demands, step.part)
            if is_function(step.node):
                self._raised.functions.append((None, step.part))
        elif isinstance(step.node, ast.Import | ast.ImportFrom):
            if step.parent or not needless_import(self._facts.context, self._new.path, step.node):
                self._owe([bindings.new_import(step)])
        elif bindings.is_export_list(step):
            self._owe([on_head(step.part, ran(step.part))])
        else:
            self._owe([on_head(step.part, *demands.of_statement(step.part))])

    def _kept(self, old: Step, new: Step, ahead: Demands, behind: Demands, added: set[Step]) -> None:
        before, after = old.part, new.part
        if is_definition(new.node):
            if _text(before) != _text(after):
                header = list(definitions.altered_definition(before, after, self._shapes, ahead))
                self._owe(header, exempted_by=before)
                if is_function(new.node):
                    self._owe(annotations.signature_annotations(before, after, self._facts))
                self._scope(before, after)
                if header and is_function(new.node) and (before, after) not in self._raised.functions:
                    self._raised.functions.append((before, after))
            return
        self._owe(annotations.variable_annotation(before, after, self._facts))
        if old.shape != new.shape and bindings.is_export_list(new):
            self._owe([on_head(after, ran(after))])
        elif old.shape != new.shape:
            owed = altered_statement(before, after, self._shapes, ahead, behind)
            is_logging = only_logs(before, self._facts) and only_logs(after, self._facts)
            self._owe(map(exemptions.without_probes, owed) if is_logging else owed, exempted_by=before)
        if new.parent in added:
            # It used to run regardless, so a test must be able to tell when it does not.
            is_conditional = isinstance(
                new.parent and new.parent.node, ast.If | ast.ExceptHandler | ast.match_case
            )
            is_probed = (
                is_conditional and not is_compound(new.node) and not needs_execution_only(after, self._facts)
            )
            effect = of_effect(after) if is_probed and not new.is_import else []
            self._owe([on_head(after, *in_order([ran(after), *effect]))], exempted_by=before)

    def _removed(self, step: Step, removals: Removals, scope: Part) -> None:
        if is_function(scope.node) or not names_of(step):
            self._owe(removals.of_statement(step), exempted_by=step.part)
        elif bindings.is_export_list(step) or (step.is_import and self._is_still_bound(step)):
            return  # what the names mean now is judged where they are used
        elif isinstance(step.node, ast.stmt) and (
            proof := unreachable(self._facts.context, self._old.path, step.node, scope.scope_name)
        ):
            self._raised.proofs.append(proof)
            self._raised.unreachable_names.update(names_of(step))
            self._dead.append(step)
        else:
            self._owe([removals.of_name(step)])

    def _is_still_bound(self, step: Step) -> bool:
        """To the same import, or to a new one that this file uses. A bare re-export is not judged by use."""
        name, source = names_of(step)[0], self._new.source
        bound = set(source.global_bindings(name)) - source.never_bound
        is_submodule = isinstance(step.node, ast.Import) and "." in step.node.names[0].name
        same = bindings.means_the_same(name, self._old, self._new, self._facts)
        return bool(bound) and not is_submodule and (same or source.reads_global(name))

    def _replaced_helpers(self) -> None:
        """A private function that lost its callers to this change was replaced, not dead."""
        source = self._old.source
        dead = {node for step in self._dead for node in ast.walk(step.part.node)}
        now = (
            {self._shapes.of(node) for node in self._new.source.nodes(ast.stmt)} if self._dead else set[int]()
        )
        for step in (step for step in self._dead if is_function(step.node)):
            uses = (node for node in source.nodes(ast.Name, ast.Attribute) if node not in dead)
            if any(names_of(step)[0] in (getattr(use, "id", ""), getattr(use, "attr", "")) for use in uses):
                evidence = old_evidence([step], Demands(self._facts, self._shapes, now), self._shapes)
                self._owe(
                    [Obligation(step.part, (Way(tuple(evidence), on_base=True),), REPLACED)]
                    if evidence
                    else []
                )


def _text(definition: Part) -> list[str]:
    return definition.version.lines[definition.lines.start - 1 : definition.node.end_lineno]
