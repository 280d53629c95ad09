"""Runs the tests that are in doubt on the base, and their base form on the new code."""

from collections.abc import Collection, Sequence
from functools import cached_property

from verifier.change.snapshot import Snapshot
from verifier.evidence.edited_tests.data import Data
from verifier.evidence.edited_tests.doubts import Doubts
from verifier.evidence.edited_tests.forms import Forms
from verifier.evidence.edited_tests.ids import file_of
from verifier.gates.tests import judged_suite
from verifier.suite.plan import Plan
from verifier.suite.results import Run
from verifier.suite.runner import Suite


class BaseRuns:
    def __init__(self, forms: Forms, doubts: Doubts, data: Data) -> None:
        self._forms = forms
        self._suite = forms.context.shared(Suite)
        self._edited_files = doubts.edited_files()
        self._listed: Collection[str] = ()  # the base's whole suite, where that had to be collected
        tests = self._in_doubt(doubts, data)
        self.is_needed = tests != []
        self.on_base = self._run(forms.base.snapshot, tests, data.old_paths)

    def unloadable(self) -> list[str]:
        """Edited files whose tests the base could not list, so that nothing is known of what they checked."""
        run, edited = self.on_base, {file.old_path for file in self._forms.files}
        return [
            path for path in self._edited_files if path in edited and (not run.sessions or run.result(path))
        ]

    def _in_doubt(self, doubts: Doubts, data: Data) -> list[str] | None:
        readers = data.files_to_run()
        if readers is None or doubts.leaking_files:
            return None
        tests = [*self._edited_files, *readers, *doubts.excused_tests()]
        if doubts.may_collect_less:
            self._listed = self._suite.run(
                self._forms.base.snapshot, Plan(collect_only=True), "Collecting the old tests"
            ).collected
            now = judged_suite(self._forms.context).run.collected
            tests += [file_of(name) for name in self._listed if name not in now]
        base = self._forms.base.snapshot
        return [name for name in dict.fromkeys(tests) if file_of(name) in base]

    def _run(self, snapshot: Snapshot, tests: Sequence[str] | None, watched: Collection[str] = ()) -> Run:
        plan = Plan(only=tests, watched_files=watched)
        return self._suite.run_to_end(snapshot, plan, "Running the old tests") if tests != [] else Run()

    @cached_property
    def steady_ids(self) -> Collection[str]:
        """Those that a second collection of the base gives too. An id may hold a time or an address."""
        plan = Plan(only=sorted(set(map(file_of, self.on_base.collected))), collect_only=True)
        return self._listed or self._suite.run(self._forms.base.snapshot, plan).collected

    def on_new_code(self, tests: Sequence[str]) -> Run:
        """Whole files, since ids may vary and a test may need those before it."""
        snapshot = self._forms.old.codebase.snapshot
        if snapshot.digest == self._forms.base.snapshot.digest:
            return self.on_base
        return self._run(snapshot, sorted(set(map(file_of, tests))))

    def confirmed(self, failing: Sequence[str]) -> list[str]:
        """Those that once more pass on the base, and fail in their base form on the new code."""
        again = self.on_new_code(failing)
        before = self._run(self._forms.base.snapshot, sorted(set(map(file_of, failing)))).passed
        return [
            n for n in failing if n in before and (result := again.result(n)) and result.status.is_failure
        ]
