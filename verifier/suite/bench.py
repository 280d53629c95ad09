"""Many short runs of a few tests, each with its own edits: forked from one collection where that is safe."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Self

from verifier import system
from verifier.change.snapshot import Snapshot
from verifier.context import Context
from verifier.suite.crew import Crew, default_jobs
from verifier.suite.plan import Mark, Plan
from verifier.suite.results import Run
from verifier.suite.runner import Suite
from verifier.suite.server import Server


def files_of(tests: Iterable[str]) -> set[str]:
    return {name.partition("::")[0] for name in tests}


def _kept_servers(context: Context) -> dict[str, Server]:
    """By their snapshot's digest. They end with the verification, as all its processes do."""
    return {}


class Bench:
    """Holds the suite's stage while it is open, and leaves its collection to the snapshot's next bench."""

    def __init__(self, suite: Suite, snapshot: Snapshot, marks: Collection[Mark] = ()) -> None:
        """`marks` are those that `record` reports on."""
        self._suite, self._snapshot, self._marks = suite, snapshot, marks
        self._kept = suite.context.shared(_kept_servers)
        self._files: set[str] = set()
        self._crew: Crew | None = None
        self._may_fork = system.CAN_FORK

    def __enter__(self) -> Self:
        self._suite.lock.acquire()
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        try:
            self.dismiss() if kind else self._leave()
        finally:
            self._suite.lock.release()

    def expect(self, tests: Iterable[str]) -> None:
        """Tests that may be asked for. Any other can cost a new collection."""
        self._files |= files_of(tests)

    def run(self, plan: Plan, fresh: bool = False, upcoming: Iterable[Plan] = ()) -> Run:
        """The plan needs `only`. `fresh` is for edits that must be there at import.

        `upcoming` are plans that may be asked for next, which free cores can begin on.
        """
        run = None if fresh else self._forked(plan, upcoming)
        if run is None:
            self._leave()
        return run or self._suite.run(self._snapshot, plan)

    def jobs(self, tests: Sequence[str]) -> int:
        """How many runs of these tests `run_together` can take."""
        crew = self._crew_for(tests)
        return crew.size if crew else 1

    def run_together(self, plans: Sequence[Plan]) -> list[Run] | None:
        """None where they could disturb each other, or a test did not pass."""
        tests = {name for plan in plans for name in plan.only or ()}
        runs = (crew := self._crew_for(tests)) and crew.run_together(plans)
        return runs if runs and all(map(self._is_complete, plans, runs, strict=False)) else None

    def record(self, tests: Sequence[str] | None, step: str) -> Run:
        """Runs the tests in suite order and to the end, with the marks."""
        plan = Plan(only=tests, marks=self._marks)
        run = None if tests is None else self._forked(plan)
        if run and self._crew and not run.not_run:
            return replace(self._crew.server.collection, collected={}, results={}).continued_by(run)
        self._leave()
        return self._suite.run_to_end(self._snapshot, plan, step)

    def dismiss(self) -> None:
        """Ends the collection, where no later bench will want it."""
        self._crew = None
        if server := self._kept.pop(self._snapshot.digest, None):
            server.close()

    def _forked(self, plan: Plan, upcoming: Iterable[Plan] = ()) -> Run | None:
        if (crew := self._crew_for(plan.only or ())) is None:
            return None
        run = crew.run(plan, (each for each in upcoming if files_of(each.only or ()) <= crew.server.files))
        if run is None:
            return self._forked(plan)  # alone, this time
        return run if self._is_complete(plan, run) else None

    def _is_complete(self, plan: Plan, run: Run) -> bool:
        # A custom command may start several pytests, and only the first serves.
        return bool(run.sessions) and (
            run.collected.keys() >= set(plan.only or ()) or not self._suite.command
        )

    def _crew_for(self, tests: Iterable[str]) -> Crew | None:
        self.expect(tests)
        server = self._kept.get(self._snapshot.digest)
        if not (server and server.is_alive and self._files <= server.files and server.marks == self._marks):
            self.dismiss()
            server = self._start()
        elif self._crew is None and server.is_self_contained:
            self._suite.set_stage(self._snapshot)
        if server and self._crew is None:
            self._crew = Crew(server, self._suite.context.options.jobs or default_jobs())
        return self._crew

    def _start(self) -> Server | None:
        if not self._may_fork:
            return None
        server = Server(self._suite, self._snapshot, self._files, self._marks)
        self._kept[self._snapshot.digest] = server
        self._may_fork = server.is_ready()
        if not server.is_self_contained:
            self._suite.tenant = server.close  # a new stage takes away what its collection wrote
        return server if self._may_fork else None

    def _leave(self) -> None:
        if crew := self._crew:
            crew.rest()
            self._crew = None
            if crew.reached_out and not crew.server.is_self_contained:  # the stage cannot be cleared for it
                self.dismiss()
