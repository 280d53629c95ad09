"""Runs work on made-up inputs in a fork that cannot reach the outside world."""

from __future__ import annotations

import gc
import logging
import marshal
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from io import BytesIO
from typing import Any

from .. import effects
from . import syscalls

Message = tuple[str, dict[str, Any]]

# Bound now: the test that we stop may have put mocks in their place.
_SYSTEM = (getattr(os, "fork", None), os.pipe, os.read, os.write, os.close, os.waitpid, os._exit)
_MEMORY = 512 * 2**20  # bytes, on top of what the test process has
# Steps are counted in Python code. These end what never comes back from C.
_PROCESSOR_SECONDS = 5
_WALL_SECONDS = 30
_READING_EVENTS = frozenset({"os.listdir", "os.scandir", "os.walk", "os.fwalk"})
_OUTWARD_FAMILIES = frozenset(
    {"os", "shutil", "tempfile", "subprocess", "_posixsubprocess", "pty", "signal", "socket", "sqlite3"}
    | {"ctypes", "mmap", "fcntl", "resource", "syslog", "webbrowser", "_thread", "time"}
)

denials: list[str] = []  # noted as well as raised, since the code may catch anything


class Denied(BaseException):
    pass


def run(work: Callable[[], Iterable[Message]]) -> Iterator[Message]:
    """What the work yields, as far as it got."""
    fork, pipe, read, _, close, wait, _ = _SYSTEM
    if fork is None:
        yield "skipped", {"reason": "this platform cannot fork"}
        return
    ours, theirs = pipe()
    with effects.unwatched():  # the fork has a stricter guard of its own
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about forking beside threads
            process = fork()
        if not process:
            _serve(work, theirs)
    close(theirs)
    received = BytesIO(b"".join(iter(lambda: read(ours, 2**16), b"")))
    close(ours)
    with suppress(EOFError):
        while True:
            yield marshal.load(received)
    if wait(process, 0)[1]:
        yield "skipped", {"reason": "it has outside effects, or ran into a limit"}


def _serve(work: Callable[[], Iterable[Message]], channel: int) -> None:
    _, _, _, write, _, _, leave = _SYSTEM

    try:
        sys.settrace(None)
        _confine(channel)
        for message in work():
            write(channel, marshal.dumps(message, 4))
        leave(0)
    finally:
        leave(1)


def _confine(channel: int) -> None:
    gc.disable()  # the finalisers of the test's garbage are not ours to run
    logging.disable(sys.maxsize)
    warnings.simplefilter("ignore")
    sys.dont_write_bytecode = True
    _set_limits()
    os.closerange(0, channel)
    os.closerange(channel + 1, max(map(int, os.listdir("/dev/fd"))) + 1)
    syscalls.restrict(channel)
    sys.addaudithook(_audit)


def _set_limits() -> None:
    import resource
    import signal

    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: 0, resource.RLIMIT_CPU: _PROCESSOR_SECONDS}
    with suppress(OSError), open("/proc/self/statm", "rb") as sizes:
        limits[resource.RLIMIT_AS] = int(sizes.read().split()[0]) * resource.getpagesize() + _MEMORY
    for kind, limit in limits.items():
        with suppress(ValueError):  # it is tighter already
            resource.setrlimit(kind, (limit, limit))
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(_WALL_SECONDS)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        is_outward = bool(arguments[2] & effects.WRITING)
    else:
        is_outward = event.partition(".")[0] in _OUTWARD_FAMILIES and event not in _READING_EVENTS
    if is_outward:
        denials.append(event)
        raise Denied
