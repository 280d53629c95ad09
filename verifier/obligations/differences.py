"""Where exactly two versions of a statement differ."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import Enum, auto
from typing import cast

from verifier.obligations.parts import Part, altered, header_fields, is_clause
from verifier.obligations.shapes import Shapes
from verifier.suite.plan import Edit


class Kind(Enum):
    DETAIL = auto()  # a literal, a pattern, an operator, or the order of the same parts
    NAME = auto()
    DROPPED = auto()  # a part, or a call around a value, is gone
    INSERTED = auto()  # a new part beside or around what was there
    REWRITTEN = auto()


@dataclass(frozen=True)
class Difference:
    kind: Kind
    old: Part
    new: Part
    undone: ast.AST  # what `new` would be without this difference
    inserted: Part | None = None  # the new part itself, where `new` only holds it

    @property
    def undo(self) -> Edit:
        return self.new.replaced_by(self.undone)


def differences(old: Part, new: Part, shapes: Shapes) -> Iterator[Difference]:
    if shapes.of(old.node) == shapes.of(new.node):
        return
    old, new = (part.child("args", 1) if shapes.is_cast(part.node) else part for part in (old, new))
    if isinstance(old.node, ast.expr) and isinstance(new.node, ast.expr):
        if _holds(old, new, shapes):
            yield Difference(Kind.DROPPED, old, new, old.node)
            return
        if _holds(new, old, shapes):
            yield Difference(Kind.INSERTED, old, new, old.node, new)
            return
    if {type(old.node), type(new.node)} == {ast.AnnAssign, ast.Assign}:
        yield from (
            _in_field(old, new, "value", shapes) if new.field("value") else [_whole(Kind.DROPPED, old, new)]
        )
    elif type(old.node) is type(new.node):
        yield from _within(old, new, shapes)
    else:
        is_pattern = isinstance(new.node, ast.pattern)
        is_literal = all(isinstance(_unsigned(part.node), ast.Constant) for part in (old, new))
        yield _whole(Kind.DETAIL if is_pattern or is_literal else Kind.REWRITTEN, old, new)


def _unsigned(node: ast.AST) -> ast.AST:
    return node.operand if isinstance(node, ast.UnaryOp) else node


def _holds(outer: Part, inner: Part, shapes: Shapes) -> bool:
    """Whether `outer` is `inner` with something around it. A name is too slight to say so, if deep down."""
    wanted = shapes.of(inner.node)
    slight = isinstance(inner.node, ast.Name | ast.Constant)
    deepest = len(list(outer.outwards())) + (1 if isinstance(outer.node, ast.Compare) else 2)
    found = (part for part in outer.walk() if shapes.of(part.node) == wanted)
    return any(not slight or len(list(part.outwards())) <= deepest for part in found)


def _whole(kind: Kind, old: Part, new: Part) -> Difference:
    if not is_clause(new.node) or type(old.node) is not type(new.node):
        return Difference(kind, old, new, old.node)
    header = {name: getattr(old.node, name) for name in header_fields(old.node)}
    return Difference(kind, old, new, altered(new.node, **header))


def _within(old: Part, new: Part, shapes: Shapes) -> Iterator[Difference]:
    names = header_fields(new.node)
    unlike = [
        n for n in names if shapes.of_field(getattr(old.node, n)) != shapes.of_field(getattr(new.node, n))
    ]
    own = [name for name in unlike if _is_own(getattr(old.node, name)) or _is_own(getattr(new.node, name))]
    before, after = ([shapes.of(child.node) for child in part.children()] for part in (old, new))
    if own == unlike:
        yield _whole(Kind.NAME if {"id", "attr", "arg", "name"} & set(own) else Kind.DETAIL, old, new)
    elif sorted(before) == sorted(after) and before != after:
        yield _whole(Kind.DETAIL, old, new)
    elif isinstance(new.node, ast.expr) and (own or (len(after) > 1 and not set(before) & set(after))):
        yield _whole(Kind.REWRITTEN, old, new)
    elif isinstance(new.node, ast.Dict | ast.Compare) and len(before) != len(after):
        yield from _in_paired_lists(old, new, shapes)
    else:
        for name in own:
            yield Difference(Kind.DETAIL, old, new, altered(new.node, **{name: getattr(old.node, name)}))
        for name in (name for name in unlike if name not in own):
            yield from _in_field(old, new, name, shapes)


def _is_own(value: object) -> bool:
    """A field that is the node's own content (a name, a value, an operator), not a part of it."""
    items = cast("list[object]", value) if isinstance(value, list) else [value]
    operator = ast.operator | ast.cmpop | ast.boolop | ast.unaryop
    return any(isinstance(item, operator) or not isinstance(item, ast.AST | None) for item in items)


def _in_field(old: Part, new: Part, name: str, shapes: Shapes) -> Iterator[Difference]:
    before, after = old.field(name), new.field(name)
    if not isinstance(getattr(new.node, name), list) or len(before) != len(getattr(old.node, name)):
        undone = altered(new.node, **{name: getattr(old.node, name)})
        if len(before) == len(after):
            for pair in zip(before, after, strict=True):
                yield from differences(*pair, shapes)
        else:
            yield Difference(
                Kind.INSERTED if after else Kind.DROPPED, old, new, undone, next(iter(after), None)
            )
        return
    nodes = [part.node for part in after]
    for gone, come in _unequal([shapes.of(p.node) for p in before], [shapes.of(p.node) for p in after]):
        if len(gone) == len(come):
            for old_index, new_index in zip(gone, come, strict=True):
                yield from differences(before[old_index], after[new_index], shapes)
        elif gone and come:
            yield _whole(Kind.REWRITTEN, old, new)
            return
        for index in gone if not come else ():
            restored = [*nodes[: come.start], before[index].node, *nodes[come.start :]]
            yield Difference(Kind.DROPPED, old, new, altered(new.node, **{name: restored}))
        for index in come if not gone else ():
            without = _with_items(new.node, name, nodes[:index] + nodes[index + 1 :])
            yield Difference(Kind.INSERTED, old, new, without, after[index])


def _with_items(node: ast.AST, name: str, items: list[ast.AST]) -> ast.AST:
    is_chain = isinstance(node, ast.BoolOp | ast.MatchOr)
    return items[0] if is_chain and len(items) == 1 else altered(node, **{name: items})


def _in_paired_lists(old: Part, new: Part, shapes: Shapes) -> Iterator[Difference]:
    """A dict's keys go with its values."""
    if not isinstance(new.node, ast.Dict):
        yield _whole(Kind.REWRITTEN, old, new)
        return
    before, after = (list(zip(part.node.keys, part.node.values, strict=True)) for part in (old, new))

    def holding(entries: list[tuple[ast.AST, ast.AST]]) -> ast.AST:
        return altered(new.node, keys=[key for key, _ in entries], values=[value for _, value in entries])

    for gone, come in _unequal(
        *([shapes.number(shapes.of_field(list(e))) for e in s] for s in (before, after))
    ):
        for index in gone:
            yield Difference(Kind.DROPPED, old, new, holding([*after, before[index]]))
        for index in come:
            without = holding(after[:index] + after[index + 1 :])
            yield Difference(Kind.INSERTED, old, new, without, new.child("values", index))


def _unequal(before: list[int], after: list[int]) -> list[tuple[range, range]]:
    codes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return [(range(a, b), range(c, d)) for tag, a, b, c, d in codes if tag != "equal"]
