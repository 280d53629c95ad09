"""The `verify-diff` command: it parses, calls `verify()` and renders. One file a sub-command."""

from verifier.cli.edge import run_to_exit
from verifier.cli.root import command


def main() -> None:
    run_to_exit(command, "verify-diff")
