"""Tells the failures that a change caused from old ones and flaky ones."""

import re
from collections.abc import Collection, Mapping
from enum import Enum

from verifier.change.snapshot import Snapshot
from verifier.context import Context
from verifier.errors import VerifyError
from verifier.suite.plan import Plan
from verifier.suite.results import Result, Run, Status
from verifier.suite.runner import Suite

_CONFIRMED_TWICE = 20  # failures that get the second round; past that many it is no coincidence
_STEP = "Checking failures"
_VARYING = re.compile(r"0x[0-9a-f]+|pytest-\d+|tmp\w{8}|popen-gw\d+/")


class Cause(Enum):
    BROKEN = "It passes on the base, and fails each time on the change."
    NEW = "It is new, and fails each time."
    LEAK = "It passes alone and on the base, but fails in suite order: the change leaks state."
    OLD = "It fails on the base too."
    FLAKY = "It flips between identical runs."

    @property
    def is_blamed(self) -> bool:
        return self not in (Cause.OLD, Cause.FLAKY)


class Triage:
    """Every rerun is of the plain code, so the recorder cannot be what fails."""

    def __init__(self, context: Context) -> None:
        self._suite = context.shared(Suite)
        self._base, self._head = context.comparison.base, context.comparison.head
        self._old_paths = {
            f.new_path: f.old_path for f in context.comparison.files if f.new_path and f.old_path
        }
        self._files = context.comparison.files
        self._usual: dict[str, float] = {}  # on the base, of tests that hang on the change

    def causes(self, failures: Mapping[str, Result], affected: Collection[str]) -> dict[str, Cause]:
        """Once one failure is blamed, those that only a whole run could settle are left out.

        `affected` are the tests through which the change can have altered what later tests find.
        """
        before = self._on_base(failures)
        old = [name for name, now in failures.items() if _fails_alike(now, before[name])]
        causes = dict.fromkeys(self._fail_in_company(old, affected, before), Cause.OLD)
        suspects = [name for name in failures if name not in causes]
        hung = (name for name in suspects if failures[name].status is Status.HUNG)
        self._usual = {name: result.seconds for name in hung if (result := before[name])}
        alone = self._failing(self._head, suspects)
        clear = [name for name in alone if not _fails(before[name])]
        if 0 < len(clear) <= _CONFIRMED_TWICE:
            quick = [name for name in clear if failures[name].status is not Status.HUNG]
            steady = self._failing(self._head, quick)
            again = self._on_base([name for name in steady if before[name]])
            causes |= {name: Cause.FLAKY for name in quick if name not in steady or _fails(again.get(name))}
        new = [name for name in clear if not before[name] and name not in causes]
        causes |= dict.fromkeys(self._moved_failures(new), Cause.OLD)
        causes |= {name: Cause.BROKEN if before[name] else Cause.NEW for name in clear if name not in causes}
        if not any(cause.is_blamed for cause in causes.values()):
            causes |= self._in_suite_order([name for name in suspects if name not in causes], alone)
        return causes

    def _fail_in_company(
        self, names: list[str], affected: Collection[str], alone: Mapping[str, Result | None]
    ) -> list[str]:
        """A test that builds on an earlier one fails alone on the base too, yet may have been green."""
        asked = [name for name in names if (result := alone[name]) and _may_need_company(name, result)]
        company = [name for name in affected if name not in alone]
        together = self._on_base([*company, *asked]) if company and asked else alone
        return [name for name in names if name not in asked or _fails(together[name])]

    def _in_suite_order(self, names: list[str], fail_alone: Collection[str]) -> dict[str, Cause]:
        """These pass alone, or fail alone on the base in another way: the tests before them matter."""
        causes = dict.fromkeys(names, Cause.FLAKY)
        steady = [name for name in names if name in fail_alone]
        steady += self._failing(self._head, [name for name in names if name not in steady], whole=True)
        before = self._on_base(steady, whole=True)
        causes |= {name: Cause.OLD for name in steady if _fails(before[name])}
        for name in self._failing(self._head, [n for n in steady if not _fails(before[n])], whole=True):
            causes[name] = Cause.BROKEN if name in fail_alone else Cause.LEAK
        return causes

    def _run(self, snapshot: Snapshot, names: list[str], whole: bool = False) -> Run:
        """Goes past a hang only as far as these tests, since each further one could hang too."""
        if not names:
            return Run()
        plan = Plan(only=None if whole else names, usual_seconds=self._usual)
        run = self._suite.run(snapshot, plan, _STEP)
        for stretch in self._suite.stretches(run, snapshot, plan, _STEP):
            run = stretch
            if all(map(run.result, names)):
                break
        return run

    def _failing(self, snapshot: Snapshot, names: list[str], whole: bool = False) -> list[str]:
        run = self._run(snapshot, names, whole)
        return [name for name in names if _fails(run.result(name))]

    def _on_base(self, names: Collection[str], whole: bool = False) -> dict[str, Result | None]:
        """None for a test that the base does not have."""
        old_names = {name: self._old_name(name) for name in names}
        run = self._run(self._base, [old for old in old_names.values() if self._base_has(old)], whole)
        refuse_if_withheld(run, self._suite.context.credentials.withheld)
        if run.started and not run.sessions:
            return dict.fromkeys(names, Result(Status.FAILED, failure=run.broken))
        # A file is no test and has no result, if it was collected without fault.
        return {
            name: run.result(old)
            or (Result(Status.PASSED) if "::" not in old and self._base_has(old) else None)
            for name, old in old_names.items()
        }

    def _old_name(self, name: str) -> str:
        path, separator, rest = name.partition("::")
        return self._old_paths.get(path, path) + separator + rest

    def _base_has(self, name: str) -> bool:
        """A file that neither side has is one that the suite generates."""
        path = name.partition("::")[0]
        return _holds(self._base, path) or not _holds(self._head, path)

    def _moved_failures(self, names: list[str]) -> list[str]:
        """A test that failed in its old file, and has only moved, is not new."""
        own_names = {name: name.rpartition("::")[2] for name in names if "::" in name}
        headers = [f"def {own.partition('[')[0]}(".encode() for own in own_names.values()]
        homes = [
            f.old_path
            for f in self._files
            if f.old_path and any(h in f.old and h not in f.new for h in headers)
        ]
        failed = {name.rpartition("::")[2] for name in self._run(self._base, homes).failures}
        return [name for name, own in own_names.items() if own in failed]


def refuse_if_withheld(on_base: Run, withheld: Collection[str]) -> None:
    failures = [on_base.broken, *(result.failure for result in on_base.failures.values())]
    # Code that reads a copy of the environment shows what it wanted only by its complaint.
    named = {word for failure in failures if failure for word in re.findall(r"\w+", failure.text)}
    for variable in withheld:
        reach = on_base.asked.get(variable)
        was_asked = reach and (
            not on_base.sessions
            or any(name in reach.tests or reach.beyond_one_test for name in on_base.failures)
        )
        if was_asked or ("_" in variable and variable in named):
            raise VerifyError(
                f"Tests fail on the base after asking for {variable}, which is withheld as a credential.",
                f'To let it through, commit `pass-env = ["{variable}"]` under [tool.verify-diff].',
            )


def _holds(snapshot: Snapshot, path: str) -> bool:
    return path in snapshot or any(file.startswith(f"{path}/") for file in snapshot)


def _may_need_company(name: str, result: Result) -> bool:
    return "::" in name and result.status is Status.FAILED


def _fails(result: Result | None) -> bool:
    return result is not None and result.status.is_failure


def _fails_alike(now: Result, before: Result | None) -> bool:
    def signature(result: Result) -> tuple[Status, str]:
        return result.status, _VARYING.sub("", result.failure.text if result.failure else "")

    return before is not None and signature(now) == signature(before)
