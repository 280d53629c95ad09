"""Rewrites the base with every transformation in the change that provably keeps behaviour.

The head only suggests what to try. Each step is checked against the base alone, so a wrong guess costs
a proof and never soundness, and steps compose with each other and with real edits.
"""

from collections.abc import Callable
from dataclasses import dataclass

from verifier.change.snapshot import Snapshot
from verifier.context import Context
from verifier.names.codebase import Codebase
from verifier.proofs import (
    bodies,
    import_style,
    local_names,
    member_names,
    module_names,
    moves,
    order,
    packaging,
    signatures,
    top_level_names,
)
from verifier.proofs.draft import Draft
from verifier.report.model import Proof

# From the outside in, because each kind pairs up things by the names that those before it have settled.
KINDS: tuple[Callable[[Draft], None], ...] = (
    packaging.prove,
    module_names.prove,
    top_level_names.prove,
    moves.prove,
    member_names.prove,
    local_names.prove,
    signatures.prove,
    import_style.prove,
    bodies.prove,
    order.prove,
)
_ROUNDS = 3


@dataclass(frozen=True)
class Alignment:
    base: Snapshot  # behaves exactly as the base does, and looks as much like the head as can be proved
    proofs: tuple[Proof, ...]


def align(context: Context) -> Alignment:
    return context.shared(_align)


def _align(context: Context) -> Alignment:
    draft = Draft(context)
    left_by: dict[object, Codebase] = {}
    for prove in KINDS * _ROUNDS:
        if left_by.get(prove) is not draft.base:
            prove(draft)
            left_by[prove] = draft.base
    return Alignment(draft.base.snapshot, tuple(dict.fromkeys(draft.proofs)))
