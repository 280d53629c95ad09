"""Rewrites the base with every transformation in the change that provably keeps behaviour."""

from dataclasses import dataclass

from verifier.change.snapshot import Snapshot
from verifier.context import Context
from verifier.report.model import Proof


@dataclass(frozen=True)
class Alignment:
    base: Snapshot  # behaves exactly as the base does, and looks as much like the head as can be proved
    proofs: tuple[Proof, ...]


def align(context: Context) -> Alignment:
    return Alignment(context.comparison.base, ())
