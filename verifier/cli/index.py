"""`verify-diff index`."""

from typing import Any

import click

from verifier.cli.edge import show
from verifier.cli.flags import jobs_flag, project_flags
from verifier.cli.terminal import live_progress
from verifier.engine import build_index
from verifier.options import Options
from verifier.report.printable import printable
from verifier.wording import count

_NAMED = 3


@click.command()
@project_flags
@jobs_flag
def command(**flags: Any) -> None:
    """Record what each test needs, so that later runs skip those that a change cannot affect.

    Runs the suite twice on a copy of the working tree, the second time backwards.
    """
    with live_progress() as on_progress:
        built = build_index(Options(on_progress=on_progress, **flags))
    assert built
    lines = [f"Indexed {count(built.tests, 'test')} in {built.file}."]
    for reason, names in built.always_run.items():
        more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
        lines.append(f"These always run, since they {reason}: {', '.join(names[:_NAMED])}{more}.")
    show("\n".join(map(printable, lines)))
