"""How two versions of a module differ: in what runs when a function is called, and in what runs at import."""

import ast
import difflib
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any, cast

from verifier.layout import is_test_path
from verifier.names.codebase import Codebase
from verifier.names.scopes import Function, children
from verifier.names.source import Source
from verifier.suite.inside.census.functions import functions_in
from verifier.suite.inside.census.words import IMPORT, call

_NOTHING = Source(b"", ast.Module([], []))


class Unbounded(Exception):
    """The effect cannot be confined to some tests. The message says why."""


@dataclass(frozen=True)
class Side:
    codebase: Codebase
    path: str
    source: Source
    functions: dict[str, list[Function]]  # those whose body differs, by dotted name
    statements: list[ast.stmt]  # at the top level, that differ outside any function's body


@dataclass(frozen=True)
class Difference:
    old: Side
    new: Side
    shifted: list[str]  # functions whose lines have other numbers

    @property
    def calls(self) -> set[str]:
        return {call(side.path, name) for side in (self.old, self.new) for name in side.functions}

    @property
    def runs_at_import(self) -> bool:
        return bool(self.old.statements or self.new.statements)

    @property
    def test_code(self) -> set[str]:
        """The calls and the import that differ, if this is among the tests."""
        imports = [IMPORT + self.new.path] * self.runs_at_import
        return {*self.calls, *imports} if is_test_path(self.new.path) else set()


def difference(old: Codebase, new: Codebase, path: str) -> Difference:
    before, after = (each.source(path) if path in each.snapshot else _NOTHING for each in (old, new))
    if not (before and after):
        raise Unbounded(f"{path} does not parse")
    was, now = functions_of(before), functions_of(after)
    rewritten = [
        name
        for name in was | now
        if _texts(before, was.get(name, [])) != _texts(after, now.get(name, []))
        and _bodies(was.get(name, [])) != _bodies(now.get(name, []))
    ]
    shapes = ([_shape(each, source) for each in source.tree.body] for source in (before, after))
    matcher = difflib.SequenceMatcher(None, *shapes, autojunk=False)
    spans = [span for tag, *span in matcher.get_opcodes() if tag != "equal"]
    gone = [each for start, end, _, _ in spans for each in before.tree.body[start:end]]
    come = [each for _, _, start, end in spans for each in after.tree.body[start:end]]
    return Difference(
        Side(old, path, before, {name: was[name] for name in rewritten if name in was}, gone),
        Side(new, path, after, {name: now[name] for name in rewritten if name in now}, come),
        [name for name in was if name in now and _lines(was[name]) != _lines(now[name])],
    )


def functions_of(source: Source) -> dict[str, list[Function]]:
    found: dict[str, list[Function]] = {}
    for name, function in functions_in(source.tree):
        found.setdefault(name, []).append(function)
    return found


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """All that is evaluated with it, so not the body of a function that it defines, nor annotations."""
    yield node
    if isinstance(node, Function):
        inner = [*node.decorator_list, *node.args.defaults, *filter(None, node.args.kw_defaults)]
    else:
        inner = children(node)
    for each in inner:
        yield from own_nodes(each)


def _texts(source: Source, functions: list[Function]) -> list[bytes]:
    return [source.text(each) for each in functions]


def _lines(functions: list[Function]) -> list[tuple[int, int | None]]:
    return [(each.lineno, each.end_lineno) for each in functions]


def _bodies(functions: list[Function]) -> Hashable:
    return _shape([each.body[ast.get_docstring(each) is not None :] for each in functions], None)


def _shape(value: Any, source: Source | None) -> Hashable:
    """Of a function, only what can be seen without calling it. `source` saves a search for `yield`."""
    if isinstance(value, list):
        return tuple(_shape(each, source) for each in cast("list[object]", value))
    if not isinstance(value, ast.AST):
        return repr(value)
    fields = dict(ast.iter_fields(value))
    if isinstance(value, Function):
        nodes = (node for top in value.body for node in own_nodes(top))
        may_yield = source is None or b"yield" in source.text(value)
        is_generator = may_yield and any(isinstance(node, ast.Yield | ast.YieldFrom) for node in nodes)
        fields["body"] = [ast.get_docstring(value, clean=False), is_generator]
    return type(value).__name__, _shape(list(fields.values()), source)
