"""Obligations of imports and of `__all__`: statements whose effect is on what names mean."""

import ast
from collections.abc import Iterator
from itertools import takewhile

from verifier.names.codebase import Codebase
from verifier.names.effects import DEFERRED, effects_of_import
from verifier.names.imports import Import
from verifier.names.meanings import global_meaning
from verifier.obligations.facts import Facts
from verifier.obligations.model import Complaint, Demand, Obligation, Probe, on_head
from verifier.obligations.outline import Step
from verifier.obligations.parts import Part, Version, altered, quote
from verifier.obligations.probes.values import value_probes
from verifier.obligations.reach import evaluated, is_value, noticed, ran
from verifier.obligations.removals import names_of, public_removal
from verifier.proofs.patches import how_laziness_shows
from verifier.suite.plan import Edit


def new_import(step: Step) -> Obligation:
    demands: list[Demand] = [ran(step.part)]
    if names_of(step) == ["*"]:  # it may take over any name
        left_out = Probe(
            step.part, (step.part.replaced_by(ast.Pass()),), "left out", "and uses what it brings in"
        )
        demands.append(noticed(left_out))
    return on_head(step.part, *demands)


def deferred_imports(old: Version, new: Version, facts: Facts) -> Iterator[Obligation]:
    """Imports made lazy where something could tell. No test can show that to be harmless."""
    for each in new.source.imports:
        if each.when.deferred and (message := _what_could_tell(each, old, new, facts)):
            part = next(part for part in new.root.clauses() if part.node is each.statement)
            hint = "Check that nothing relies on that, then accept it; or keep this import eager."
            yield Obligation(part, (), Complaint(code="import-deferred", message=message, hint=hint))


def _what_could_tell(lazy: Import, old: Version, new: Version, facts: Facts) -> str | None:
    before, after = _at_the_top(old), _at_the_top(new)
    module = facts.head.module(new.path, lazy) or lazy.module
    alike = [
        each
        for each in before
        if each.bound == lazy.bound or (facts.aligned.module(old.path, each) or each.module) == module
    ]
    was_lazy = any(each.when.deferred and each.member == lazy.member for each in alike)
    was_eager = not was_lazy and any(not each.when.deferred for each in alike)
    if was_eager:  # only an import that is sure to have run by now makes up for it
        after = [
            each for each in takewhile(lambda each: each is not lazy, after) if not each.when.conditional
        ]
    lost = _loaded(facts.aligned, old.path, before) - _loaded(facts.head, new.path, after)
    effects = (effect.removeprefix(DEFERRED) for effect in effects_of_import(facts.head, new.path, lazy))
    if effect := next((effect for effect in effects if effect in lost), None):
        return f"`{effect}` may act as it loads, which now happens later or never"
    return how_laziness_shows(facts.head, new.path, lazy) if was_eager else None


def _at_the_top(version: Version) -> list[Import]:
    return [each for each in version.source.imports if not (each.when.for_typing or each.when.in_function)]


def _loaded(codebase: Codebase, path: str, imports: list[Import]) -> set[str]:
    return {effect for each in imports for effect in effects_of_import(codebase, path, each)}


def rebound_uses(step: Step, old: Version, familiar: set[ast.AST], facts: Facts) -> Iterator[Obligation]:
    """Code that has not changed, but whose name now means what this new import or definition binds.

    `familiar` holds the statements that raise obligations of their own.
    """
    for name in names_of(step):
        if not old.source.scopes.named.get(name) or _is_as_before(name, step, old, facts):
            continue
        uses = [use for use in _uses(name, step) if use.statement.node not in familiar]
        for use in uses:
            value = _largest_value(use)
            probes = () if isinstance(value.statement.node, ast.Expr | ast.Raise) else value_probes(value)
            yield on_head(use, evaluated(use), *(noticed(*each) for each in probes))
        if uses and step.is_import and (before := _old_import(name, step, old)):
            after = (*step.part.address[:-1], int(step.part.address[-1]) + 1)
            edit = Edit(step.part.version.path, after, (before,), replaced=0)
            label, advice = f"put back to {quote(before)}", "where the two differ, and checks the result"
            undo = Probe(step.part, (edit,), label, advice, restores=True, optional=True)
            yield on_head(step.part, noticed(undo, whole_suite=not step.part.function))


def _uses(name: str, step: Step) -> Iterator[Part]:
    version = step.part.version
    scopes = version.source.scopes
    reads = {each.node for each in scopes.variable(scopes.around[step.part.node], name) if not each.binds}
    parts = (part for clause in (step.part.function or version.root).clauses() for part in clause.walk())
    return (part for part in parts if part.node in reads and is_value(part))


def _is_as_before(name: str, step: Step, old: Version, facts: Facts) -> bool:
    if not step.part.function:
        is_same = step.is_import and means_the_same(name, old, step.part.version, facts)
        return is_same or not old.source.reads_global(name)
    before = _old_import(name, step, old)
    return before is not None and ast.unparse(before) == ast.unparse(step.node)


def _old_import(name: str, step: Step, old: Version) -> ast.stmt | None:
    """What brought the name in before, in the same function or else in the module."""
    source = old.source
    by_scope = {
        source.scopes.around[each.statement].qualified_name: altered(each.statement, names=[each.alias])
        for each in source.imports
        if each.bound == name and each.alias not in source.never_bound
    }
    here = step.part.version.source.scopes.around[step.part.node]
    return next(filter(None, (by_scope.get(scope.qualified_name) for scope in here.outwards())), None)


def means_the_same(name: str, old: Version, new: Version, facts: Facts) -> bool:
    if old.path not in facts.aligned.snapshot or new.path not in facts.head.snapshot:
        return False
    meant = global_meaning(facts.head, new.path, name)
    return meant is not None and meant == global_meaning(facts.aligned, old.path, name)


def _largest_value(use: Part) -> Part:
    """From `json` to `json.loads(text)`."""
    while (
        use.parent and use.role in ("func", "value") and isinstance(use.parent.node, ast.Call | ast.Attribute)
    ):
        if not is_value(use.parent):
            break
        use = use.parent
    return use


def is_export_list(step: Step) -> bool:
    node = step.node
    target = node.target if isinstance(node, ast.AugAssign) else None
    is_listing = isinstance(getattr(node, "value", None), ast.List | ast.Tuple)
    return is_listing and (names_of(step) == ["__all__"] or getattr(target, "id", "") == "__all__")


def withdrawn_exports(old: Version, new: Version) -> Iterator[Obligation]:
    """Names that `from module import *` no longer gives, where the module still has them."""
    if not new.source.has_all and not old.source.has_all:
        return
    for name in sorted((_exports(old) - _exports(new)) & new.source.scopes.module.bound):
        listing = next(
            (part for part in new.root.field("body") if "__all__" in new.lines[part.line - 1]), new.root
        )
        yield public_removal(listing, name)


def _exports(version: Version) -> set[str]:
    source = version.source
    if source.has_all:
        return {str(string.value) for string in source.listed}
    imported = {each.bound for each in source.imports}
    return {name for name in source.scopes.module.bound - imported if not name.startswith("_")}
