"""Puts a function's body or a variable's value wherever it is used."""

from transforms.editing.draft import Draft
from transforms.errors import Declined
from transforms.finding.targets import Member, bindings, find
from transforms.rewrites.inline import function, variable
from transforms.specs import Inline
from verifier.names.locations import Module
from verifier.names.scopes import Function


def apply(draft: Draft, spec: Inline) -> None:
    target = find(draft, spec.target)
    if not isinstance(target, Module) and any(isinstance(e, Function) for e in bindings(draft, target)):
        function.inline(draft, target, spec.unsure)
    elif isinstance(target, Module | Member):
        raise Declined(f"`{spec.target}` is no function, method or variable.")
    else:
        variable.inline(draft, target)
