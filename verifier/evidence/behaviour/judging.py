"""Sifts the differences: down to those that the real old code shows too, and that no test pins."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from verifier.evidence.behaviour.changes import Changes
from verifier.evidence.behaviour.replays import Difference, Replays
from verifier.evidence.behaviour.selection import Callers, Sighting
from verifier.suite.inside.replay.frames import Arc, Place
from verifier.suite.inside.replay.runs import CRASHED
from verifier.suite.results import Run

_FURTHER_TESTS = 400  # that may pin a difference which those already followed do not

Path = Mapping[Place, frozenset[Arc]]


class Judge:
    def __init__(
        self, changes: Changes, replays: Replays, callers: Callers, seen: Sequence[Sighting]
    ) -> None:
        self._changes, self._replays, self._callers, self._seen = changes, replays, callers, seen
        self._asked = dict.fromkeys(sighting.test for sighting in seen)
        self._pins: list[Sighting] = []

    def confirmed(self, differences: Sequence[Difference]) -> list[Difference]:
        run, tried = self._replays.on_old_code(self._asked, differences)
        failing = self._failing(run, self._asked)
        self._pins += [sighting for sighting in self._seen if sighting.test in failing]
        found = (tried.get(each, None if self._needs_confirming(each) else each) for each in differences)
        return list(filter(None, found))

    def unpinned(self, differences: Sequence[Difference]) -> list[Difference]:
        left = [each for each in differences if unpinned_part(each.told["path"], self._pins)]
        callers = (test for each in left for test in self._callers.every(each.seed.target))
        further = [test for test in dict.fromkeys(callers) if test not in self._asked]
        if further := sorted(further, key=lambda test: not self._callers.is_edited(test))[:_FURTHER_TESTS]:
            failing = self._failing(self._replays.on_old_code(further)[0], further)
            with self._replays.bench:
                self._pins += self._replays.survey(list(failing))
        return [each for each in left if unpinned_part(each.told["path"], self._pins)]

    def _needs_confirming(self, difference: Difference) -> bool:
        """Whether it may come only from running old code on objects that new code built."""
        return self._changes.builds_other_objects or difference.told["old"]["ending"] == CRASHED

    def _failing(self, run: Run, tests: Iterable[str]) -> dict[str, None]:
        """A file that cannot even be imported on the old code speaks only for its new tests."""
        failures = run.failures
        return {
            test: None
            for test in tests
            if test in failures or (test not in run.results and self._callers.is_edited(test))
        }


def unpinned_part(path: Path, pins: Collection[Sighting]) -> Place | None:
    """A function through whose changed lines no pinning test goes the same way.

    The difference may go further ways as well, since a loop takes one for each of its items.
    """
    walked = {place: arcs for place, arcs in path.items() if arcs}
    if not walked:  # it comes from a constant or a default
        return None if any(pin.place in path for pin in pins) else next(iter(path))
    for place, arcs in walked.items():
        if not any(pin.place == place and pin.arcs and pin.arcs <= arcs for pin in pins):
            return place
    return None
