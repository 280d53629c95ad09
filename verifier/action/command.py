"""`verify-diff action`: the step that `action.yml` runs. Its inputs arrive as INPUT_* variables."""

from pathlib import Path
from typing import Any

import click

lazy from verifier.action.inputs import Inputs
lazy from verifier.action.step import Step


@click.command("action", hidden=True, context_settings={"auto_envvar_prefix": "INPUT"})
@click.option("--fail-on", default="unsafe")
@click.option("--accept", default="")
@click.option("--accept-label", default="")
@click.option("--refactor", type=bool, default=False)
@click.option("--python")
@click.option("--test-cmd")
@click.option(
    "--working-directory", type=click.Path(exists=True, file_okay=False, path_type=Path), default="."
)
@click.option("--sandbox", type=bool, default=False)
@click.option("--index", type=bool, default=False)
@click.option("--jobs", type=click.IntRange(min=1))
@click.option("--shard")
@click.option("--merge", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--comment", type=bool, default=False)
@click.option("--sarif", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--token", default="")
@click.pass_context
def command(ctx: click.Context, **inputs: Any) -> None:
    """Judge the change of the current GitHub Actions event, and publish the verdict."""

    ctx.exit(Step(Inputs(**inputs)).run())
