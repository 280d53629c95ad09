"""Shares out a module's definitions among other modules."""

from transforms.editing.draft import Draft
from transforms.errors import Declined
from transforms.finding.modules import file_for
from transforms.finding.targets import find_module
from transforms.moving.definitions import move_symbols
from transforms.specs import Split
from verifier.names.meanings import Symbol


def apply(draft: Draft, spec: Split) -> None:
    origin = find_module(draft, spec.target)
    names = [name for part in spec.into.values() for name in part]
    for name in names:
        if names.count(name) > 1:
            raise Declined(f"`{name}` is to go to more than one module.")
        if name not in draft.source(origin).definitions:
            raise Declined(f"{origin} does not define `{name}`.")
    for module, part in spec.into.items():
        move_symbols(
            draft, [Symbol(origin, name) for name in part], file_for(draft, module, origin), spec.keep_old
        )
