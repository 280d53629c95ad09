"""The test code that one test stands on: helpers, fixtures and constants, and what runs around it."""

import ast
from collections.abc import Collection, Hashable, Iterable, Iterator

from verifier.evidence.edited_tests.form import Definition, Form
from verifier.evidence.edited_tests.scopes import Scope, Unit
from verifier.evidence.edited_tests.syntax import words_in
from verifier.names.imports import Import


class Footing:
    """Found by name, so it may hold too much, but nothing that the code names is missing."""

    def __init__(self, form: Form, place: Definition) -> None:
        self._form = form
        self._place = place
        self.units: dict[Unit, None] = {}
        self.shapes: list[Hashable] = []  # in the order found, which does not depend on where they live
        self._asked: set[tuple[Scope, str]] = set()

    def of_code(self, node: ast.AST, home: Scope) -> Footing:
        pending = [(node, home)]
        for code, scope in pending:
            for unit in self._used_by(code, scope):
                if self._add(unit):
                    pending.append((unit.node, unit.scope))
        return self

    def of_surroundings(self) -> Footing:
        scopes = [*self._place.classes, *self._place.modules]
        for scope in scopes:
            for unit in scope.ambient:
                if self._add(unit):
                    self.of_code(unit.node, scope)
            imports = scope.source.imports if isinstance(scope.node, ast.Module) else ()
            loaded = (helper for each in imports for helper in self._form.helpers_behind(scope.path, each))
            scopes += [helper for helper in dict.fromkeys(loaded) if helper not in scopes]
        return self

    def _add(self, unit: Unit) -> bool:
        """True if there is code in it to follow."""
        if unit in self.units:
            return False
        self.units[unit] = None
        self.shapes.append(self._origin(unit.scope, unit.imported) if unit.imported else unit.shape)
        return not unit.imported

    def _origin(self, scope: Scope, imported: Import) -> Hashable:
        module = self._form.codebase.module(scope.path, imported)
        return imported.bound, (module and module.file) or imported.module, imported.member

    def _used_by(self, node: ast.AST, scope: Scope) -> Iterator[Unit]:
        variables, attributes, requests = words_in(node)
        for name in variables:
            yield from self._look_up((scope, scope.module), name, attributes)
        for name in attributes:
            yield from self._look_up(self._place.classes, name, ())
        for name in requests:
            yield from self._look_up((*self._place.classes, *self._place.modules), name, ())
        for inner in ast.walk(node):
            if lazy := isinstance(inner, ast.alias) and scope.source.import_of.get(inner):
                yield from self._through(scope, lazy, lazy.member, attributes) or ()

    def _look_up(self, scopes: Iterable[Scope], name: str, attributes: Collection[str]) -> Iterator[Unit]:
        for scope in scopes:
            is_new = (scope, name) not in self._asked
            self._asked.add((scope, name))
            for unit in scope.named.get(name, ()):
                member = unit.imported.member if unit.imported and is_new else None
                behind = unit.imported and self._through(scope, unit.imported, member, attributes)
                yield from [unit] if behind is None else behind
            for star in scope.named.get("*", ()) if is_new else ():
                behind = star.imported and self._through(scope, star.imported, name, attributes)
                yield from [star] if behind is None else behind

    def _through(
        self, scope: Scope, imported: Import, member: str | None, attributes: Collection[str]
    ) -> list[Unit] | None:
        """What an import of other test code stands for. None for any other import."""
        homes = self._form.helpers_behind(scope.path, imported)[-1:]
        if not homes:
            return None
        is_module = imported.member not in (*homes[0].named, "*")
        names = [name for name in attributes if is_module and (homes[0], name) not in self._asked]
        found = list(self._look_up(homes, member, attributes)) if member else []
        return found + [unit for name in names for unit in self._look_up(homes, name, attributes)]
