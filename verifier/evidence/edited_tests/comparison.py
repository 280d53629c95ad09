"""Compares the tests that are not plainly kept with those that take their place."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from verifier.evidence.edited_tests import findings, sightings
from verifier.evidence.edited_tests.contest import Contest, Shortfall
from verifier.evidence.edited_tests.fates import Fate, Fates
from verifier.evidence.edited_tests.forms import Forms
from verifier.evidence.edited_tests.ids import file_of, having
from verifier.evidence.edited_tests.rig import Fault, Hints, Rig, hints_in
from verifier.options import Progress
from verifier.report.model import Finding
from verifier.suite.results import Status, Trace
from verifier.suite.runner import Suite

MOST_TESTS = 200  # rewritten ones, on each side
FAULTS_PER_TEST = 400
MOST_FAULTS = 2000
FAULTS_WHEN_OVER = 200  # over budget the verdict is settled, and more would only cost time

_OVER_BUDGET = Shortfall("Comparing it would take more faults than the budget allows.")
_UNSTEADY = Shortfall("It does not pass on its own while it is watched, or does something else each time.")


class Comparison:
    def __init__(self, forms: Forms, fates: Fates, unsettled: Sequence[Fate]) -> None:
        self._forms = forms
        self._head = fates.head
        self._fates = unsettled
        self._fate_of = {test: fate for fate in unsettled for test in fate.tests}
        rewritten = [test for test, fate in self._fate_of.items() if fate.is_rewritten]
        self._rewritten = rewritten if len(rewritten) <= MOST_TESTS else []
        self._shortfalls = dict.fromkeys(rewritten[len(self._rewritten) :], _OVER_BUDGET)
        heirs = [fate.heir for fate in unsettled if fate.is_rewritten]
        others = [*fates.newcomers, *fates.strengthened] if heirs else []
        self._rivals = self._passing([*heirs, *others])[:MOST_TESTS]
        self._surrounded = [test for test, fate in self._fate_of.items() if not fate.is_rewritten]
        self._neighbours = self._passing(fate.heir for fate in unsettled if not fate.is_rewritten)
        self.faults_planted = 0

    def _passing(self, functions: Iterable[str | None]) -> list[str]:
        names = filter(None, dict.fromkeys(functions))
        return [test for name in names for test in having(self._head[name], [Status.PASSED])]

    def findings(self, also_loaded: Collection[str]) -> Iterator[Finding]:
        """`also_loaded`: head files to import beside the tests, since that alters what the tests do."""
        if not (self._rivals or self._neighbours):
            yield from (findings.lost(self._forms, fate.tests, None) for fate in self._fates)
            return
        if self._rewritten or self._surrounded:
            self._compare(also_loaded)
        for fate in self._fates:
            if not (short := [test for test in fate.tests if test in self._shortfalls]):
                continue
            shortfall = self._shortfalls[short[0]]
            if fate.heir is None:
                yield findings.lost(self._forms, short, None, shortfall.why)
            else:
                say = findings.weakened if shortfall.is_weaker else findings.not_compared
                yield say(self._forms, short, shortfall.why)

    def _compare(self, also_loaded: Collection[str]) -> None:
        forms, suite = self._forms, self._forms.context.shared(Suite)
        old_tests, new_tests = [*self._rewritten, *self._surrounded], [*self._rivals, *self._neighbours]
        base = Rig(suite, forms.old, forms.units(forms.old, old_tests))
        head = Rig(suite, forms.new, forms.units(forms.new, new_tests))
        hints = {test: self._hints(test) for test in self._rewritten}
        with base.expecting(old_tests):
            # A rewritten test runs alone, as it will under a fault, so that shared fixtures count for each.
            old = self._steady_traces(base, self._surrounded, None)
            for test in self._rewritten:
                old |= self._steady_traces(base, [test], hints[test])
        with head.expecting([*new_tests, *also_loaded]):
            contests = list(self._ask_the_head(head, list(self._contests(head, old, hints))))
        with base:
            for contest in contests:
                if shortfall := contest.ask_the_base(base):
                    self._shortfalls[contest.test] = shortfall
        self.faults_planted = head.trials

    def _hints(self, test: str) -> Hints:
        forms, heir = self._forms, self._fate_of[test].heir
        return hints_in(
            [*forms.units(forms.old, [test]), *forms.units(forms.new, [heir] if heir else self._rivals)]
        )

    def _steady_traces(self, rig: Rig, tests: Sequence[str], hints: Hints | None) -> dict[str, Trace]:
        first, second = rig.traces(tests, hints), rig.traces(tests, hints)
        agreed = ((test, sightings.steady(first[test], second[test])) for test in first if test in second)
        traces = {test: trace for test, trace in agreed if trace}
        self._shortfalls |= {test: _UNSTEADY for test in tests if test not in traces}
        return traces

    def _contests(self, rig: Rig, old: dict[str, Trace], hints: dict[str, Hints]) -> Iterator[Contest]:
        rivals = {name: trace for test in self._rivals for name, trace in rig.traces([test], ()).items()}
        neighbours = rig.traces(self._neighbours, None)
        for test, trace in old.items():
            fate = self._fate_of[test]
            own = self._passing([fate.heir])
            new = (
                rivals
                if fate.is_rewritten
                else {name: neighbours[name] for name in own if name in neighbours}
            )
            contest = Contest.between(test, trace, hints.get(test), new)
            if fate.heir and not any(name in new for name in own):
                self._shortfalls[test] = _UNSTEADY
            elif shortfall := contest.plain_shortfall():
                self._shortfalls[test] = shortfall
            else:
                yield contest

    def _ask_the_head(self, rig: Rig, contests: Sequence[Contest]) -> Iterator[Contest]:
        planned = list(_with_faults(contests))
        sizes = [len(faults) for _, faults in planned]
        can_pass = sum(sizes) <= MOST_FAULTS and max(sizes, default=0) <= FAULTS_PER_TEST
        budget = MOST_FAULTS if can_pass else FAULTS_WHEN_OVER
        for done, (contest, faults) in enumerate(planned):
            self._forms.context.options.on_progress(Progress("Comparing edited tests", done, len(contests)))
            if len(faults) > max(0, budget - rig.trials):
                self._shortfalls[contest.test] = _OVER_BUDGET
            else:
                contest.ask_the_head(rig, faults)
                yield contest


def _with_faults(contests: Sequence[Contest]) -> Iterator[tuple[Contest, list[Fault]]]:
    sampled: set[str] = set()
    for contest in contests:
        faults = list(contest.faults())
        if contest.hints is None and faults:
            # It does just what it did, so all that is left to learn is whether a failure still counts.
            faults = [] if file_of(contest.test) in sampled else faults[:1]
            sampled.add(file_of(contest.test))
        yield contest, faults
