"""Moves all that modules hold into another, and deletes them."""

import ast

from transforms.editing.draft import Draft
from transforms.editing.imports import redirect
from transforms.errors import Declined
from transforms.finding.modules import dotted_name, file_for, stem
from transforms.finding.targets import find_module
from transforms.moving.definitions import bound_in, relocate
from transforms.moving.modules import Renaming
from transforms.moving.supplies import Supplier
from transforms.rewrites.move_module import move_module
from transforms.specs import Merge
from verifier.names.locations import Module
from verifier.names.meanings import imported
from verifier.names.source import Source
from verifier.names.unused import is_wanted_elsewhere


def apply(draft: Draft, spec: Merge) -> None:
    origins = list(dict.fromkeys(find_module(draft, target) for target in spec.targets))
    home = file_for(draft, spec.to, origins[0])
    for origin in origins:
        if origin.endswith("__init__.py"):
            raise Declined(f"{origin} is a package, and has to stay.", "Move its definitions with `move`.")
        if home not in draft.code.snapshot:
            move_module(draft, Module(origin), stem(home), spec.keep_old)
        elif origin != home:
            _merge(draft, origin, home, spec.keep_old)


def _merge(draft: Draft, origin: str, home: str, keep_old: bool) -> None:
    source, there = draft.source(origin), draft.source(home)
    had = {ast.dump(each) for each in there.tree.body if not isinstance(each, ast.FunctionDef | ast.ClassDef)}
    statements = [
        each for each in source.tree.body if _is_content(source, each) and ast.dump(each) not in had
    ]
    if statements:
        relocate(draft, origin, statements, home, keep_old)
    if keep_old:
        return
    source = draft.source(origin)
    wanted = [
        e
        for e in source.imports
        if _is_for_effect(e.statement, source) or is_wanted_elsewhere(draft.code, origin, e.bound)
    ]
    Supplier(draft, origin, home).provide({each.bound: [] for each in wanted if each.member != "*"}).deliver(
        draft, home
    )
    _drop_imports_of(draft, origin, home)
    old, new = (dotted_name(draft.code, path) for path in (origin, home))
    renaming = Renaming(draft, Module(origin), old, new, {origin: home})
    renaming.follow()
    draft.put({origin: None})
    renaming.finish()


def _is_content(source: Source, statement: ast.stmt) -> bool:
    is_docstring = statement is source.tree.body[0] and ast.get_docstring(source.tree) is not None
    parts = [statement]
    if isinstance(statement, ast.If) and ast.unparse(statement.test).endswith("TYPE_CHECKING"):
        parts = [*statement.body, *statement.orelse]
    only_imports = all(isinstance(each, ast.Import | ast.ImportFrom) for each in parts)
    return not (is_docstring or only_imports or bound_in(source, [statement]) == ["__all__"])


def _is_for_effect(statement: ast.stmt, source: Source) -> bool:
    return isinstance(statement, ast.Import) and statement in source.tree.body


def _drop_imports_of(draft: Draft, origin: str, home: str) -> None:
    """The merged module must not import itself."""
    code, source = draft.code, draft.source(home)
    named = ((each, code.module(home, each), imported(code, home, each)) for each in source.imports)
    own = [each for each, *found in named if any(getattr(one, "file", None) == origin for one in found)]
    if needed := [each for each in own if each.member != "*" and source.reads_global(each.bound)]:
        raise Declined(
            f"{home} still needs `{needed[0].bound}` from {origin}.", "Import it from where it is defined."
        )
    redirect(draft, home, {each.alias: [] for each in own})
    draft.apply()
