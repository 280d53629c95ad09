"""`safe-refactor audit` and `impact`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from transforms.audit.model import Code, Confidence
from transforms.audit.semantic import DEFAULT_MODEL, Model
from verifier.cli.edge import show, writing
from verifier.cli.flags import FILE, python_flag, repo_flag, together
from verifier.cli.terminal import live_progress, wants_colour, width
from verifier.options import Options
from verifier.report.printable import printable
from verifier.wording import count
lazy from transforms.audit import survey
lazy from transforms.audit.impact import impact as impact_of
lazy from transforms.audit.views import html as html_view
lazy from transforms.audit.views import json as json_view
lazy from transforms.audit.views import sarif as sarif_view
lazy from transforms.audit.views import text

_LISTED = 30

choice_flags = together(
    click.argument("paths", nargs=-1, type=click.Path(exists=True, resolve_path=True, path_type=Path)),
    click.option(
        "--only",
        multiple=True,
        type=click.Choice([each.value for each in Code]),
        metavar="CODE",
        help=f"Just this kind of finding: {', '.join(Code)}. Repeatable.",
    ),
)
_json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of text.")


@click.command()
@choice_flags
@click.option(
    "--confidence",
    type=click.Choice([each.value for each in Confidence]),
    default=Confidence.MEDIUM.value,
    show_default=True,
    help="The least that is shown.",
)
@click.option(
    "--top", type=click.IntRange(0), default=20, show_default=True, help="Rows of the table; 0 for all."
)
@click.option("--semantic", is_flag=True, help="Also look for clones by meaning. Needs the `semantic` extra.")
@click.option("--model", metavar="NAME|DIR", help=f"For --semantic.  [default: {DEFAULT_MODEL}]")
@click.option(
    "--base-url", metavar="URL", help="For --semantic: send code to this OpenAI-compatible endpoint."
)
@click.option("--check", is_flag=True, help="Exit with 1 if there is a finding.")
@_json_flag
@click.option(
    "--html", metavar="FILE", type=FILE, help="Also write a page with hot spots and the module graph."
)
@click.option("--sarif", metavar="FILE", type=FILE, help="Also write the findings as SARIF.")
@repo_flag
@python_flag
def audit(
    paths: tuple[Path, ...],
    only: tuple[str, ...],
    confidence: str,
    top: int,
    semantic: bool,
    model: str | None,
    base_url: str | None,
    check: bool,
    as_json: bool,
    html: Path | None,
    sarif: Path | None,
    **flags: Any,
) -> int:
    """List what is worth refactoring, the most rewarding first.

    The whole project is read; PATHS narrow what is listed."""
    chosen = _model(model, base_url) if semantic or model or base_url else None
    with live_progress() as on_progress:
        found = survey.audit(Options(**flags, on_progress=on_progress), Confidence(confidence), chosen)
    found = found.narrowed(paths, only)
    for file, view in ((html, lambda: html_view), (sarif, lambda: sarif_view)):
        if file:
            with writing(file):
                file.write_text(view().render(found), "utf-8")
    show(json_view.render(found) if as_json else text.render(found, top, wants_colour(sys.stdout), width()))
    return int(check and bool(found.findings))


def _model(name: str | None, url: str | None) -> Model:
    if url and not name:
        raise click.UsageError("--base-url needs --model.")
    is_folder = name and not url and Path(name).is_dir()
    return Model(str(Path(name).resolve()) if name and is_folder else name or DEFAULT_MODEL, url or "")


@click.command()
@click.argument("name")
@_json_flag
@repo_flag
@python_flag
def impact(name: str, as_json: bool, **flags: Any) -> None:
    """Show the callers, modules and tests that a name reaches."""
    found = impact_of(Options(**flags), name)
    callers = [f"{e.path}:{e.line} {e.name}".rstrip() + " (perhaps)" * (not e.is_sure) for e in found.callers]
    lines = [found.target]
    for title, items in (
        (count(len(callers), "caller"), callers),
        (count(len(found.modules), "module") + ", from leaves to roots", found.modules),
        (
            count(len(found.tests), "test") + ", with those that the index saw" * found.tests_are_recorded,
            found.tests,
        ),
    ):
        rest = [f"and {len(items) - _LISTED:,} more; --json lists all"] * (len(items) > _LISTED)
        lines += ["", title, *(f"  {each}" for each in (*items[:_LISTED], *rest))]
    show(json.dumps(asdict(found), indent=2) if as_json else "\n".join(map(printable, lines)))
