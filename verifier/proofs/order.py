"""Module-level definitions that do not depend on each other, or the entries of `__all__`, change places."""

import ast

from verifier.names.effects import is_inert
from verifier.names.lookups import reaches_global
from verifier.names.scopes import Function, defined_by
from verifier.names.source import Source
from verifier.proofs.draft import Draft, require, source_of
from verifier.proofs.editor import Editor, lines_of, whole_lines
from verifier.proofs.supplies import read_at_once
from verifier.report.model import Proof


def prove(draft: Draft) -> None:
    for path, old, new in draft.files():
        shared = [name for name in new.definitions if name in old.definitions]
        if shared != [name for name in old.definitions if name in new.definitions]:
            with draft.attempt():
                _reorder(draft, path, old, new, shared)
    for path, old, new in draft.files():
        if "__all__" in old.definitions and "__all__" in new.definitions:
            with draft.attempt():
                _reorder_all(draft, path, old, new)


def _reorder(draft: Draft, path: str, old: Source, new: Source, shared: list[str]) -> None:
    wanted = [old.definitions[name] for name in shared]
    slots = [statement for statement in old.tree.body if statement in wanted]
    require(len(slots) == len(wanted))
    moves = {slot: statement for slot, statement in zip(slots, wanted, strict=True) if slot is not statement}
    require(not all(isinstance(statement, Function) for statement in moves))
    position = {moves.get(statement, statement): index for index, statement in enumerate(old.tree.body)}
    reads = {statement: read_at_once([statement]) for statement in old.tree.body}
    for index, first in enumerate(old.tree.body):
        for second in (each for each in old.tree.body[index + 1 :] if position[each] < position[first]):
            for one, other in ((first, second), (second, first)):
                require(defined_by(one) and not {*defined_by(one)} & {*reads[other], *defined_by(other)})
    crossed = old.tree.body[min(map(position.__getitem__, moves)) : max(map(position.__getitem__, moves)) + 1]
    require(all(is_inert(draft.base, path, statement) for statement in crossed))
    require(not any(reaches_global(draft.base, path, name) for each in moves for name in defined_by(each)))
    editor = Editor(draft.base)
    for slot, statement in moves.items():
        editor.splice(path, whole_lines(old, slot), lines_of(old, statement))
    line = new.definitions[defined_by(next(iter(moves.values())))[0]].lineno
    draft.accept(editor.done(), Proof("reorder", path, line, "independent definitions change places"))


def _reorder_all(draft: Draft, path: str, old: Source, new: Source) -> None:
    before, after = old.definitions["__all__"], new.definitions["__all__"]
    require(old.text(before) != new.text(after) and not old.all_is_computed and not new.all_is_computed)
    names = [
        [str(n.value) for n in ast.walk(side) if isinstance(n, ast.Constant)] for side in (before, after)
    ]
    require(names[0] != names[1] and sorted(names[0]) == sorted(names[1]))
    users = (source_of(draft.base, user) for user in draft.base.mentioning("__all__"))
    require(not any(node.attr == "__all__" for user in users for node in user.nodes(ast.Attribute)))
    editor = Editor(draft.base)
    editor.splice(path, whole_lines(old, before), lines_of(new, after))
    draft.accept(editor.done(), Proof("reorder", path, after.lineno, "`__all__` lists the same names"))
