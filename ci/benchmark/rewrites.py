"""The ways to alter one node of a syntax tree: harmlessly, or so that tests are likely to fail."""

import ast
import copy
import itertools
import random
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_MIRRORED = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE, ast.Eq: ast.Eq}
_PAIRS = [(ast.Add, ast.Sub), (ast.Mult, ast.FloorDiv), (ast.And, ast.Or), (ast.Eq, ast.NotEq)]
_PAIRS += [(ast.Lt, ast.GtE), (ast.Gt, ast.LtE), (ast.Is, ast.IsNot), (ast.In, ast.NotIn)]
_OPPOSITE = dict(_PAIRS) | {second: first for first, second in _PAIRS}
_SPECIAL = {"__eq__": "True", "__bool__": "False", "__len__": "0"}
_VARIABLE = re.compile(rb"""(?:environ|getenv|envvar)(?:\.get)?[\[(=]["']([A-Z_]+)""")


class Splice(NamedTuple):
    kind: str
    path: str
    start: int  # in bytes
    end: int
    text: str


class Module:
    def __init__(self, path: str, content: bytes, lines_run: set[int]) -> None:
        self.path, self.content, self.tree, self._run = path, content, ast.parse(content), lines_run
        self._starts = [0, 0, *itertools.accumulate(map(len, content.splitlines(keepends=True)))]

    def nodes_run(self, parent: Any = None, scope: Any = None) -> Iterator[tuple[Any, Any]]:
        """The nodes of statements that the suite ran, each with the function or class around it. No tests."""
        for name, value in ast.iter_fields(parent or self.tree):
            for node in value if isinstance(value, list) else [value]:
                if not isinstance(node, ast.AST) or name in ("annotation", "returns"):
                    continue
                if isinstance(node, ast.stmt) and (node.lineno not in self._run or _is_text(node)):
                    continue
                if isinstance(node, FUNCTIONS) and node.name.startswith("test"):
                    continue
                yield node, scope
                if not isinstance(node, ast.JoinedStr):  # an edit within may need other quotes
                    yield from self.nodes_run(
                        node, node if isinstance(node, (*FUNCTIONS, ast.ClassDef)) else scope
                    )

    def is_run(self, statement: ast.stmt) -> bool:
        return statement.lineno in self._run

    def text(self, node: Any) -> str:
        return self.content[slice(*self._span(node))].decode()

    def replace(self, kind: str, node: Any, text: str) -> Splice:
        return Splice(kind, self.path, *self._span(node), text)

    def replace_lines(self, kind: str, first: int, last: int, text: str = "") -> Splice:
        return Splice(kind, self.path, self._starts[first], self._starts[last + 1], text)

    def insert(self, kind: str, before: ast.stmt, statement: str) -> Splice:
        line = _first_line(before)
        return self.replace_lines(kind, line, line - 1, f"{' ' * before.col_offset}{statement}\n")

    def _span(self, node: Any) -> tuple[int, int]:
        return self._starts[node.lineno] + node.col_offset, self._starts[
            node.end_lineno
        ] + node.end_col_offset


class Surroundings:
    """What an edit needs to know of the rest of the project."""

    def __init__(self, modules: list[Module], chance: random.Random) -> None:
        self.chance = chance
        self.classes = {c.name: c for m in modules for c in m.tree.body if isinstance(c, ast.ClassDef)}
        self.variables = sorted({name.decode() for m in modules for name in _VARIABLE.findall(m.content)})


def harmless(module: Module, node: Any) -> Iterator[Splice]:
    match node:
        case ast.AugAssign(ast.Name(name), ast.Add() | ast.Sub() as op, ast.Constant() as value):
            text = f"{name} = {name} {'+' if isinstance(op, ast.Add) else '-'} {module.text(value)}"
        case ast.Compare(left, [op], [ast.Name() | ast.Constant() as right]) if type(op) in _MIRRORED:
            text = ast.unparse(ast.Compare(right, [_MIRRORED[type(op)]()], [left]))
        case ast.Compare(left, [ast.Eq()], [right]):
            text = f"(not {ast.unparse(ast.Compare(left, [ast.NotEq()], [right]))})"
        case ast.Call(ast.Name("isinstance"), [value, ast.Name() | ast.Attribute() as kind]):
            text = f"isinstance({module.text(value)}, ({module.text(kind)},))"
        case ast.List([], ast.Load()):
            text = "list()"
        case ast.Dict([]):
            text = "dict()"
        case _:
            return
    yield module.replace("harmless", node, text)


def breaking(module: Module, node: Any, scope: Any, around: Surroundings) -> Iterator[Splice]:
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        yield from _in_definition(module, node, scope)
        yield from (_in_class if isinstance(node, ast.ClassDef) else _in_function)(module, node, around)
    elif isinstance(scope, FUNCTIONS):
        yield from _in_body(module, node)
    elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value and "__all__" not in _bound([node]):
        kind = "class constant" if scope else "module constant"
        literals = [part for part in ast.walk(node.value) if _other_value(part)]
        for literal in around.chance.sample(literals, min(3, len(literals))):
            yield module.replace(kind, literal, _other_value(literal))


def _in_body(module: Module, node: Any) -> Iterator[Splice]:
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.Compare(ops=[op]) if type(op) in _OPPOSITE:
            changed = copy.copy(node)
            changed.op = _OPPOSITE[type(op)]()
            changed.ops = [changed.op]
            yield module.replace("operator", node, f"({ast.unparse(changed)})")
        case ast.Constant(value=value) if value is not None and _other_value(node):
            yield module.replace("literal", node, _other_value(node))
        case ast.If(test) | ast.IfExp(test):
            yield module.replace("negated condition", test, f"not ({module.text(test)})")
        case (
            ast.Expr(ast.Call())
            | ast.AugAssign()
            | ast.Raise()
            | ast.Assign([ast.Attribute() | ast.Subscript()])
        ):
            yield module.replace("dropped statement", node, "pass")
        case ast.Call(ast.Attribute(inner, "copy"), []) | ast.Call(
            ast.Name("list" | "dict" | "set"), [inner], []
        ):
            yield module.replace("dropped copy", node, f"({module.text(inner)})")
        case ast.Return(value) if value and module.text(value) != "None":
            yield module.replace("return value", value, "None")


def _in_definition(module: Module, node: Any, scope: Any) -> Iterator[Splice]:
    for decorator in node.decorator_list:
        if "overload" not in module.text(decorator):
            yield module.replace_lines("removed decorator", decorator.lineno, decorator.end_lineno)
    if _is_text(node.body[0]):
        old = module.text(node.body[0])
        if ">>> " in old:
            yield module.replace("docstring", node.body[0], old.replace(">>> ", ">>> 0; ", 1))
        elif node.decorator_list:  # which may read it
            yield module.replace("docstring", node.body[0], '"""Changed."""')
    if isinstance(scope, ast.ClassDef) and isinstance(node, FUNCTIONS) and _first_run(module, node):
        yield module.replace_lines("removed method", _first_line(node), node.end_lineno)


def _in_class(module: Module, node: ast.ClassDef, around: Surroundings) -> Iterator[Splice]:
    parents = filter(None, (around.classes.get(ast.unparse(base).split(".")[-1]) for base in node.bases))
    inherited = {f.name: "None" for parent in parents for f in parent.body if isinstance(f, FUNCTIONS)}
    own = _bound(node.body)
    for kind, results in (("new special method", _SPECIAL), ("new override", inherited)):
        for name, result in results.items():
            if name not in own and any(isinstance(member, FUNCTIONS) for member in node.body):
                yield module.insert(kind, node.body[-1], f"def {name}(self, *_, **__): return {result}")


def _in_function(module: Module, node: Any, around: Surroundings) -> Iterator[Splice]:
    if not (first := _first_run(module, node)):
        return
    for default in (*node.args.defaults, *node.args.kw_defaults):
        if _other_value(default):
            yield module.replace("default value", default, _other_value(default))
    # State that the function does not read itself, so that the tests which fail are other tests.
    text, classes = module.text(node), [c for c in module.tree.body if isinstance(c, ast.ClassDef)]
    writes = {
        "global write": [f"global {n}; {n} = None" for n in _bound(module.tree.body) if n not in text],
        "class write": [f"{c.name}.{n} = None" for c in classes for n in _bound(c.body) if n not in text],
        "environment write": [f"import os; os.environ[{name!r}] = '1'" for name in around.variables],
    }
    for kind, statements in writes.items():
        if statements:
            yield module.insert(kind, first, around.chance.choice(statements))


def _other_value(node: Any) -> str:
    """Empty unless the node is a literal."""
    match node:
        case ast.Constant(bool() | None as value):
            return repr(not value)
        case ast.Constant(int() | float() as value):
            return repr(value + 1)
        case ast.Constant(str() as value):
            return repr(f"x{value}")
    return ""


def _bound(body: list[ast.stmt]) -> list[str]:
    targets = (t for s in body for t in getattr(s, "targets", [getattr(s, "target", s)]))
    return [name for target in targets if (name := getattr(target, "id", getattr(target, "name", "")))]


def _first_run(module: Module, function: Any) -> ast.stmt | None:
    body = (s for s in function.body if s.lineno > function.lineno and not _is_text(s))
    return next(filter(module.is_run, body), None)


def _first_line(node: Any) -> int:
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)
