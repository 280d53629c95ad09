"""`verify-diff clean`."""

import click

from verifier.cli.edge import show, writing
from verifier.report.printable import printable
from verifier.shadow.cache import cache_folder, trim


@click.command()
def command() -> None:
    """Delete the cached shadows, indexes and audits of every project.

    What a running verification uses is kept. Undo records and campaigns are never touched.
    """
    with writing(folder := cache_folder()):
        trimmed = trim(0)
    in_use = f" {_size(trimmed.kept)} is in use, and was kept." if trimmed.kept else ""
    show(printable(f"Freed {_size(trimmed.freed)} in {folder}.{in_use}"))


def _size(size: int) -> str:
    return f"{size / (1 << 20):,.1f} MiB"
