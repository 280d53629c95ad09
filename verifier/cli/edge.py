"""Where the process meets its caller: signals, output streams, and the one place errors are caught."""

import os
import sys
from collections.abc import Generator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import NoReturn
lazy import traceback

import click

from verifier.errors import Cancelled, VerifyError
from verifier.report.printable import printable
from verifier.system.signals import INTERRUPTED, unwind_on_signals
lazy from verifier.shadow.cache import cache_folder

NO_VERDICT = 2


def run_to_exit(command: click.Command, name: str) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    unwind_on_signals()
    sys.exit(_status(command, name))


def show(text: str | bytes, *, err: bool = False) -> None:
    """Print as is. A reader that has left, such as `head`, does not alter the exit status."""
    try:
        click.echo(text, nl=text[-1:] not in ("\n", b"\n"), err=err, color=True)
    except BrokenPipeError:
        # Python flushes once more at exit, and would exit 120.
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())


@contextmanager
def writing(path: Path) -> Generator[None]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise VerifyError(f"Cannot write {path}: {error.strerror}.", "Choose another place.") from None


def _status(command: click.Command, name: str) -> int:
    try:
        status = command.main(prog_name=name, standalone_mode=False)
    except click.Abort, KeyboardInterrupt, Cancelled:
        show("Interrupted.", err=True)
        return INTERRUPTED
    except click.exceptions.NoArgsIsHelpError as error:
        show(error.format_message(), err=True)
        return NO_VERDICT
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else name
        return _refuse(error.format_message(), f"See `{path} --help`.")
    except click.ClickException as error:
        return _refuse(error.format_message(), f"See `{name} --help`.")
    except VerifyError as error:
        return _refuse(error.cause, error.remedy)
    except Exception as error:
        return _refuse(f"{name} crashed: {type(error).__name__}: {error}", _log_crash())
    return status if isinstance(status, int) else 0


def _refuse(cause: str, remedy: str) -> int:
    show(printable(f"error: {cause}\n{remedy}", keep="\n"), err=True)
    return NO_VERDICT


def _log_crash() -> str:
    """Save the traceback being handled, and say where it is."""

    log = cache_folder() / "crash.log"
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_text(f"Python {sys.version}\n{traceback.format_exc()}", "utf-8", "backslashreplace")
    except OSError as error:
        return f"There is no verdict, and the log {log} could not be written: {error.strerror}."
    return f"There is no verdict. If the cause is not on your machine, report it with {log}."
