"""The `safe-refactor` command."""

from transforms.cli.audit import audit, impact
from transforms.cli.campaign import campaign
from transforms.cli.commands import command
from transforms.cli.upkeep import docs, fix
from verifier.cli import run

for _each in (audit, impact, fix, docs, campaign):
    command.add_command(_each)


def main() -> None:
    run(command, "safe-refactor")
