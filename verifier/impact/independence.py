"""Whether tests may run in separate processes: no shard sees what the change makes another leave behind."""

from collections.abc import Mapping

from verifier.context import Context
from verifier.impact.leaks import Leaks, newly_altered
from verifier.impact.outline import Difference, Unbounded, difference
from verifier.impact.selection import file_of
from verifier.names.codebase import base_of, head_of
from verifier.suite.inside.census.words import FIXTURE, TEST
from verifier.suite.plan import Plan
from verifier.suite.results import Root, Run
from verifier.suite.runner import Suite


def differences(context: Context) -> list[Difference]:
    files = (file for file in context.comparison.files if file.is_python)
    paths = dict.fromkeys(path for file in files for path in (file.old_path, file.new_path) if path)
    return [difference(base_of(context), head_of(context), path) for path in paths]


def check_code(context: Context, altered: Mapping[Root, set[str]]) -> None:
    """Against the state that any shard saw altered. Raises `Unbounded`."""
    leaks = Leaks(head_of(context), altered)
    for changed in context.shared(differences):
        leaks.check(changed)
        leaks.check_caches(changed)


def check_run(context: Context, run: Run) -> None:
    """Of one shard. Raises `Unbounded`."""
    census, base = run.census, context.comparison.base
    test_code = {each for changed in context.shared(differences) for each in changed.test_code}
    Leaks(head_of(context), census.altered).check_keepers(census, test_code)
    touching = {name for reach in (*run.reach.values(), *run.opened.values()) for name in reach.tests}
    used = {need for name in touching for need in census.needs.get(TEST + name, ())}
    for home, _ in sorted(census.altered):
        # One that a test file defines has all its users in one shard.
        if home.startswith(FIXTURE) and home in used and ".py::" not in home:
            raise Unbounded(f"tests of the change use `{home.rpartition(':')[2]}`, which tests alter")
    suspects = {root: tests for root, tests in census.altered_by.items() if touching.intersection(tests)}
    if suspects:
        files = sorted({file_of(name) for tests in suspects.values() for name in tests} & base.keys())
        before = context.shared(Suite).run(base, Plan(only=files, census=()), "Running the old code")
        if fresh := suspects.keys() - before.census.altered.keys():
            raise Unbounded(newly_altered(min(fresh)))
