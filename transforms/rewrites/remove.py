"""Removes a definition that nothing uses."""

import ast

from transforms.editing import blocks
from transforms.editing.draft import Draft, place
from transforms.editing.exports import edit_all
from transforms.editing.expressions import has_effects
from transforms.editing.imports import drop_unused, redirect
from transforms.editing.usage import type_strings
from transforms.errors import Declined
from transforms.finding.members import Hierarchy
from transforms.finding.targets import Local, Member, bindings, find
from transforms.finding.texts import note_mentions, require_readable
from transforms.moving.supplies import globals_used
from transforms.specs import Remove
from verifier.names.effects import is_inert
from verifier.names.locations import Module
from verifier.names.meanings import Symbol, global_meaning, imported, uses
from verifier.names.scopes import Definition, defined_by


def apply(draft: Draft, spec: Remove) -> None:
    target = find(draft, spec.target)
    if isinstance(target, Module):
        raise Declined(f"`{spec.target}` is a module.", "Remove its definitions, or use `merge`.")
    source = draft.source(target.path)
    nodes = bindings(draft, target)
    statements = list(dict.fromkeys(map(source.statement_of, nodes)))
    if not nodes or any(defined_by(each) != [target.name] for each in statements):
        raise Declined(f"`{target.name}` is not bound by plain definitions of its own.")
    valued = (each for each in statements if not isinstance(each, Definition) and has_effects(each))
    if acting := [each for each in valued if not is_inert(draft.code, target.path, each)]:
        raise Declined(
            f"The value at {place(target.path, acting[0])} may have an effect, which would be lost."
        )
    within = {node for each in statements for node in ast.walk(each)}
    if users := [(path, node) for path, node in _uses(draft, target, spec) if node not in within]:
        raise Declined(f"`{target.name}` is still used at {', '.join(place(*each) for each in users[:5])}.")
    withdraw(draft, target, statements)


def _uses(draft: Draft, target: Symbol | Member | Local, spec: Remove) -> list[tuple[str, ast.AST]]:
    code, name = draft.code, target.name
    if isinstance(target, Local):
        return [(target.path, e.node) for e in draft.source(target.path).scopes.variable(target.home, name)]
    require_readable(draft, name, target.path)
    if isinstance(target, Member):
        hierarchy, scopes = Hierarchy(draft, target, spec.unsure), draft.source(target.path).scopes
        hierarchy.require_own(name)
        in_body = scopes.variable(scopes.opened_by[target.owner.node], name)
        return [*hierarchy.accesses(), *((target.path, each.node) for each in in_body)]
    files = [path for path in code.mentioning(name) if global_meaning(code, path, name) == target]
    return [*uses(code, target), *((p, s) for p in files for s in type_strings(draft.source(p), name))]


def withdraw(
    draft: Draft, target: Symbol | Member | Local, statements: list[ast.stmt], comments: bool = True
) -> None:
    """Takes out the definition, the imports of it, and those that only it needed."""
    code, exporters = draft.code, [target.path]
    needed = globals_used(draft.source(target.path), statements)
    for path in code.importing([target.name]) if isinstance(target, Symbol) else ():
        imports = source.imports if (source := code.source(path)) else []
        if fetches := [
            each.alias for each in imports if each.member and imported(code, path, each) == target
        ]:
            redirect(draft, path, dict.fromkeys(fetches, ()))
            exporters.append(path)
    blocks.remove_statements(draft, target.path, statements, comments)
    for path in exporters if isinstance(target, Symbol) else ():
        edit_all(draft, path, drop=[target.name])
    drop_unused(draft, target.path, needed)
    if not isinstance(target, Local):
        note_mentions(draft, target.name)
