"""Tries every obligation's ways: on the head first, then what is left on the base."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from verifier.context import Context
from verifier.evidence import behaviour
from verifier.evidence.prober import FIRST_BATCH, Gap, Prober
from verifier.evidence.trials import Examiner
from verifier.gates.tests import judged_suite
from verifier.obligations.collect import raised
from verifier.obligations.model import Obligation, Way
from verifier.options import Progress
from verifier.proofs.alignment import aligned
from verifier.recording import written_tests
from verifier.roles import roles
from verifier.suite.bench import Bench, files_of
from verifier.suite.plan import Watch
from verifier.suite.results import Run
from verifier.suite.runner import Suite

# Once this many are open the verdict is settled, and further probes ask only their first batch of tests.
THOROUGH_GAPS = 3
_CHEAP_COLLECTION = 2000  # tests


@dataclass
class Discharge:
    met: dict[Obligation, Way] = field(default_factory=dict[Obligation, Way])
    gaps: dict[Obligation, Gap] = field(
        default_factory=dict[Obligation, Gap]
    )  # of the first way that was tried
    probes_run: int = 0


def discharge(context: Context) -> Discharge:
    return context.shared(_Discharger).result


class _Discharger:
    def __init__(self, context: Context) -> None:
        self.result = Discharge()
        self._context = context
        self._suite = context.shared(Suite)
        self._judged = judged_suite(context)
        self._examiner = Examiner(written_tests(context, self._judged.run))
        self._settled = 0
        with Bench(self._suite, context.comparison.head) as bench:
            bench.expect(behaviour.tests_to_replay(context))  # one collection serves that stage too
            head = Prober(bench, self._judged.run, self._judged.evidence, self._examiner)
            self._attempt(head, on_base=False, is_last=True)
        self._on_base(head)

    def _waiting(self, on_base: bool) -> list[tuple[Obligation, Way]]:
        unmet = (each for each in raised(self._context).obligations if each not in self.result.met)
        return [(each, way) for each in unmet for way in each.ways if way.on_base == on_base]

    def _attempt(self, prober: Prober, on_base: bool, is_last: bool) -> None:
        waiting = self._waiting(on_base)
        ways = [way for _, way in waiting]
        askable = prober.askable(ways)
        prober.bench.expect(name for tests in askable for name in tests[:FIRST_BATCH])
        prober.bench.expect(self._if_cheap(name for tests in askable for name in tests))
        for done, (obligation, way) in enumerate(waiting):
            self._context.options.on_progress(Progress("Probing", done, len(waiting)))
            gap = prober.gap_in(way, self._settled >= THOROUGH_GAPS, later=ways[done + 1 :])
            if gap is None:
                self.result.met[obligation] = way
                self.result.gaps.pop(obligation, None)
            elif is_last:
                self.result.gaps.setdefault(obligation, gap)
                self._settled += way is obligation.ways[-1]
        self.result.probes_run += prober.probes_run

    def _if_cheap(self, tests: Iterable[str]) -> Collection[str]:
        """Their files, if collecting those in case of need costs less than starting pytest again."""
        files = files_of(tests)
        size = sum(name.partition("::")[0] in files for name in self._judged.run.collected)
        return files if size <= _CHEAP_COLLECTION else ()

    def _on_base(self, head: Prober) -> None:
        if not (waiting := self._waiting(on_base=True)):
            return
        marks = list(dict.fromkeys(mark for _, way in waiting for mark in way.marks))
        rounds, failing = list(self._base_tests(head)), self._judged.run.failures
        bench = Bench(self._suite, aligned(self._context).base, marks)
        bench.expect(self._if_cheap(name for tests, _ in rounds for name in tests or ()))
        for tests, is_last in rounds:
            with bench:
                if self._waiting(on_base=True):
                    run = bench.record(tests, "Running the old code") if tests != [] else Run()
                    passing = dict.fromkeys(n for n in run.passed if n not in failing)
                    self._attempt(Prober(bench, run, passing, self._examiner), True, is_last)
        bench.dismiss()

    def _base_tests(self, head: Prober) -> Iterator[tuple[list[str] | None, bool]]:
        """A few of the tests that call the same functions on the head, then all that could matter."""
        twins = {old: new for old, new in raised(self._context).functions if old}
        by_name = {(new.version.path, new.scope_name): new for new in twins.values()}
        homes = [
            function and (twins.get(function) or by_name.get((function.version.path, function.scope_name)))
            for function in (obligation.part.function for obligation, _ in self._waiting(on_base=True))
        ]
        marks = [home.mark(Watch.ENTER) for home in dict.fromkeys(homes) if home]
        callers = [self._examiner.order(head.tests_at(mark)) for mark in marks]
        few = list(dict.fromkeys(name for tests in callers for name in tests[:FIRST_BATCH]))
        every = list(dict.fromkeys(name for tests in callers for name in tests))
        is_shared = any(head.run.reach[mark].beyond_one_test for mark in marks if mark in head.run.reach)
        # Edited tests may have had other ids on the base.
        edited = {file.path: file.old_path for file in roles(self._context).tests if file.old_path}
        widest = None if is_shared or not all(homes) else [*every, *(edited[p] for p in edited if every)]
        if few and few != widest:
            yield few, False
        yield widest, True
