"""A method or an attribute is renamed throughout its hierarchy, and every access follows."""

import ast
from collections import defaultdict
from functools import partial

from verifier.names.classes import Class, class_meant, enclosing_class, is_property, members, receiver
from verifier.names.codebase import Codebase
from verifier.names.handles import attribute_owner
from verifier.names.hooks import PROTOCOLS
from verifier.names.meanings import dotted_meaning
from verifier.names.mentions import strings_with
from verifier.names.privacy import is_public, is_run_by_name
from verifier.names.scopes import Function, defined_by
from verifier.names.source import Source
from verifier.proofs.accesses import accesses, closed_family, require_no_hook
from verifier.proofs.draft import Draft, require, source_of
from verifier.proofs.editor import Editor
from verifier.proofs.exposure import require_function_unseen, require_unpickled
from verifier.proofs.guesses import Traits, pair_up, traits_of_code, traits_of_uses
from verifier.proofs.strings import dotted_owner, follow_strings, with_word
from verifier.report.model import Proof

_ALIKE = 0.5


def prove(draft: Draft) -> None:
    for path, old, new in draft.files():
        for owner, before in old.classes.items():
            after = new.classes.get(owner)
            if after and old.text(before) != new.text(after):
                had, has = _members(before), _members(after)
                gone = {name: _traits(old, had[name]) for name in had if name not in has}
                added = {name: _traits(new, has[name]) for name in has if name not in had} if gone else {}
                for was, now, _ in pair_up(gone, added, _ALIKE):
                    with draft.attempt():
                        _rename(draft, path, owner, was, now, has[now][0].lineno)


def _members(cls: ast.ClassDef) -> dict[str, list[ast.stmt | ast.Attribute]]:
    found: defaultdict[str, list[ast.stmt | ast.Attribute]] = defaultdict(list)
    for statement in cls.body:
        for name in defined_by(statement):
            found[name].append(statement)
    for node in ast.walk(cls):
        match node:
            case ast.Attribute(value=ast.Name(id="self"), ctx=ast.Store()):
                found[node.attr].append(node)
            case _:
                pass
    return found


def _traits(source: Source, nodes: list[ast.stmt | ast.Attribute]) -> Traits:
    first = nodes[0]
    return traits_of_code(first) if isinstance(first, ast.stmt) else traits_of_uses(nodes, source.parents)


def _rename(draft: Draft, path: str, owner: str, old: str, new: str, line: int) -> None:
    base = draft.base
    cls = Class(path, source_of(base, path).classes[owner])
    require(not any(n in PROTOCOLS or n.endswith("_") or is_run_by_name(path, n) for n in (old, new)))
    draft.allow(is_public(base, path, f"{owner}.{old}"))
    classes = closed_family(base, cls, old, new)
    public = draft.allow(any(is_public(base, each.path, f"{each.node.name}.{old}") for each in classes))
    found = list(accesses(base, classes, old))
    require(found or members(base, cls, old))
    require(all(access.sure for access in found))
    require_no_hook(base, old, found)
    _require_free(base, classes, new)
    if old.startswith("__") or new.startswith("__"):  # mangled with the name of the class around it
        require(all(enclosing_class(source_of(base, a.path), a.node) is cls.node for a in found))
        require(len(classes) == 1 and not base.mentioning(f"_{cls.node.name.lstrip('_')}{old}"))
    editor = Editor(base)
    for access in found:
        editor.rename(access.path, access.node, old, new)
    for each in classes:
        _rename_in_body(editor, each, old, new, [(access.path, access.node) for access in found])
    if any(not isinstance(access.node.ctx, ast.Load) for access in found):
        require_unpickled(base)
    for user in base.mentioning(old):
        require(not any(old in node.kwd_attrs for node in source_of(base, user).nodes(ast.MatchClass)))
    follow_strings(draft, editor, old, partial(_read, base, classes, old, new))
    after = editor.done()
    require(
        not any(_has_access(draft.head, a.path, old) and not _has_access(after, a.path, old) for a in found)
    )
    message = f"`{owner}.{old}` is renamed to `{new}` throughout its hierarchy, and every access follows"
    draft.accept(after, Proof("rename", path, line, message, public))


def _has_access(codebase: Codebase, path: str, name: str) -> bool:
    source = codebase.source(path)
    return bool(source) and any(node.attr == name for node in source.nodes(ast.Attribute))


def _require_free(base: Codebase, classes: list[Class], new: str) -> None:
    """Nothing defines the new name on these classes, sets it or asks whether they have it."""
    require(not hasattr(Exception, new))
    for each in classes:
        source = source_of(base, each.path)
        require(not any(o.scope.node is each.node for o in source.scopes.named.get(new, ())))
    for access in accesses(base, classes, new):
        kind = receiver(base, access.path, access.node.value)
        require(kind is None and isinstance(access.node.ctx, ast.Load) and not access.sure)
    for path in base.mentioning(new):
        source = source_of(base, path)
        require(not any(attribute_owner(source, string, new) for string in strings_with(source, new)))


def _rename_in_body(editor: Editor, cls: Class, old: str, new: str, uses: list[tuple[str, ast.expr]]) -> None:
    base = editor.codebase
    scopes = source_of(base, cls.path).scopes
    occurrences = scopes.variable(scopes.opened_by[cls.node], old)
    # Until the class binds it, the name in its body means a global.
    require(not occurrences or old not in scopes.module.bound or all(each.binds for each in occurrences))
    for each in occurrences:
        if isinstance(each.node, Function):
            is_value = is_property(base, cls.path, each.node)
            require_function_unseen(
                base, cls.path, each.node, [] if is_value else uses, ("__name__", "__qualname__")
            )
        elif each.binds:
            # A dataclass names a parameter after it, and a descriptor is told what it is called.
            statement = source_of(base, cls.path).statement_of(each.node)
            require(not cls.node.decorator_list and not isinstance(each.node, ast.ClassDef))
            require(
                not base.mentioning("__set_name__")
                or not isinstance(getattr(statement, "value", 0), ast.Call)
            )
        editor.rename_variable(cls.path, each.node, old, new)


def _read(
    base: Codebase, classes: list[Class], old: str, new: str, path: str, source: Source, string: ast.Constant
) -> str | None:
    kind: object = None
    if subject := attribute_owner(source, string, old):
        kind = receiver(base, path, subject)
    elif owner := dotted_owner(string, old):
        kind = class_meant(base, dotted_meaning(base, path, owner))
    elif defined_by(source.statement_of(string)) == ["__slots__"] and (
        node := enclosing_class(source, string)
    ):
        kind = Class(path, node)
    if kind is None:
        return None
    return with_word(string, old, new) if kind in classes else str(string.value)
