"""Snapshots, sample files and scripts among the tests, and the tests that read them."""

import posixpath
from collections.abc import Iterator

from verifier.change.comparison import FileChange
from verifier.evidence.edited_tests.forms import Forms
from verifier.evidence.edited_tests.ids import file_of
from verifier.gates.tests import judged_suite
from verifier.layout import is_documentation, is_test_module, is_test_path
from verifier.names.codebase import module_word
from verifier.names.graph import imports_of
from verifier.suite.results import Reach, Run


class Data:
    def __init__(self, forms: Forms) -> None:
        self._forms = forms
        self._head = judged_suite(forms.context).run
        self._files = [file for file in forms.files if not file.is_python and not self._only_moved(file)]
        self.old_paths = [file.old_path for file in self._files if file.old_path]

    def _only_moved(self, file: FileChange) -> bool:
        is_same = file.old == file.new and posixpath.basename(file.old_path or "") == posixpath.basename(
            file.path
        )
        return is_same and file.path in self._head.opened

    def files_to_run(self) -> list[str] | None:
        """None for the whole suite: only a run of the base shows who read a file that is gone."""
        reaches = list(filter(None, (self._head.opened.get(file.path) for file in self._files)))
        if any(file.old_path not in (None, file.new_path) for file in self._files) or any(
            map(_is_shared, reaches)
        ):
            return None
        return [file_of(name) for reach in reaches for name in (*reach.collectors, *reach.tests)]

    def bears_on(self, name: str, base: Run) -> bool:
        """Whether the test may read one of the files. A new one that feeds collection only adds cases."""
        for file in self._files:
            for reach in filter(
                None, (self._head.opened.get(file.path), base.opened.get(file.old_path or ""))
            ):
                if (
                    name in reach.tests
                    or _is_shared(reach)
                    or (file.old_path and file_of(name) in reach.collectors)
                ):
                    return True
        return False

    def unseen(self) -> Iterator[FileChange]:
        """Altered files that tests may depend on in a way that no run shows: through another program."""
        for file in self._forms.files:
            if file.old_path != file.new_path or is_documentation(file.path):
                continue
            if self._is_script(file) if file.is_python else file.path not in self._head.opened:
                yield file

    def _is_script(self, file: FileChange) -> bool:
        old, new = self._forms.old.module(file.path), self._forms.new.module(file.path)
        if is_test_module(file.path) or (old and new and old.shape == new.shape):
            return False
        head = self._forms.new.codebase
        others = [path for path in head.snapshot.python_files if is_test_path(path) and path != file.path]
        naming = head.mentioning(module_word(file.path), others)
        is_plugin = any(b"pytest_plugins" in head.content(path) for path in naming)
        is_loaded = is_plugin or file.path.endswith("__init__.py") or any(imports_of(head, file.path))
        return bool(naming) and not is_loaded


def _is_shared(reach: Reach) -> bool:
    """Read by a conftest file or a shared fixture, for tests that need not open it themselves."""
    return reach.beyond_one_test and not reach.collectors
