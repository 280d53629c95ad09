"""On Linux the kernel enforces the guard too, for C extensions and calls that raise no audit event."""

from __future__ import annotations

import os
import struct
import sys
from typing import Any

try:
    import ctypes
except ImportError:
    ctypes = None

_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}  # the column below, the audit number
# fmt: off
_HARMLESS = {
    "read": (0, 63), "pread64": (17, 67), "close": (3, 57), "lseek": (8, 62), "getdents64": (217, 61),
    "stat": (4, None), "lstat": (6, None), "fstat": (5, 80), "newfstatat": (262, 79), "statx": (332, 291),
    "access": (21, None), "faccessat": (269, 48), "faccessat2": (439, 439), "getcwd": (79, 17),
    "readlink": (89, None), "readlinkat": (267, 78), "uname": (63, 160), "sysinfo": (99, 179),
    "mmap": (9, 222), "munmap": (11, 215), "mremap": (25, 216), "mprotect": (10, 226), "brk": (12, 214),
    "madvise": (28, 233), "futex": (202, 98), "sched_yield": (24, 124), "sched_getaffinity": (204, 123),
    "rt_sigaction": (13, 134), "rt_sigprocmask": (14, 135), "rt_sigreturn": (15, 139),
    "getpid": (39, 172), "gettid": (186, 178), "getuid": (102, 174), "geteuid": (107, 175),
    "getgid": (104, 176), "getegid": (108, 177), "getrandom": (318, 278),
    "clock_gettime": (228, 113), "gettimeofday": (96, 169), "exit_group": (231, 94),
}
# fmt: on
_OPENAT, _WRITE, _IOCTL, _FCNTL = (257, 56), (1, 64), (16, 29), (72, 25)
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_LAST_DESCRIPTOR_COMMAND = 4  # of fcntl; those above it lock files and direct signals

_LOAD, _IF_EQUAL, _IF_ABOVE, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x25, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16  # offsets in `seccomp_data`
_ALLOW, _KILL, _NOT_A_TERMINAL = 0x7FFF0000, 0x80000000, 0x00050000 | 25
_SET_DUMPABLE, _SET_SECCOMP, _SET_NO_NEW_PRIVILEGES, _FILTER_MODE = 4, 22, 38, 2
_READ_ONLY = 1

Instruction = tuple[int, int, int, int]  # the operation, how far to jump if true and if false, the operand


def restrict(channel: int) -> None:
    """From here on the process may compute, read, and write to the channel. Anything else ends it."""
    if ctypes is None or sys.platform != "linux" or sys.maxsize < 2**32:
        return
    if (machine := _MACHINES.get(os.uname().machine)) is None:
        return
    library: Any = ctypes.CDLL(None)
    word = ctypes.c_ulong
    for start, end in _shared_memory():
        library.mprotect(word(start), word(end - start), _READ_ONLY)
    program = _program(*machine, channel)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in program))
    header = ctypes.create_string_buffer(struct.pack("HP", len(program), ctypes.addressof(code)))
    library.prctl(_SET_DUMPABLE, word(0), word(0), word(0), word(0))
    library.prctl(_SET_NO_NEW_PRIVILEGES, word(1), word(0), word(0), word(0))
    library.prctl(_SET_SECCOMP, word(_FILTER_MODE), header, word(0), word(0))


def _shared_memory() -> list[tuple[int, int]]:
    """A store into a mapped file needs no system call."""
    try:
        with open("/proc/self/maps", "rb") as maps:
            spans = [line.split()[0].split(b"-") for line in maps if b" rw-s " in line]
    except OSError:
        return []
    return [(int(start, 16), int(end, 16)) for start, end in spans]


def _program(column: int, architecture: int, channel: int) -> list[Instruction]:
    program = [(_LOAD, 0, 0, _ARCHITECTURE), (_IF_EQUAL, 1, 0, architecture), (_RETURN, 0, 0, _KILL)]
    program.append((_LOAD, 0, 0, _NUMBER))
    for numbers in _HARMLESS.values():
        if (number := numbers[column]) is not None:
            program += [(_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, _ALLOW)]
    program += [(_IF_EQUAL, 0, 1, _IOCTL[column]), (_RETURN, 0, 0, _NOT_A_TERMINAL)]
    program += _by_argument(_WRITE[column], 0, _IF_EQUAL, channel, _ALLOW, _KILL)
    program += _by_argument(_OPENAT[column], 2, _IF_ANY_BIT, _WRITING, _KILL, _ALLOW)
    program += _by_argument(_FCNTL[column], 1, _IF_ABOVE, _LAST_DESCRIPTOR_COMMAND, _KILL, _ALLOW)
    return [*program, (_RETURN, 0, 0, _KILL)]


def _by_argument(
    number: int, index: int, test: int, operand: int, if_so: int, if_not: int
) -> list[Instruction]:
    return [
        (_IF_EQUAL, 0, 4, number),
        (_LOAD, 0, 0, _ARGUMENTS + 8 * index),
        (test, 0, 1, operand),
        (_RETURN, 0, 0, if_so),
        (_RETURN, 0, 0, if_not),
    ]
