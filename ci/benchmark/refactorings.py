"""Judges seeded refactorings by half the tests, and checks each SAFE one by the other half and by pyright."""

import itertools
import json
import sys
from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from ci.benchmark.projects import Project, run, table
from ci.benchmark.specs import WEIGHTS, drawn
from transforms import planning
from transforms.errors import Declined
from transforms.specs import AnySpec
from transforms.writing import journal, landing
from verifier import Options

PROJECTS = ("click", "marshmallow", "sqlparse")
# The hidden tests stay in the tree, so that a refactoring updates them, but never run for the gate.
_HIDER = b"""\
import os
import zlib


def pytest_collection_modifyitems(items):
    half = int("HIDDEN_HALF" in os.environ)
    items[:] = [item for item in items if zlib.crc32(item.originalname.encode()) % 2 == half]
"""


class Fate(StrEnum):
    SAFE = "SAFE"
    UNPROVEN = "UNPROVEN"
    UNSAFE = "UNSAFE"
    DECLINED = "declined"
    WRONG = "wrongly SAFE"


@dataclass(frozen=True)
class Trial:
    kind: str
    fate: Fate


def main(projects: list[Project], seed: int, total: int) -> int:
    trials: list[Trial] = []
    try:
        for project in projects:
            errors = _type_errors(project)
            for kind, spec in itertools.islice(drawn(project, seed), total // len(projects)):
                with project.edited({"conftest.py": _HIDER}):
                    fate, why = _try(project, spec, errors)
                trials.append(Trial(kind, fate))
                print(
                    f"{len(trials)}/{total} {project.name} {kind}: {fate} {spec.model_dump_json()}{why}",
                    flush=True,
                )
    finally:  # an interrupted run still shows what it found
        groups = {kind: [kind] for kind in WEIGHTS} | {"renames and moves": [*WEIGHTS][:9], "all": [*WEIGHTS]}
        counts = {name: Counter(t.fate for t in trials if t.kind in kinds) for name, kinds in groups.items()}
        table(("", "drawn", *Fate), [(name, c.total(), *(c[f] for f in Fate)) for name, c in counts.items()])
    return int(any(trial.fate is Fate.WRONG for trial in trials))


def _try(project: Project, spec: AnySpec, errors: Counter[str]) -> tuple[Fate, str]:
    options = Options(repo=project.tree, python=project.python)
    try:
        plan = planning.plan([spec], options)
    except Declined as error:
        return Fate.DECLINED, f"\n    {error.cause}"
    report = planning.judge(plan, options)
    if report.verdict != "SAFE":
        found = (each for each in report.findings if each.severity != "note")
        return Fate(report.verdict), "".join(
            f"\n    {each.code} {each.path}:{each.line} {each.message}" for each in itertools.islice(found, 3)
        )
    landing.write(plan, report)
    # Without bytecode, which Python trusts for a file of the same size written in the same second.
    hidden = project.pytest("-x", allow=range(6), HIDDEN_HALF="1", PYTHONDONTWRITEBYTECODE="1")
    added = _type_errors(project) - errors
    with journal.opened(plan.root) as records:
        records.undo()
    if hidden.status or added:
        return Fate.WRONG, f"\n    {dict(added)}\n" + hidden.output[-2000:] * bool(hidden.status)
    return Fate.SAFE, ""


def _type_errors(project: Project) -> Counter[str]:
    """By rule, since names and places change."""
    flags = ("--outputjson", "--pythonpath", project.python, project.recipe.package, "tests")
    done = run(sys.executable, "-m", "pyright", *flags, cwd=project.tree, allow=(0, 1))
    found = json.loads(done.output)["generalDiagnostics"]
    return Counter(each.get("rule", "syntax") for each in found if each["severity"] == "error")
