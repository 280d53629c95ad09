"""The base on its way to the head, and the proofs that brought it there."""

import ast
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from verifier.change.snapshot import Entry
from verifier.context import Context
from verifier.names.codebase import Codebase, base_of, head_of
from verifier.names.scopes import Function
from verifier.names.source import Source
from verifier.names.stars import contested
from verifier.report.model import Proof


class Doubt(Exception):
    """The step in hand cannot be shown to keep behaviour."""


def require(condition: object) -> None:
    if not condition:
        raise Doubt


def source_of(codebase: Codebase, path: str) -> Source:
    source = codebase.source(path)
    if source is None:
        raise Doubt
    return source


def differing(before: Codebase, after: Codebase) -> list[str]:
    paths = {*before.snapshot.python_files, *after.snapshot.python_files}
    return sorted(path for path in paths if before.snapshot.get(path) != after.snapshot.get(path))


def _globals(codebase: Codebase, path: str) -> set[str]:
    source = codebase.source(path)
    return set(source.scopes.module.bound) if source else set()


@dataclass(frozen=True)
class FunctionPair:
    path: str
    name: str  # dotted, with the classes around it
    old: Function
    new: Function


def _without_added_exemptions(old: bytes, new: bytes) -> bytes:
    """`new` with an exemption only where `old` has the very same line."""
    had, lines = Counter(map(bytes.strip, old.splitlines())), new.splitlines(keepends=True)
    for index, line in enumerate(lines):
        had[line.strip()] -= 1
        if had[line.strip()] < 0:
            lines[index] = line.replace(b"verify-diff:", b"")
    return b"".join(lines)


def _head_to_copy_from(context: Context) -> Codebase:
    """The head without the exemptions that it adds, which would count if their text reached the base."""
    edits: dict[str, Entry] = {}
    for change in context.comparison.files:
        if change.is_python and change.new_mode:
            content = _without_added_exemptions(change.old, change.new)
            edits |= {change.path: Entry.of(content, change.new_mode)} if content != change.new else {}
    return head_of(context).edited(edits) if edits else head_of(context)


class Draft:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.base = base_of(context)
        self.head = _head_to_copy_from(context)
        self.proofs: list[Proof] = []
        changes = context.comparison.files
        self._paths = sorted({p for c in changes if c.is_python for p in (c.old_path, c.new_path) if p})

    @contextmanager
    def attempt(self) -> Generator[None]:
        self.context.processes.check_in()
        with suppress(Doubt, RecursionError):
            yield

    def allow(self, public: bool) -> bool:
        """Gives up on a step that changes a public name, unless the change is declared a refactoring."""
        require(self.context.options.refactor or not public)
        return public

    def accept(self, base: Codebase, proof: Proof) -> None:
        """Takes the step, unless it had to edit a file that the change forgot, or upsets a star import."""
        edited = set(differing(self.base, base))
        require(not any(path in self.head.snapshot for path in edited.difference(self._paths)))
        names = {name for path in edited for name in _globals(self.base, path) ^ _globals(base, path)}
        require(contested(self.base, names) == contested(base, names))
        self._paths = sorted(edited.union(self._paths))
        self.base = base
        self.proofs.append(proof)

    def paths(self) -> list[str]:
        """The Python files that still differ, those on one side only included."""
        return [path for path in self._paths if self.base.snapshot.get(path) != self.head.snapshot.get(path)]

    def sides(self, path: str) -> tuple[Source | None, Source | None]:
        return self.base.source(path), self.head.source(path)

    def files(self) -> Iterator[tuple[str, Source, Source]]:
        """The files that still differ and are on both sides, each as it stands when its turn comes."""
        for path in self.paths():
            old, new = self.sides(path)
            if old and new:
                yield path, old, new

    def functions(self) -> Iterator[FunctionPair]:
        """The same for their functions and methods."""
        for path, old, new in self.files():
            for name in [name for name in old.functions if name in new.functions]:
                now = self.base.source(path) or old
                before, after = now.functions[name], new.functions[name]
                if now.text(before) != new.text(after) and ast.dump(before) != ast.dump(after):
                    yield FunctionPair(path, name, before, after)
