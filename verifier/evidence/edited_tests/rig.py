"""Runs one form of the tests under observation, with and without faults."""

import ast
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple, Self

from verifier.change.snapshot import Entry
from verifier.evidence.edited_tests.form import Form
from verifier.evidence.edited_tests.scopes import Unit
from verifier.evidence.edited_tests.syntax import is_check, words_in
from verifier.evidence.edited_tests.wiring import wired
from verifier.layout import is_test_path
from verifier.suite.bench import Bench
from verifier.suite.plan import Observation, Pattern, Plan
from verifier.suite.results import Run, Status, Trace
from verifier.suite.runner import Suite

Fault = tuple[Pattern, int]
Hints = tuple[str | float, ...]

_LONGEST_HINT = 200


class Catch(NamedTuple):
    test: str
    frames: Collection[tuple[str, int]]


def hints_in(units: Sequence[Unit]) -> Hints:
    """The literals and names in this test code, those within checks first."""
    found: dict[str | float, None] = {}
    code = [unit.node for unit in units]
    for holder in (*(node for top in code for node in ast.walk(top) if is_check(node)), *code):
        variables, attributes, _ = words_in(holder)
        found |= dict.fromkeys((*(name for name in variables if name[0].isupper()), *attributes))
        for value in (node.value for node in ast.walk(holder) if isinstance(node, ast.Constant)):
            text = value.decode("latin-1") if isinstance(value, bytes) else value
            if isinstance(text, str) and len(text) <= _LONGEST_HINT:
                found[text] = None
            elif isinstance(value, int | float) and abs(value) < 2**63:
                found |= {value: None, -value: None}
    return tuple(found)


class Rig:
    def __init__(self, suite: Suite, form: Form, units: Iterable[Unit]) -> None:
        """`units`: the test code that the tests to come stand on."""
        snapshot = form.codebase.snapshot
        sources = {unit.scope.path: unit.scope.source for unit in units}
        entries = {
            path: Entry.of(wired(path, source), snapshot[path].mode) for path, source in sources.items()
        }
        test_side = (
            path for path in snapshot.python_files if is_test_path(path) and path not in form.product
        )
        self._bench = Bench(suite, snapshot.edited(entries))
        self._test_side = (*test_side, *sources)
        self._seconds: dict[str, float] = {}
        self.trials = 0

    def expecting(self, tests: Collection[str]) -> Self:
        self._bench.expect(tests)
        return self

    def __enter__(self) -> Self:
        self._bench.__enter__().dismiss()  # it matters which files are loaded
        return self

    def __exit__(self, *ending: object) -> None:
        self._bench.dismiss()  # nobody else runs this wired form
        self._bench.__exit__(*ending)

    def traces(self, tests: Sequence[str], hints: Hints | None) -> dict[str, Trace]:
        """Of those that pass, run one after the other in one process."""
        found: dict[str, Trace] = {}
        while tests:
            run = self._run(tests, hints, None)
            self._seconds |= {name: result.seconds for name, result in run.results.items()}
            found |= {name: run.traces[name] for name in run.passed if name in run.traces}
            tests = run.not_run if run.results.keys() & tests else ()
        return found

    def caught(self, tests: Sequence[str], hints: Hints | None, fault: Fault) -> Catch | None:
        self.trials += 1
        for name, result in self._run(tests, hints, fault).failures.items():
            if result.status is not Status.MASKED and name in tests:
                return Catch(name, result.failure.frames if result.failure else ())
        return None

    def _run(self, tests: Sequence[str], hints: Hints | None, fault: Fault | None) -> Run:
        usual = {name: self._seconds[name] for name in tests if fault}
        observation = Observation(self._test_side, hints, fault)
        return self._bench.run(
            Plan(only=tests, first_failure=True, observation=observation, usual_seconds=usual)
        )
