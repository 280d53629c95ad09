"""Renames whatever an address names."""

import posixpath

from transforms.editing.draft import Draft
from transforms.errors import Declined
from transforms.finding.documents import follow_mentions
from transforms.finding.modules import stem
from transforms.finding.targets import Member, find
from transforms.finding.texts import note_mentions
from transforms.rewrites.move_module import move_module, own_file
from transforms.rewrites.rename import local, member, symbol
from transforms.specs import Rename
from verifier.names.codebase import module_word
from verifier.names.locations import Module
from verifier.names.meanings import Symbol


def apply(draft: Draft, spec: Rename) -> None:
    target = find(draft, spec.target)
    old = module_word(own_file(target)) if isinstance(target, Module) else target.name
    if old == spec.to:
        raise Declined(f"It is called `{old}` already.")
    if isinstance(target, Module):
        place = posixpath.join(posixpath.dirname(stem(own_file(target))), spec.to)
        move_module(draft, target, place, spec.keep_old)
    elif isinstance(target, Symbol):
        symbol.SymbolRename(draft, target, spec).run()
    elif isinstance(target, Member):
        member.rename(draft, target, spec)
    else:
        local.rename(draft, target, spec)
        return
    if spec.mentions:
        follow_mentions(draft, old, spec.to)
    if not isinstance(target, Module):
        note_mentions(draft, old)
