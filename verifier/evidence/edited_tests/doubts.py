"""Which of the base's tests the change may have lost or altered. Only those cost a run."""

import ast
import posixpath
from collections.abc import Iterator
from functools import cached_property

from verifier.change.comparison import FileChange
from verifier.evidence.edited_tests import doctests, syntax
from verifier.evidence.edited_tests.forms import Forms, Likeness
from verifier.evidence.edited_tests.ids import EXCUSED, by_function, file_of, function_of, having
from verifier.evidence.edited_tests.scopes import Scope, Unit
from verifier.gates.tests import judged_suite
from verifier.layout import is_test_module, is_test_path
from verifier.names.codebase import module_word
from verifier.names.graph import imports_of
from verifier.obligations.collect import raised
from verifier.obligations.parts import Part, is_function
from verifier.obligations.shapes import last_name
from verifier.proofs.alignment import aligned
from verifier.recording import change_marks
from verifier.roles import roles
from verifier.suite.plan import Watch

_FOR_A_FOLDER = ("conftest.py", "__init__.py")


class Doubts:
    def __init__(self, forms: Forms) -> None:
        self._forms = forms
        self._context = forms.context
        self._run = judged_suite(forms.context).run
        self._head = by_function(self._run)
        self._test_files = [path for path in forms.old.codebase.snapshot.python_files if is_test_path(path)]
        self._reaches = list(filter(None, map(self._run.reach.get, change_marks(forms.context))))

    @cached_property
    def leaking_files(self) -> list[str]:
        """Importing these now does something else, and all files are imported before any test runs."""
        old, new = self._forms.old, self._forms.new
        return [
            file.path
            for file in self._forms.files
            if not _patches(new.module(file.new_path)) <= _patches(old.module(file.old_path))
            and self._is_loaded(file.path)
        ]

    def _is_loaded(self, path: str) -> bool:
        is_collected = (
            path.endswith(_FOR_A_FOLDER) or is_test_module(path) or path in map(file_of, self._head)
        )
        return is_collected or any(imports_of(self._forms.new.codebase, path))

    def edited_files(self) -> list[str]:
        """The base's files in which some test is no longer plainly the same, or stronger and passing."""
        reached = {path for file in self._forms.files if file.is_python for path in self._reached_by(file)}
        examples = [file.old_path for file in aligned(self._context).files if self._loses_examples(file)]
        return [*filter(self._is_in_doubt, sorted(reached)), *filter(None, examples)]

    def _reached_by(self, file: FileChange) -> Iterator[str]:
        old, new = self._forms.old.module(file.old_path), self._forms.new.module(file.new_path)
        pending = list(filter(None, (file.old_path, file.new_path)))
        if new and file.old_path in (None, file.path) and (added := _only_adds(old, new)) is not None:
            codebase = self._forms.old.codebase
            users = (path for name in added for path in codebase.mentioning(name, self._test_files))
            loads_helpers = any(
                self._forms.new.helpers_behind(file.path, each) for each in new.source.imports
            )
            pending = list(dict.fromkeys([*users, *(pending if loads_helpers else ())]))
        for path in pending:
            yield path
            pending += [other for other in self._dependants(path) if other not in pending]

    def _dependants(self, path: str) -> list[str]:
        folder, name = posixpath.split(path)
        if name in _FOR_A_FOLDER:
            return [other for other in self._test_files if other.startswith(f"{folder}/".lstrip("/"))]
        return self._forms.old.codebase.mentioning(module_word(path), self._test_files)

    def _is_in_doubt(self, path: str) -> bool:
        if path not in self._forms.old.codebase.snapshot or posixpath.basename(path) in _FOR_A_FOLDER:
            return False
        collected = (name for name in self._head if file_of(name) == path and self._was_defined(name))
        for name in dict.fromkeys([*self._forms.old.possible_tests(path), *collected]):
            likeness = self._forms.likeness(name, name)
            cases = self._head.get(name, {})
            if likeness is not Likeness.SAME and (
                likeness is not Likeness.STRONGER or not cases or having(cases, EXCUSED)
            ):
                return True
        return False

    def _was_defined(self, name: str) -> bool:
        place = self._forms.old.definition(name)
        return bool(place and place.unit)

    def _loses_examples(self, file: FileChange) -> bool:
        if b">>>" not in file.old or not file.old_path:
            return False
        new = doctests.examples_in(self._forms.new.codebase, file.old_path)
        old = doctests.examples_in(self._forms.base, file.old_path)
        return not all(doctests.keeps(examples, new.get(holder, ())) for holder, examples in old.items())

    def excused_tests(self) -> list[str]:
        """Tests and files that did not count on the head, where the product may be the reason."""
        excused = [name for name, result in self._run.results.items() if result.status in EXCUSED]
        if not (self._import_time_changes or self.may_collect_less):
            excused = [name for name in excused if any(name in reach.tests for reach in self._reaches)]
        functions = dict.fromkeys(map(function_of, excused))
        return [name for function in functions for name in self._head.get(function, [file_of(function)])]

    @cached_property
    def may_collect_less(self) -> bool:
        """Whether something changed that could feed parameters, or decide what is collected."""
        conftests = any(
            file.path.endswith("conftest.py") and self._hooks_differ(file) for file in self._forms.files
        )
        entries = (self._run.reach.get(new.mark(Watch.ENTER)) for _, new in raised(self._context).functions)
        ran_early = any(reach and reach.beyond_one_test for reach in entries)
        values = any(not _only_loads(part) for part in self._import_time_changes)
        return bool(roles(self._context).other) or conftests or ran_early or values

    def _hooks_differ(self, file: FileChange) -> bool:
        old, new = self._forms.old.module(file.old_path), self._forms.new.module(file.new_path)
        return _ambient(old) != _ambient(new)

    @cached_property
    def _import_time_changes(self) -> list[Part]:
        return [each.part for each in raised(self._context).obligations if each.part.function is None]


def _only_loads(part: Part) -> bool:
    """A new import or plain `def` can make a module fail to load, but feeds no parameters."""
    node = part.statement.node
    is_plain = isinstance(node, ast.Import | ast.ImportFrom) or (
        is_function(node) and not node.decorator_list
    )
    return is_plain and not part.version.is_base


def _ambient(scope: Scope | None) -> list[object]:
    return [unit.shape for unit in scope.ambient] if scope else []


def _patches(scope: Scope | None) -> set[object]:
    """The statements that may alter what lies outside the file as it is imported."""
    acting = (unit for unit in (scope.ambient if scope else ()) if syntax.has_effect(unit.node))
    return {
        unit.shape for unit in acting if any(_reaches_out(node, unit.scope) for node in ast.walk(unit.node))
    }


def _reaches_out(node: ast.AST, scope: Scope) -> bool:
    is_store = isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)
    is_action = isinstance(node, ast.Expr) or (isinstance(node, ast.Call) and syntax.alters_state(node))
    if not (is_store or is_action) or "skip" in last_name(getattr(node, "value", node)):
        return False
    root = ast.unparse(node).partition("(")[0].partition("[")[0].partition(".")[0]
    units = scope.named.get(root, ())
    return root != "print" and not (
        units and all(isinstance(u.node, ast.Assign | ast.AnnAssign) for u in units)
    )


def _only_adds(old: Scope | None, new: Scope) -> list[str] | None:
    """The new names, if the file has gained definitions and nothing else."""
    before = old.named if old else {}
    is_kept = all(
        [_spelling(unit) for unit in units] == [_spelling(unit) for unit in new.named.get(name, ())]
        for name, units in before.items()
    )
    added = [name for name in new.named if name not in before]
    return added if is_kept and _ambient(old) == _ambient(new) and "*" not in added else None


def _spelling(unit: Unit) -> object:
    return unit.imported.written if unit.imported else unit.shape
