"""Starts every child of a verification, and sees to it that they end with it."""

import contextlib
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

from verifier.errors import Cancelled, OutOfTime, VerifyError
from verifier.options import Options
from verifier.system import families
from verifier.system.locks import Lock

POLL_SECONDS = 0.05
_WEIGHING_SECONDS = 0.2
_KEPT_OUTPUT = 64 << 20
RUN_MARKER = "VERIFY_DIFF_RUN"
OUTGREW = "A process was ended: its memory and captured output grew past the `memory-limit` setting."


@dataclass(frozen=True)
class Finished:
    status: int  # negative for a signal
    stdout: bytes
    stderr: bytes
    timed_out: bool = False
    outgrew: bool = False  # it, or a process that it started, was ended for its memory

    def tail(self, lines: int = 15) -> str:
        text = (self.stdout[-8000:] + self.stderr[-8000:]).decode(errors="replace")
        text += f"\n{OUTGREW}" if self.outgrew else ""
        return "\n".join(text.strip().splitlines()[-lines:])


class Child:
    """A running process group. Its output is drained as it comes, and only the end is kept."""

    def __init__(self, process: subprocess.Popen[bytes], on_end: Callable[[int], None]) -> None:
        self._process = process
        self._on_end = on_end
        self._exited = threading.Event()
        self._outgrew = False
        self._output = bytearray(), bytearray()
        streams = zip((process.stdout, process.stderr), self._output, strict=True)
        self._drains = [threading.Thread(target=_drain, args=pair, daemon=True) for pair in streams]
        for thread in (*self._drains, threading.Thread(target=self._reap, daemon=True)):
            thread.start()

    def _reap(self) -> None:
        self._process.wait()
        families.kill(self._process)
        self._on_end(self._process.pid)
        self._exited.set()

    def limit_memory(self, most: int | None) -> Self:
        """Ends each of its processes that grows past `most` bytes, by default half of the machine's."""

        # Not an rlimit: those count address space, of which JITs and BLAS reserve far more than they use.
        def weigh() -> None:
            while not self.exited(_WEIGHING_SECONDS):
                for member in families.larger_than(self._process.pid, most or families.machine_memory() // 2):
                    self._outgrew = True
                    families.kill_one(member)

        threading.Thread(target=weigh, daemon=True).start()
        return self

    def exited(self, within: float = 0) -> bool:
        return self._exited.wait(within)

    def end(self) -> Finished:
        """Kills it if it still runs, which counts as timing out."""
        timed_out = not self._exited.is_set()
        if timed_out:
            families.kill(self._process)
            self._exited.wait()
        for drain in self._drains:
            drain.join(0.5)  # a daemon may hold the pipe open
        stdout, stderr = map(bytes, self._output)
        return Finished(self._process.returncode, stdout, stderr, timed_out, self._outgrew)


def _drain(stream: IO[bytes], kept: bytearray) -> None:
    with stream:
        while chunk := os.read(stream.fileno(), 1 << 16):
            kept += chunk
            del kept[:-_KEPT_OUTPUT]


@contextlib.contextmanager
def _as_input(given: bytes | int) -> Generator[IO[bytes] | int]:
    """`given` is what the child is to read, or a descriptor for it to read from."""
    if isinstance(given, int):
        yield given
    elif not given:
        yield subprocess.DEVNULL
    else:
        with tempfile.TemporaryFile() as file:
            file.write(given)
            file.seek(0)
            yield file


class Processes:
    def __init__(
        self, environment: Mapping[str, str], options: Options, held_lock: Lock | None = None
    ) -> None:
        self.environment = {**environment, RUN_MARKER: os.urandom(8).hex()}
        self.wrap: Callable[[list[str], Path], list[str]] = lambda argv, cwd: argv
        self._cancel = options.cancel
        self._stopped = threading.Event()
        self._deadline = time.monotonic() + options.time_budget if options.time_budget else None
        self._guardian = families.start_guardian(f"{RUN_MARKER}={self.environment[RUN_MARKER]}", held_lock)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._guardian.communicate()

    def stop(self) -> None:
        """Makes every thread that waits for a child, or would start one, raise Cancelled."""
        self._stopped.set()

    def check_in(self) -> None:
        """Raises if the verification should go no further. Call it while waiting."""
        if self._cancel.is_set():
            raise Cancelled
        if self._deadline is not None and time.monotonic() > self._deadline:
            raise OutOfTime
        if self._stopped.is_set():
            raise Cancelled

    def start(
        self,
        argv: Sequence[str | Path],
        cwd: Path,
        env: Mapping[str, str] | None = None,
        stdin: bytes | int = b"",
    ) -> Child:
        self.check_in()
        with _as_input(stdin) as given:
            try:
                process = families.start(
                    self.wrap([str(word) for word in argv], cwd),
                    cwd,
                    {**self.environment, "PWD": str(cwd), **(env or {})},
                    given,
                )
            except OSError as error:
                raise VerifyError(f"Cannot run {argv[0]}: {error.strerror}.", "Check the path.") from None
        self._tell_guardian(f"+{process.pid}")
        return Child(process, lambda pid: self._tell_guardian(f"-{pid}"))

    def run(
        self,
        argv: Sequence[str | Path],
        cwd: Path,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
        stdin: bytes = b"",
    ) -> Finished:
        return self.wait_for(self.start(argv, cwd, env, stdin), timeout)

    def wait_for(self, child: Child, timeout: float | None) -> Finished:
        started = time.monotonic()
        try:
            while not child.exited(POLL_SECONDS) and (
                timeout is None or time.monotonic() - started < timeout
            ):
                self.check_in()
        finally:
            finished = child.end()
        return finished

    def _tell_guardian(self, line: str) -> None:
        assert self._guardian.stdin
        with contextlib.suppress(ValueError, BrokenPipeError):  # it has been dismissed already
            self._guardian.stdin.write(f"{line}\n".encode())
