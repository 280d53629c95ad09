"""What a statement, or a part of one, must show: that it ran, each way, and that tests notice it."""

import ast
from collections.abc import Collection
from dataclasses import replace
from itertools import islice

from verifier.obligations.facts import Facts
from verifier.obligations.model import Demand, Executed, Noticed
from verifier.obligations.parts import Part, is_clause
from verifier.obligations.probes import probes_in
from verifier.obligations.probes.build import forced
from verifier.obligations.probes.effects import effect_probes
from verifier.obligations.probes.values import faults_in
from verifier.obligations.reach import came_out, evaluated, noticed, ran
from verifier.obligations.shapes import Shapes
from verifier.obligations.wording import needs_execution_only, only_logs, wording_in

PROBES_PER_STATEMENT = 3  # and one more for each further line of it


class Demands:
    """`familiar` are the shapes that the other version has too. Code that only moved is not probed again."""

    def __init__(self, facts: Facts, shapes: Shapes, familiar: Collection[int] = ()) -> None:
        self.facts = facts
        self._shapes = shapes
        self._familiar = familiar

    def of_statement(self, statement: Part) -> list[Demand]:
        found: list[Demand] = [ran(statement)]
        if needs_execution_only(statement, self.facts):
            return found
        inner = self.of_parts(list(statement.children()))
        if only_logs(statement, self.facts):
            return [*found, *(demand for demand in inner if isinstance(demand, Executed))]
        return in_order([*found, *inner, *of_effect(statement)])

    def is_familiar(self, part: Part) -> bool:
        """Whether nothing in it but names and plain structure is missing from the other version."""
        if self._shapes.of(part.node) in self._familiar:
            return True
        plain = ast.Name | ast.Attribute | ast.Tuple | ast.List | ast.Starred | ast.keyword
        return isinstance(part.node, plain) and all(map(self.is_familiar, part.children()))

    def of_parts(self, roots: list[Part]) -> list[Demand]:
        if not roots:
            return []
        statement = roots[0].statement
        casts = (part.node for part in statement.walk() if self._shapes.is_cast(part.node))
        quiet = wording_in(statement, self.facts).union(*(ast.walk(cast.args[0]) for cast in casts))
        parts = [part for root in roots for part in root.walk() if part.node not in quiet]
        found: list[Demand] = [evaluated(part) for part in parts if _may_be_skipped(part)]
        for part in parts:
            found += both_ways(part)
            if part.role == "body" and part.parent and isinstance(part.parent.node, ast.Lambda):
                found.append(noticed(*faults_in(part)))
        fresh = [part for part in parts if self._shapes.of(part.node) not in self._familiar]
        budget = PROBES_PER_STATEMENT + len({part.line for part in fresh}) - 1
        # One that breaks the code outright says nothing; the fault in the whole statement still has to tell.
        return [
            *found,
            *(noticed(replace(probe, optional=True)) for probe in islice(probes_in(fresh), budget)),
        ]


def in_order(demands: list[Demand]) -> list[Demand]:
    """What needs no further run comes first, and nothing twice."""
    unique = {
        d.mark if isinstance(d, Executed) else (d.probes[0].part, d.probes[0].label): d for d in demands
    }
    return sorted(unique.values(), key=lambda demand: isinstance(demand, Noticed))


def of_effect(statement: Part) -> list[Demand]:
    return [noticed(*probes) for probes in effect_probes(statement)]


def both_ways(part: Part) -> list[Demand]:
    """For a condition, and for a comparison wherever it stands."""
    if part.is_condition and not isinstance(part.node, ast.Constant):
        outcomes = (False,) if part.parent and isinstance(part.parent.node, ast.While) else (False, True)
        return [
            *map(came_out, (part, part), (True, False), strict=False),
            *(noticed(forced(part, o)) for o in outcomes),
        ]
    if isinstance(part.node, ast.Compare) and not any(map(_is_operand_of_condition, part.outwards())):
        return [noticed(forced(part, False)), noticed(forced(part, True))]
    return []


def _is_operand_of_condition(part: Part) -> bool:
    return not is_clause(part.node) and (part.is_condition or isinstance(part.node, ast.BoolOp))


def _may_be_skipped(part: Part) -> bool:
    holder = part.parent and part.parent.node
    if isinstance(holder, ast.BoolOp):
        return part.role == "values" and part.address[-1] != 0
    return (isinstance(holder, ast.IfExp | ast.Lambda) and part.role in ("body", "orelse")) or (
        isinstance(holder, ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp)
        and part.role in ("elt", "key" if getattr(holder, "value", True) is None else "value")
    )
