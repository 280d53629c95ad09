"""Every kind of proof, and the order in which they are tried."""

from collections.abc import Callable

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


def prove_all(context: Context) -> Draft:
    draft = Draft(context)
    left_by: dict[object, Codebase] = {}
    for prove in KINDS * _ROUNDS:
        if left_by.get(prove) is not draft.base:
            prove(draft)
            left_by[prove] = draft.base
    return draft
