"""The first run with an index: the selected tests, and then all of them if that run gives cause."""

from dataclasses import replace

from verifier.context import Context
from verifier.impact.changes import Changes
from verifier.impact.effect import Effect
from verifier.impact.index import Index, Tree, unusable
from verifier.impact.leaks import Leaks, newly_altered
from verifier.impact.outline import Unbounded
from verifier.impact.selection import Selector, file_of
from verifier.impact.store import Damaged
from verifier.layout import is_test_path
from verifier.names.codebase import Codebase, head_of
from verifier.names.effects import only_defines
from verifier.suite.inside.census.words import CALL, LOAD, READ, WRITE, cache
from verifier.suite.plan import Plan
from verifier.suite.results import Run, Selection
from verifier.suite.runner import Suite

STEP = "Running tests"
NARROWED_STEP = "Running the selected tests"


def indexed_run(context: Context, index: Index, plan: Plan) -> Run:
    try:
        return _IndexedRun(context, index, plan).run()
    except (Damaged, OSError) as error:
        return whole_run(context, plan, unusable(index.store, error))


def whole_run(context: Context, plan: Plan, reason: str) -> Run:
    run = context.shared(Suite).run(context.comparison.head, plan, STEP)
    return replace(run, selection=Selection(reason, known_failures=plan.tolerated) if reason else None)


class _IndexedRun:
    def __init__(self, context: Context, index: Index, plan: Plan) -> None:
        self._context, self._index = context, index
        self._suite = context.shared(Suite)
        self._base, self._head = map(index.relevant, (context.comparison.base, context.comparison.head))
        self._tree: Tree = index.closest(self._base)
        self._failing = index.knowledge.failing | {
            n for n, r in self._tree.results.items() if r.status.is_failure
        }
        self._plan = replace(plan, census=(), tolerated=self._failing)
        shared = {
            root: kinds for root, kinds in index.knowledge.restless.items() if not self._is_local(root[0])
        }
        self._leaks = Leaks(head_of(context), shared)

    def _is_local(self, path: str) -> bool:
        """The tests of such a file run together if they alter its variables."""
        return is_test_path(path) and path in self._index.knowledge.collected_files

    def run(self) -> Run:
        try:
            return self._narrowed()
        except Unbounded as reason:
            return whole_run(self._context, self._plan, str(reason))

    def _narrowed(self) -> Run:
        context, knowledge, tree = self._context, self._index.knowledge, self._tree
        if context.options.coverage:
            raise Unbounded("a coverage report needs every test")
        changes = Changes(knowledge, self._leaks)
        known, base, head = (Codebase(context, each) for each in (tree.snapshot, self._base, self._head))
        changes.add(known, base)
        changes.add(base, head)
        chosen = Selector(head, knowledge, tree, changes.effect)
        # A folder is among the files if its conftest file could not be loaded.
        there = (f for f in chosen.files if f in self._head or f"{f}/conftest.py" in self._head)
        only = [*sorted(there), *sorted(chosen.tests)]
        run = Run(started=True, sessions=1)
        if only or self._suite.command:
            tallied = [need for need in changes.effect.needs if need.startswith((CALL, READ))]
            plan = replace(self._plan, only=only, census=tallied)
            run = self._suite.run(context.comparison.head, plan, NARROWED_STEP)
            if not run.sessions:
                raise Unbounded("pytest did not start")
            broken = run.failures.keys() - self._failing
            if not broken:
                self._require_no_surprise(run, chosen, changes.effect)
            elif all(map(self._is_rewritten, broken)):
                # The base cannot show that it would pass without the others.
                raise Unbounded("a new or edited test failed, and may need what other tests set up")
        ruled_out = {name: result for name, result in tree.results.items() if not chosen.has(name)}
        return replace(
            run,
            collected=dict.fromkeys(name for name in ruled_out if name in tree.collected) | run.collected,
            results=ruled_out | run.results,
            selection=Selection(
                "the index shows that the change cannot affect the others",
                ruled_out.keys() - run.results,
                self._failing,
            ),
        )

    def _is_rewritten(self, test: str) -> bool:
        file = file_of(test)
        is_edited = self._base.get(file) != self._head.get(file)
        return is_edited and (is_test_path(file) or test not in self._tree.results)  # or it is an old doctest

    def _require_no_surprise(self, run: Run, chosen: Selector, effect: Effect) -> None:
        """Each of these says that the change may reach a test that was ruled out."""
        census, knowledge = run.census, self._index.knowledge
        missing = (name for name in chosen.tests if not run.result(name))
        if run.not_run or not census.was_repeated or any(file_of(n) not in chosen.files for n in missing):
            raise Unbounded("the selected tests did not all run")
        if census.served or not all(chosen.has_all_with(cache(*each)) for each in census.callers):
            raise Unbounded("something keeps what the changed code gave it, as a cache does")
        for need in sorted(
            {need for each in census.needs.values() for need in each} - knowledge.needs.keys()
        ):
            path = need.partition(":")[2]
            if need.startswith(WRITE):
                raise Unbounded(f"a test now writes {path}")
            if need.startswith(LOAD) and not (
                is_test_path(path) or only_defines(head_of(self._context), path)
            ):
                raise Unbounded(f"a test now imports {path}, which acts as it loads")
        if fresh := census.altered.keys() - knowledge.restless.keys():
            raise Unbounded(newly_altered(min(fresh)))
        self._leaks.check_keepers(census, effect.test_code)
