"""Which unchanged files a change can give a new type error."""

import re
from collections import defaultdict
from collections.abc import Iterator

from verifier.change.comparison import FileChange
from verifier.context import Context
from verifier.gates.analysers.surface import ANY_NAME, call_shapes, typed_surface
from verifier.names.codebase import base_of, head_of, module_word
from verifier.names.graph import importers


def typed_dependants(context: Context, changes: list[FileChange]) -> set[str]:
    """The files that use a name whose type may have changed, however many modules lie between."""
    base, head = base_of(context), head_of(context)
    pending: list[tuple[str, set[str]]] = []
    for change in changes:
        old, new = typed_surface(base.source(change.old_path)), typed_surface(head.source(change.new_path))
        altered = {name for name in {*old, *new} if old.get(name) != new.get(name)}
        if change.old_path != change.new_path:
            altered = {ANY_NAME, *old, *new}
        pending += [(path, altered) for path in {change.old_path, change.new_path} if path and altered]
    found: set[str] = set()
    handled: dict[str, set[str]] = defaultdict(set)
    uses: dict[str, dict[str, set[str]]] = {}
    while pending:
        path, words = pending.pop()
        if path not in uses:
            surface = typed_surface(head.source(path))
            uses[path] = {name: set(re.findall(r"\w+", code)) for name, code in surface.items()}
        names = _affected(uses[path], words, own=any(path in (c.old_path, c.new_path) for c in changes))
        names -= handled[path]
        handled[path] |= names
        users = importers(context, [_module_of(path)]) if names else set[str]()
        if ANY_NAME in names:
            names |= {module_word(path), *uses[path]}
        else:
            users = {user for name in names for user in head.mentioning(name, users)}
        found |= users
        pending += [(user, names - {ANY_NAME}) for user in users]
    return found


def callers(context: Context, changes: list[FileChange]) -> set[str]:
    """The files that mention a name that is gone, or a function or class whose parameters have changed."""
    head = head_of(context)
    found: set[str] = set()
    for change in changes:
        reshaped = set(_reshaped(context, change))
        paths = [_module_of(path) for path in {change.old_path, change.new_path} if path]
        users = {change.path, *importers(context, paths)} & head.snapshot.keys() if reshaped else set[str]()
        for owner, name in reshaped:
            if name == ANY_NAME:
                found |= users
            elif owner:  # an instance reaches files that never import its class
                called = f".{name}(".encode()
                found.update(path for path in head.snapshot.python_files if called in head.content(path))
            else:
                found.update(head.mentioning(name, users))
    return found


def _reshaped(context: Context, change: FileChange) -> Iterator[tuple[str, str]]:
    old = call_shapes(base_of(context).source(change.old_path))
    new = call_shapes(head_of(context).source(change.new_path))
    for owner, name in {*old, *new}:
        # A new method may override an inherited one.
        if old.get((owner, name)) != new.get((owner, name)) and ((owner, name) in old or ("", owner) in old):
            yield ("", owner) if name.startswith("__") and owner else (owner, name)


def _affected(uses: dict[str, set[str]], words: set[str], *, own: bool) -> set[str]:
    """The names of a module that depend on these words, directly or through each other."""
    names = set(words) if own or ANY_NAME in uses else set[str]()
    fresh = words
    while fresh:
        fresh = {name for name, used in uses.items() if name not in names and used & fresh}
        names |= fresh
    return names


def _module_of(path: str) -> str:
    """A stub speaks for the module beside it."""
    return path.removesuffix("i")
