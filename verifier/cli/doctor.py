"""`verify-diff doctor`."""

from typing import Any

import click

from verifier.cli.edge import NO_VERDICT, show
from verifier.cli.flags import project_flags
from verifier.diagnosis import diagnose
from verifier.options import Options
from verifier.report.printable import printable

_MARGIN = 22


@click.command()
@project_flags
def command(**flags: Any) -> int:
    """Show the interpreter, test command and import paths that were found, and how to mend what is wrong."""
    broken = False
    for fact in diagnose(Options(**flags)):
        broken |= fact.broken
        state = "PROBLEM" if fact.broken else "note" if fact.advice else "ok"
        lines = printable("\n".join(filter(None, (fact.found.strip(), fact.advice))), keep="\n")
        show(f"{state:8}{fact.topic}".ljust(_MARGIN) + lines.replace("\n", "\n" + " " * _MARGIN))
    show("\nMend the problem, then run this again." if broken else "\nReady.")
    return NO_VERDICT if broken else 0
