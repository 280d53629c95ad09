"""Definitions move to another module, where every name that they use means what it meant."""

import ast
from collections import defaultdict

from verifier.layout import is_test_path
from verifier.names.classes import Class
from verifier.names.codebase import Codebase, module_word
from verifier.names.effects import is_inert
from verifier.names.graph import imports_of
from verifier.names.hooks import may_be_global_hook
from verifier.names.lookups import reaches_global, reaches_module
from verifier.names.meanings import Symbol, definition, global_meaning, meaning, uses
from verifier.names.mentions import is_type, other_files_with, strings_with
from verifier.names.privacy import is_dunder, is_public, is_run_by_name
from verifier.names.scopes import Function, defined_by
from verifier.names.unused import is_wanted_elsewhere
from verifier.proofs.checks import require_same_bindings, require_same_loading
from verifier.proofs.draft import Draft, differing, require, source_of
from verifier.proofs.editor import Editor, lines_of, with_files
from verifier.proofs.exposure import (
    require_class_unseen,
    require_function_unseen,
)
from verifier.proofs.import_style import restyled
from verifier.proofs.patches import is_fixed, is_patched_global
from verifier.proofs.repointing import repointed, written_module
from verifier.proofs.strings import files_left_with, is_only_text, may_go_by_word
from verifier.proofs.supplies import add_import, create, free_names, place, require_in_order, supply
from verifier.proofs.top_level_names import only_in
from verifier.report.model import Proof

_LABELS = ("__module__",)


def prove(draft: Draft) -> None:
    homes = {symbol.name: symbol.path for symbol in only_in(draft, draft.head, draft.base)}
    leaving: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for symbol in only_in(draft, draft.base, draft.head) if homes else ():
        if symbol.name in homes and not is_dunder(symbol.name):
            leaving[symbol.path][symbol.name] = homes[symbol.name]
    for origin, targets in leaving.items():
        # Together first, since they may use each other; then whichever can go alone.
        for group in (targets, *({name: home} for name, home in targets.items() if len(targets) > 1)):
            with draft.attempt():
                require(group.keys() <= source_of(draft.base, origin).definitions.keys())
                _move(draft, origin, group)


def _move(draft: Draft, origin: str, targets: dict[str, str]) -> None:
    base = draft.base
    dropped = [name for name in targets if not global_meaning(draft.head, origin, name)]
    public = draft.allow(any(is_public(base, origin, name) for name in dropped))
    for name in targets:
        _require_movable(base, Symbol(origin, name))
    for name in dropped:
        _require_unsought(draft, Symbol(origin, name))
    after = _relocate(draft, origin, targets)
    for name in dropped:
        after = _follow(draft, after, Symbol(origin, name), targets[name])
    after = _withdraw(draft, after, origin, {name: targets[name] for name in dropped})
    if origin not in after.snapshot:
        public |= draft.allow(is_public(base, origin))
    for name, home in targets.items():
        require_in_order(after, home, name)
    moved = {Symbol(origin, name): Symbol(home, name) for name, home in targets.items()}
    users = [path for name in targets for path in base.mentioning(name)]
    require_same_bindings(base, after, lambda m: moved.get(m, m) if isinstance(m, Symbol) else m, users)
    require_same_loading(
        base, after, [p for p in differing(base, after) if p in after.snapshot], outside=False
    )
    for name, home in targets.items():
        line = source_of(draft.head, home).definitions[name].lineno
        message = f"`{name}` moves here from {origin}, and every name means what it meant"
        draft.accept(after, Proof("move", home, line, message, public))


def _require_movable(base: Codebase, symbol: Symbol) -> None:
    source = source_of(base, symbol.path)
    node = source.definitions[symbol.name]
    require(
        defined_by(node) == [symbol.name] and is_inert(base, symbol.path, node) and is_fixed(base, symbol)
    )
    require(not is_run_by_name(symbol.path, symbol.name))
    for name in free_names([node]):
        require(not is_dunder(name) and name not in ("globals", "eval", "exec"))
        meant = global_meaning(base, symbol.path, name)
        # Its new module takes a copy of each binding, which a later assignment would not reach.
        require(
            is_fixed(base, meant)
            if isinstance(meant, Symbol)
            else not _is_patched_here(base, symbol.path, name)
        )
    require(not any(isinstance(each, ast.Global) or getattr(each, "level", 0) for each in ast.walk(node)))
    if isinstance(node, Function):
        require_function_unseen(base, symbol.path, node, uses(base, symbol), _LABELS)
    elif isinstance(node, ast.ClassDef):
        require_class_unseen(base, Class(symbol.path, node), _LABELS)


def _require_unsought(draft: Draft, symbol: Symbol) -> None:
    """Nothing but code that can be made to follow looks for it in its old module."""
    base, name = draft.base, symbol.name
    require(not reaches_global(base, symbol.path, name) and not may_be_global_hook(base, symbol))
    # Unless something goes by the bare name, a file has to say which module it means.
    require(
        not files_left_with(
            draft, name, "" if may_go_by_word(base, name, symbol.path) else module_word(symbol.path)
        )
    )
    for path in base.mentioning(name):
        user = source_of(base, path)
        for string in strings_with(user, name):
            # A test or a doctest that reaches it by its old place fails on the change.
            is_run = is_test_path(path) or isinstance(user.parents[string], ast.Expr)
            is_followed = string in user.listed or is_type(user, string)
            require(is_run or is_followed or is_only_text(base, string, name, symbol.path))


def _is_patched_here(base: Codebase, path: str, name: str) -> bool:
    return is_patched_global(base, name, path) and is_wanted_elsewhere(base, path, name)


def _relocate(draft: Draft, origin: str, targets: dict[str, str]) -> Codebase:
    """Moves the text. The old module imports each name back, so nothing else needs to change yet."""
    source, editor = source_of(draft.base, origin), Editor(draft.base)
    for name in targets:
        editor.remove(origin, source.definitions[name])
    after = editor.done()
    for name, home in targets.items():
        if home in after.snapshot:
            after = repointed(after, [home], Symbol(origin, name), None)
    for home in dict.fromkeys(targets.values()):
        after = create(draft, after, home)
        arriving = [name for name in source_of(draft.head, home).definitions if targets.get(name) == home]
        for name in arriving:
            there, node = source_of(after, home), source.definitions[name]
            is_annotated = any(getattr(n, "annotation", getattr(n, "returns", None)) for n in ast.walk(node))
            require(not is_annotated or there.postpones_annotations == source.postpones_annotations)
            require(name not in there.scopes.module.bound and not reaches_global(after, home, name))
            after = place(draft, after, home, name, lines_of(source, node))
    for name, home in targets.items():
        after = add_import(after, origin, f"from {written_module(after, origin, home)} import {name}")
    for name, home in targets.items():
        after = supply(draft, after, home, free_names([source.definitions[name]]), imports_only=True)
    return after


def _follow(draft: Draft, base: Codebase, old: Symbol, home: str) -> Codebase:
    """Makes the files that reach a name through its old module go to the new one."""
    base = repointed(base, base.importing([old.name]), old, home)
    for path in base.mentioning(old.name):
        attributes = (node for node in source_of(base, path).nodes(ast.Attribute) if node.attr == old.name)
        if any(getattr(meaning(base, path, node.value), "file", None) == old.path for node in attributes):
            base = restyled(draft, base, path)
    return base


def _withdraw(draft: Draft, base: Codebase, origin: str, dropped: dict[str, str]) -> Codebase:
    """Takes the imports that nothing needs out of the old module, and deletes it if the head has."""
    source, editor = source_of(base, origin), Editor(base)
    for name in dropped:
        require(not is_wanted_elsewhere(base, origin, name) or source.reads_global(name))
        binding = definition(base, Symbol(origin, name))
        if binding and not source.reads_global(name):
            editor.remove(origin, source.statement_of(binding))
    if any(map(source.lists, dropped)):
        listing = source.definitions.get("__all__")
        require(listing and not source.all_is_computed and len(source.global_bindings("__all__")) == 1)
        remaining = [string.value for string in source.listed if string.value not in dropped]
        editor.replace(origin, source.definitions["__all__"], f"__all__ = {remaining!r}")
    base = editor.done()
    is_empty = set(source_of(base, origin).definitions) <= {"__all__"}
    if origin not in draft.head.snapshot and is_empty and _is_unused(base, origin):
        return with_files(base, {origin: None})
    return base


def _is_unused(base: Codebase, path: str) -> bool:
    word = module_word(path)
    only_imports = all(is_inert(base, path, node) for node in source_of(base, path).tree.body)
    if (
        not only_imports
        or any(imports_of(base, path))
        or reaches_module(base, path)
        or other_files_with(base, word)
    ):
        return False
    return not any(strings_with(source_of(base, user), word) for user in base.mentioning(word))
