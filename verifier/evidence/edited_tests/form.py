"""One form of the test suite, the base's or the head's: where each test is defined, and among what."""

import ast
import posixpath
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from verifier.evidence.edited_tests.scopes import Scope, Unit, is_named_as_test
from verifier.evidence.edited_tests.syntax import is_fixture
from verifier.layout import is_test_path
from verifier.names.codebase import Codebase
from verifier.names.imports import Import
from verifier.obligations.shapes import Shapes, last_name


@dataclass(frozen=True)
class Definition:
    """Of a test function, or of whatever else a test's id leads to."""

    classes: tuple[Scope, ...]  # innermost first, each followed by its bases
    modules: tuple[Scope, ...]  # its own, then the conftest files, packages and plugins that apply
    unit: Unit | None  # None for a file or class itself, and for a test that no statement defines


class Form:
    def __init__(self, codebase: Codebase, shapes: Shapes, product: Collection[str]) -> None:
        """`product`: files that have the name of a test's helper, and are judged as source."""
        self.codebase = codebase
        self._shapes = shapes
        self.product = product
        self._modules: dict[str, Scope | None] = {}
        self._chains: dict[str, tuple[Scope, ...]] = {}

    def module(self, path: str | None) -> Scope | None:
        if path is None or not path.endswith(".py"):
            return None
        if path not in self._modules:
            source = self.codebase.source(path)
            self._modules[path] = source and Scope(path, source, self._shapes)
        return self._modules[path]

    def helper(self, path: str | None) -> Scope | None:
        return self.module(path) if path and is_test_path(path) and path not in self.product else None

    def helpers_behind(self, importer: str, imported: Import) -> list[Scope]:
        return list(filter(None, map(self.helper, self.codebase.loaded_by(importer, imported))))

    def definition(self, name: str) -> Definition | None:
        """`name` is an id without parameters. None if its file or class is not there."""
        path, *steps = name.split("::")
        if (module := self.module(path)) is None:
            return None
        classes: list[Scope] = []
        holders, unit = [module], None
        for number, step in enumerate(steps, 1):
            unit = next((scope.named[step][-1] for scope in holders if step in scope.named), None)
            if unit and (found := self._class(unit.scope, step, set())):
                holders, unit = found, None
                classes[:0] = found
            elif number < len(steps):
                return Definition(tuple(classes), self._chain(module), unit) if unit else None
        return Definition(tuple(classes), self._chain(module), unit)

    def _class(self, scope: Scope, name: str, seen: set[tuple[Scope, str]]) -> list[Scope]:
        """With those of its bases that are test code."""
        if (scope, name) in seen or name not in scope.named:
            return []
        seen.add((scope, name))
        if imported := scope.named[name][-1].imported:
            homes = self.helpers_behind(scope.path, imported)[-1:]
            return [each for home in homes for each in self._class(home, imported.alias.name, seen)]
        inner = scope.inner(name)
        if not (inner and isinstance(inner.node, ast.ClassDef)):
            return []
        bases = (self._class(scope.module, last_name(base), seen) for base in inner.node.bases)
        return [inner, *(each for lineage in bases for each in lineage)]

    def _chain(self, module: Scope) -> tuple[Scope, ...]:
        if module.path not in self._chains:
            chain = [module]
            folder: str = module.path
            while folder:
                folder = posixpath.dirname(folder)
                files = (posixpath.join(folder, name) for name in ("conftest.py", "__init__.py"))
                chain += filter(None, map(self.helper, files))
            for scope in chain:
                chain += [plugin for plugin in self._plugins(scope) if plugin not in chain]
            self._chains[module.path] = tuple(dict.fromkeys(chain))
        return self._chains[module.path]

    def _plugins(self, scope: Scope) -> Iterator[Scope]:
        nodes = (node for unit in scope.named.get("pytest_plugins", ()) for node in ast.walk(unit.node))
        for name in (str(node.value) for node in nodes if isinstance(node, ast.Constant)):
            found = self.codebase.locations.find(scope.path, name, 0)
            if plugin := self.helper(found and found.file):
                yield plugin

    def possible_tests(self, name: str) -> Iterator[str]:
        """The file or class of this id, and all in it that pytest may collect under any settings."""
        yield name
        found = self.definition(name)
        if found is None:
            return
        holders = found.classes if "::" in name else found.modules[:1]
        homes = {member: holder for holder in holders[::-1] for member in holder.named}
        for member, scope in homes.items():
            unit = scope.named[member][-1]
            if scope.inner(member) and member not in name.split("::"):
                yield from self.possible_tests(f"{name}::{member}")
            elif unit.imported and not self.helpers_behind(scope.path, unit.imported):
                continue
            elif (is_named_as_test(member) or not scope.mentions(member)) and not is_fixture(unit.node):
                is_class = unit.imported and self._class(scope, member, set()) and "::" not in name
                yield from self.possible_tests(f"{name}::{member}") if is_class else [f"{name}::{member}"]
