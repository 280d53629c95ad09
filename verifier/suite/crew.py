"""Puts free cores to use in ways that give what one fork at a time would have given.

Every fork but one is confined, so none can disturb another through a file, a port or a process.
C code can get past that, so a failure in company counts only once it has happened alone too.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from verifier.suite.plan import Plan
from verifier.suite.results import Run, Status
from verifier.suite.server import Fork, Server
from verifier.system.signals import is_processor_limit

_REMEMBERED = 32  # plans that were run, which the list of upcoming ones may still begin with
_MOST_JOBS = 4  # unless asked for: a container may have far fewer cores than it can see


def default_jobs() -> int:
    return min(os.process_cpu_count() or 1, _MOST_JOBS)


class Crew:
    def __init__(self, server: Server, jobs: int) -> None:
        self.server = server
        self.reached_out = False  # these tests do, so they are no longer run side by side
        self._jobs = jobs if server.is_self_contained else 1
        self._ahead: list[Fork] = []
        self._asked: list[Plan] = []

    @property
    def size(self) -> int:
        return 1 if self.reached_out else self._jobs

    def run(self, plan: Plan, upcoming: Iterable[Plan] = ()) -> Run | None:
        """While it takes long, runs the plans that may be asked for next. None if it has to be run again."""
        fork = next((each for each in self._ahead if each.plan == plan), None)
        if fork:
            self._ahead.remove(fork)
        else:
            self.rest()
            fork = self.server.begin(plan)
        self._asked = [plan, *self._asked[:_REMEMBERED]]
        run = self._finish(fork, upcoming)
        if fork.is_confined and fork.reached_out:
            return None
        return run if not fork.had_company or self._stands(plan, run) else None

    def run_together(self, plans: Sequence[Plan]) -> list[Run] | None:
        """None unless every test passed in each."""
        self.rest()
        forks = [self.server.begin(plan, is_confined=True) for plan in plans]
        runs = list(map(self._finish, forks))
        return runs if not self.reached_out and all(map(_is_flawless, runs)) else None

    def rest(self) -> None:
        """Stops what was begun ahead and has not ended."""
        for fork in self.server.running:
            self.server.stop(fork)
            self._ahead = [each for each in self._ahead if each is not fork]

    def _finish(self, fork: Fork, upcoming: Iterable[Plan] = ()) -> Run:
        plans = iter(upcoming)
        run = self.server.finish(fork, lambda: self._look_ahead(fork, plans))
        if fork.reached_out:
            self.reached_out = True
            self.rest()
            self._ahead.clear()  # they may have read what it wrote
        return run

    def _look_ahead(self, current: Fork, plans: Iterator[Plan]) -> None:
        if not current.request.events.run.results:  # most faults fall to the first test, and at once
            return
        while len(self.server.running) < self.size and not current.reached_out:
            if (plan := next(plans, None)) is None:
                return
            if plan not in self._asked and all(each.plan != plan for each in self._ahead):
                self._ahead.append(self.server.begin(plan, is_confined=True))

    def _stands(self, plan: Plan, run: Run) -> bool:
        # The limit on processor time is one that no neighbour can make a test reach.
        if _is_flawless(run) or is_processor_limit(run.finished.status):
            return True
        failed = [name for name, result in run.failures.items() if result.status is Status.FAILED]
        self.rest()
        if not (failed and self.server.is_alive):
            return False
        usual = {name: seconds for name, seconds in plan.usual_seconds.items() if name in failed}
        alone = self.server.begin(replace(plan, only=failed, usual_seconds=usual))
        if _kinds(self._finish(alone)) != _kinds(run):
            return False
        self._ahead += [] if self.reached_out else [alone]  # the caller is about to confirm it the same way
        return True


def _kinds(run: Run) -> dict[str, str | None]:
    return {name: result.failure and result.failure.kind for name, result in run.failures.items()}


def _is_flawless(run: Run) -> bool:
    return bool(run.sessions) and not (run.failures or run.not_run or run.finished.timed_out)
