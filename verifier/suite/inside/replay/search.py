"""Looks among the neighbours of one observed call for inputs on which old and new differ."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any

from . import neighbours
from .calls import NotComparable
from .edits import Edit, spots
from .objects import Route
from .sides import Contrast, Sides

_MOST_RUNS = 400
_MOST_DIFFERENCES = 6
_MOST_EDITS = 2  # a neighbour that takes a new path has neighbours of its own
_SHRINKING_RUNS = 30


Spots = list[tuple[Route, Any]]


class _Lead:
    """The neighbours of one part of an input."""

    def __init__(self, start: Contrast, route: Route, value: Any, literals: Sequence[Any]) -> None:
        self.start, self.route, self.value = start, route, value
        self.actions = neighbours.near(value, literals)
        # An id says little of what Python shares, or of what a constructor made for one run.
        self.matters = not start.edits and type(value) is not bool and id(value) in start.new.handed
        self._solved: set[str] = set()

    @property
    def cost(self) -> int:
        """Of its next neighbour. A deep part that has made no difference so far is varied less often."""
        return len(self.start.edits) + (1 if self.matters else 2 * len(self.route) ** 2)

    def learn(self, action: neighbours.Action, found: Contrast) -> None:
        """Two distances from a comparison's boundary give the size that lands on it, if it is linear."""
        start = self.start
        self.matters |= (found.new.result, found.new.path) != (start.new.result, start.new.path)
        was = neighbours.size_of(self.value)
        now = len(action[1]) if action[0] == "pick" else neighbours.size_of(action[1])
        if was is None or now is None or was == now:
            return
        before = start.old.gaps | start.new.gaps
        for source, gap in (found.old.gaps | found.new.gaps).items():
            if source not in self._solved and before.get(source, gap) != gap:
                self._solved.add(source)
                size = was - before[source] * (now - was) / (gap - before[source])
                if math.isfinite(size):
                    self.actions = itertools.chain(neighbours.resized(self.value, size), self.actions)
                    self.matters = True


class Search:
    def __init__(
        self,
        sides: Sides,
        arguments: Callable[[tuple[Edit, ...]], Mapping[str, Any]],
        varied: Collection[str],
        literals: Sequence[Any],
    ) -> None:
        self._sides, self._arguments, self._varied, self._literals = sides, arguments, varied, literals
        self._leads: list[tuple[float, int, _Lead]] = []
        self._numbers = itertools.count()

    def differences(self, work: int) -> Iterator[Contrast]:
        """A small one for each path through the new code."""
        reported: set[object] = set()
        for found in self._contrasts(work):
            kind = _kind(found)
            if found.mismatch and kind not in reported and self._sides.is_steady(found):
                reported.add(kind)
                yield self._shrunk(found)
                if len(reported) == _MOST_DIFFERENCES:
                    return

    def _contrasts(self, work: int) -> Iterator[Contrast]:
        sides = self._sides
        yield sides.observed
        self._open_leads(sides.observed, 0)
        walked = sides.observed.ways
        while self._leads and sides.runs < _MOST_RUNS and sides.work < work:
            cost, _, lead = heapq.heappop(self._leads)
            try:
                action = next(lead.actions)
            except (StopIteration, ArithmeticError, ValueError):  # the others: beyond the type's range
                continue
            if found := self._try((*lead.start.edits, Edit(lead.route, *action))):
                yield found
                lead.learn(action, found)
                if not found.ways <= walked and len(found.edits) < _MOST_EDITS:
                    walked |= found.ways
                    self._open_leads(found, cost)
            self._queue(lead, cost)

    def _try(self, edits: tuple[Edit, ...]) -> Contrast | None:
        try:
            return self._sides.contrast(edits)
        except NotComparable:
            return None

    def _spots(self, edits: tuple[Edit, ...]) -> Spots:
        try:
            arguments = self._arguments(edits)
        except Exception:  # a constructor refuses them
            return []
        return list(spots({name: value for name, value in arguments.items() if name in self._varied}))

    def _open_leads(self, start: Contrast, cost: float) -> None:
        for route, value in self._spots(start.edits):
            self._queue(_Lead(start, route, value, self._literals), cost)

    def _queue(self, lead: _Lead, cost: float) -> None:
        heapq.heappush(self._leads, (cost + lead.cost, next(self._numbers), lead))

    def _shrunk(self, found: Contrast) -> Contrast:
        last_run = self._sides.runs + _SHRINKING_RUNS
        while True:
            cuts = (
                Edit(route, *action)
                for route, value in self._spots(found.edits)
                for action in neighbours.smaller(value)
            )
            plain_cuts = (cut for cut in cuts if not cut.rebuilds)
            tried = (
                self._try((*found.edits, cut))
                for cut in itertools.islice(plain_cuts, last_run - self._sides.runs)
            )
            alike = (each for each in tried if each and each.mismatch and _kind(each) == _kind(found))
            if (better := next(filter(self._sides.is_steady, alike), None)) is None:
                return found
            found = better


def _kind(found: Contrast) -> object:
    return frozenset(found.new.path.items()), found.old.ending, found.new.ending
