"""The ranked table for a terminal."""

import textwrap

import click

from transforms.audit.model import Audit, Confidence, Finding
from transforms.audit.views.phrases import command, headline, place
from verifier.report.printable import printable
from verifier.wording import count

_LONGEST_COMMAND = 240  # a longer one is left to the JSON
_COLOURS = {Confidence.HIGH: "red", Confidence.MEDIUM: "yellow", Confidence.LOW: "bright_black"}


def render(audit: Audit, top: int, colour: bool = False, width: int | None = None) -> str:
    shown = audit.findings[: top or None]
    lines = [f"{'#':>4} {'score':>6}  {'kind':<17}  {'sure':<6}  where"] * bool(shown)
    for rank, finding in enumerate(shown, 1):
        kind = f"{finding.code:<17}  {finding.confidence:<6}"
        kind = click.style(kind, _COLOURS[finding.confidence], bold=True) if colour else kind
        lines += [
            f"{rank:>4} {finding.score:>6.0f}  {kind}  {printable(place(finding))}",
            *_details(finding, width),
        ]
    lines += [""] * bool(shown) + [printable(f"note: {note}") for note in audit.notes] + [headline(audit)]
    if len(shown) < len(audit.findings):
        lines.append(f"These are the first {len(shown)}; --top 0 shows all.")
    if mechanical := sum(each.is_mechanical for each in audit.findings):
        lines.append(f"`safe-refactor fix` can try {count(mechanical, 'finding')}.")
    return "\n".join(lines)


def _details(finding: Finding, width: int | None) -> list[str]:
    commands = [command(step) for step in finding.steps]
    fits = bool(commands) and all(len(each) <= _LONGEST_COMMAND for each in commands)
    sentence = printable(f"{finding.message} ({finding.reason})." + f" {finding.advice}" * (not fits))
    indent = " " * 13
    lines = (
        textwrap.wrap(sentence, max(width - len(indent), 30), break_on_hyphens=False) if width else [sentence]
    )
    return [indent + line for line in (*lines, *(printable(f"$ {each}") for each in commands if fits))]
