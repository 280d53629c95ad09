"""A pytest that has collected some files, and forks for each run that it is asked for."""

import os
import select
import weakref
from collections.abc import Callable, Collection
from dataclasses import dataclass

from verifier.change.snapshot import Snapshot
from verifier.shadow.processes import Finished
from verifier.suite.inside.effects import MARKER
from verifier.suite.plan import Mark, Plan
from verifier.suite.results import Run
from verifier.suite.runner import Suite
from verifier.suite.stage import Request


@dataclass(eq=False)
class Fork:
    plan: Plan
    request: Request
    is_confined: bool  # it gives up rather than do anything that another could feel
    had_company: bool = False

    @property
    def reached_out(self) -> bool:
        return (self.request.folder / MARKER).exists()


class Server:
    def __init__(
        self, suite: Suite, snapshot: Snapshot, files: Collection[str], marks: Collection[Mark]
    ) -> None:
        self.files, self.marks = frozenset(files), marks
        self._suite, self._snapshot = suite, snapshot
        self._running: dict[str, Fork] = {}  # by folder
        self._statuses: dict[str, int] = {}
        self._unread = b""
        plan = Plan(only=sorted(files), marks=marks)
        project = suite.set_stage(snapshot)
        self._own = Fork(plan, suite.stage.request(snapshot, plan, serve=True), is_confined=False)
        self._commands, self._replies = self._pipe("commands"), self._pipe("replies")
        self._child = suite.start(project, self._own.request, plan)

    def _pipe(self, name: str) -> int:
        os.mkfifo(path := self._own.request.folder / name)
        pipe = os.open(path, os.O_RDWR)  # both ends, so that opening never blocks
        weakref.finalize(self, os.close, pipe)
        return pipe

    def is_ready(self) -> bool:
        """Waits for the collection. False where pytest cannot start, or cannot fork."""
        return not self.finish(self._own).finished.timed_out

    @property
    def collection(self) -> Run:
        return self._own.request.events.run

    @property
    def is_self_contained(self) -> bool:
        """Collecting left nothing outside its memory, so other runs can neither upset it nor feel it."""
        return not self._own.reached_out

    @property
    def is_alive(self) -> bool:
        return not self._child.exited()

    @property
    def running(self) -> list[Fork]:
        return list(self._running.values())

    def begin(self, plan: Plan, is_confined: bool = False) -> Fork:
        fork = Fork(plan, self._suite.stage.request(self._snapshot, plan), is_confined)
        for other in self.running:
            fork.had_company = other.had_company = True
        self._running[str(fork.request.folder)] = fork
        self._order("confine" if is_confined else "run", fork)
        return fork

    def finish(self, fork: Fork, meanwhile: Callable[[], None] = lambda: None) -> Run:
        """A fork that is overdue ends the server."""
        folder, events = str(fork.request.folder), fork.request.events

        def is_over(within: float) -> bool:
            if folder not in self._statuses:
                self._listen(within)
            if folder in self._statuses or not self.is_alive:
                return True
            meanwhile()
            return False

        hung = self._suite.watch(events, fork.plan, is_over)
        if timed_out := folder not in self._statuses:
            self.close()
        return self._suite.conclude(
            events, Finished(self._statuses.get(folder, 0), b"", b"", timed_out), hung
        )

    def stop(self, fork: Fork) -> None:
        self._order("stop", fork)
        self.finish(fork)

    def close(self) -> None:
        self._child.end()
        self._running.clear()

    def _order(self, order: str, fork: Fork) -> None:
        os.write(self._commands, os.fsencode(f"{order} {fork.request.folder}\0"))

    def _listen(self, within: float) -> None:
        if select.select([self._replies], [], [], within)[0]:
            *replies, self._unread = (self._unread + os.read(self._replies, 4096)).split(b"\0")
            for status, folder in (os.fsdecode(reply).split(" ", 1) for reply in replies):
                self._statuses[folder] = int(status)
                self._running.pop(folder, None)
