"""The runs of the tests that this stage needs: to list calls, to search at them, and on the real old code."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

from verifier.context import Context
from verifier.evidence.behaviour import hints
from verifier.evidence.behaviour.changes import Changes
from verifier.evidence.behaviour.entries import Frame
from verifier.evidence.behaviour.functions import Function, place_of
from verifier.evidence.behaviour.selection import Seed, Sighting
from verifier.gates.tests import judged_suite
from verifier.proofs.alignment import aligned
from verifier.roles import roles
from verifier.suite.bench import Bench
from verifier.suite.plan import Plan
from verifier.suite.results import Run
from verifier.suite.runner import Suite

WORK = 500_000  # steps for the neighbours of one function's calls
TOTAL_WORK = 8 * WORK  # shared out, where more functions change
_RESTARTS = 3  # behind a test that does not pass apart from the rest of the suite


@dataclass(frozen=True, eq=False)
class Difference:
    seed: Seed
    told: Mapping[str, Any]  # as the guarded fork described it


@dataclass
class Searched:
    compared: set[Seed] = field(default_factory=set[Seed])
    reasons: dict[Function, str] = field(default_factory=dict[Function, str])  # why a call was not compared
    differences: list[Difference] = field(default_factory=list[Difference])
    inputs: int = 0


class Replays:
    def __init__(self, context: Context, changes: Changes) -> None:
        self._context, self._changes = context, changes
        self._suite = context.shared(Suite)
        self.bench = Bench(self._suite, context.comparison.head)
        self._brief = {
            "old_lines": changes.old_lines,
            "new_lines": changes.lines,
            "ignored": changes.ignored,
            "restorations": {path: list(file.restorations()) for path, file in changes.files.items()},
            "old_comparisons": hints.comparisons(changes, on_base=True),
            "new_comparisons": hints.comparisons(changes, on_base=False),
        }

    def survey(self, tests: Sequence[str]) -> list[Sighting]:
        found: list[Sighting] = []
        for run in self._on_head(tests, {"new_lines": self._changes.lines}):
            passed = set(run.passed)
            found += [
                Sighting(
                    test, told["phase"], told["place"], told["arcs"], tuple(map(Frame._make, told["stack"]))
                )
                for test, _, told in run.replayed
                if test in passed
            ]
        return found

    def search(self, seeds: Sequence[Seed]) -> Searched:
        literals = cache(partial(hints.literals, self._changes))
        targets = [seed.target for seed in seeds if seed.entry.varied]
        work = min(WORK, TOTAL_WORK // max(len(set(targets)), 1))
        errands = [
            {
                "varied": seed.entry.varied,
                "literals": literals(seed.target),
                "work": work // (targets.count(seed.target) or 1),
            }
            for seed in seeds
        ]
        tests = list(dict.fromkeys(seed.sighting.test for seed in seeds))
        searched = Searched()
        for _, kind, told in self._shared_out(
            tests, self._with_stops(seeds, errands, on_base=False), len(seeds)
        ):
            seed = seeds[int(told["errand"])]
            if kind == "compared":
                searched.compared.add(seed)
            elif kind == "skipped":
                searched.reasons.setdefault(seed.target, told["reason"])
            elif kind == "difference":
                searched.differences.append(Difference(seed, told))
            else:
                searched.inputs += told["inputs"]
        return searched

    def _shared_out(
        self, tests: list[str], brief: dict[str, Any], errands: int
    ) -> list[tuple[str, str, Any]]:
        """Each core runs all the tests and some of the errands, so every errand finds what it would alone."""
        shares = min(self.bench.jobs(tests), errands) if tests else 0
        plans = [_plan(tests, brief | {"share": (share, shares)}) for share in range(shares)]
        if shares > 1 and (runs := self.bench.run_together(plans)):
            return sorted((each for run in runs for each in run.replayed), key=lambda each: each[2]["turn"])
        return [each for run in self._on_head(tests, brief) for each in run.replayed]

    def on_old_code(
        self, tests: Collection[str], differences: Sequence[Difference] = ()
    ) -> tuple[Run, dict[Difference, Difference | None]]:
        """Also each difference that could be tried there: as it came out, or None if there was none."""
        errands = [{"ticket": difference.told["ticket"]} for difference in differences]
        brief = self._with_stops([difference.seed for difference in differences], errands, on_base=True)
        base, head = aligned(self._context).base, self._context.comparison.head
        paths = (
            path for file in roles(self._context).source for path in (file.old_path, file.new_path) if path
        )
        old = head.edited({path: base[path] for path in paths if path in base})
        results = judged_suite(self._context).run.results
        usual = {} if differences else {test: results[test].seconds for test in tests}
        run = self._suite.run_to_end(old, Plan(only=list(tests), replay=brief, usual_seconds=usual))
        tried: dict[Difference, Difference | None] = {}
        for _, kind, told in run.replayed:
            difference = differences[int(told["errand"])]
            if kind != "skipped":
                tried[difference] = (
                    replace(difference, told={**difference.told, **told}) if kind == "confirmed" else None
                )
        return run, tried

    def _with_stops(
        self, seeds: Sequence[Seed], errands: list[dict[str, Any]], on_base: bool
    ) -> dict[str, Any]:
        stops: dict[tuple[str, str], dict[Any, list[Any]]] = {}
        for number, (seed, errand) in enumerate(zip(seeds, errands, strict=True)):
            function = seed.entry.function
            assert function.old
            old_place, (old_defaults, new_defaults) = place_of(function.old), function.changed_defaults()
            call = (old_place if on_base else function.place, seed.entry.frame.number)
            known = {"old_place": old_place, "old_defaults": old_defaults, "new_defaults": new_defaults}
            calls = stops.setdefault((seed.sighting.test, seed.sighting.phase), {})
            calls.setdefault(call, []).append({"number": number, **known, **errand})
        return {**self._brief, "stops": stops}

    def _on_head(self, tests: Sequence[str], brief: Mapping[str, Any]) -> Iterator[Run]:
        for _ in range(_RESTARTS + 1):
            if not tests:
                return
            yield (run := self.bench.run(_plan(tests, brief)))
            tests = run.not_run


def _plan(tests: Sequence[str], brief: Mapping[str, Any]) -> Plan:
    return Plan(only=tests, first_failure=True, replay=brief)
