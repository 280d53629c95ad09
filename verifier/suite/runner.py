"""Runs the project's test command on any variant of the project, with the recorder inside."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from verifier.change.snapshot import Snapshot
from verifier.context import Context
from verifier.options import Progress
from verifier.shadow.processes import POLL_SECONDS, Child, Finished
from verifier.suite.events import Events
from verifier.suite.plan import Plan
from verifier.suite.results import Run
from verifier.suite.room import require_room
from verifier.suite.stage import Request, Stage
from verifier.system.families import shell

_WALL_SLACK = 10  # seconds on top of twenty times a test's usual duration


class Suite:
    """One for each verification: get it with `context.shared(Suite)`."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.stage = Stage(context)
        self.lock = threading.RLock()  # held by whoever is using the stage
        self.command = context.options.test_cmd or context.settings.test_cmd
        self.timeout = context.options.timeout or context.settings.timeout
        self.tenant: Callable[[], None] | None = None  # ends a process that a new stage would upset
        # Asked now: once the temporary folder is full, `tempfile` names another.
        self._disks = context.workspace.root, Path(tempfile.gettempdir())

    def set_stage(self, snapshot: Snapshot) -> Path:
        if self.tenant:
            self.tenant()
            self.tenant = None
        return self.stage.set(snapshot)

    def run(self, snapshot: Snapshot, plan: Plan, step: str = "") -> Run:
        """`step` names the run in progress reports; without it there are none."""
        with self.lock:
            project = self.set_stage(snapshot)
            request = self.stage.request(snapshot, plan)
            child = self.start(project, request, plan)
            hung = None
            try:
                hung = self.watch(request.events, plan, child.exited, step)
            finally:
                finished = child.end()
            return self.conclude(request.events, finished, hung)

    def conclude(self, events: Events, finished: Finished, hung: str | None) -> Run:
        run = events.close(finished, hung)
        require_room(run, self._disks)
        return run

    def run_to_end(self, snapshot: Snapshot, plan: Plan, step: str = "") -> Run:
        *_, run = self.stretches(self.run(snapshot, plan, step), snapshot, plan, step)
        return run

    def stretches(self, run: Run, snapshot: Snapshot, plan: Plan, step: str = "") -> Iterator[Run]:
        """The run, and then the run taken up again behind each test that hangs or ends the process."""
        yield run
        while run.not_run and run.failures:
            rest = self.run(snapshot, replace(plan, without=[*plan.without, *run.results]), step)
            if rest.results.keys() <= run.results.keys():
                return
            run = run.continued_by(rest)
            yield run

    def run_command(self, snapshot: Snapshot, command: str) -> Finished:
        """Any command, with the project's imports resolving to the shadow."""
        with self.lock:
            project = self.set_stage(snapshot)
            environment = self.stage.environment(self.stage.request(snapshot, Plan(carry_on=False)))
            child = self._spawn(shell(command), project, environment)
            finished = self.context.processes.wait_for(child, self.context.settings.command_timeout)
            require_room(Run(finished=finished), self._disks)
            return finished

    def start(self, project: Path, request: Request, plan: Plan) -> Child:
        command = self.context.settings.test_cmd if plan.standing else self.command
        argv = shell(command) if command else [self.context.interpreter.executable, "-m", "pytest"]
        environment = self.stage.environment(request) | ({"PYTEST_ADDOPTS": ""} if plan.standing else {})
        return self._spawn(argv, project, environment)

    def _spawn(self, argv: Sequence[str | Path], project: Path, environment: dict[str, str]) -> Child:
        megabytes = self.context.settings.memory_limit
        child = self.context.processes.start(argv, project, environment)
        return child.limit_memory(megabytes and megabytes << 20)

    def watch(
        self, events: Events, plan: Plan, is_over: Callable[[float], bool], step: str = ""
    ) -> str | None:
        """Waits until the run is over or overdue. Returns the test that hung, if one did."""
        while not is_over(POLL_SECONDS):
            self.context.processes.check_in()
            events.catch_up()
            run, now = events.run, time.monotonic()
            if step:
                self.context.options.on_progress(Progress(step, len(run.results), len(run.collected)))
            for name, since in events.under_way.values():
                usual = plan.usual_seconds.get(name)
                if now - since > (self.timeout if usual is None else _WALL_SLACK + 20 * usual):
                    return name
            # Around a custom command there may be a build, or another runner, that says nothing to us.
            in_pytest = not self.command or (run.started and (run.not_run or not run.sessions))
            patience = self.timeout if in_pytest else self.context.settings.command_timeout
            if not events.under_way and now - events.last_heard > patience:
                break
        return None
