"""`verify-diff explain`."""

import click

from verifier.cli.edge import show
from verifier.cli.flags import complete_code
from verifier.report.explanations import known_codes, page, summary


@click.command()
@click.argument("code", required=False, shell_complete=complete_code)
def command(code: str | None) -> None:
    """Say what a finding CODE means and what to do. Without one, list them all."""
    if code is not None:
        show(page(code))
        return
    codes = known_codes()
    widest = max(map(len, codes))
    show("\n".join(f"{name:{widest}}  {summary(name)}" for name in codes))
