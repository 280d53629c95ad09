"""Looks for an edit that the whole suite catches and the tests selected by the index do not."""

import re
import resource
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum
from statistics import median

from ci.benchmark.edits import Drawer, Edit
from ci.benchmark.projects import KILLED, Project, table
from verifier import Cancelled, Edits, Options
from verifier.impact.running import NARROWED_STEP, STEP
from verifier.opening import open_context
from verifier.options import Progress
from verifier.recording import first_run

_MEMORY = 4 << 30  # bytes a process: some endless loops fill a list


class Fate(StrEnum):
    NOT_NARROWED = "not narrowed"  # nothing is ruled out, so nothing can be missed; not run, and not counted
    HARMLESS = "harmless"
    NARROWED = "caught by the selection"
    WHOLE = "caught once widened"
    MISSED = "missed"


_BREAKING = (Fate.NARROWED, Fate.WHOLE, Fate.MISSED)


@dataclass(frozen=True)
class Trial:
    project: str
    kind: str
    fate: Fate
    share: float  # of the tests, selected


def main(projects: list[Project], seed: int, edits: int, timeout: float) -> int:
    """Each project has an equal part of `edits`, which counts those that are narrowed and break a test."""
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, resource.getrlimit(resource.RLIMIT_DATA)[1]))
    trials: list[Trial] = []
    broken = 0
    try:
        for number, project in enumerate(projects, 1):
            patience = timeout + 3 * project.pytest().seconds
            project.index()
            drawn = Drawer(project, seed).breaking()
            while broken < edits * number / len(projects) and (edit := next(drawn, None)):
                trials.append(trial := _try(project, edit, timeout, patience))
                broken += trial.fate in _BREAKING
                print(
                    f"{broken}/{edits} {project.name}: {edit.kind} in {', '.join(edit.files)}:"
                    f" {trial.fate}, {trial.share:.0%} selected",
                    flush=True,
                )
    finally:  # an interrupted run still shows what it found
        for key in ("project", "kind"):
            groups = {
                getattr(t, key): [o for o in trials if getattr(o, key) == getattr(t, key)] for t in trials
            }
            rows = [_tally(*group) for group in (*sorted(groups.items()), ("all", trials)) if group[1]]
            table((key, "drawn", *Fate, "median share of a selection"), rows)
    return int(any(trial.fate is Fate.MISSED for trial in trials))


def _try(project: Project, edit: Edit, timeout: float, patience: float) -> Trial:
    steps: set[str] = set()

    def watch(progress: Progress) -> None:
        steps.add(progress.step)
        if STEP in steps and NARROWED_STEP not in steps:
            options.cancel.set()

    options = Options(repo=project.tree, python=project.python, timeout=timeout, on_progress=watch)
    try:
        with open_context(Edits(edit.files), options) as context:
            run = first_run(context)
    except Cancelled:
        return Trial(project.name, edit.kind, Fate.NOT_NARROWED, 1)
    ruled_out = run.ruled_out
    share = 1 - len(ruled_out) / len({*run.collected, *ruled_out}) if ruled_out else 1
    fate = Fate.HARMLESS
    if run.failures or run.broken:
        fate = Fate.NARROWED if ruled_out else Fate.WHOLE
    elif ruled_out and (failing := _failing(project, edit, patience)) and _failing(project, edit, patience):
        fate = Fate.MISSED
        print(f"MISS in {project.name}: {failing}\nSelected: {run.selection.reason}\n{edit.diff}", flush=True)
    return Trial(project.name, edit.kind, fate, share)


def _failing(project: Project, edit: Edit, patience: float) -> str:
    """What fails first under plain pytest; empty if nothing does."""
    with project.edited(edit.files):
        done = project.pytest("-x", "--tb=no", "-rfE", allow=range(-64, 256), timeout=patience)
    if done.status == KILLED:
        return "the suite hangs"
    named = re.search(r"^(FAILED|ERROR) .*", done.output, re.MULTILINE)
    return (named[0] if named else f"pytest exits with {done.status}") if done.status else ""


def _tally(name: str, trials: list[Trial]) -> tuple[object, ...]:
    fates = Counter(trial.fate for trial in trials)
    shares = [trial.share for trial in trials if trial.fate is not Fate.NOT_NARROWED]
    return name, len(trials), *(fates[fate] for fate in Fate), f"{median(shares):.0%}" if shares else ""
