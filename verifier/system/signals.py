"""The signals that ask a process to end."""

import os
import signal
import threading
from collections.abc import Generator
from contextlib import ExitStack, contextmanager
from types import FrameType

from verifier.system import IS_WINDOWS

_SIGNALLED = 128
INTERRUPTED = _SIGNALLED + signal.SIGINT  # the exit status after Ctrl-C
_ENDINGS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]
_IMPORT_MACHINERY = "<frozen importlib._bootstrap>"
_RETRY_SECONDS = 0.005


def unwind_on_signals() -> None:
    """Leave through every `finally`, which ends the children and removes scratch folders."""
    for number in _ENDINGS:
        if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):  # `nohup` still works
            signal.signal(number, _unwind)


def end_at_once_on_signals() -> None:
    """For a process that has nothing to save. Its guardian still ends the children."""
    for number in _ENDINGS:
        if signal.getsignal(number) is _unwind:
            signal.signal(number, signal.SIG_DFL)


def _unwind(number: int, frame: FrameType | None) -> None:
    # An exception there can leave the import lock held, and a thread that we wait for would never end.
    if frame and frame.f_code.co_filename == _IMPORT_MACHINERY:
        threading.Timer(_RETRY_SECONDS, _send_again, [number]).start()
    else:
        raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(_SIGNALLED + number)


def _send_again(number: int) -> None:
    if IS_WINDOWS:  # where `os.kill` runs no handler
        signal.raise_signal(number)
    else:  # to the process, so that a wait of the main thread's is cut short
        os.kill(os.getpid(), number)


@contextmanager
def undisturbed() -> Generator[None]:
    """Signals wait for the end of the block. A mask would not do, since any other thread could take them."""
    received: list[int] = []
    try:
        with ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():  # no handler interrupts another
                for number in _ENDINGS:
                    before = signal.signal(number, lambda number, _: received.append(number))
                    stack.callback(signal.signal, number, before)
            yield
    finally:
        for number in received:
            signal.raise_signal(number)


def is_processor_limit(status: int) -> bool:
    """Whether a process with this exit status was ended by its timer of processor time."""
    return hasattr(signal, "SIGPROF") and status == -signal.SIGPROF
