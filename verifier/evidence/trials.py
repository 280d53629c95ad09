"""Asks whether tests notice an edit. Only a test that fails with it, and passes without, has noticed."""

import itertools
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from verifier.suite.results import Result, Run, Status

_FALSE_ALARMS = 5  # tests that fail without the edit too, before a trial gives up
_GONE = ("NameError", "UnboundLocalError", "ImportError", "ModuleNotFoundError", "SyntaxError")

RunTests = Callable[[Sequence[str]], Run]


class Answer(Enum):
    NOTICED = auto()
    UNNOTICED = auto()
    UNKNOWN = auto()  # the trial could not be run, which is never a kill


@dataclass(frozen=True)
class Trial:
    answer: Answer
    tests: tuple[str, ...] = ()  # the one that noticed, or all that did not


class Examiner:
    """Remembers, from trial to trial, which tests notice things and which cannot be trusted."""

    def __init__(self, favoured: Collection[str] = ()) -> None:
        self.favoured = favoured  # the tests that the change wrote
        self._noticers: list[str] = []
        self._unsteady: set[str] = set()

    def order(self, tests: Iterable[str]) -> list[str]:
        """Those likeliest to notice first; and one case of each function before the second of any."""
        by_function: dict[str, list[str]] = {}
        for name in tests:
            by_function.setdefault(name.partition("[")[0], []).append(name)
        spread = [name for row in itertools.zip_longest(*by_function.values()) for name in row if name]
        rank = {name: index for index, name in enumerate(self._noticers)}
        return sorted(spread, key=lambda n: (rank.get(n, len(rank)), n not in self.favoured))

    def steady(self, tests: Iterable[str]) -> list[str]:
        return [name for name in tests if name not in self._unsteady]

    def examine(self, tests: Sequence[str], edited: RunTests, plain: RunTests, restores: bool) -> Trial:
        """`restores`: the edit is old code. Its failing to import counts, but not its naming what is gone."""
        waiting = self.steady(tests)
        passed: list[str] = []
        for _ in range(_FALSE_ALARMS):
            if not waiting:
                return Trial(Answer.UNNOTICED if passed else Answer.UNKNOWN, tuple(passed))
            run = edited(waiting)
            name, result = next(iter(run.failures.items()), ("", None))
            passed += run.passed
            if result is None and run.broken is None:
                return Trial(
                    Answer.UNNOTICED if passed and not run.not_run else Answer.UNKNOWN, tuple(passed)
                )
            if result is None or name not in waiting:
                return self._failed_to_load(run, waiting, plain, restores)
            if restores and _names_what_is_gone(result):
                return Trial(Answer.UNKNOWN)
            if self._confirms(waiting[: waiting.index(name) + 1], result, edited, plain):
                self._noticers = [name, *(other for other in self._noticers if other != name)]
                return Trial(Answer.NOTICED, (name,))
            self._unsteady.add(name)
            waiting = waiting[waiting.index(name) + 1 :]
        return Trial(Answer.UNKNOWN)

    def _confirms(self, sequence: list[str], result: Result, edited: RunTests, plain: RunTests) -> bool:
        name = sequence[-1]
        if result.status is Status.MASKED:  # it would not have failed the suite
            return False
        is_known = name in self._noticers and len(sequence) == 1
        is_slow = result.status in (Status.HUNG, Status.CRASHED)
        if is_known:
            return name in plain(sequence).passed
        for tried in ([name], sequence) if len(sequence) > 1 and not is_slow else (sequence,):
            if name in plain(tried).passed and (is_slow or name in edited(tried).failures):
                return True
        return False

    def _failed_to_load(self, run: Run, tests: list[str], plain: RunTests, restores: bool) -> Trial:
        """A fault that stops an import shows only that the code was imported."""
        failure = run.broken or next(iter(run.failures.values())).failure
        if restores and failure and failure.kind not in _GONE:
            control = plain(tests)
            if control.passed and not control.failures:
                return Trial(Answer.NOTICED, tuple(run.failures))
        return Trial(Answer.UNKNOWN)


def _names_what_is_gone(result: Result) -> bool:
    return result.failure is not None and result.failure.kind in _GONE
