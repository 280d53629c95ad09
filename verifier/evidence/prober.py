"""Meets demands on one side of the change: by what a recorded run executed, and by planting probes."""

import ast
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from verifier.change.snapshot import Snapshot
from verifier.evidence.trials import Answer, Examiner, Trial
from verifier.obligations.model import Demand, Executed, Noticed, Probe, Way
from verifier.obligations.parts import Part, is_function
from verifier.obligations.shapes import last_name
from verifier.recording import was_run
from verifier.suite.bench import Bench
from verifier.suite.plan import Edit, Mark, Plan
from verifier.suite.results import Run
from verifier.suite.runner import Suite

FIRST_BATCH = 40  # tests; most probes that are noticed at all are noticed by these


@dataclass(frozen=True)
class Gap:
    """The first demand of a way that is not met."""

    demand: Demand
    trial: Trial | None = None
    was_brief: bool = False  # only the first batch of tests was asked


class Prober:
    def __init__(
        self, suite: Suite, snapshot: Snapshot, run: Run, passing: Collection[str], examiner: Examiner
    ) -> None:
        self.run = run
        self.probes_run = 0
        self._passing = passing
        self._examiner = examiner
        self._bench = Bench(suite, snapshot)
        self._controls: dict[tuple[str, ...], Run] = {}

    def __enter__(self) -> Self:
        self._bench.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self._bench.__exit__()

    def expect(self, ways: Iterable[Way]) -> None:
        """Names the ways to come, so that one collection serves them all."""
        demands = (demand for way in ways for demand in way.demands if isinstance(demand, Noticed))
        marks = dict.fromkeys(demand.reach for demand in demands)
        self._bench.expect(
            name for mark in marks for name in self._examiner.order(self.tests_at(mark))[:FIRST_BATCH]
        )

    def tests_at(self, mark: Mark | None) -> list[str]:
        reach = self.run.reach.get(mark) if mark else None
        return [name for name in reach.tests if name in self._passing] if reach else []

    def gap_in(self, way: Way, brief: bool) -> Gap | None:
        for demand in way.demands:
            if isinstance(demand, Executed):
                if not was_run(self.run, demand.mark, self._passing):
                    return Gap(demand)
            elif gap := self._unnoticed(demand, brief):
                return gap
        return None

    def _unnoticed(self, demand: Noticed, brief: bool) -> Gap | None:
        trials: list[Trial] = []
        for probe in demand.probes:
            self.probes_run += 1
            trial = self._try(probe, demand, brief)
            if trial.answer is Answer.NOTICED or (probe.optional and trial.answer is Answer.UNKNOWN):
                return None
            trials.append(trial)
        return Gap(demand, trials[0], brief and len(trials[0].tests) >= FIRST_BATCH)

    def _try(self, probe: Probe, demand: Noticed, brief: bool) -> Trial:
        asked: dict[str, None] = {}
        for tests, fresh in self._batches(probe, demand):
            edited, plain = partial(self._run, probe.edits, fresh), partial(self._run, (), fresh)
            trial = self._examiner.examine(tests, edited, plain, probe.restores)
            if trial.answer is not Answer.UNNOTICED:
                return trial
            asked |= dict.fromkeys(trial.tests)
            if brief and len(asked) >= FIRST_BATCH:
                break
        return Trial(Answer.UNNOTICED, tuple(asked))

    def _batches(self, probe: Probe, demand: Noticed) -> Iterator[tuple[list[str], bool]]:
        """Ever wider sets of tests, each with whether the edit has to be there at import."""
        reach = self.run.reach.get(demand.reach) if demand.reach else None
        at_import = _runs_at_import(probe.part) or not demand.reach
        direct = self._examiner.order(self.tests_at(demand.reach))
        is_shared = not demand.reach or bool(reach and (reach.beyond_one_test or _is_remembered(probe.part)))
        if not (at_import and is_shared):
            yield from ((batch, at_import) for batch in (direct[:FIRST_BATCH], direct[FIRST_BATCH:]) if batch)
        if is_shared:
            written = (name for name in self._examiner.favoured if name in self._passing)
            readers = (name for mark in demand.near for name in self.tests_at(mark))
            near = self._examiner.order(dict.fromkeys([*direct, *written, *readers]))
            # In suite order, since a test that is served by an earlier one needs that one to run.
            yield from ((batch, True) for batch in (near[:FIRST_BATCH], list(self._passing)) if batch)

    def _run(self, edits: Sequence[Edit], fresh: bool, tests: Sequence[str]) -> Run:
        usual = {name: self.run.results[name].seconds for name in tests}
        plan = Plan(only=tests, edits=edits, first_failure=True, usual_seconds=usual)
        if edits or not fresh:
            return self._bench.run(plan, fresh)
        # A fresh run starts from a restored folder, so no probe can have spoilt it for the next.
        if tuple(tests) not in self._controls:
            self._controls[tuple(tests)] = self._bench.run(plan, fresh)
        return self._controls[tuple(tests)]


def _runs_at_import(part: Part) -> bool:
    """As a constant does, or a default value. A function's or a lambda's body runs when it is called."""
    in_lambda = any(
        p.role == "body" and p.parent and isinstance(p.parent.node, ast.Lambda) for p in part.outwards()
    )
    return part.function is None and not in_lambda


def _is_remembered(part: Part) -> bool:
    """Whether later tests may see the result without running the code: a cache, or a first import."""
    function = part.statement if is_function(part.statement.node) else part.function
    if function is None:
        return _runs_at_import(part)
    return any("cache" in last_name(node) for node in function.node.decorator_list)
