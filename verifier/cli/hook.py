"""`verify-diff hook`, as pre-commit runs it or as a plain git hook."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from verifier.change.kinds import Range, Staged
from verifier.change.location import locate
from verifier.change.pushes import pushed_ranges
from verifier.cli.edge import show
from verifier.cli.flags import project_flags, verdict_flags
from verifier.cli.judge import Request
from verifier.errors import VerifyError


@click.group()
def command() -> None:
    """Judge a commit or a push, as a git hook. Both take the options of `verify-diff`."""


@command.command()
@project_flags
@verdict_flags
def commit(**flags: Any) -> int:
    """Judge exactly the staged tree, against HEAD."""
    return Request.from_flags(**flags).judge(_range_from_pre_commit() or Staged())


@command.command()
@click.argument("remote", required=False)
@click.argument("url", required=False, expose_value=False)
@project_flags
@verdict_flags
def push(remote: str | None, **flags: Any) -> int:
    """Judge the commits being pushed. A plain hook passes on git's REMOTE, URL and stdin."""
    request = Request.from_flags(**flags)
    ranges = _pushed(remote, request.options.repo)
    if not ranges:
        show("This push changes no code, so there is nothing to judge.", err=True)
    return next((status for pushed in ranges if (status := request.judge(pushed))), 0)


def _range_from_pre_commit() -> Range | None:
    """Set on a push, and by `pre-commit run --from-ref --to-ref`."""
    base, head = os.environ.get("PRE_COMMIT_FROM_REF"), os.environ.get("PRE_COMMIT_TO_REF")
    return Range(base, head) if base and head else None


def _pushed(remote: str | None, repo: Path) -> list[Range]:
    if remote and sys.stdin and not sys.stdin.isatty():
        return pushed_ranges(os.fsdecode(sys.stdin.buffer.read()), remote, locate(repo).top)
    if known := _range_from_pre_commit():
        return [known]
    if first_push := os.environ.get("PRE_COMMIT_LOCAL_BRANCH"):
        return [Range(None, first_push)]
    raise VerifyError(
        "Nothing says what is being pushed.",
        'In a plain pre-push hook, run `verify-diff hook push "$@"`. By hand, use `verify-diff --base REV`.',
    )
