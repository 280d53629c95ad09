"""Old code that a probe brings back may need imports and helpers that the change removed with it."""

import ast
from dataclasses import replace

from verifier.names.scopes import bound_by
from verifier.obligations.model import Demand, Noticed, Obligation, Probe
from verifier.obligations.parts import Version, altered
from verifier.suite.plan import Edit


def supplied(obligation: Obligation, old: Version, new: Version) -> Obligation:
    def complete(demand: Demand) -> Demand:
        if not isinstance(demand, Noticed):
            return demand
        return replace(demand, probes=tuple(_with_its_needs(probe, old, new) for probe in demand.probes))

    ways = (
        way if way.on_base else replace(way, demands=tuple(map(complete, way.demands)))
        for way in obligation.ways
    )
    return replace(obligation, ways=tuple(ways))


def _with_its_needs(probe: Probe, old: Version, new: Version) -> Probe:
    if not probe.restores or not probe.edits:
        return probe
    gone = old.source.scopes.module.bound - new.source.scopes.module.bound
    lost = set(gone)
    restored = [node for edit in probe.edits for node in edit.nodes]
    needed: set[ast.stmt] = set()
    pending = list(restored)
    while pending and lost:
        names = {node.id for node in ast.walk(pending.pop()) if isinstance(node, ast.Name)} & lost
        lost -= names
        found = {old.source.statement_of(old.source.global_bindings(name)[0]) for name in names}
        needed |= found.difference(restored)
        pending += found
    if not needed:
        return probe
    # An import of several names would bring back those that have a new meaning, too.
    statements = tuple(_only(statement, gone) for statement in sorted(needed, key=lambda node: node.lineno))
    before = min(edit.address[:2] for edit in probe.edits)
    return replace(probe, edits=(*probe.edits, Edit(new.path, before, statements, replaced=0)))


def _only(statement: ast.stmt, names: set[str]) -> ast.stmt:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return altered(statement, names=[alias for alias in statement.names if bound_by(alias) in names])
    return statement
