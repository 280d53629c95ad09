"""`verify-diff merge`."""

from typing import Any, BinaryIO

import click

from verifier.cli.changes import pop_change
from verifier.cli.flags import change_flags, project_flags, verdict_flags
from verifier.cli.judge import Request


@click.command()
@click.argument("shards", nargs=-1, required=True, type=click.File("rb"))
@change_flags
@project_flags
@verdict_flags
def command(shards: tuple[BinaryIO, ...], **flags: Any) -> int:
    """Judge a change by what each `verify-diff --shard I/N` printed. Name the change as the shards did."""
    change = pop_change(flags)
    return Request.from_flags(shards=tuple(each.read() for each in shards), **flags).judge(change)
