"""Makes a module's functions the static methods of a new class."""

import ast
from functools import partial

from transforms.editing import blocks
from transforms.editing.draft import Draft, place
from transforms.editing.exports import edit_all
from transforms.editing.imports import Wanted, add_import
from transforms.errors import Declined
from transforms.finding.documents import (
    file_of,
    follow_dotted,
    follow_examples,
    import_instead,
    means,
    named_attributes,
)
from transforms.finding.modules import dotted_name, written
from transforms.finding.targets import definitions_named, find_symbol
from transforms.finding.texts import Passage, note_mentions, require_readable
from transforms.moving.definitions import defining
from transforms.moving.reaching import Reach
from transforms.specs import Group
from verifier.names.codebase import Codebase
from verifier.names.locations import Module
from verifier.names.meanings import Symbol, imported, member, uses
from verifier.names.scopes import Function


def apply(draft: Draft, spec: Group) -> None:
    symbols = list(dict.fromkeys(find_symbol(draft, target) for target in spec.targets))
    path, names = symbols[0].path, [symbol.name for symbol in symbols]
    source = draft.source(path)
    functions = defining(source, names)
    if any(each.path != path for each in symbols) or not all(
        isinstance(each, Function) for each in functions
    ):
        raise Declined(
            "Only plain functions of one module can be grouped.", "Bring them together with `move` first."
        )
    before = draft.code
    reach, exporters = Reach(draft, path, spec.name), list[str]()
    for symbol in symbols:
        require_readable(draft, symbol.name, path)
        exporters += _follow(draft, symbol, spec.name, reach, functions)
    step = blocks.indent_step(source)
    methods = [_as_method(draft, path, each, step) for each in functions]
    first = blocks.lines_of(draft, path, functions[0])
    draft.replace(path, blocks.span_of(source, first), f"class {spec.name}:\n" + "\n".join(methods))
    blocks.remove_statements(draft, path, functions[1:])
    reach.finish()
    for each in dict.fromkeys([path, *exporters]):
        is_listed = any(map(draft.source(each).lists, names))
        edit_all(draft, each, drop=names, add=[spec.name] * is_listed)
        if each != path:
            module = written(draft.code, each, dotted_name(draft.code, path))
            add_import(draft, each, Wanted(module, spec.name, None if is_listed else spec.name))
    _follow_examples(draft, before, symbols, spec.name)
    for name in names:
        note_mentions(draft, name, rf"(?<!\w)(?<!{spec.name}\.){name}(?!\w)")


def _follow(draft: Draft, symbol: Symbol, name: str, reach: Reach, functions: list[ast.stmt]) -> list[str]:
    """Returns the files that export it."""
    code, exporters = draft.code, list[str]()
    for path, node in uses(code, symbol):
        source = draft.source(path)
        is_eager = not source.scopes.around[node].parent and blocks.top_statement(source, node) in functions
        if is_eager or not isinstance(node.ctx, ast.Load):
            raise Declined(
                f"`{symbol.name}` is rebound, or needed before the class exists, at {place(path, node)}."
            )
        draft.replace(path, node, f"{reach.like(path, node)}.{symbol.name}")
    for path, _, owner in named_attributes(draft, symbol.name):
        if file_of(code, path, owner) == symbol.path:
            draft.replace(path, owner, f"{draft.text(path, owner)}.{name}")
    for path in code.importing([symbol.name]):
        for each in source.imports if (source := code.source(path)) else ():
            if each.member and imported(code, path, each) == symbol:
                reach.instead_of(path, each.alias)
                exporters += [path] * (
                    draft.source(path).lists(each.bound) or each.alias.asname == each.member
                )

    def dotted(passage: Passage, owner: str, separator: str) -> str | None:
        is_ours = member(code, means(code, passage, owner), symbol.name) == symbol
        return f"{dotted_name(code, symbol.path)}{separator}{name}.{symbol.name}" if is_ours else None

    follow_dotted(draft, symbol.name, dotted)
    return exporters


def _follow_examples(draft: Draft, before: Codebase, symbols: list[Symbol], name: str) -> None:
    def offers(symbol: Symbol, passage: Passage, module: str | None) -> bool:
        return (
            member(before, means(before, passage, module) if module else Module(passage.path), symbol.name)
            == symbol
        )

    for symbol in symbols:
        draft.apply()
        is_unique = list(definitions_named(before, symbol.name)) == [symbol]
        follow_examples(draft, symbol.name, f"{name}.{symbol.name}", partial(offers, symbol), is_unique)
    names = [symbol.name for symbol in symbols]
    import_instead(draft, names, name, lambda at, module: any(offers(each, at, module) for each in symbols))


def _as_method(draft: Draft, path: str, function: ast.stmt, step: str) -> str:
    source = draft.source(path)
    own, whole = (blocks.lines_of(draft, path, function, comments) for comments in (False, True))
    draft.insert(path, source.offset(own.start), "@staticmethod\n")
    return blocks.reindented(draft.take(path, blocks.span_of(source, whole)), "", step).rstrip("\n") + "\n"
