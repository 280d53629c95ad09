"""Everything that a check may use."""

from collections.abc import Iterator
from functools import cached_property

from transforms.audit.graph import Graph
from transforms.audit.library import Library
from transforms.audit.model import Code
from transforms.audit.modules import Imports
from transforms.audit.scan.facts import Facts
from transforms.audit.settings import Settings
from verifier.change.snapshot import Snapshot
from verifier.context import Context
from verifier.layout import is_test_path
from verifier.names.codebase import Codebase
lazy from verifier.impact.index import Index, index_of
lazy from verifier.impact.knowledge import Knowledge

_NOT_OURS = {"vendor", "vendored", "_vendor", "_vendored", "third_party", "site-packages", "migrations"}


class Project:
    def __init__(self, context: Context, snapshot: Snapshot) -> None:
        self.context, self.snapshot = context, snapshot
        self.settings = Settings.of(snapshot, context.project)
        self.code = Codebase(context, snapshot)
        self.files = Library(context).facts(snapshot)

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.code, self.files)

    @cached_property
    def imports(self) -> Imports:
        return Imports(self.graph)

    @cached_property
    def index(self) -> Knowledge | None:
        index = index_of(self.context)
        return index.knowledge if isinstance(index, Index) else None

    @cached_property
    def audited(self) -> dict[str, Facts]:
        """The files that get findings. All others still count for what they refer to."""
        return {path: facts for path, facts in self.files.items() if self.covers(path) and not facts.fault}

    def sources(self) -> Iterator[tuple[str, Facts]]:
        """Those that are no tests."""
        return ((path, facts) for path, facts in self.audited.items() if not is_test_path(path))

    def covers(self, path: str) -> bool:
        folder = self.context.project
        return (
            path.startswith(f"{folder}/" if folder else "")
            and path.encode(errors="replace").decode() == path  # no step can name a file that is not UTF-8
            and not self.files[path].is_generated
            and _NOT_OURS.isdisjoint(self._within(path).split("/"))
            and not self.settings.excludes(self._within(path))
        )

    def silences(self, code: Code, path: str, line: int, name: str) -> bool:
        comments = self.files[path].silenced
        is_excused = not {"*", code}.isdisjoint((*comments.get(0, ()), *comments.get(line, ())))
        return is_excused or self.settings.ignores(code, self.address(path, name))

    def address(self, path: str, name: str = "") -> str:
        """As a transform takes it: from the project's folder."""
        return self._within(path) + f"::{name}" * bool(name)

    def _within(self, path: str) -> str:
        return path.removeprefix(f"{self.context.project}/")
