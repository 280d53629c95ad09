"""Runs the verification so that, on Linux, no process of the tests outlives it or looks into this one."""

import ctypes
import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path

_PR_SET_DUMPABLE = 4
_PR_SET_CHILD_SUBREAPER = 36
_REAP_INTERVAL = 0.02


def quarantined[T](work: Callable[[], T]) -> T:
    if sys.platform != "linux":
        return work()
    libc = ctypes.CDLL(None)
    libc.prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)  # closes /proc/PID/environ, with the token, and /proc/PID/fd
    libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # a daemon becomes our child, not init's
    # In a process of its own, because reaping orphans here would steal the statuses that it waits for.
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        try:
            future = pool.submit(work)
            while not wait([future], _REAP_INTERVAL).done:
                _reap()
            return future.result()
        finally:
            _end_descendants()


def _reap() -> bool:
    """Collect the children that have ended, and say whether any is left."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def _end_descendants() -> None:
    while _reap():
        if not [pid for pid in _children() if _killed(pid)]:
            return  # what is left went through sudo, and is out of reach


def _killed(pid: int) -> bool:
    try:
        os.kill(pid, signal.SIGKILL)
    except PermissionError:
        return False
    except ProcessLookupError:
        pass
    return True


def _children() -> Iterator[int]:
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError, ValueError):
            _state, parent, *_ = stat.read_bytes().rpartition(b")")[2].split()
            if int(parent) == os.getpid():
                yield int(stat.parent.name)
