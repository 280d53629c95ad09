"""Renames one variable within its file, and refuses a name that would capture or be captured."""

import ast
from collections.abc import Collection

from transforms.editing.draft import Draft, place
from transforms.editing.usage import type_strings
from transforms.errors import Declined
from verifier.names.exports import starred
from verifier.names.scopes import Occurrence, Scope
from verifier.names.source import Source


def occurrences(source: Source, home: Scope, name: str) -> list[Occurrence]:
    return source.scopes.variable(home, name)


def clash(draft: Draft, path: str, home: Scope, name: str, used_in: Collection[Scope] = ()) -> str:
    """Where `name` is taken, for a variable of `home` that these scopes use. Empty if it is free."""
    source = draft.source(path)
    for each in source.scopes.named.get(name, ()):
        is_within = home is each.scope or (not home.is_class and home in each.scope.outwards())
        is_outer = each.home in home.outwards()
        hides = not is_outer and any(scope.home(name) is each.home for scope in used_in)
        if (is_within and is_outer) or hides:
            return place(path, each.node)
    for star in () if home.parent else source.stars:
        if name in starred(draft.code, draft.code.module(path, star)).names:
            return place(path, star.alias)
    return ""


def require_free(draft: Draft, path: str, home: Scope, name: str, used_in: Collection[Scope] = ()) -> None:
    if taken := clash(draft, path, home, name, used_in):
        raise Declined(f"`{name}` already means something else at {taken}.", "Choose another name.")


def scopes_using(source: Source, home: Scope, name: str) -> set[Scope]:
    return {each.scope for each in occurrences(source, home, name)}


def respell_uses(draft: Draft, path: str, home: Scope, old: str, new: str) -> None:
    """Everywhere but in import statements."""
    source = draft.source(path)
    for each in occurrences(source, home, old):
        if not isinstance(each.node, ast.alias):
            draft.respell(path, each.node, old, new)
    for string in type_strings(source, old):
        if source.scopes.around[string].home(old) is home:
            draft.respell(path, string, old, new)


def rename_variable(draft: Draft, path: str, home: Scope, old: str, new: str) -> None:
    """An import that binds it goes on fetching the same thing."""
    source = draft.source(path)
    require_free(draft, path, home, new, scopes_using(source, home, old))
    respell_uses(draft, path, home, old, new)
    for node in source.scopes.bindings(home, old):
        if isinstance(node, ast.alias):
            if "." in node.name and not node.asname:
                raise Declined(f"`import {node.name}` at {place(path, node)} cannot bind another name.")
            draft.replace(path, node, node.name if node.name == new else f"{node.name} as {new}")
