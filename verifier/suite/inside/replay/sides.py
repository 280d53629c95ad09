"""Runs the old and the new form of one call on the same input."""

from __future__ import annotations

import random
import re
from collections.abc import Collection
from typing import NamedTuple

from .calls import NotComparable
from .edits import Edit
from .objects import Route
from .portraits import Mismatch
from .runs import ENDLESS, REFUSED, Outcome, Runner, differences
from .switch import Switch

MOST_STEPS = 150_000  # for the call as the test made it
_SPARE_STEPS = 10_000  # for a neighbour, on top of twenty times that call's
_CLEARLY_FINITE = 50  # times fewer steps than the limit, for running out of them to be a difference
_REPEATS = 3


class Contrast(NamedTuple):
    edits: tuple[Edit, ...]
    old: Outcome
    new: Outcome
    mismatch: Mismatch | None

    @property
    def ways(self) -> set[object]:
        """Through the changed lines of each side."""
        return {*(("old", *way) for way in self.old.path.items()), *self.new.path.items()}


class Sides:
    def __init__(self, old: Runner, new: Runner, switch: Switch, ignored: re.Pattern[str]) -> None:
        self.runs = 0
        self.limit = MOST_STEPS
        self._old, self._new, self._switch, self._ignored = old, new, switch, ignored
        self._warm_up = 0
        lots = random.getstate()
        self.observed = self.contrast(())
        if random.getstate() != lots:  # a coin can fall the same way each time that we look
            raise NotComparable("it uses random numbers")
        if ENDLESS in (self.observed.new.ending, self.observed.old.ending):
            raise NotComparable("it takes too many steps")
        again = new.run((), self.limit, self.observed.new.state)
        if self._differs(self.observed.new, again):
            raise NotComparable("it gives another result each time")
        # First runs import and compile, which costs more on some days than on others.
        self.limit = _SPARE_STEPS + 20 * again.steps
        self._warm_up = self.work

    @property
    def work(self) -> int:
        return self._old.work + self._new.work - self._warm_up

    def contrast(self, edits: tuple[Edit, ...]) -> Contrast:
        self.runs += 1
        new = self._new.run(edits, self.limit)
        if not new.path:  # no changed code took part
            return Contrast(edits, new, new, None)
        old = self._run_old(edits, new.state)
        if not old.state.keys() <= new.state.keys():
            new = self._new.run(edits, self.limit, old.state)
        mismatch = next(differences(old, new, self._ignored, bool(edits)), None)
        if new.ending == ENDLESS and old.steps * _CLEARLY_FINITE > self.limit:
            mismatch = None
        return Contrast(edits, old, new, mismatch)

    def is_steady(self, contrast: Contrast) -> bool:
        """Whether each side agrees with itself."""
        edits, old, new, _ = contrast
        return not any(
            self._differs(new, self._new.run(edits, self.limit, new.state))
            or self._differs(old, self._run_old(edits, old.state))
            for _ in range(1 if new.ending == ENDLESS else _REPEATS)
        )

    def _run_old(self, edits: tuple[Edit, ...], watched: Collection[Route]) -> Outcome:
        with self._switch.turned_old():
            return self._old.run(edits, self.limit, watched)

    def _differs(self, first: Outcome, second: Outcome) -> bool:
        if first.ending in (REFUSED, ENDLESS):
            return second.ending != first.ending
        return any(differences(first, second, self._ignored, is_made_up=False))
