"""From what a change touches to the tests that have to run."""

import re

from verifier.impact.effect import Effect
from verifier.impact.footing import ALWAYS_NEEDED
from verifier.impact.index import Tree
from verifier.impact.knowledge import Knowledge
from verifier.impact.outline import Unbounded
from verifier.layout import is_test_path
from verifier.names.codebase import Codebase
from verifier.names.graph import imports_of
from verifier.suite.inside.census import words
from verifier.suite.inside.census.words import COLLECTOR, EVERY_TEST, FIXTURE, IMPORT, TEST
from verifier.suite.results import Status

_WORTH_NARROWING = 0.7  # of the suite's time; past that, the risk of having to run twice outweighs the gain
_TEST_OVERHEAD = 0.001  # seconds that pytest spends on each test beyond its phases
_LINE_NUMBERS = re.compile(rb"lineno\b")


def file_of(test: str) -> str:
    return test.partition("::")[0]


class Selector:
    """Raises `Unbounded` if the whole suite has to run."""

    def __init__(self, head: Codebase, knowledge: Knowledge, tree: Tree, effect: Effect) -> None:
        self._head, self._knowledge, self._tree = head, knowledge, tree
        self._seen: set[str] = set()
        self.tests: set[str] = set()
        self.files = {*effect.files, *knowledge.unsteady}  # these run whole, and may hold other tests now
        self.files |= {file_of(name) for name, result in tree.results.items() if result.status.is_failure}
        for need in tree.changed_surroundings:
            if need in ALWAYS_NEEDED or need.startswith(words.OUTSIDE):
                raise Unbounded(f"{_spoken(need)} has changed")
        for need in sorted({*effect.needs, *tree.changed_surroundings, words.PROGRAM}):
            self._add_need(need)
        for path in sorted(effect.loaded):
            self._add_need(words.script(path))
        for owner in sorted(effect.owners):
            self._add_owner(owner, "changed code")
        self._add_readers_of_line_numbers(effect.shifted)
        for path in sorted(effect.loaded | (set[str]() if self.tests else effect.compiled)):
            self._add_importer(path)
        self._add_company()
        self._require_a_gain()

    def has(self, test: str) -> bool:
        return test in self.tests or file_of(test) in self.files

    def has_all_with(self, need: str) -> bool:
        """Whether every test that has this need is to run."""
        return all(
            self.has(test) or test not in self._tree.results
            if (test := owner.removeprefix(TEST)) != owner
            else owner in self._seen
            for owner in self._knowledge.owners_of(need)
        )

    def _add_need(self, need: str) -> None:
        for owner in self._knowledge.owners_of(need):
            self._add_owner(owner, _spoken(need))

    def _add_owner(self, owner: str, cause: str) -> None:
        if owner in self._seen:
            return
        self._seen.add(owner)
        if owner == EVERY_TEST:
            raise Unbounded(f"{cause} is used outside any one test")
        if owner.startswith(TEST):
            self._add_test(owner.removeprefix(TEST))
        elif owner.startswith(COLLECTOR):
            self.files.add(owner.removeprefix(COLLECTOR))
        elif owner.startswith(FIXTURE):
            for user in self._knowledge.owners_of(owner):
                self._add_owner(user, cause)
        else:
            self._add_import(owner.removeprefix(IMPORT), cause)

    def _add_test(self, test: str) -> None:
        if test in self._tree.results:
            self.tests.add(test)

    def _add_import(self, path: str, cause: str) -> None:
        loaders = self._knowledge.owners_of(words.LOAD + path)
        if not is_test_path(path) or path.endswith(("conftest.py", "__init__.py")) or EVERY_TEST in loaders:
            raise Unbounded(f"{cause} runs when {path} is imported")
        if path in self._knowledge.collected_files:
            self.files.add(path)
        for owner in (*loaders, *(IMPORT + importer for importer, _ in imports_of(self._head, path))):
            self._add_owner(owner, cause)

    def _add_readers_of_line_numbers(self, shifted: set[str]) -> None:
        head = self._head
        readers = [p for p in head.snapshot.python_files if shifted and head.matches(p, _LINE_NUMBERS)]
        loaded = [path for path in readers if words.LOAD + path in self._knowledge.needs]
        logs = any(b"%(lineno)" in head.content(path) for path in loaded)
        if files := {path for path in loaded if logs or is_test_path(path)}:
            for owner in {owner for need in shifted for owner in self._knowledge.owners_of(need)}:
                if owner.startswith(TEST) and (logs or file_of(owner.removeprefix(TEST)) in files):
                    self._add_owner(owner, "")

    def _add_importer(self, path: str) -> None:
        """Tests that import it for themselves, and one of those whose file does."""
        for owner in self._knowledge.owners_of(words.LOAD + path):
            if owner.startswith((TEST, FIXTURE)):
                self._add_owner(owner, "")
            elif not owner.startswith(IMPORT):
                self._add_one_test(None if owner == EVERY_TEST else owner.removeprefix(COLLECTOR))

    def _add_one_test(self, file: str | None) -> None:
        results = self._tree.results
        passing = [n for n, r in results.items() if r.status is Status.PASSED and file in (None, file_of(n))]
        if passing and not any(map(self.has, passing)):
            self.tests.add(min(passing, key=lambda name: results[name].seconds))
        elif file and not passing:
            self.files.add(file)
            self._add_one_test(None)

    def _add_company(self) -> None:
        """Tests that share an altered fixture, variable or file run together or not at all."""
        knowledge, groups = self._knowledge, list[list[str]]()
        for home in {home for home, _ in knowledge.restless}:
            if home.startswith(FIXTURE):
                groups.append(knowledge.owners_of(home))
            elif home in knowledge.collected_files and is_test_path(home):
                groups.append([TEST + name for name in self._tree.results if file_of(name) == home])
        for need in knowledge.starting_with(words.WRITE):
            path = need.removeprefix(words.WRITE)
            users = (need, words.READ + path, words.LIST + path.rpartition("/")[0])
            groups.append([owner for each in users for owner in knowledge.owners_of(each)])
        waiting = [[each.removeprefix(TEST) for each in group if each.startswith(TEST)] for group in groups]
        while touched := [group for group in waiting if any(map(self.has, group))]:
            waiting = [group for group in waiting if group not in touched]
            for test in (test for group in touched for test in group):
                self._add_test(test)

    def _require_a_gain(self) -> None:
        seconds = {name: result.seconds + _TEST_OVERHEAD for name, result in self._tree.results.items()}
        chosen = sum(each for name, each in seconds.items() if self.has(name))
        if chosen > 1 and chosen * self._knowledge.workers > _WORTH_NARROWING * sum(seconds.values()):
            raise Unbounded("most of the suite can be affected")


def _spoken(need: str) -> str:
    kind, _, name = need.partition(":")
    path, _, function = name.partition("::")
    if need == words.PROGRAM:
        return "a program other than Python"
    return (
        f"{function}() in {path}" if function else f"${name}" if kind + ":" == words.VARIABLE else name or "."
    )
