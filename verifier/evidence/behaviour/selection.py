"""Chooses a few tests that call changed code in different ways, and then a few of their calls."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest

from verifier.context import Context
from verifier.evidence.behaviour.changes import Changes
from verifier.evidence.behaviour.entries import Entries, Entry, Frame
from verifier.evidence.behaviour.functions import Function
from verifier.gates.tests import judged_suite
from verifier.roles import roles
from verifier.suite.inside.replay.frames import Arc, Place
from verifier.suite.plan import Watch

TESTS = 16  # for each function, and as many again of those that the change adds or edits
CALLS = 10  # for each function
_FALLBACK_CALLS = 2
_QUICK_EFFORT = 2000
_SLOW_CALLS = 2
_FILES = 3


@dataclass(frozen=True)
class Sighting:
    """A call of changed code by a passing test."""

    test: str
    phase: str
    place: Place
    arcs: frozenset[Arc]
    stack: tuple[Frame, ...]


@dataclass(frozen=True)
class Seed:
    """A call to compare at, for the sake of `target`."""

    target: Function
    sighting: Sighting
    entry: Entry


class Callers:
    """The passing tests that call each function."""

    def __init__(self, context: Context) -> None:
        judged, changes = judged_suite(context), context.shared(Changes)
        self._reach, self._passing = judged.run.reach, judged.evidence
        self._edited: set[tuple[str, str]] = set()
        for file in roles(context).tests:
            lines = {line + 1 for hunk in file.hunks for line in hunk.new}
            for function in changes.functions.in_file(file.path).values() if file.is_python else ():
                if not lines.isdisjoint(range(function.place[2], function.new.node.end_lineno + 1)):
                    self._edited.add(function.place[:2])

    def is_edited(self, test: str) -> bool:
        return (_file(test), _function(test).rpartition("::")[2]) in self._edited

    def every(self, function: Function) -> list[str]:
        reach = self._reach.get(function.new.mark(Watch.ENTER))
        return [test for test in self._passing if test in reach.tests] if reach else []

    def few(self, function: Function) -> list[str]:
        path, address = function.place[0], function.new.address
        inside = [
            r for m, r in self._reach.items() if m.path == path and m.address[: len(address)] == address
        ]
        tests = self.every(function)
        ways = {test: tuple(test in reach.tests for reach in inside) for test in tests}
        tests.sort(key=lambda test: (-sum(ways[test]), -_affinity(function, test)))
        tests = spread(spread(tests, _function), ways.__getitem__)
        # Collecting a file costs more than running a test, so few files are taken unless the ways need more.
        files = set(map(_file, tests[: max(len(set(ways.values())), _FILES)]))
        nearby = [test for test in tests if _file(test) in files]
        return [*list(filter(self.is_edited, tests))[:TESTS], *nearby[:TESTS]]


def _file(test: str) -> str:
    return test.partition("::")[0]


def _function(test: str) -> str:
    return test.partition("[")[0]


def _affinity(function: Function, test: str) -> int:
    """How many words of the function's name are in the test's."""
    words = re.findall(r"[A-Z]?[a-z]{3,}", function.name)
    return sum(word.lower() in test.lower() for word in words)


def spread[T](items: Iterable[T], kind: Callable[[T], Hashable]) -> list[T]:
    """One of each kind before the second of any."""
    by_kind: dict[Hashable, list[T]] = {}
    for item in items:
        by_kind.setdefault(kind(item), []).append(item)
    return [item for row in zip_longest(*by_kind.values()) for item in row if item is not None]


def seeds(target: Function, sightings: Sequence[Sighting], entries: Entries) -> list[Seed]:
    own = (sighting for sighting in sightings if sighting.place == target.place)
    every = _ranked(
        [Seed(target, sighting, entry) for sighting in own for entry in entries.of(sighting.stack)]
    )
    preferred = [seed for seed in every if not seed.entry.is_fallback]
    fallbacks = [seed for seed in every if seed.entry.is_fallback]
    return [*_affordable(preferred)[:CALLS], *_affordable(fallbacks)[:_FALLBACK_CALLS]]


def _ranked(every: list[Seed]) -> list[Seed]:
    """Calls that go another way or take other sorts of arguments, before more of the same."""
    affinity = cache(_affinity)
    every.sort(
        key=lambda s: (-len(s.sighting.arcs), -affinity(s.target, s.sighting.test), s.entry.frame.size)
    )
    calls: dict[Hashable, Seed] = {}
    for seed in every:
        calls.setdefault((seed.sighting.test, seed.sighting.phase, seed.entry.frame[:2]), seed)
    ranked = spread(calls.values(), lambda seed: _function(seed.sighting.test))
    ranked = spread(ranked, lambda s: (s.entry.function, s.entry.frame.sorts, s.sighting.stack[0].effort))
    return spread(ranked, lambda seed: seed.sighting.arcs)


def _affordable(ranked: list[Seed]) -> list[Seed]:
    """Many neighbours of a quick call find more than a few of a slow one."""
    quick = [seed for seed in ranked if seed.entry.frame.effort <= _QUICK_EFFORT]
    return quick or sorted(ranked, key=lambda seed: seed.entry.frame.effort)[:_SLOW_CALLS]
