"""A test file's module and classes, as the definitions that tests may use and those that surround them."""

import ast
import re
import unittest
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property

from verifier.evidence.edited_tests import syntax
from verifier.names.imports import Import
from verifier.names.scopes import Function
from verifier.names.source import Source
from verifier.obligations.parts import altered
from verifier.obligations.shapes import Shapes

_READ_BY_PYTEST = re.compile(
    r"pytest_\w+|pytestmark|collect_ignore(_glob)?|load_tests|__(test|init|new|getattr\w*|init_subclass)__"
    r"|(setup|teardown)(_?(module|class|method|function))?|async(setup|teardown)",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Unit:
    """One statement of a scope, or one name of an import."""

    scope: Scope
    node: ast.AST
    imported: Import | None = None

    @cached_property
    def shape(self) -> Hashable:
        return syntax.whole_shape(self.scope.shapes, self.node)


class Scope:
    def __init__(
        self, path: str, source: Source, shapes: Shapes, within: tuple[Scope, ast.ClassDef] | None = None
    ) -> None:
        """The file's module, or else a class `within` that module."""
        self.path = path
        self.source = source
        self.module, self.node = within or (self, source.tree)
        self.shapes = shapes
        self.named: dict[str, list[Unit]] = {}
        self.ambient: list[Unit] = []  # these act on every test here, without being asked for
        self._classes: dict[ast.AST, Scope] = {}
        if within:
            self.ambient.append(Unit(self, altered(self.node, name="", body=[])))
        for statement in syntax.block_of(self.node):
            self._take(statement)

    def _take(self, statement: ast.stmt) -> None:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for each in (self.source.import_of[alias] for alias in statement.names):
                self.named.setdefault(each.bound, []).append(Unit(self, each.alias, each))
            return
        unit, inner = Unit(self, statement), list(syntax.inner_statements(statement))
        names = list(dict.fromkeys(name for each in inner for name in syntax.bound_names(each)))
        for name in names:
            self.named.setdefault(name, []).append(unit)
        acts = syntax.has_effect(statement) or any(map(syntax.is_autouse, inner))
        if acts or any(self._is_called_from_outside(name, statement) for name in names):
            self.ambient.append(unit)

    def _is_called_from_outside(self, name: str, statement: ast.stmt) -> bool:
        if _READ_BY_PYTEST.fullmatch(name):
            return True
        if not (isinstance(self.node, ast.ClassDef) and self.node.bases) or is_named_as_test(name):
            return False
        is_setting = not isinstance(statement, Function) or not self.mentions(name)
        return hasattr(unittest.TestCase, name) or (is_setting and not syntax.is_fixture(statement))

    @property
    def shape(self) -> Hashable:
        return Unit(self, self.node).shape

    def mentions(self, name: str) -> bool:
        """Whether the file uses the name, beyond defining it."""
        return len(re.findall(rb"\b%b\b" % re.escape(name.encode()), self.source.content)) > 1

    def inner(self, name: str) -> Scope | None:
        """The class that the name ends up meaning here."""
        node = self.named[name][-1].node if name in self.named else None
        if not isinstance(node, ast.ClassDef):
            return None
        if node not in self._classes:
            self._classes[node] = Scope(self.path, self.source, self.shapes, (self.module, node))
        return self._classes[node]

    def functions(self) -> Iterator[tuple[str, Function]]:
        """Every `def` here and in the classes within, shadowed ones too, named as pytest would."""
        return _functions(self.node, "")


def _functions(owner: ast.AST, prefix: str) -> Iterator[tuple[str, Function]]:
    for node in (each for statement in syntax.block_of(owner) for each in syntax.inner_statements(statement)):
        if isinstance(node, Function):
            yield prefix + node.name, node
            # One that is indented too far by mistake; a decorator would put it to some other use.
            nested = _functions(node, f"{prefix}{node.name}::")
            yield from (
                (name, inner) for name, inner in nested if inner in node.body and not inner.decorator_list
            )
        elif isinstance(node, ast.ClassDef):
            yield from _functions(node, f"{prefix}{node.name}::")


def is_named_as_test(name: str) -> bool:
    return name.lower().startswith("test")
