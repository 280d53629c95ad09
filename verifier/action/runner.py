"""Talking to the runner: workflow commands on standard output, and the files that it reads after a step."""

import os
import secrets
import shutil
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from pathlib import Path

from verifier.errors import VerifyError
from verifier.report.printable import printable

SUMMARY_LIMIT = 1024 * 1024  # bytes; GitHub drops a longer summary whole

_COMMAND_FILES = ("GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")


def variable(name: str) -> str:
    if value := os.environ.get(name):
        return value
    raise VerifyError(f"{name} is not set.", "This command is the GitHub Action's. Run `verify-diff` itself.")


def annotate(level: str, message: str, **properties: str | int) -> None:
    listed = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    print(f"::{f'{level} {listed}'.strip()}::{_escaped(message)}", flush=True)


def _escaped(text: str) -> str:
    return printable(text, keep="\n").replace("%", "%25").replace("\n", "%0A")


@contextmanager
def commands_stopped() -> Generator[None]:
    """Whatever is printed inside, and by whichever process, is only text to the runner."""
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", flush=True)
    try:
        yield
    finally:
        print(f"\n::{token}::", flush=True)


def conclude(outputs: Mapping[str, str], summary: str) -> None:
    """Replace every command file whole, since tests can find them by path and may have written there."""
    contents = {
        "GITHUB_OUTPUT": "".join(f"{name}={value}\n" for name, value in outputs.items()),
        "GITHUB_STEP_SUMMARY": summary,
    }
    for name in _COMMAND_FILES:
        if path := os.environ.get(name):
            write_anew(Path(path), contents.get(name, ""))


def write_anew(path: Path, content: str) -> None:
    """A new file, so that neither a link nor a descriptor left at the old one has any effect."""
    try:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(content)
    except OSError as error:
        raise VerifyError(
            f"Cannot write {path}: {error.strerror}.", "Check its folder's permissions."
        ) from None
