"""Many short runs of a few tests, each with its own edits: forked from one collection where that is safe."""

import os
import select
from collections.abc import Iterable
from typing import Self

from verifier.change.snapshot import Snapshot
from verifier.shadow.processes import Child, Finished
from verifier.suite.plan import Plan
from verifier.suite.results import Run
from verifier.suite.runner import Suite


class Bench:
    """Holds the suite's stage while it is open."""

    def __init__(self, suite: Suite, snapshot: Snapshot) -> None:
        self._suite = suite
        self._snapshot = snapshot
        self._files: set[str] = set()
        self._server: _Server | None = None
        self._may_fork = hasattr(os, "fork")

    def __enter__(self) -> Self:
        self._suite.lock.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self._dismiss()
        self._suite.lock.release()

    def expect(self, tests: Iterable[str]) -> None:
        """Tests that will be asked for. Any other costs a new collection."""
        files = {name.partition("::")[0] for name in tests}
        if not files <= self._files:
            self._files |= files
            self._dismiss()

    def run(self, plan: Plan, fresh: bool = False) -> Run:
        """The plan needs `only` and `first_failure`. `fresh` is for edits that must be there at import."""
        if not fresh and self._may_fork:
            self.expect(plan.only or ())
            if self._server is None:
                self._server = _Server(self._suite, self._snapshot, sorted(self._files))
                self._may_fork = self._server.start()
            if self._may_fork:
                run = self._server.run(plan)
                if run.finished.timed_out:
                    self._dismiss()
                # A custom command may start several pytests, and only the first serves.
                if run.sessions and (run.collected.keys() >= set(plan.only or ()) or not self._suite.command):
                    return run
        # A fresh run clears the folder, which takes away what the server's collection may have written.
        self._dismiss()
        return self._suite.run(self._snapshot, plan)

    def _dismiss(self) -> None:
        if self._server:
            self._server.close()
            self._server = None


class _Server:
    def __init__(self, suite: Suite, snapshot: Snapshot, tests: list[str]) -> None:
        self._suite = suite
        self._snapshot = snapshot
        self._plan = Plan(only=tests, first_failure=True)
        project = suite.stage.set(snapshot)
        self._request = suite.stage.request(snapshot, self._plan, serve=True)
        self._commands, self._replies = self._pipe("commands"), self._pipe("replies")
        self._child: Child = suite.start(project, self._request, self._plan)

    def _pipe(self, name: str) -> int:
        os.mkfifo(self._request.folder / name)
        return os.open(self._request.folder / name, os.O_RDWR)  # both ends, so that opening never blocks

    def start(self) -> bool:
        self._suite.watch(self._request.events, self._plan, self._is_idle)
        return self._take_reply()

    def run(self, plan: Plan) -> Run:
        request = self._suite.stage.request(self._snapshot, plan)
        os.write(self._commands, os.fsencode(request.folder))
        hung = self._suite.watch(request.events, plan, self._is_idle)
        return request.events.close(Finished(0, b"", b"", timed_out=not self._take_reply()), hung)

    def close(self) -> None:
        self._child.end()
        os.close(self._commands)
        os.close(self._replies)

    def _has_replied(self, within: float = 0) -> bool:
        return bool(select.select([self._replies], [], [], within)[0])

    def _is_idle(self, within: float) -> bool:
        return self._has_replied(within) or self._child.exited()

    def _take_reply(self) -> bool:
        return self._has_replied() and bool(os.read(self._replies, 1))
