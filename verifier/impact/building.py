"""Builds the index, from one run of the suite in its own order and one backwards."""

import uuid
from dataclasses import dataclass, replace
from pathlib import Path

from verifier.context import Context
from verifier.errors import VerifyError
from verifier.impact.footing import footing
from verifier.impact.index import Index
from verifier.impact.knowledge import Knowledge
from verifier.impact.selection import file_of
from verifier.impact.store import Store
from verifier.suite.inside.census.words import PROGRAM, TEST
from verifier.suite.plan import Plan
from verifier.suite.results import Run
from verifier.suite.runner import Suite

_REMEDY = "`verify-diff doctor` shows what was found. Without an index, each run is of the whole suite."


@dataclass(frozen=True)
class Built:
    file: Path
    tests: int
    always_run: dict[str, list[str]]  # by reason


def build(context: Context) -> Built:
    suite, head = context.shared(Suite), context.comparison.head
    plan = Plan(census=(), jobs=context.options.jobs)
    forwards = suite.run_to_end(head, plan, "Recording the tests")
    _require_a_whole_run(forwards)
    backwards = suite.run_to_end(head, replace(plan, backwards=True), "Recording them backwards")
    outcomes = [{(name, r.status) for name, r in run.results.items()} for run in (forwards, backwards)]
    unsteady = {file_of(name) for name, _ in outcomes[0] ^ outcomes[1]}
    knowledge = Knowledge(
        footing(context), uuid.uuid4().hex, 1 if suite.command else forwards.sessions, unsteady
    )
    knowledge.learn(forwards.census)
    knowledge.learn(backwards.census)
    store = Store(context)
    Index(context, store, knowledge).start_anew(forwards)
    starters = [owner.removeprefix(TEST) for owner in knowledge.owners_of(PROGRAM) if owner.startswith(TEST)]
    always_run = {
        "hold a failing test": sorted(set(map(file_of, forwards.failures))),
        "go differently backwards": sorted(unsteady),
        "start a program other than Python": starters,
    }
    return Built(
        store.file, len(forwards.collected), {why: names for why, names in always_run.items() if names}
    )


def _require_a_whole_run(run: Run) -> None:
    if not run.sessions:
        said = run.broken.text if run.broken else run.finished.tail(6)
        raise VerifyError(f"No pytest run could be recorded. {said}".strip(), _REMEDY)
    if run.not_run:
        raise VerifyError(f"The suite ended before {run.not_run[0]}.", _REMEDY)
