"""The `safe-refactor` command."""

from transforms.cli.commands import command
from verifier.cli import run


def main() -> None:
    run(command, "safe-refactor")
