"""Runs many short trials from one collection: each is a fork, with its edits swapped into the live code.

The engine writes an order and a request's folder. Each reply is a fork's exit status and folder.
"""

from __future__ import annotations

import atexit
import builtins
import importlib
import os
import select
import signal
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pytest

from . import effects, journal, live

_ORDER_POLL_SECONDS = 0.005  # while forks run; their ends are seen at once

_forked = False


def can_fork() -> bool:
    # Threads do not survive a fork, and macOS's own libraries crash after one.
    return sys.platform == "linux" and threading.active_count() == 1


def serve() -> bool:
    """Returns True in each fork, which then runs its tests, and False in the server when it is done."""
    if not can_fork():
        return False
    effects.note_what_is_open()
    code, forks = live.LiveCode(), dict[int, str]()
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    with effects.unwatched():
        for order, folder in _orders(forks):
            if order == "stop":
                for process in (process for process in forks if forks[process] == folder):
                    os.kill(process, signal.SIGUSR2)
                continue
            journal.load(folder)
            code.prepare(journal.request["plans"])
            if journal.request["replay"]:
                importlib.import_module(".replay.plugin", __package__)  # once for all forks
            if not (process := os.fork()):
                break
            forks[process] = folder
        else:
            return False
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    _become_trial(code, is_confined=order == "confine")
    return True


def _orders(forks: dict[int, str]) -> Iterator[list[str]]:
    """Meanwhile replies for each of the forks that ends."""
    commands = os.open(os.path.join(journal.folder, "commands"), os.O_RDONLY)
    replies = os.open(os.path.join(journal.folder, "replies"), os.O_WRONLY)
    os.write(replies, os.fsencode(f"0 {journal.folder}\0"))
    unread = b""
    while True:
        if not forks or select.select([commands], [], [], 0)[0]:
            if not (received := os.read(commands, 4096)):
                return
            *lines, unread = (unread + received).split(b"\0")
            yield from (os.fsdecode(line).split(" ", 1) for line in lines)
        signal.sigtimedwait([signal.SIGCHLD], _ORDER_POLL_SECONDS)
        for process in list(forks):
            ended, status = os.waitpid(process, os.WNOHANG)
            if ended:
                os.write(replies, os.fsencode(f"{os.waitstatus_to_exitcode(status)} {forks.pop(process)}\0"))


def _become_trial(code: live.LiveCode, is_confined: bool) -> None:
    global _forked
    _forked = True
    exits: Any = atexit
    exits._clear()  # those are the server's to run
    plans = journal.request["plans"]
    if not code.swap(plans):
        os._exit(0)
    if not any(plan["marks"] for plan in plans.values()):  # the server's own would be news to this request
        builtins.__dict__.update(__vd_hit__=defaultdict[int, None](type(None)))
    if is_confined:
        signal.signal(signal.SIGUSR2, effects.give_up)
    effects.begin(is_confined)


def keep_no_notes(config: pytest.Config) -> None:
    """pytest's plugins would write to the tree as each fork ends."""
    if _forked and (cache := getattr(config, "cache", None)):
        cache.set = _forget


def _forget(key: str, value: object) -> None:
    pass


def leave_if_forked() -> None:
    if _forked:
        exits: Any = atexit
        exits._run_exitfuncs()
        os._exit(0)
