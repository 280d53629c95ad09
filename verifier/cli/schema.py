"""`verify-diff schema`."""

import click

from verifier.cli.edge import show
from verifier.report.json import SCHEMA


@click.command()
def command() -> None:
    """Print the JSON Schema of the report that --json prints."""
    show(SCHEMA.read_text("utf-8"))
