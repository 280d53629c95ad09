"""What the engine asked of this run, and the file of events that answers it.

Every process of the run appends to the one file, at once, so a crash or a kill loses nothing.
"""

from __future__ import annotations

import errno
import marshal
import os

TYPE_CHECKING = False  # children that never import typing should not do so because of us
if TYPE_CHECKING:
    from typing import Any

REQUEST_VARIABLE = "VERIFY_DIFF_REQUEST"
CONTEXT_VARIABLE = "VERIFY_DIFF_CONTEXT"
LENGTH_BYTES = 4
REPEATING = "0.repeating"  # the context of tests that run a second time, and give no evidence then

# Bound now, in a place that neither mocks nor fake file systems reach.
_SYSTEM = (os.open, os.write, os.close, os.unlink, os.getpid, marshal.dumps)
_APPENDING = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)
_DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EIO)


class _Hits(dict[int, None]):
    """Marked code evaluates `hits[number]`: None, at the speed of a lookup after the first time."""

    def __missing__(self, number: int) -> None:
        self[number] = None
        emit("hit", number)


hits = _Hits()  # emptied for each context
first_hits = _Hits()  # never emptied: for marks where it does not matter who ran them
request: dict[str, Any] = {}
folder = ""
context = ""  # names the test or the collection that is under way


def load(request_folder: str) -> None:
    global folder
    folder = os.environ[REQUEST_VARIABLE] = request_folder
    with open(os.path.join(folder, "request"), "rb") as file:
        request.clear()
        request.update(marshal.load(file))


def switch(token: str) -> None:
    global context
    context = os.environ[CONTEXT_VARIABLE] = token
    hits.clear()


def emit(kind: str, *details: Any) -> None:
    open_file, write, close, unlink, process_id, dumps = _SYSTEM
    record = dumps((kind, process_id(), context, details), 4)
    record, file = len(record).to_bytes(LENGTH_BYTES, "big") + record, f"{folder}/events"
    try:
        # Opened each time: the code under test may close descriptors that it does not know.
        descriptor = open_file(file, _APPENDING)
        try:
            is_damaged = write(descriptor, record) < len(record)
        finally:
            close(descriptor)
    except OSError as error:
        is_damaged = (
            error.errno in _DISK_FAULTS
        )  # a test that uses up its descriptors, say, only loses credit
    # A lost failure would look like none, and a lost result like a crash. Deleting takes no room.
    if is_damaged:
        try:  # noqa: SIM105 (children should not import contextlib because of us)
            unlink(file)
        except OSError:
            pass
