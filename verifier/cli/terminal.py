"""What only a terminal gets: colour, wrapping and live progress."""

import os
import shutil
import sys
from collections.abc import Callable, Generator
from contextlib import contextmanager
from typing import TextIO

lazy from rich.console import Console
lazy from rich.text import Text

from verifier.options import Progress
from verifier.report.printable import printable

_WIDEST = 120


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def wants_colour(stream: TextIO | None) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return os.environ.get("FORCE_COLOR", "") not in ("", "0") or _is_terminal(stream)


def width() -> int | None:
    """Where to wrap prose. Logs and pipes get whole lines, which `grep` can find."""
    return min(shutil.get_terminal_size().columns, _WIDEST) if _is_terminal(sys.stdout) else None


@contextmanager
def live_progress(enabled: bool = True) -> Generator[Callable[[Progress], None]]:
    """One line on stderr, gone when the block ends."""
    if not enabled or not _is_terminal(sys.stderr):
        yield lambda progress: None
        return

    console = Console(stderr=True)
    with console.status("Starting", spinner="dots" if console.encoding == "utf-8" else "line") as status:

        def update(progress: Progress) -> None:
            count = f" {progress.done}/{progress.total}" if progress.total else ""
            status.update(Text(printable(progress.step) + count))

        yield update
