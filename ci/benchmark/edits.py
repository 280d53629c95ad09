"""Changes drawn by seed. Each differs from the base in as little text as it can."""

import ast
import difflib
import itertools
import random
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from ci.benchmark import rewrites
from ci.benchmark.projects import Project, run
from ci.benchmark.rewrites import FUNCTIONS, Module, Splice
from verifier.layout import is_test_path

LARGE = 25  # functions
# Three unless listed. These kinds break little, and each harmless edit costs a run of the whole suite.
_WEIGHTS = {"docstring": 1, "dropped copy": 1, "environment write": 1, "data file": 2, "default value": 2}


@dataclass(frozen=True)
class Edit:
    kind: str
    files: dict[str, bytes]
    diff: str


class Drawer:
    def __init__(self, project: Project, seed: int) -> None:
        self._project, self._seed = project, seed

    def harmless(self, functions: int = 1) -> Iterator[Edit]:
        """In functions that the suite runs. None adds a lint violation, which would cut the gate short."""
        sites = [
            (scope, splice)
            for module in self._modules
            for node, scope in module.nodes_run()
            if isinstance(scope, FUNCTIONS) and not is_test_path(module.path)
            for splice in rewrites.harmless(module, node)
        ]
        self._random(functions).shuffle(sites)
        batch: dict[ast.AST, Splice] = {}
        for scope, splice in sites:
            if scope not in batch and self._is_clean(splice):
                batch[scope] = splice
            if len(batch) == functions:
                yield self._edit(list(batch.values()))
                batch = {}

    def documentation(self) -> Edit:
        path = min(self._project.git("ls-files", "README*").splitlines())
        end = len(self._read(path))
        return self._edit([Splice("documentation", path, end, end, "\nOne more sentence.\n")])

    def breaking(self, kinds: Collection[str] = ()) -> Iterator[Edit]:
        """Likely to break a test, never twice the same. The kind is drawn first, so rare kinds come up."""
        chance, sites = self._random("breaking"), defaultdict[str, list[Splice]](list)
        for splice in self._faults():
            if not kinds or splice.kind in kinds:
                sites[splice.kind].append(splice)
        while left := [kind for kind in sites if sites[kind]]:
            pool = sites[chance.choices(left, [_WEIGHTS.get(kind, 3) for kind in left])[0]]
            edit = self._edit([pool.pop(chance.randrange(len(pool)))])
            if edit.diff and all(_compiles(*file) for file in edit.files.items()):
                yield edit

    def _faults(self) -> Iterator[Splice]:
        surroundings = rewrites.Surroundings(self._modules, self._random("surroundings"))
        for module in self._modules:
            for node, scope in module.nodes_run():
                for splice in rewrites.breaking(module, node, scope, surroundings):
                    yield splice._replace(kind="test helper") if is_test_path(module.path) else splice
        for path in self._project.files():
            if not path.endswith((".py", ".pyi")):
                for word in itertools.islice(re.finditer(rb"\w+", self._read(path)), 5):
                    yield Splice("data file", path, *word.span(), "changed")

    @cached_property
    def _modules(self) -> list[Module]:
        return [Module(path, self._read(path), lines) for path, lines in self._project.lines_run().items()]

    def _random(self, purpose: object) -> random.Random:
        return random.Random(f"{self._project.name} {self._seed} {purpose}")

    def _read(self, path: str) -> bytes:
        return (self._project.tree / path).read_bytes()

    def _edit(self, splices: list[Splice]) -> Edit:
        files: dict[str, bytes] = {}
        for _, path, start, end, text in sorted(splices, key=lambda splice: -splice.start):
            content = files.get(path) or self._read(path)
            files[path] = content[:start] + text.encode() + content[end:]
        diffs = (difflib.unified_diff(_lines(self._read(p)), _lines(new), p, p) for p, new in files.items())
        return Edit(splices[0].kind, files, "".join(itertools.chain(*diffs)))

    def _is_clean(self, splice: Splice) -> bool:
        # -P, because the project may have a package of the same name as one that ruff needs.
        ruff = (sys.executable, "-P", "-m", "ruff", "check", "-qne", "--no-fix", "--output-format=concise")
        before = run(*ruff, splice.path, cwd=self._project.tree, allow=(0, 2))
        with self._project.edited(self._edit([splice]).files):
            after = run(*ruff, splice.path, cwd=self._project.tree, allow=(0, 2))
        return after.output.count("\n") <= before.output.count("\n")


def _lines(content: bytes) -> list[str]:
    return content.decode(errors="replace").splitlines(keepends=True)


def _compiles(path: str, content: bytes) -> bool:
    try:
        return not path.endswith(".py") or bool(compile(ast.parse(content), path, "exec"))
    except SyntaxError:
        return False
