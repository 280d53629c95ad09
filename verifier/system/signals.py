"""The signals that ask a process to end."""

import signal
import threading
from collections.abc import Generator
from contextlib import ExitStack, contextmanager
from types import FrameType
from typing import NoReturn

_SIGNALLED = 128
INTERRUPTED = _SIGNALLED + signal.SIGINT  # the exit status after Ctrl-C
_ENDINGS = [signal.Signals[name] for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


def unwind_on_signals() -> None:
    """Leave through every `finally`, which ends the children and removes scratch folders."""
    for number in _ENDINGS:
        if signal.getsignal(number) is signal.SIG_DFL:  # `nohup` keeps its meaning
            signal.signal(number, _unwind)


def _unwind(number: int, frame: FrameType | None) -> NoReturn:
    raise SystemExit(_SIGNALLED + number)


@contextmanager
def undisturbed() -> Generator[None]:
    """Signals wait for the end of the block. A mask would not do, since any other thread could take them."""
    received: list[int] = []
    try:
        with ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():  # no handler interrupts another
                for number in (signal.SIGINT, *_ENDINGS):
                    before = signal.signal(number, lambda number, _: received.append(number))
                    stack.callback(signal.signal, number, before)
            yield
    finally:
        for number in received:
            signal.raise_signal(number)


def is_processor_limit(status: int) -> bool:
    """Whether a process with this exit status was ended by its timer of processor time."""
    return hasattr(signal, "SIGPROF") and status == -signal.SIGPROF
