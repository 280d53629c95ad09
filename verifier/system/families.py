"""A child process together with all that it starts."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO

lazy import psutil

from verifier.system import IS_WINDOWS
from verifier.system.locks import Lock


def shell(command: str) -> list[str]:
    return [os.environ.get("COMSPEC", "cmd.exe"), "/c", command] if IS_WINDOWS else ["/bin/sh", "-c", command]


def start(
    argv: Sequence[str], cwd: Path, env: Mapping[str, str], stdin: IO[bytes] | int
) -> subprocess.Popen[bytes]:
    pipe = subprocess.PIPE
    return subprocess.Popen(
        argv, cwd=cwd, env=env, stdin=stdin, stdout=pipe, stderr=pipe, start_new_session=True
    )


def start_guardian(marker: str, lock: Lock | None) -> subprocess.Popen[bytes]:
    """It shares the lock where the system allows, so nobody takes that while children live."""
    return subprocess.Popen(
        [sys.executable, "-I", "-S", str(Path(__file__).with_name("guardian.py")), marker],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),  # out of the reach of Ctrl-C on Windows
        pass_fds=[lock.descriptor] if lock and not IS_WINDOWS else [],
    )


def kill(leader: subprocess.Popen[bytes]) -> None:
    if not IS_WINDOWS:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader.pid, signal.SIGKILL)
    elif leader.poll() is None:  # what it leaves behind is the guardian's to find
        for member in _members(leader.pid):
            kill_one(member)


def kill_one(member: psutil.Process) -> None:
    with suppress(psutil.Error):
        member.kill()


def larger_than(leader: int, limit: int) -> Iterator[psutil.Process]:
    """The members that hold more than `limit` bytes."""
    for member in _members(leader):
        with suppress(psutil.Error):
            if member.memory_info().rss + _captured_output(member.pid) > limit:
                yield member


def machine_memory() -> int:
    return psutil.virtual_memory().total


def _members(leader: int) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [process := psutil.Process(leader), *process.children(recursive=True)]
    return []


def _captured_output(process: int) -> int:
    """pytest holds a test's output in nameless files, and then reads all of it. Only Linux shows those."""
    with suppress(OSError):
        streams = (os.stat(f"/proc/{process}/fd/{number}") for number in (1, 2))
        return sum({each.st_ino: each.st_size for each in streams if not each.st_nlink}.values())
    return 0
