"""What becomes of a plan on the command line: printed, judged, written or committed."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click

from transforms.specs import AnySpec
from verifier.cli.edge import show
from verifier.cli.flags import jobs_flag, project_flags, together
from verifier.cli.terminal import live_progress, wants_colour, width
from verifier.options import Options
from verifier.report.printable import printable
from verifier.wording import count
lazy from transforms import planning
lazy from transforms.patches import patch_of
lazy from transforms.writing import journal, landing
lazy from verifier.change.location import locate
lazy from verifier.report import text

_STATUS = {"SAFE": 0, "UNSAFE": 1, "UNPROVEN": 3}
_NEED_A_PROOF = ("rename", "move", "move-module", "merge", "split")
_NO_PROOF = (
    "The verifier could not prove that nothing goes by the old name or place, so it judged a removal and an"
    " addition. Usual causes: code that reads `__name__`, a lookup by a computed name, the word in a string"
    " or a setting, or a module whose loading has effects."
)
_COLOURS = {"+": "green", "-": "red", "@": "cyan"}

outcome_flags = together(
    click.option("--write", is_flag=True, help="Apply the change if it is SAFE."),
    click.option("--commit", is_flag=True, help="The same, and commit just that change."),
    click.option(
        "--print", "only_print", is_flag=True, help="Print the patch, unverified, and nothing else."
    ),
    project_flags,
    jobs_flag,
)


def carry_out(steps: Sequence[AnySpec], write: bool, commit: bool, only_print: bool, **flags: Any) -> int:

    if only_print and (write or commit):
        raise click.UsageError("--print verifies nothing, so it cannot go with --write or --commit.")
    options = Options(**flags)
    with journal.opened(locate(options.repo).top) as records:
        tell(records.recover())
    plan = planning.plan(steps, options)
    if commit:
        landing.require_committable(plan)
    show_patch(patch_of(plan.edits), is_exact=only_print and not sys.stdout.isatty())
    tell(plan.notes)
    if only_print:
        return 0

    with live_progress() as on_progress:
        report = planning.judge(plan, replace(options, on_progress=on_progress))
    show("\n" + text.render(report, colour=wants_colour(sys.stdout), width=width()))
    if report.verdict != "SAFE":
        proved = {each.kind for each in report.proofs}
        if any(each.op in _NEED_A_PROOF for each in steps) and proved.isdisjoint(("rename", "move")):
            show(f"\n{_NO_PROOF}")
        show("\nNothing was written. --print gives the patch alone.")
    elif write or commit:
        landing.write(plan, report)
        if commit:
            landing.commit(plan)
        done = f"{'Committed' if commit else 'Wrote'} {count(len(plan.edits), 'file')}"
        show(f"\n{done}. `safe-refactor undo` restores the files.")
    else:
        show("\nNothing was written. Add --write or --commit to apply it.")
    return _STATUS[report.verdict]


def show_patch(patch: bytes, is_exact: bool) -> None:
    if is_exact:
        show(patch)
        return
    lines = printable(patch.decode(errors="replace").replace("\r\n", "\n"), keep="\n\t").splitlines()
    is_coloured = wants_colour(sys.stdout)
    show("\n".join(click.style(line, _COLOURS.get(line[:1])) if is_coloured else line for line in lines))


def tell(notes: Sequence[str]) -> None:
    for note in notes:
        show(printable(f"note: {note}"), err=True)
