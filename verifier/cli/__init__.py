"""The `verify-diff` command: it parses, calls `verify()` and renders. One file a sub-command."""

import atexit
import gc

import click

from verifier.cli.edge import run_to_exit
from verifier.cli.root import command


def main() -> None:
    run(command, "verify-diff")


def run(program: click.Command, name: str) -> None:
    # Syntax trees are many objects and no garbage, so collecting would take a fifth of a short run.
    gc.set_threshold(100_000, 50, 100)
    atexit.register(gc.freeze)
    run_to_exit(program, name)
