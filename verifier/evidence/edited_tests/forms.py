"""The base's tests and the head's, both on the new code, and how a test in one compares with the other."""

import ast
from collections.abc import Iterable
from enum import Enum, auto

from verifier.change.snapshot import Entry
from verifier.context import Context
from verifier.evidence.edited_tests import doctests, syntax
from verifier.evidence.edited_tests.footing import Footing
from verifier.evidence.edited_tests.form import Definition, Form
from verifier.evidence.edited_tests.ids import file_of, function_of
from verifier.evidence.edited_tests.private import without_imports_of
from verifier.evidence.edited_tests.scopes import Unit
from verifier.evidence.edited_tests.strength import Strength, essence
from verifier.names.codebase import Codebase, head_of
from verifier.names.scopes import Function
from verifier.obligations.collect import raised
from verifier.obligations.shapes import Shapes
from verifier.proofs.alignment import aligned
from verifier.roles import roles


class Likeness(Enum):
    SAME = auto()
    STRONGER = auto()  # or marked otherwise, so that only the outcomes are in doubt
    SURROUNDED = auto()  # as strong in itself, but what runs around it has changed
    REWRITTEN = auto()


class Forms:
    def __init__(self, context: Context) -> None:
        self.context = context
        sorted_files, head = roles(context), head_of(context)
        product = [f for f in sorted_files.tests if f in sorted_files.source and b"def test" not in f.old]
        self.files = [file for file in sorted_files.tests if file not in product]
        self.base = Codebase(context, aligned(context).base)
        self._shapes = Shapes(casts_are_typing=False)
        self._strength = Strength(self._shapes)
        paths = {file.path for file in product}
        base_files = self._base_files()
        self._are_identical = not base_files
        self.old = Form(head.edited(base_files), self._shapes, paths)
        self.new = Form(head, self._shapes, paths)
        self._surroundings: dict[Definition, Footing] = {}

    def _base_files(self) -> dict[str, Entry | None]:
        gone = raised(self.context).unreachable_names
        examples = [file for file in roles(self.context).documentation if b">>>" in file.old]
        paths = (path for file in (*self.files, *examples) for path in (file.old_path, file.new_path) if path)
        return {path: without_imports_of(self.base, path, gone) for path in paths}

    def likeness(self, old_name: str, new_name: str) -> Likeness:
        """Of two ids without parameters."""
        if (holder := doctests.holder_of(self.base, old_name)) is not None:
            return self._of_examples(old_name, holder, new_name)
        old, new = self.old.definition(old_name), self.new.definition(new_name)
        if not (old and new):
            is_kept = self.base.snapshot.get(file_of(old_name)) == self.new.codebase.snapshot.get(
                file_of(new_name)
            )
            return Likeness.SAME if is_kept and not (old or new) else Likeness.REWRITTEN
        if self._are_identical and old_name == new_name:
            return Likeness.SAME
        own = self._of_definitions(old, new)
        before, after = self.surroundings(self.old, old), self.surroundings(self.new, new)
        if own is Likeness.REWRITTEN or before.shapes == after.shapes:
            return own
        gone = (
            unit for unit, shape in zip(before.units, before.shapes, strict=True) if shape not in after.shapes
        )
        # A test may take its inputs from what its own file sets up.
        matters = any(
            u.scope.module is old.modules[0] or any(map(syntax.is_check, ast.walk(u.node))) for u in gone
        )
        return Likeness.REWRITTEN if matters else Likeness.SURROUNDED

    def _of_examples(self, old_name: str, holder: str, new_name: str) -> Likeness:
        old = doctests.examples_in(self.base, file_of(old_name))[holder]
        head = self.new.codebase
        now = doctests.holder_of(head, new_name)
        new = () if now is None else doctests.examples_in(head, file_of(new_name))[now]
        return (
            Likeness.SAME
            if old == new
            else Likeness.STRONGER
            if doctests.keeps(old, new)
            else Likeness.REWRITTEN
        )

    def _of_definitions(self, old: Definition, new: Definition) -> Likeness:
        if not (old.unit and new.unit):
            return Likeness.REWRITTEN if old.unit or new.unit else Likeness.SAME
        code, now = old.unit.node, new.unit.node
        if isinstance(code, Function) and isinstance(now, Function):
            before, after = essence(code, old.unit.scope.module), essence(now, new.unit.scope.module)
            if not self._strength.keeps(before, after):
                return Likeness.REWRITTEN
            if old.unit.shape == new.unit.shape and self._stands_alike(code, old, new):
                return Likeness.SAME
            return Likeness.STRONGER if self._stands_alike(before, old, new) else Likeness.REWRITTEN
        code = ast.Name(old.unit.imported.bound) if old.unit.imported else code
        is_same = old.unit.shape == new.unit.shape and self._stands_alike(code, old, new)
        return Likeness.SAME if is_same else Likeness.REWRITTEN

    def _stands_alike(self, code: ast.AST, old: Definition, new: Definition) -> bool:
        """Whether the code's names mean the same in both places."""
        before, after = (
            Footing(form, place).of_code(code, place.unit.scope).shapes if place.unit else []
            for form, place in ((self.old, old), (self.new, new))
        )
        return before == after

    def surroundings(self, form: Form, place: Definition) -> Footing:
        key = Definition(place.classes, place.modules, None)
        if key not in self._surroundings:
            self._surroundings[key] = Footing(form, key).of_surroundings()
        return self._surroundings[key]

    def units(self, form: Form, tests: Iterable[str]) -> list[Unit]:
        """The tests' own definitions, and all the test code that bears on them."""
        found: dict[Unit, None] = {}
        for place in filter(None, map(form.definition, dict.fromkeys(map(function_of, tests)))):
            if place.unit:
                found |= {place.unit: None} | Footing(form, place).of_code(
                    place.unit.node, place.unit.scope
                ).units
            found |= self.surroundings(form, place).units
        return list(found)
