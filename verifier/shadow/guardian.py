"""Ends a verification's processes once its owner is gone, even by SIGKILL.

Runs as a script. The owner writes a line `+N` or `-N` for each process group that starts or ends.
"""

import contextlib
import os
import sys

_SIGKILL = 9  # `signal` would take longer to load than Python does to start


def _daemons(marker: bytes) -> list[int]:
    """Processes that left their group but still carry the run's marker. Linux only."""
    found: list[int] = []
    for name in os.listdir("/proc") if os.path.isdir("/proc") else ():
        with contextlib.suppress(OSError, ValueError), open(f"/proc/{int(name)}/environ", "rb") as variables:
            if marker in variables.read().split(b"\0"):
                found.append(int(name))
    return found


def _guard(marker: bytes) -> None:
    groups: set[int] = set()
    for line in sys.stdin:
        (groups.add if line[0] == "+" else groups.discard)(int(line[1:]))
    for target in [-group for group in groups] + _daemons(marker):
        with contextlib.suppress(OSError):
            os.kill(target, _SIGKILL)


if __name__ == "__main__":
    _guard(sys.argv[1].encode())
