"""A module-level function, class or constant is renamed, and every reference follows."""

import ast
from collections.abc import Iterator
from functools import partial

from verifier.names.classes import Class, receiver
from verifier.names.codebase import Codebase
from verifier.names.exports import exports
from verifier.names.handles import attribute_owner
from verifier.names.hooks import may_be_global_hook
from verifier.names.locations import Module
from verifier.names.lookups import reaches_global
from verifier.names.meanings import (
    Symbol,
    dotted_meaning,
    foreign_name,
    global_meaning,
    meaning,
    member,
    uses,
    variable,
)
from verifier.names.mentions import is_type, strings_with
from verifier.names.privacy import is_public, is_run_by_name
from verifier.names.scopes import Function, bound_by
from verifier.names.source import Source
from verifier.proofs.checks import require_same_bindings
from verifier.proofs.draft import Draft, require, source_of
from verifier.proofs.editor import Editor, alias_text
from verifier.proofs.exposure import require_class_unseen, require_function_unseen
from verifier.proofs.guesses import pair_up, traits_of_code
from verifier.proofs.strings import dotted_owner, follow_strings, is_kept, is_only_text, with_word
from verifier.report.model import Proof

_LABELS = ("__name__", "__qualname__")
_ALIKE, _NEARLY_THE_SAME = 0.5, 0.9


def prove(draft: Draft) -> None:
    gone, added = only_in(draft, draft.base, draft.head), only_in(draft, draft.head, draft.base)
    moved = {symbol.name for symbol in gone} & {symbol.name for symbol in added}
    if gone and added:
        before, after = (
            {symbol: traits_of_code(node) for symbol, node in side.items() if symbol.name not in moved}
            for side in (gone, added)
        )
        for old, new, score in pair_up(before, after, _ALIKE):
            with draft.attempt():
                require(isinstance(gone[old], ast.ClassDef) == isinstance(added[new], ast.ClassDef))
                is_used_here = old.path == new.path and any(uses(draft.base, old))
                require(score >= _NEARLY_THE_SAME or is_used_here)
                _rename(draft, old, new, added[new].lineno)


def only_in(draft: Draft, side: Codebase, other: Codebase) -> dict[Symbol, ast.stmt]:
    """The module-level definitions that one side has and the other has not."""
    found: dict[Symbol, ast.stmt] = {}
    for path in draft.paths():
        here, there = side.source(path), other.source(path)
        if here and (there or path not in other.snapshot):
            kept = there.definitions if there else {}
            found |= {Symbol(path, name): node for name, node in here.definitions.items() if name not in kept}
    return found


def _rename(draft: Draft, old: Symbol, new: Symbol, line: int) -> None:
    base, renamed = draft.base, Symbol(old.path, new.name)
    require(not any(is_run_by_name(old.path, name) or name.startswith("__") for name in (old.name, new.name)))
    public = draft.allow(is_public(base, old.path, old.name))
    require(global_meaning(base, old.path, old.name) == old and not _is_left_behind(draft, old))
    require(global_meaning(base, old.path, new.name) != renamed)
    if (offered := exports(base, Module(old.path))).open:
        # Its `__getattr__` must not have been answering to the new name.
        require(offered.only_answers and not base.mentioning(new.name))
        public |= draft.allow(is_public(base, old.path, new.name))
    require(not reaches_global(base, old.path, old.name) and not reaches_global(base, old.path, new.name))
    require(not may_be_global_hook(base, old))
    require(not old.path.endswith("__init__.py") or not base.locations.find(old.path, new.name, level=1))
    _require_unseen(base, old, new.name)
    editor = Editor(base)
    for path in base.mentioning(old.name):
        _rename_in(editor, path, old, new.name)
    _relabel(draft, editor, old, new.name)
    follow_strings(draft, editor, old.name, partial(_read, base, draft.head, old, new.name))
    after = editor.done()
    starring = (path for path in base.mentioning(new.name) if source_of(base, path).stars)
    require_same_bindings(
        base, after, lambda m: renamed if m == old else m, [*starring, *base.mentioning(old.name)]
    )
    message = f"`{old.name}` is renamed to `{new.name}`, and every reference follows"
    draft.accept(after, Proof("rename", new.path, line, message, public))


def _relabel(draft: Draft, editor: Editor, old: Symbol, new: str) -> None:
    """A type variable repeats its name, for type checkers alone."""
    match source_of(draft.base, old.path).definitions[old.name]:
        case ast.Assign(value=ast.Call(func=maker, args=[ast.Constant(value=old.name) as label, *_])):
            if foreign_name(draft.base, old.path, maker) in ("typing.TypeVar", "typing.ParamSpec"):
                editor.replace(old.path, label, f'"{new}"')
        case _:
            pass


def _is_left_behind(draft: Draft, old: Symbol) -> bool:
    """Whether the head still spells the old name where the base meant this by it."""
    for path in {old.path, *(path for path, _ in uses(draft.base, old))}:
        source = draft.head.source(path)
        if source and source.reads_global(old.name) and not global_meaning(draft.head, path, old.name):
            return True
    return False


def _require_unseen(base: Codebase, old: Symbol, new: str) -> None:
    for node in source_of(base, old.path).global_bindings(old.name):
        require(not isinstance(node, ast.alias))
        if isinstance(node, Function):
            require_function_unseen(base, old.path, node, uses(base, old), _LABELS)
        elif isinstance(node, ast.ClassDef):
            require_class_unseen(base, Class(old.path, node), _LABELS, new)
            mangled = f"_{old.name.lstrip('_')}__".encode()
            require(not any(mangled in base.content(path) for path in base.snapshot.python_files))


def _rename_in(editor: Editor, path: str, old: Symbol, new: str) -> None:
    base = editor.codebase
    source = source_of(base, path)
    following = {
        each.node
        for each in source.scopes.named.get(old.name, ())
        if variable(base, path, each.home, old.name) == old
    }
    for node in following:
        if not isinstance(node, ast.alias):
            editor.rename(path, node, old.name, new)
    for node in source.nodes(ast.Attribute):
        if node.attr == old.name and meaning(base, path, node) == old:
            editor.rename(path, node, old.name, new)
    for alias, fetches in _aliases(base, path, source, old):
        if fetches or alias in following:
            name, bound = new if fetches else alias.name, new if alias in following else bound_by(alias)
            editor.replace(
                path, alias, f"{name} as {bound}" if alias.asname == alias.name else alias_text(name, bound)
            )


def _aliases(base: Codebase, path: str, source: Source, old: Symbol) -> Iterator[tuple[ast.alias, bool]]:
    """Each import, and whether it fetches the symbol by its old name."""
    for each in source.imports:
        yield each.alias, each.member == old.name and member(base, base.module(path, each), old.name) == old


def _read(
    base: Codebase, head: Codebase, old: Symbol, new: str, path: str, source: Source, string: ast.Constant
) -> str | None:
    outer = source.parents[string]
    if isinstance(outer, ast.Expr):  # a doctest, which fails if it is run and this is wrong
        renamed, after = with_word(string, old.name, new), head.source(path)
        is_adopted = after and any(each.value == renamed for each in strings_with(after, new))
        return renamed if is_adopted else str(string.value)
    if string in source.listed or is_type(source, string):
        found = global_meaning(base, path, old.name) or Module(None)
    elif owner := dotted_owner(string, old.name):
        found = member(base, dotted_meaning(base, path, owner), old.name)
    elif subject := attribute_owner(source, string, old.name):
        kind = receiver(base, path, subject)
        found = member(base, kind, old.name) if isinstance(kind, Module) else kind
    else:
        # Used as a key it names no variable, or the search for computed lookups would have said so.
        is_key = isinstance(outer, ast.Subscript) or (isinstance(outer, ast.Dict) and string in outer.keys)
        is_text = is_kept(head, path, string) and is_only_text(base, string, old.name, old.path)
        return str(string.value) if is_text or (is_key and string.value == old.name) else None
    return found and (with_word(string, old.name, new) if found == old else str(string.value))
