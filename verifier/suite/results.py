"""What one run of the tests came to."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

from verifier.shadow.processes import Finished
from verifier.suite.plan import Mark

Root = tuple[str, str]  # a file or a shared fixture, and a name in it; the first is empty for the process

_NOTHING_RAN = Finished(0, b"", b"")


class Status(StrEnum):
    PASSED = "passed"
    SKIPPED = "skipped"
    XFAILED = "xfailed"
    XPASSED = "xpassed"  # passed, but could not have failed the suite
    MASKED = "masked"  # raised, and a hook reported otherwise
    FAILED = "failed"
    CRASHED = "crashed"  # ended the process
    HUNG = "hung"

    @property
    def is_failure(self) -> bool:
        return self in (Status.MASKED, Status.FAILED, Status.CRASHED, Status.HUNG)


@dataclass(frozen=True)
class Failure:
    kind: str  # the exception's class; empty if there was none
    text: str
    frames: tuple[tuple[str, int], ...] = ()  # the project's own, outermost first


@dataclass(frozen=True)
class Result:
    """Of a test, or of a file or class that could not be collected."""

    status: Status
    seconds: float = 0
    failure: Failure | None = None
    was_called: bool = False  # its set-up succeeded


@dataclass
class Reach:
    """Who ran a mark, or opened a file."""

    tests: dict[str, None] = field(default_factory=dict[str, None])  # an ordered set
    collectors: set[str] = field(default_factory=set[str])  # test files, while they were imported
    beyond_one_test: bool = False  # at import, in collection or in a shared fixture


@dataclass(frozen=True)
class Sighting:
    """A call, a read or a check that a test made."""

    key: tuple[str | None, ...]  # the kind, a name, and digests of what was given and what came of it
    label: str
    faults: list[str]  # the ways in which it can be spoiled, in words


@dataclass(frozen=True)
class Trace:
    sightings: list[Sighting]
    lines: set[tuple[str, int]]  # of the product
    checks: dict[str, tuple[str, int]]  # where each is, by its label


@dataclass
class Census:
    """In the words of `inside.census.words`."""

    needs: dict[str, set[str]] = field(default_factory=dict[str, set[str]])  # by owner
    # Shared state that changed, with the project's classes that are part of it.
    altered: dict[Root, set[str]] = field(default_factory=dict[Root, set[str]])
    altered_by: dict[Root, list[str]] = field(default_factory=dict[Root, list[str]])  # one of these tests
    was_repeated: bool = False
    served: str | None = None  # an owner that did without the changed code, or failed, when it ran again
    callers: set[tuple[str, str]] = field(default_factory=set[tuple[str, str]])  # above changed code

    def add(self, other: Self) -> None:
        for owner, needs in other.needs.items():
            self.needs.setdefault(owner, set()).update(needs)
        for root, classes in other.altered.items():
            self.altered.setdefault(root, set()).update(classes)
        self.altered_by |= other.altered_by


@dataclass(frozen=True)
class Selection:
    """How the index, or a split into shards, bore on a run."""

    reason: str  # why these tests ran
    ruled_out: Collection[str] = ()
    # Set if the run was not the plain whole suite, so that any other failure may be an artefact of it.
    known_failures: Collection[str] | None = None


@dataclass
class Run:
    started: bool = False  # a pytest took part
    sessions: int = 0  # how many finished collecting, xdist's workers included
    collected: dict[str, None] = field(default_factory=dict[str, None])
    results: dict[str, Result] = field(default_factory=dict[str, Result])
    was_filtered: bool = False  # pytest deselected tests, or was given single ones
    broken: Failure | None = None  # what stopped pytest before collection
    reach: dict[Mark, Reach] = field(default_factory=dict[Mark, Reach])
    opened: dict[str, Reach] = field(default_factory=dict[str, Reach])
    asked: dict[str, Reach] = field(default_factory=dict[str, Reach])  # by withheld variable
    traces: dict[str, Trace] = field(default_factory=dict[str, Trace])  # by test, under an observation
    elsewhere: set[str] = field(default_factory=set[str])  # project files loaded from outside the shadow
    isolated: set[str] = field(default_factory=set[str])  # children that ignore the environment
    replayed: list[tuple[str, str, Any]] = field(default_factory=list[Any])  # test, kind, content
    census: Census = field(default_factory=Census)
    whole: dict[str, None] = field(default_factory=dict[str, None])  # in a shard, the tests of all shards
    selection: Selection | None = None  # `collected` and `results` then include what it ruled out
    finished: Finished = _NOTHING_RAN

    @property
    def passed(self) -> list[str]:
        return [name for name, result in self.results.items() if result.status is Status.PASSED]

    @property
    def ruled_out(self) -> Collection[str]:
        return self.selection.ruled_out if self.selection else ()

    @property
    def is_shortcut(self) -> bool:
        return bool(self.selection) and self.selection.known_failures is not None

    @property
    def passed_here(self) -> list[str]:
        return [name for name in self.passed if name not in self.ruled_out]

    @property
    def failures(self) -> dict[str, Result]:
        return {name: result for name, result in self.results.items() if result.status.is_failure}

    @property
    def not_run(self) -> list[str]:
        return [name for name in self.collected if name not in self.results]

    def result(self, name: str) -> Result | None:
        """Of the test, or else of the class, file or folder that would have held it."""
        holders = [name]
        while "::" in holders[-1]:
            holders.append(holders[-1].partition("[")[0].rpartition("::")[0] or name.partition("::")[0])
        while "/" in holders[-1]:
            holders.append(holders[-1].rpartition("/")[0])
        return next((self.results[holder] for holder in holders if holder in self.results), None)

    def continued_by(self, rest: Self) -> Self:
        """This run with the one that took up where it ended."""
        _merge(self.reach, rest.reach)
        _merge(self.opened, rest.opened)
        _merge(self.asked, rest.asked)
        self.census.add(rest.census)
        return replace(
            self,
            collected=self.collected | rest.collected,
            results=self.results | rest.results,
            elsewhere=self.elsewhere | rest.elsewhere,
            isolated=self.isolated | rest.isolated,
            replayed=self.replayed + rest.replayed,
        )


def _merge[Key](ours: dict[Key, Reach], theirs: dict[Key, Reach]) -> None:
    for key, reach in theirs.items():
        merged = ours.setdefault(key, Reach())
        merged.tests |= reach.tests
        merged.collectors |= reach.collectors
        merged.beyond_one_test |= reach.beyond_one_test
