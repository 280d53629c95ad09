"""Adds, redirects and removes imports, in the style that the file has."""

import ast
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from transforms.editing import blocks
from transforms.editing.draft import Draft
from transforms.editing.lists import Listing
from transforms.editing.usage import unused_imports
from transforms.errors import Declined
from verifier.names.imports import Circumstances, Import, imports_in
from verifier.names.scopes import Definition
from verifier.names.source import Source

Statement = ast.Import | ast.ImportFrom


@dataclass(frozen=True)
class Wanted:
    """One name of an import statement."""

    module: str  # as it is written, with its leading dots
    member: str | None = None
    alias: str | None = None
    is_lazy: bool = False

    @staticmethod
    def of(each: Import) -> Wanted:
        return Wanted("." * each.level + each.module, each.member, each.alias.asname, bool(each.prefix))

    @property
    def bound(self) -> str:
        return self.alias or self.member or self.module.partition(".")[0]

    @property
    def item(self) -> str:
        return (self.member or self.module) + (f" as {self.alias}" if self.alias else "")

    def __str__(self) -> str:
        return "lazy " * self.is_lazy + f"from {self.module} " * bool(self.member) + f"import {self.item}"


def requested(texts: Sequence[str]) -> list[Wanted]:
    """The names of import statements that the user wrote."""
    found: list[Wanted] = []
    for text in texts:
        try:
            statements = ast.parse(text.strip()).body
        except SyntaxError, ValueError:
            statements = []
        if not (statements and all(isinstance(each, Statement) for each in statements)):
            raise Declined(f"{text!r} is no import statement.")
        found += [Wanted.of(each) for one in statements for each in imports_in(one, Circumstances())]
    return found


def header(source: Source) -> list[Statement]:
    """The unconditional imports above the first definition."""
    opening = takewhile(lambda each: not isinstance(each, Definition), source.tree.body)
    return [each for each in opening if isinstance(each, Statement)]


def add_import(draft: Draft, path: str, wanted: Wanted, for_typing: bool = False) -> None:
    draft.apply()
    source = draft.source(path)
    usable = (e for e in source.imports if not e.when.in_function and (for_typing or not e.when.conditional))
    if {wanted, replace(wanted, is_lazy=False)} & {*map(Wanted.of, usable)}:
        return
    if for_typing:
        _add_for_typing(draft, path, wanted)
    elif statement := _joinable(source, wanted):
        names, listing = [alias.name for alias in statement.names], Listing.of(draft, path, statement)
        later = [n for n, name in enumerate(names) if _name_order(name) > _name_order(wanted.item)]
        if later and names == sorted(names, key=_name_order):
            draft.insert(path, listing.items[later[0]][0], wanted.item + listing.separator)
        else:
            listing.edit({}, [wanted.item])
    else:
        _add_statement(draft, path, wanted)
    draft.apply()


def redirect(draft: Draft, path: str, replacements: Mapping[ast.alias, Sequence[Wanted]]) -> list[Wanted]:
    """Puts these in the place of each alias. Returns those that `add_import` is to join to other lines."""
    source, later, emptied = draft.source(path), list[Wanted](), list[ast.stmt]()
    for statement in dict.fromkeys(source.import_of[alias].statement for alias in replacements):
        kept = {alias: [Wanted.of(source.import_of[alias])] for alias in statement.names}
        groups = [replacements.get(alias, kept[alias]) for alias in statement.names]
        wanted = list(dict.fromkeys(each for group in groups for each in group))
        if statement in header(source) and "noqa" not in blocks.line_at(source, statement.lineno):
            had = {Wanted.of(each) for each in source.imports if each.statement in header(source)}
            own = {each for group in kept.values() for each in group}
            joined = [e for e in wanted if e not in own and (e in had or _joinable(source, e, statement))]
            later, wanted = later + joined, [each for each in wanted if each not in joined]
        if wanted:
            _rewrite(draft, path, statement, groups, wanted)
        else:
            emptied.append(statement)
    guards = {source.parents[each.statement] for each in source.imports if each.when.for_typing and emptied}
    for guard in guards:
        if isinstance(guard, ast.If) and not guard.orelse and all(each in emptied for each in guard.body):
            emptied = [*(each for each in emptied if each not in guard.body), guard]
    if emptied:
        blocks.remove_statements(draft, path, emptied, comments=False)
    return later


def drop_unused(draft: Draft, path: str, names: Collection[str]) -> None:
    """Of these names, removes the imports that neither this file nor another relies on."""
    draft.apply()
    unused = unused_imports(draft.code, path, names)
    redirect(draft, path, {each.alias: [] for each in unused})
    draft.apply()
    if any(each.when.for_typing for each in unused):
        drop_unused(draft, path, ["TYPE_CHECKING"])


def _rewrite(
    draft: Draft, path: str, statement: Statement, groups: Sequence[Sequence[Wanted]], wanted: list[Wanted]
) -> None:
    source = draft.source(path)
    old = Wanted.of(source.import_of[statement.names[0]])
    staying = [each for each in wanted if _go_together(each, old)]
    staying = staying or [each for each in wanted if _go_together(each, wanted[0])]
    if (bool(staying[0].member), staying[0].is_lazy) != (bool(old.member), old.is_lazy):
        staying = wanted[:1]
        draft.replace(path, statement, str(wanted[0]))
    else:
        if old.member and staying[0].module != old.module:
            written = re.compile(rb"from\s*(.*?)\s*\bimport\b", re.S).search(
                source.content, *source.span(statement)
            )
            assert written
            draft.replace(path, written.span(1), staying[0].module)
        listing, left = Listing.of(draft, path, statement), list(staying)
        if not old.member or _is_one_a_line(source):
            left = staying = staying[: len(groups)]
        changes: dict[int, str | None] = {}
        for number, group in enumerate(groups):
            items = [each.item for each in group if each in left]
            left = [each for each in left if each not in group]
            changes[number] = listing.separator.join(items) or None
        listing.edit(changes)
    if others := [each for each in wanted if each not in staying]:
        blocks.lines_of(draft, path, statement)
        excuse = re.search(r"\s*#\s*(noqa|pylint|type:).*", blocks.line_at(source, statement.lineno))
        lines = _statements(others, _is_one_a_line(source))
        indent = blocks.indent_of(source, statement)
        blocks.insert_after(
            draft, path, statement, "".join(f"{indent}{e}{excuse[0] if excuse else ''}\n" for e in lines)
        )


def _statements(wanted: list[Wanted], one_a_line: bool) -> list[str]:
    groups: dict[object, list[Wanted]] = {}
    for each in wanted:
        groups.setdefault((each.module, each.is_lazy) if each.member and not one_a_line else each, []).append(
            each
        )
    return [", ".join([str(first), *(each.item for each in rest)]) for first, *rest in groups.values()]


def _go_together(one: Wanted, other: Wanted) -> bool:
    is_alike = one.module == other.module if one.member and other.member else one.member == other.member
    return is_alike and one.is_lazy == other.is_lazy


def _is_one_a_line(source: Source) -> bool:
    lists = [each for each in header(source) if isinstance(each, ast.ImportFrom)]
    return all(len(each.names) == 1 for each in lists) and len({(e.level, e.module) for e in lists}) < len(
        lists
    )


def _joinable(source: Source, wanted: Wanted, but: Statement | None = None) -> Statement | None:
    firsts = (
        (each, Wanted.of(source.import_of[each.names[0]])) for each in header(source) if each is not but
    )
    alike = (
        each for each, first in firsts if first.member not in (None, "*") and _go_together(first, wanted)
    )
    return next(alike, None) if wanted.member and not _is_one_a_line(source) else None


def _name_order(name: str) -> tuple[bool, bool, str]:
    return not name.isupper(), not name.lstrip("_")[:1].isupper(), name.lower()


def _order(draft: Draft, path: str, wanted: Wanted) -> tuple[int, bool, str, str]:
    """As isort has it. The first number is the section."""
    top = wanted.module.partition(".")[0]
    if top == "__future__" or top in draft.context.interpreter.stdlib_names:
        section = int(top != "__future__")
    else:
        section = 4 if not top else 3 if draft.code.locations.find(path, top) else 2
    return section, bool(wanted.member), wanted.module.lower(), wanted.item.lower()


def _add_statement(draft: Draft, path: str, wanted: Wanted) -> None:
    source, own = draft.source(path), _order(draft, path, wanted)
    orders = {e: _order(draft, path, Wanted.of(source.import_of[e.names[0]])) for e in header(source)}
    peers = [each for each, order in orders.items() if order[0] == own[0]]
    earlier = [each for each in peers or orders if orders[each] <= own]
    gap = "" if peers else "\n"
    if earlier:
        blocks.insert_after(draft, path, earlier[-1], f"{gap}{wanted}\n")
    elif following := next(iter(peers or orders), None):
        draft.insert(path, source.offset(blocks.lines_of(draft, path, following).start), f"{wanted}\n{gap}")
    elif ast.get_docstring(source.tree) is not None:
        blocks.insert_after(draft, path, source.tree.body[0], f"\n{wanted}\n")
    elif first := next(iter(source.tree.body), None):
        start = source.offset(blocks.lines_of(draft, path, first).start)
        draft.insert(path, start, f"{wanted}\n" + "\n" * (1 + isinstance(first, Definition)))
    else:
        draft.insert(path, len(source.content), "\n" * bool(source.content) + f"{wanted}\n")


def _add_for_typing(draft: Draft, path: str, wanted: Wanted) -> None:
    source = draft.source(path)
    guards = [each for each in source.tree.body if isinstance(each, ast.If)]
    if guard := next((each for each in guards if ast.unparse(each.test).endswith("TYPE_CHECKING")), None):
        blocks.insert_after(
            draft, path, guard.body[-1], f"{blocks.indent_of(source, guard.body[-1])}{wanted}\n"
        )
        return
    typing = (e.bound for e in source.imports if replace(Wanted.of(e), alias=None) == Wanted("typing"))
    if not (prefix := next((f"{name}." for name in typing), "")):
        add_import(draft, path, Wanted("typing", "TYPE_CHECKING"))
    source = draft.source(path)
    block = f"\nif {prefix}TYPE_CHECKING:\n{blocks.indent_step(source)}{wanted}\n"
    blocks.insert_after(draft, path, (header(source) or source.tree.body)[-1], block)
