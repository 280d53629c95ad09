"""`safe-refactor fix` and `docs`."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from transforms.cli.audit import choice_flags
from transforms.cli.outcome import show_patch, tell
from verifier.cli.edge import show
from verifier.cli.flags import jobs_flag, project_flags, python_flag, repo_flag
from verifier.cli.terminal import live_progress
from verifier.options import Options
from verifier.report.printable import printable
from verifier.wording import count
lazy from transforms.patches import patch_of
lazy from transforms.planning import Plan
lazy from transforms.upkeep.cards import stale_cards
lazy from transforms.upkeep.fixing import Fixer, Mode, Outcome
lazy from transforms.writing import journal
lazy from verifier.change.location import locate

_UNDO = "`safe-refactor undo` takes back one at a time."


@click.command()
@choice_flags
@click.option("--write", is_flag=True, help="Apply each batch that is SAFE.")
@click.option("--commit", is_flag=True, help="The same, with a commit for each batch.")
@project_flags
@jobs_flag
def fix(paths: tuple[Path, ...], only: tuple[str, ...], write: bool, commit: bool, **flags: Any) -> None:
    """Apply the audit's mechanical findings, as far as they earn SAFE."""
    mode = Mode.COMMIT if commit else Mode.WRITE if write else Mode.SHOW
    with journal.opened(locate(flags["repo"]).top) as records:
        tell(records.recover())

    def show_plan(plan: Plan) -> None:
        show_patch(patch_of(plan.edits), is_exact=False)

    with ExitStack() as progress:
        options = Options(**flags, on_progress=progress.enter_context(live_progress()))
        fixer = Fixer(options, mode, lambda audit: audit.narrowed(paths, only), show_plan)
        try:
            outcome = fixer.run()
        except BaseException:
            progress.close()
            if fixer.outcome.plans and mode is not Mode.SHOW:
                show("\n".join(map(printable, _cut_short(fixer.outcome))))
            raise
    for plan in outcome.plans if mode is Mode.SHOW else ():
        show_plan(plan)
    show("\n".join(map(printable, _summary(outcome, mode))))


def _fixed(outcome: Outcome) -> Iterator[str]:
    yield from [""] * bool(outcome.plans)
    yield from (f"SAFE      {each.path}:{each.line} {each.message}" for each in outcome.fixed)


def _cut_short(outcome: Outcome) -> Iterator[str]:
    yield from _fixed(outcome)
    yield from ("", f"Stopped after writing {count(len(outcome.plans), 'change')}. {_UNDO}")


def _summary(outcome: Outcome, mode: Mode) -> Iterator[str]:
    yield from _fixed(outcome)
    for each in outcome.left:
        yield f"{each.outcome:<9} {each.finding.path}:{each.finding.line} {each.finding.message}"
        yield from (
            f"          {label}: {text}" for label, text in (("why", each.why), ("do", each.unlock)) if text
        )
    before, after = outcome.before.figures, outcome.after.figures
    yield from ("", f"{'':<18}{'before':>9}{'after':>9}")
    yield from (
        f"{name:<18}{before[name]:>9,}{after[name]:>9,}" for name in before if before[name] or after[name]
    )
    runs = count(outcome.verifications, "verification")
    yield from ("", f"{len(outcome.fixed)} SAFE and {len(outcome.left)} left, in {runs}.")
    if not outcome.plans or mode is Mode.SHOW:
        yield "Nothing was written." + " Add --write or --commit to apply it." * bool(outcome.plans)
    else:
        verb = "Committed" if mode is Mode.COMMIT else "Wrote"
        yield f"{verb} {count(len(outcome.plans), 'change')}. {_UNDO}"


@click.command()
@click.option("--into", metavar="DIR", default="docs/modules", show_default=True, help="Within the project.")
@click.option("--check", is_flag=True, help="Write nothing, and exit with 1 if a card is out of date.")
@repo_flag
@python_flag
def docs(into: str, check: bool, **flags: Any) -> int:
    """Write a short Markdown card for each module, keeping what people added."""
    with journal.opened(locate(flags["repo"]).top) as records:
        tell(records.recover())
        record = stale_cards(Options(**flags), into)
        if record.files and not check:
            records.write(record)
    for path, (before, after) in record.files.items():
        change = "new" if not before else "updated" if after else "removed"
        show(printable(f"{'stale' if check else change:<8}{path}"))
    show(f"{count(len(record.files), 'card')} {'to refresh' if check else 'refreshed'}.")
    return int(check and bool(record.files))
