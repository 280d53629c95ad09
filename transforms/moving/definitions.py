"""Moves module-level statements to another module, with what they need and for all who use them."""

import ast
from collections.abc import Collection, Sequence
from itertools import pairwise

from transforms.editing import blocks
from transforms.editing.draft import Draft, place
from transforms.editing.exports import edit_all
from transforms.editing.imports import Wanted, add_import, drop_unused, redirect
from transforms.editing.usage import type_strings
from transforms.errors import Declined
from transforms.finding.modules import dotted_name, make_packages, package_of, written
from transforms.finding.texts import require_readable
from transforms.moving.exemptions import note_lost_exemptions
from transforms.moving.supplies import Supplier, globals_used, is_only_for_typing, rebased
from transforms.moving.users import Repointer, follow_in_texts
from verifier.names.codebase import Codebase
from verifier.names.imports import is_main_check
from verifier.names.meanings import Symbol, global_meaning
from verifier.names.privacy import is_reexport
from verifier.names.scopes import Definition
from verifier.names.source import Source
from verifier.names.unused import is_wanted_elsewhere
from verifier.proofs.draft import Doubt
from verifier.proofs.patches import is_fixed


def defining(source: Source, names: Collection[str]) -> list[ast.stmt]:
    """The module-level statements that bind these names, each with the string that documents it."""
    found = {blocks.top_statement(source, node) for name in names for node in source.global_bindings(name)}
    body = source.tree.body
    notes = (b for a, b in pairwise(body) if a in found and not isinstance(a, Definition))
    found |= {each for each in notes if isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant)}
    return [each for each in body if each in found]


def bound_in(source: Source, statements: Collection[ast.stmt]) -> list[str]:
    """Module-level names."""
    return [
        name
        for name in source.scopes.named
        if any(blocks.top_statement(source, node) in statements for node in source.global_bindings(name))
    ]


def create(draft: Draft, home: str, origin: str) -> None:
    draft.apply()
    if home == origin:
        raise Declined(f"That is in {home} already.")
    if home not in draft.code.snapshot:
        make_packages(draft, home, origin)
        draft.put({home: b""})


def relocate(draft: Draft, origin: str, statements: Sequence[ast.stmt], home: str, keep_old: bool) -> None:
    source, names = draft.source(origin), bound_in(draft.source(origin), statements)
    _require_movable(draft, origin, statements, home, names)
    used = globals_used(source, statements)
    supplies = Supplier(draft, origin, home, names).provide(used)
    listed = [name for name in names if source.lists(name)]
    is_new = not draft.source(home).tree.body
    repointer = Repointer(draft, origin, home, names)
    repointer.collect(only_home=keep_old)
    texts = [*supplies.copies, *_cut(draft, origin, statements, home)]
    draft.apply()
    if source.postpones_annotations:
        add_import(draft, home, Wanted("__future__", "annotations"))
    supplies.deliver(draft, home)
    blocks.insert_definitions(draft, home, texts, _first_to_need(draft.source(home), names))
    if not keep_old:
        edit_all(draft, origin, drop=names)
    _list(draft, home, listed, _all_like(source, listed) if is_new and listed else "")
    kept = [name for name in names if _import_back(draft, origin, home, name, keep_old)]
    repointer.finish()
    if not keep_old:
        abandoned = _abandoned(draft, origin, used)
        follow_in_texts(draft, origin, home, [*names, *abandoned], kept)
        _bypass(draft, origin, abandoned)
    drop_unused(draft, origin, used)
    note_lost_exemptions(draft, origin, home)
    _require_in_order(draft, home, names)


def _abandoned(draft: Draft, origin: str, used: Collection[str]) -> list[str]:
    """Imports that only the moved code needed. A patch of one has to follow that code."""
    draft.apply()
    source = draft.source(origin)
    idle = (each for each in source.imports if each.bound in used and not source.reads_global(each.bound))
    return [each.bound for each in idle if not is_reexport(origin, source, each)]


def _bypass(draft: Draft, origin: str, names: Collection[str]) -> None:
    """Sends those who take an idle import from `origin` to where it comes from, so that it can go."""
    for name in names:
        code = draft.code
        meant = global_meaning(code, origin, name)
        if not isinstance(meant, Symbol) or meant.name != name or meant.path == origin:
            continue
        if is_wanted_elsewhere(code, origin, name) and _is_never_rebound(code, meant):
            repointer = Repointer(draft, origin, meant.path, [name])
            repointer.collect()
            repointer.finish()
            draft.apply()


def _is_never_rebound(code: Codebase, symbol: Symbol) -> bool:
    try:
        return is_fixed(code, symbol)
    except Doubt:  # a file that has the name does not parse
        return False


def _require_movable(
    draft: Draft, origin: str, statements: Sequence[ast.stmt], home: str, names: list[str]
) -> None:
    source, there = draft.source(origin), draft.source(home)
    for name in names:
        require_readable(draft, name, origin)
        meant = global_meaning(draft.code, home, name)
        is_taken = there.global_bindings(name) or there.reads_global(name)
        if is_taken and meant != global_meaning(draft.code, origin, name):
            raise Declined(f"`{name}` already means something else in {home}.", "Rename one of them first.")
        if stays := [
            e for e in source.global_bindings(name) if blocks.top_statement(source, e) not in statements
        ]:
            raise Declined(
                f"`{name}` is also bound at {place(origin, stays[0])}, which does not move.", "Move that too."
            )


def _cut(draft: Draft, origin: str, statements: Sequence[ast.stmt], home: str) -> list[str]:
    """Neighbours keep what lies between them."""
    source = draft.source(origin)
    if package_of(draft.code, origin) != package_of(draft.code, home):
        inner = (e for e in source.imports if e.level and blocks.top_statement(source, e.alias) in statements)
        redirect(draft, origin, {each.alias: [rebased(draft, origin, each, home)] for each in inner})
    runs: list[range] = []
    for before, statement in zip([None, *source.tree.body], source.tree.body, strict=False):
        if statement in statements:
            lines = blocks.lines_of(draft, origin, statement)
            runs.append(range(runs.pop().start if before in statements else lines.start, lines.stop))
    texts = [draft.take(origin, blocks.span_of(source, lines)) for lines in runs]
    blocks.remove_statements(draft, origin, statements, also=[line for lines in runs for line in lines])
    return texts


def _first_to_need(source: Source, names: Collection[str]) -> ast.stmt | None:
    """The first statement that reads one of the names as the module loads, or that runs it as a script."""
    reads = (each.node for name in names for each in source.scopes.variable(source.scopes.module, name))
    eager = {blocks.top_statement(source, node) for node in reads if _runs_at_import(source, node)}
    scripts = {each for each in source.tree.body if isinstance(each, ast.If) and is_main_check(each.test)}
    return next((each for each in source.tree.body if each in eager | scripts), None)


def _runs_at_import(source: Source, node: ast.AST) -> bool:
    is_lazy = any(scope.is_local and not scope.generic for scope in source.scopes.around[node].outwards())
    return not (is_lazy or is_only_for_typing(source, node))


def _require_in_order(draft: Draft, home: str, names: Collection[str]) -> None:
    source = draft.source(home)
    for name, nodes in globals_used(source, defining(source, names)).items():
        first = min((getattr(each, "lineno", 0) for each in source.global_bindings(name)), default=0)
        if any(_runs_at_import(source, node) and getattr(node, "lineno", 0) < first for node in nodes):
            raise Declined(f"In {home}, the moved code and `{name}` would each have to come first.")


def _all_like(source: Source, names: list[str]) -> str:
    """An `__all__` of these names, with the brackets and quotes that `source` uses."""
    quote = source.text(source.listed[0])[-1:].decode()
    items = ", ".join(f"{quote}{name}{quote}" for name in names)
    is_tuple = isinstance(source.parents[source.listed[0]], ast.Tuple)
    return f"__all__ = ({items}{',' * (len(names) == 1)})" if is_tuple else f"__all__ = [{items}]"


def _list(draft: Draft, home: str, names: list[str], statement: str) -> None:
    draft.apply()
    if statement:
        blocks.insert_definitions(draft, home, [statement], defining(draft.source(home), names)[0])
    edit_all(draft, home, add=names)


def _import_back(draft: Draft, origin: str, home: str, name: str, keep_old: bool) -> bool:
    source = draft.source(origin)
    reads = [each.node for each in source.scopes.variable(source.scopes.module, name)] + type_strings(
        source, name
    )
    if not (reads or keep_old):
        return False
    module = written(draft.code, origin, dotted_name(draft.code, home))
    alias = name if not (reads or source.lists(name)) else None  # the way to say that it is not unused
    for_typing = not keep_old and all(is_only_for_typing(source, node) for node in reads)
    add_import(draft, origin, Wanted(module, name, alias), for_typing)
    return True


def move_symbols(draft: Draft, symbols: Sequence[Symbol], home: str, keep_old: bool) -> None:
    for origin in dict.fromkeys(symbol.path for symbol in symbols):
        create(draft, home, origin)
        names = [symbol.name for symbol in symbols if symbol.path == origin]
        statements = defining(draft.source(origin), names)
        for statement in statements:
            if isinstance(statement, Definition) and statement.name not in names:
                raise Declined(
                    f"`{statement.name}` at {place(origin, statement)} rebinds what is to move.",
                    "Move it too.",
                )
        relocate(draft, origin, statements, home, keep_old)
