"""Rewrites the base with every transformation in the change that provably keeps behaviour.

The head only suggests what to try. Each step is checked against the base alone, so a wrong guess costs
a proof and never soundness, and steps compose with each other and with real edits.
"""

from dataclasses import dataclass

from verifier.change.snapshot import Snapshot
from verifier.context import Context
from verifier.report.model import Proof
lazy from verifier.proofs.kinds import prove_all


@dataclass(frozen=True)
class Alignment:
    base: Snapshot  # behaves exactly as the base does, and looks as much like the head as can be proved
    proofs: tuple[Proof, ...]


def align(context: Context) -> Alignment:
    return context.shared(_align)


def _align(context: Context) -> Alignment:
    if not any(change.is_python for change in context.comparison.files):
        return Alignment(context.comparison.base, ())

    draft = prove_all(context)
    return Alignment(draft.base.snapshot, tuple(dict.fromkeys(draft.proofs)))
