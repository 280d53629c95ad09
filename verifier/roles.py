"""Sorts the changed files by the kind of evidence that each needs."""

from dataclasses import dataclass

from verifier.change.comparison import FileChange
from verifier.context import Context
from verifier.layout import is_documentation, is_test_module, is_test_path
from verifier.names.codebase import head_of
from verifier.names.graph import importers
from verifier.proofs.alignment import aligned


@dataclass(frozen=True)
class Roles:
    """A test file that the product imports is both source and test."""

    source: tuple[FileChange, ...]
    tests: tuple[FileChange, ...]  # with their fixtures, helpers and snapshots
    documentation: tuple[FileChange, ...]  # by name; it counts as data if the code turns out to load it
    other: tuple[FileChange, ...]  # and Python files whose mode or `#!` line changed


def roles(context: Context) -> Roles:
    return context.shared(_sort)


def _sort(context: Context) -> Roles:
    source: list[FileChange] = []
    tests: list[FileChange] = []
    documentation: list[FileChange] = []
    other: list[FileChange] = []
    for file in aligned(context).files:
        is_code = file.is_python and not context.parser.faults([file.new if file.new_path else file.old])
        paths = list(filter(None, (file.old_path, file.new_path)))
        if any(map(is_test_path, paths)):
            tests.append(file)
        if is_code and (not all(map(is_test_path, paths)) or _serves_the_product(context, file)):
            source.append(file)
        if all(map(is_test_path, paths)):
            continue
        if all(map(is_documentation, paths)):
            documentation.append(file)
        elif not is_code or _starts_differently(file):
            other.append(file)
    return Roles(tuple(source), tuple(tests), tuple(documentation), tuple(other))


def _serves_the_product(context: Context, file: FileChange) -> bool:
    """Imported by it, or shipped inside its package as a tool for its users' tests."""
    if any(not is_test_path(path) for path in importers(context, [file.path])):
        return True
    folders = file.path.split("/")[:-1]
    head = head_of(context)
    if "test" in folders[1:] and not is_test_module(file.path):
        return f"{'/'.join(folders[: folders.index('test', 1)])}/__init__.py" in head.snapshot
    # A module that only has the name of a test: `speed_test.py`, `test_connection.py`.
    is_among_tests = is_test_path(f"{'/'.join(folders)}/") or file.path.endswith("conftest.py")
    return not is_among_tests and not any(
        w in file.new + file.old for w in (b"def test", b"class Test", b"TestCase")
    )


def _starts_differently(file: FileChange) -> bool:
    if not (file.old_path and file.new_path):
        return False
    before, after = (
        text.partition(b"\n")[0] if text.startswith(b"#!") else b"" for text in (file.old, file.new)
    )
    return file.old_mode != file.new_mode or before != after
