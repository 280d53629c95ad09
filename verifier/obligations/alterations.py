"""Obligations of a statement that both versions have, in different forms."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from verifier.obligations.demands import Demands, both_ways, in_order, of_effect
from verifier.obligations.differences import Difference, Kind, differences
from verifier.obligations.model import Complaint, Demand, Noticed, Obligation, Probe, Way, on_head
from verifier.obligations.parts import Part, is_clause, is_function, quote
from verifier.obligations.probes.boundaries import boundary_advice
from verifier.obligations.probes.build import replacing
from verifier.obligations.probes.values import value_probes
from verifier.obligations.reach import evaluated, is_value, noticed, ran
from verifier.obligations.shapes import Shapes
from verifier.obligations.wording import wording_in

_ALWAYS_UNDONE = (Kind.DETAIL, Kind.INSERTED)
LOST_PART = Complaint(
    code="removal-unproven",
    message="part of this statement is gone, and no test shows that it was not needed",
    hint="",
)


def altered_statement(
    old: Part, new: Part, shapes: Shapes, ahead: Demands, behind: Demands
) -> Iterator[Obligation]:
    """`ahead` judges new code and `behind` the old code that it replaces."""
    quiet = wording_in(old, ahead.facts) | wording_in(new, ahead.facts)
    found = [each for each in differences(old, new, shapes) if not _is_wording(each, quiet)]
    demands: list[Demand] = [ran(new)]
    for each in found:
        demands += _where_it_runs(each.inserted or each.new, each.kind in _ALWAYS_UNDONE)
        if each.kind is Kind.DROPPED:
            yield _dropped(each)
            continue
        demands += _new_side(each, ahead)
        if (
            each.kind is Kind.REWRITTEN
            and each.old.node not in quiet
            and (lost := _old_side(each.old, behind))
        ):
            undone = Way((noticed(undo_probe(each)),))
            yield Obligation(each.new, (undone, Way(tuple(lost), on_base=True)), LOST_PART)
    yield on_head(new, *in_order(demands))


def undo_probe(difference: Difference) -> Probe:
    place = difference.inserted or difference.new
    label = "left out" if difference.kind is Kind.INSERTED and place != difference.new else ""
    label = label or f"put back to {quote(difference.undone)}"
    advice = "where the old and the new form differ, and checks the result"
    match difference.old.node, difference.new.node:
        case ast.Compare(ops=[before]), ast.Compare(ops=[after]) as now if _is_boundary(before, after):
            advice = boundary_advice(now.left, now.comparators[0])
        case _:
            pass
    return Probe(place, (difference.undo,), label, advice, restores=True)


def _is_boundary(before: ast.cmpop, after: ast.cmpop) -> bool:
    return {type(before), type(after)} in ({ast.Lt, ast.LtE}, {ast.Gt, ast.GtE})


def _is_wording(difference: Difference, quiet: set[ast.AST]) -> bool:
    if difference.inserted and difference.inserted != difference.new:
        return difference.inserted.node in quiet
    if difference.old.node in quiet and difference.new.node in quiet:
        return True
    # An argument that is gone from a message.
    lost = {part.node for part in difference.old.children()} & set(ast.iter_child_nodes(difference.undone))
    return difference.kind is Kind.DROPPED and bool(lost) and lost <= quiet


def _where_it_runs(changed: Part, is_undone: bool) -> Iterator[Demand]:
    """The changed part is evaluated, and each condition that it is part of goes both ways.

    Undoing is a sharper probe than forcing the condition, so it takes that one's place.
    """
    if not is_clause(changed.node) and not is_function(changed.statement.node):
        yield evaluated(changed)
    for outer in changed.outwards():
        if is_clause(outer.node):
            return
        yield from (
            each
            for each in both_ways(outer)
            if not (is_undone and outer.is_condition and isinstance(each, Noticed))
        )


def _new_side(difference: Difference, demands: Demands) -> Iterator[Demand]:
    undo, new = undo_probe(difference), difference.new
    if difference.kind is Kind.DETAIL:
        yield noticed(undo)
        # Undoing alone would pass a test that accepts any value past the old one.
        if isinstance(new.node, ast.Constant):
            yield from demands.of_parts([new])
    elif difference.kind is Kind.INSERTED:
        # Without a name that it binds, the rest cannot run.
        binds = any(isinstance(getattr(part.node, "ctx", None), ast.Store) for part in undo.part.walk())
        yield noticed(replace(undo, optional=binds))
        yield from demands.of_parts([difference.inserted] if difference.inserted else [])
    elif difference.kind is Kind.NAME:
        yield noticed(replace(undo, optional=True))
        yield from _as_a_value(new)
    elif is_clause(new.node):
        yield from demands.of_statement(new)
    else:
        yield from demands.of_parts([new])
        yield from _as_a_value(new)


def _as_a_value(part: Part) -> Iterator[Demand]:
    """A callee's value is no matter; that of its call is."""
    for outer in part.outwards():
        if is_clause(outer.node) or (outer.parent and isinstance(outer.parent.node, ast.Expr | ast.Raise)):
            yield from of_effect(outer.statement)
            return
        if is_value(outer) and outer.role != "func":
            yield from (noticed(*probes) for probes in value_probes(outer))
            return


def _old_side(old: Part, demands: Demands) -> list[Demand]:
    """Nothing if all that it did is still there, or it did nothing but name a value."""
    roots = list(old.children()) if is_clause(old.node) else [old]
    if all(map(demands.is_familiar, roots)):
        return []
    return in_order([ran(old.statement), *demands.of_parts(roots), *_as_a_value(old)])


def _dropped(difference: Difference) -> Obligation:
    """Putting it back fails a test; or taking it out failed one before, so its work is done elsewhere now."""
    ways = [Way((ran(difference.new.statement), noticed(undo_probe(difference))))]
    if isinstance(difference.new.node, ast.expr):
        without = replace(replacing(difference.old, difference.new.node), restores=True)
        ways.append(Way((ran(difference.old.statement), noticed(without)), on_base=True))
    return Obligation(difference.new, tuple(ways), LOST_PART)
