"""Options that several commands share."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from verifier.report.explanations import known_codes

FILE = click.Path(dir_okay=False, writable=True, readable=False, path_type=Path)


def complete_code(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    return [code for code in known_codes() if code.startswith(start)]


def _seconds(ctx: click.Context, param: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise click.BadParameter(f"{value:g} is not a positive number of seconds.")
    return value


def together[F: Callable[..., Any]](*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


repo_flag = click.option(
    "--repo",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    help="The project's folder.  [default: the current one]",
)

python_flag = click.option(
    "--python",
    metavar="PATH",
    type=click.Path(readable=False),
    help="The interpreter that runs the project's tests.  [default: found]",
)
interpreter_flags = together(
    python_flag,
    click.option("--test-cmd", metavar="CMD", help="The command that runs them.  [default: pytest]"),
    click.option("--sandbox", is_flag=True, help="Run under bubblewrap: no network, no home folder."),
)

project_flags = together(repo_flag, interpreter_flags)

jobs_flag = click.option(
    "--jobs",
    metavar="N",
    type=click.IntRange(min=1),
    help="Processes at a time, for probes and, if the project has pytest-xdist, for tests.",
)

change_flags = together(
    click.option("--staged", is_flag=True, help="Judge what is staged, against HEAD."),
    click.option("--base", metavar="REV", help="Judge a branch against its merge base with REV."),
    click.option("--head", metavar="REV", help="The branch for --base.  [default: HEAD]"),
    click.option(
        "--diff",
        metavar="FILE|-",
        type=click.Path(allow_dash=True, readable=False),
        help="Judge a patch, applied to a copy of the working tree.",
    ),
)

verdict_flags = together(
    click.option("--refactor", is_flag=True, help="Behaviour must not change: any difference is UNSAFE."),
    click.option("--full", is_flag=True, help="Ignore the index, and run the whole suite."),
    jobs_flag,
    click.option(
        "--timeout", metavar="SECONDS", type=float, callback=_seconds, help="When one test counts as hung."
    ),
    click.option(
        "--time-budget",
        metavar="SECONDS",
        type=float,
        callback=_seconds,
        help="Stop after this long and answer UNPROVEN.",
    ),
    click.option(
        "--fail-on",
        type=click.Choice(["unsafe", "unproven", "never"], case_sensitive=False),
        default="unsafe",
        show_default=True,
        help="The mildest verdict that exits non-zero.",
    ),
    click.option(
        "--accept",
        metavar="CODE",
        multiple=True,
        shell_complete=complete_code,
        help="With --fail-on unproven, let open findings of this code through. Repeatable.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of text."),
    click.option("--html", metavar="FILE", type=FILE, help="Also write the diff with its evidence."),
    click.option("--markdown", metavar="FILE", type=FILE, help="Also write the report as Markdown."),
    click.option("--sarif", metavar="FILE", type=FILE, help="Also write the findings as SARIF."),
    click.option(
        "--coverage-report",
        metavar="DIR",
        type=click.Path(file_okay=False, writable=True, path_type=Path),
        help="Also write the coverage of the changed files.",
    ),
)
