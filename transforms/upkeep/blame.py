"""Tells which fixes of a batch keep it from SAFE, so that few runs go into finding out."""

import ast
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from transforms.audit.model import Code, Finding
from transforms.audit.views.phrases import command
from transforms.planning import Plan
from verifier.names.scopes import bound_by, defined_by
from verifier.obligations.collect import raised
from verifier.opening import open_context
from verifier.options import Options
from verifier.report import model as report

_NO_PROOF = "a lookup by name, a mention or an effect keeps the verifier from proving it unreachable"


@dataclass(frozen=True)
class Left:
    finding: Finding
    outcome: str  # a verdict, or "declined"
    why: str
    unlock: str  # what would let it through
    took_a_run: bool = True


def unprovable_removals(batch: Sequence[Finding], plan: Plan, options: Options) -> list[Left]:
    """No test runs dead code, so without a proof the verifier would spend a suite run on each in vain."""
    removals = [each for each in batch if each.code in (Code.DEAD_CODE, Code.UNUSED_IMPORT)]
    owed: set[tuple[str, str]] = set()
    with open_context(plan.change, replace(options, refactor=True)) as context:
        for part in (each.part for each in raised(context).obligations) if removals else ():
            if part.version.is_base and isinstance(node := part.node, ast.stmt):
                is_import = isinstance(node, ast.Import | ast.ImportFrom)
                names = map(bound_by, node.names) if is_import else defined_by(node)
                owed.update((part.version.path, name) for name in names)
    return [
        Left(
            each,
            report.Verdict.UNPROVEN,
            _NO_PROOF,
            "Add a test that fails while it is there; or review it, and apply the patch of"
            f" `{command(each.steps[0])} --print` yourself.",
            took_a_run=False,
        )
        for each in removals
        if any((each.path, name) in owed for name in _names(each))
    ]


def blame(
    batch: Sequence[Finding], faults: Sequence[report.Finding], files: Mapping[int, set[str]]
) -> list[Left]:
    """Each fix that missing evidence points at. What a failure comes from, only a run can show.

    `files` holds those that each fix touches, by its `id`.
    """
    found: dict[int, Left] = {}
    for fault in (each for each in faults if each.severity is report.Severity.OPEN):
        near = [each for each in batch if fault.path in files[id(each)]]
        told = f"{fault.function} {fault.message} {fault.detail.strip().partition('\n')[0]}"
        named = (
            near if len(near) == 1 else [each for each in near if _names(each) & {*re.findall(r"\w+", told)}]
        )
        if len(named) == 1:
            found.setdefault(id(named[0]), Left(named[0], report.Verdict.UNPROVEN, fault.message, fault.hint))
    return list(found.values())


def _names(finding: Finding) -> set[str]:
    own = (each.name.rpartition(".")[2] for each in (finding, *finding.others))
    given = (
        name for step in finding.steps for name in (getattr(step, "name", ""), *getattr(step, "only", ()))
    )
    return {*own, *given} - {""}
