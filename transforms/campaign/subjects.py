"""The code that an address stands for: where it is, and what shape it has."""

import ast
import re
from dataclasses import dataclass

from transforms import specs
from transforms.campaign.answers import AnyStep, RewriteModule
from transforms.campaign.rewriting import first_line
from transforms.editing.draft import Draft
from transforms.errors import Declined
from transforms.finding.targets import Local, Member, bindings, find, find_range
from transforms.memory.likeness import Vector, vector_of
from verifier.names.locations import Module
from verifier.names.scopes import Definition

_RANGE = re.compile(r"\.py:\d+$|-\d+(:\d+)?$")


@dataclass(frozen=True)
class Subject:
    path: str
    name: str  # within the file; empty for all of it
    node: ast.AST

    @property
    def vector(self) -> Vector:
        return vector_of(self.node)

    @property
    def lines(self) -> tuple[int, int] | None:
        if not isinstance(node := self.node, ast.stmt):
            return None
        first = first_line(node) if isinstance(node, Definition) else node.lineno
        return first, node.end_lineno or node.lineno


def subject_at(draft: Draft, address: str) -> Subject:
    """For a local or an attribute, the function or the class that has it."""
    if _RANGE.search(address):
        return _around(draft, address)
    target = find(draft, address)
    if isinstance(target, Module):
        if not target.file:
            raise Declined(f"`{address}` is a folder.")
        return Subject(target.file, "", draft.source(target.file).tree)
    source, nodes = draft.source(target.path), bindings(draft, target)
    if isinstance(target, Member):
        own = [each for each in nodes if isinstance(each, Definition)]
        return Subject(target.path, f"{target.owner.node.name}.{target.name}", [target.owner.node, *own][-1])
    if isinstance(target, Local):
        return Subject(target.path, target.name, target.home.node)
    return Subject(target.path, target.name, source.statement_of(nodes[-1]) if nodes else source.tree)


def _around(draft: Draft, address: str) -> Subject:
    path, (start, _) = find_range(draft, address)
    source = draft.source(path)
    holders = ((name, node) for name, node in source.functions.items() if start in range(*source.span(node)))
    return Subject(path, *next(holders, ("", source.tree)))


def subjects_of(draft: Draft, step: AnyStep) -> list[Subject]:
    found: list[Subject] = []
    for address in addresses_in(step):
        try:
            found.append(subject_at(draft, address))
        except Declined:
            # These also take what is no module, or none yet. The limits see what they go on to change.
            if not isinstance(step, RewriteModule | specs.Clean | specs.MoveModule):
                raise
    return found


def addresses_in(step: AnyStep) -> tuple[str, ...]:
    fields = step.model_dump()
    return fields.get("targets") or (fields["target"],)
