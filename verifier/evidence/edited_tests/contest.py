"""Whether a rewritten test catches all that its base form did, found by planting faults under both."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from verifier.evidence.edited_tests import sightings
from verifier.evidence.edited_tests.rig import Fault, Hints, Rig
from verifier.suite.results import Sighting, Trace


@dataclass(frozen=True)
class Shortfall:
    why: str
    is_weaker: bool = False  # otherwise it is unknown


@dataclass
class Contest:
    """Between one test in its base form and the head's tests that do any of the same things."""

    test: str
    old: Trace
    hints: Hints | None  # None where only its surroundings have changed
    rivals: Mapping[str, Trace]
    # For each fault, the head's checks that caught it; None if nothing did.
    answers: dict[Fault, set[tuple[str, str]] | None] = field(
        default_factory=dict[Fault, set[tuple[str, str]] | None]
    )

    @staticmethod
    def between(test: str, old: Trace, hints: Hints | None, new: Mapping[str, Trace]) -> Contest:
        keys = {each.key for each in old.sightings if not sightings.is_check(each)}
        related = {name for key in keys for name in sightings.seeing(key, new)} | {test}
        return Contest(
            test, old, hints, {name: trace for name, trace in new.items() if name in related or not keys}
        )

    def plain_shortfall(self) -> Shortfall | None:
        """What the traces show without any fault."""
        for call in filter(sightings.is_call, self.old.sightings):
            if not sightings.seeing(call.key, self.rivals):
                why = f"Its base form calls {call.label}, and no new form does so in the same state."
                return Shortfall(why, is_weaker=True)
        if unrun := self.old.lines.difference(*(trace.lines for trace in self.rivals.values())):
            return Shortfall("Its base form runs {}:{}, and the new form does not.".format(*min(unrun)), True)
        if self.hints is not None and not self.old.sightings:
            return Shortfall("It makes no call or check that a fault can be planted in.")
        return None

    @cached_property
    def altered_checks(self) -> set[str]:
        return sightings.altered_checks(self.old, self.rivals.values())

    def faults(self) -> dict[Fault, Sighting]:
        """A check that is not made again is judged by the faults that reach it, not by making it fail."""
        altered = self.altered_checks
        spoilable = (each for each in self.old.sightings if each.label not in altered)
        return {(each.key, number): each for each in spoilable for number in range(len(each.faults))}

    def ask_the_head(self, rig: Rig, faults: Sequence[Fault]) -> None:
        for fault in faults:
            tests = sightings.seeing(fault[0], self.rivals)
            caught = rig.caught(tests, self.hints, fault) if tests else None
            self.answers[fault] = caught and {
                (caught.test, label) for label in sightings.checks_at(self.rivals[caught.test], caught.frames)
            }

    def ask_the_base(self, rig: Rig) -> Shortfall | None:
        faults = self.faults()
        for fault in (fault for fault, answer in self.answers.items() if answer is None):
            if rig.caught([self.test], self.hints, fault):
                sighting = faults[fault]
                spoiled = f"{sighting.label} {sighting.faults[fault[1]]}"
                return Shortfall(f"When {spoiled}, its base form fails and the new form passes.", True)
        waiting = set(self.altered_checks)
        for fault in self._caught_by_new_checks():
            if not waiting:
                break
            if caught := rig.caught([self.test], self.hints, fault):
                waiting -= sightings.checks_at(self.old, caught.frames)
        if waiting:
            return Shortfall(f"No fault shows that another check has taken over {min(waiting)} in the base.")
        return None

    def _caught_by_new_checks(self) -> Iterator[Fault]:
        """One fault of each sighting before the second of any, since a check may read any of them."""
        new = {(name, label) for name, trace in self.rivals.items() for label in self._new_checks(trace)}
        caught = (fault for fault, answer in self.answers.items() if answer and answer & new)
        return iter(sorted(caught, key=lambda fault: fault[1]))

    def _new_checks(self, trace: Trace) -> Collection[str]:
        altered = self.altered_checks
        kept = [
            each.key for each in self.old.sightings if sightings.is_check(each) and each.label not in altered
        ]
        checks = filter(sightings.is_check, trace.sightings)
        return {each.label for each in checks if not any(sightings.fits(key, each) for key in kept)}
