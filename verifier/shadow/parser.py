"""Parses with the project's own grammar, which may be older or newer than ours."""

import ast
import marshal
import sys
import threading
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from verifier.errors import VerifyError
from verifier.shadow.interpreter import Interpreter
from verifier.shadow.processes import Processes
from verifier.suite.inside import trees


@dataclass(frozen=True)
class SyntaxFault:
    line: int
    column: int
    message: str


class Parser:
    def __init__(self, interpreter: Interpreter, processes: Processes, scratch: Path) -> None:
        self._interpreter = interpreter
        self._processes = processes
        self._scratch = scratch
        self._parsed: dict[bytes, ast.Module | SyntaxFault] = {}
        self._compiled: set[bytes] = set()
        # Parsing is not thread-safe in every CPython, and neither are warning filters.
        self._lock = threading.Lock()

    def parse(self, source: bytes) -> ast.Module | None:
        """Shared between callers, so never change it. None if the source does not parse."""
        with self._lock:
            if source not in self._parsed:
                self._parsed[source] = self._read_here(source, compiled=False)
                if isinstance(self._parsed[source], SyntaxFault) and not self._same_grammar:
                    self._parsed[source] = self._read_there([source], compiled=False)[0]
            found = self._parsed[source]
        return None if isinstance(found, SyntaxFault) else found

    def faults(self, sources: Iterable[bytes]) -> dict[bytes, SyntaxFault]:
        """Compiles each under the project's interpreter. From then on `parse` gives that one's exact tree."""
        wanted = list(dict.fromkeys(sources))
        with self._lock:
            fresh = [source for source in wanted if source not in self._compiled]
            if self._same_grammar or not fresh:
                results = [self._read_here(source, compiled=True) for source in fresh]
            else:
                results = self._read_there(fresh, compiled=True)
            self._parsed.update(zip(fresh, results, strict=True))
            self._compiled.update(fresh)
        return {source: found for source in wanted if isinstance(found := self._parsed[source], SyntaxFault)}

    @property
    def _same_grammar(self) -> bool:
        return self._interpreter.version[:2] == sys.version_info[:2]

    def _read_here(self, source: bytes, compiled: bool) -> ast.Module | SyntaxFault:
        with warnings.catch_warnings(action="ignore"):
            found = trees.read(source, compiled)
        return SyntaxFault(*found) if isinstance(found, tuple) else found

    def _read_there(self, sources: list[bytes], compiled: bool) -> list[ast.Module | SyntaxFault]:
        program = Path(trees.__file__).read_text("utf-8")
        done = self._processes.run(
            [self._interpreter.executable, "-I", "-S", "-B", "-c", program],
            cwd=self._scratch,
            stdin=marshal.dumps((sources, compiled), trees.MARSHAL_VERSION),
        )
        if done.status == trees.TOO_DEEP:
            raise RecursionError
        if done.status:
            raise VerifyError(
                f"{self._interpreter.executable} could not parse the project's files: {done.tail(1)}",
                "Check that interpreter, or name another with --python.",
            )
        return [
            trees.decode(tree) if tree else SyntaxFault(*fault) for tree, fault in marshal.loads(done.stdout)
        ]
