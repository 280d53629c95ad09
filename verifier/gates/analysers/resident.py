"""Keeps one pyright process between verifications, for a program that makes many."""

import json
import socket
import threading
import time
from collections.abc import Generator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from verifier.context import Context
from verifier.options import Options
from verifier.shadow.processes import POLL_SECONDS, RUN_MARKER, Finished, Processes
from verifier.system import IS_WINDOWS

_MOST_MEMORY = 1 << 30  # bytes; a process that has grown past this is not kept


class _Process:
    def __init__(self, node: Path, program: Path, environment: Mapping[str, str]) -> None:
        self.memory = 0
        self._socket, theirs = socket.socketpair()
        with theirs, ExitStack() as stack:
            stack.enter_context(self._socket).settimeout(POLL_SECONDS)
            # Not the verification's own, which ends its children when it is over.
            processes = stack.enter_context(Processes(environment, Options()))
            argv = [node, Path(__file__).with_suffix(".js"), program]
            stack.callback(processes.start(argv, Path("/"), stdin=theirs.fileno()).end)
            self.end = stack.pop_all().close

    def ask(self, context: Context, words: Sequence[str | Path], cwd: Path) -> Finished | None:
        """None if it ended, or gave no status."""
        deadline = time.monotonic() + context.settings.command_timeout
        received = bytearray()
        with suppress(ConnectionError):
            self._socket.sendall(json.dumps({"words": words, "cwd": cwd}, default=str).encode() + b"\n")
            while not received.endswith(b"\n"):
                context.processes.check_in()
                if time.monotonic() > deadline:
                    return Finished(-1, b"", b"", timed_out=True)
                with suppress(TimeoutError):
                    if not (chunk := self._socket.recv(1 << 16)):
                        return None
                    received += chunk
            answer = json.loads(received)
            self.memory = answer["memory"]
            if "status" in answer:
                stdout, stderr = (answer[name].encode(errors="replace") for name in ("stdout", "stderr"))
                return Finished(answer["status"], stdout, stderr)
        return None


class Resident:
    def __init__(self) -> None:
        self._is_wanted = False
        self._lock = threading.Lock()
        self._process: _Process | None = None
        self._started_for: object = None

    @contextmanager
    def kept(self) -> Generator[None]:
        """Within this block, verifications share one pyright. It ends with the block."""
        self._is_wanted = not IS_WINDOWS  # where a socket cannot be a child's input
        try:
            yield
        finally:
            self._is_wanted = False
            with self._lock:
                self._end()

    def run(
        self, context: Context, argv: Sequence[str | Path], cwd: Path, env: Mapping[str, str]
    ) -> Finished | None:
        """What this command of Node, pyright and flags would give. None if the caller has to run it."""
        # A sandbox is made for one verification, and nothing in it may meet the next.
        if context.options.sandbox or not self._lock.acquire(blocking=False):
            return None
        done = None
        try:
            if self._is_wanted:
                node, program, *words = argv
                done = self._ready(context, Path(node), Path(program), env).ask(context, words, cwd)
        finally:
            is_sound = done is not None and done.status in (0, 1)
            if not is_sound or (self._process and self._process.memory > _MOST_MEMORY):
                self._end()
            self._lock.release()
        return done if is_sound or (done and done.timed_out) else None

    def _ready(self, context: Context, node: Path, program: Path, env: Mapping[str, str]) -> _Process:
        inherited = {**context.processes.environment, RUN_MARKER: ""}
        wanted = (node, program, program.stat().st_ctime_ns, inherited)  # the time shows an upgrade
        if self._process is None or wanted != self._started_for:
            self._end()
            self._process, self._started_for = _Process(node, program, {**inherited, **env}), wanted
        return self._process

    def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            process.end()


RESIDENT = Resident()
