"""Meets demands on one side of the change: by what a recorded run executed, and by planting probes."""

import ast
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

from verifier.evidence.trials import Answer, Examiner, Trial
from verifier.obligations.model import Demand, Executed, Noticed, Probe, Way
from verifier.obligations.parts import Part, is_function
from verifier.obligations.shapes import last_name
from verifier.recording import was_run
from verifier.suite.bench import Bench
from verifier.suite.plan import Edit, Mark, Plan
from verifier.suite.results import Run

FIRST_BATCH = 40  # tests; most probes that are noticed at all are noticed by these


@dataclass(frozen=True)
class Gap:
    """The first demand of a way that is not met."""

    demand: Demand
    trial: Trial | None = None
    was_brief: bool = False  # only the first batch of tests was asked


class Prober:
    def __init__(self, bench: Bench, run: Run, passing: Collection[str], examiner: Examiner) -> None:
        self.bench, self.run = bench, run
        self.probes_run = 0
        self._passing = passing
        self._examiner = examiner
        self._controls: dict[tuple[str, ...], Run] = {}

    def askable(self, ways: Iterable[Way]) -> list[list[str]]:
        """For each place that these ways probe, the tests that reach it."""
        demands = (demand for way in ways for demand in way.demands if isinstance(demand, Noticed))
        marks = dict.fromkeys(demand.reach for demand in demands)
        return [self._examiner.order(self.tests_at(mark)) for mark in marks]

    def tests_at(self, mark: Mark | None) -> list[str]:
        reach = self.run.reach.get(mark) if mark else None
        return [name for name in reach.tests if name in self._passing] if reach else []

    def gap_in(self, way: Way, brief: bool, later: Sequence[Way] = ()) -> Gap | None:
        """`later` are the ways to come, which free cores may begin on."""
        for demand in way.demands:
            if isinstance(demand, Executed):
                if not self._was_run(demand):
                    return Gap(demand)
            elif gap := self._unnoticed(demand, brief, later):
                return gap
        return None

    def _was_run(self, demand: Executed) -> bool:
        return was_run(self.run, demand.mark, self._passing)

    def _unnoticed(self, demand: Noticed, brief: bool, later: Sequence[Way]) -> Gap | None:
        trials: list[Trial] = []
        upcoming = self._upcoming(demand, brief, later)
        for probe in demand.probes:
            self.probes_run += 1
            trial = self._try(probe, demand, brief, upcoming)
            if trial.answer is Answer.NOTICED or (probe.optional and trial.answer is Answer.UNKNOWN):
                return None
            trials.append(trial)
        return Gap(demand, trials[0], brief and len(trials[0].tests) >= FIRST_BATCH)

    def _try(self, probe: Probe, demand: Noticed, brief: bool, upcoming: Iterator[Plan]) -> Trial:
        asked: dict[str, None] = {}
        for tests, fresh in self._batches(probe, demand):
            edited = partial(self._edited, probe.edits, fresh, self._examiner.steady(tests), upcoming)
            trial = self._examiner.examine(tests, edited, partial(self._plain, fresh), probe.restores)
            if trial.answer is not Answer.UNNOTICED:
                return trial
            asked |= dict.fromkeys(trial.tests)
            if brief and len(asked) >= FIRST_BATCH:
                break
        return Trial(Answer.UNNOTICED, tuple(asked))

    def _upcoming(self, demand: Noticed, brief: bool, later: Sequence[Way]) -> Iterator[Plan]:
        """The forks from this demand on, if no test notices anything: those are the runs that take long."""
        for each in chain([demand], filter(None, map(self._first_probed, later))):
            for probe in each.probes:
                for tests, fresh in islice(self._batches(probe, each), 1 if brief else None):
                    if not fresh and (steady := self._examiner.steady(tests)):
                        yield self._plan(probe.edits, steady)

    def _first_probed(self, way: Way) -> Noticed | None:
        left = (each for each in way.demands if not (isinstance(each, Executed) and self._was_run(each)))
        return first if isinstance(first := next(left, None), Noticed) else None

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

    def _plan(self, edits: Sequence[Edit], tests: Sequence[str]) -> Plan:
        usual = {name: self.run.results[name].seconds for name in tests}
        return Plan(only=tests, edits=edits, first_failure=True, usual_seconds=usual)

    def _edited(
        self,
        edits: Sequence[Edit],
        fresh: bool,
        batch: list[str],
        upcoming: Iterator[Plan],
        tests: Sequence[str],
    ) -> Run:
        # Any other run confirms a failure, and has to be alone.
        return self.bench.run(self._plan(edits, tests), fresh, upcoming if tests == batch else ())

    def _plain(self, fresh: bool, tests: Sequence[str]) -> Run:
        if not fresh:
            return self.bench.run(self._plan((), tests))
        # A fresh run starts from a restored folder, so no probe can have spoilt it for the next.
        if tuple(tests) not in self._controls:
            self._controls[tuple(tests)] = self.bench.run(self._plan((), tests), fresh)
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
