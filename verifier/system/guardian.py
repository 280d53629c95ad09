"""Ends a verification's processes once its owner is gone, even by SIGKILL.

Runs as a script. The owner writes a line `+N` or `-N` for each process group that starts or ends.
"""

import contextlib
import os
import sys
lazy import site

lazy import psutil

_SIGKILL = 9  # `signal` would take longer to load than Python does to start


def marked_in_proc(marker: str) -> set[int]:
    """Processes that carry the run's marker, in or out of their group. Every run waits for this."""
    found: set[int] = set()
    for name in os.listdir("/proc"):
        with contextlib.suppress(OSError, ValueError), open(f"/proc/{int(name)}/environ", "rb") as variables:
            if marker.encode() in variables.read().split(b"\0"):
                found.add(int(name))
    return found


def marked_anywhere(marker: str) -> set[int]:
    """The same on any system, but slower."""
    name, _, value = marker.partition("=")
    processes = psutil.process_iter(["environ"])
    return {
        each.pid for each in processes if each.info["environ"] and each.info["environ"].get(name) == value
    }


def _kill(targets: set[int]) -> None:
    for target in targets:
        with contextlib.suppress(OSError):
            os.kill(target, _SIGKILL)


def _guard(marker: str) -> None:
    groups: set[int] = set()
    for line in sys.stdin:
        (groups.add if line[0] == "+" else groups.discard)(int(line[1:]))
    if sys.platform != "win32":
        _kill({-group for group in groups})
    marked = marked_in_proc
    if sys.platform != "linux":
        site.main()  # puts psutil on the import path
        marked = marked_anywhere
    killed: set[int] = set()
    while fresh := marked(marker) - killed:  # a daemon may start another while we look
        _kill(fresh)
        killed |= fresh


if __name__ == "__main__":
    _guard(sys.argv[1])
