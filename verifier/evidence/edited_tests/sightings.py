"""What a test's trace in its base form asks of the tests that take its place."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace

from verifier.suite.plan import Pattern
from verifier.suite.results import Sighting, Trace


def steady(first: Trace, second: Trace) -> Trace | None:
    """What two runs agree on. A part of a key that differs, such as a time, may then be anything."""
    if [each.key[:2] for each in first.sightings] != [each.key[:2] for each in second.sightings]:
        return None
    sightings = [
        replace(one, key=tuple(a if a == b else None for a, b in zip(one.key, other.key, strict=True)))
        for one, other in zip(first.sightings, second.sightings, strict=True)
    ]
    return Trace(sightings, first.lines & second.lines, first.checks)


def fits(pattern: Pattern, sighting: Sighting) -> bool:
    return pattern == sighting.key or all(a in (None, b) for a, b in zip(pattern, sighting.key, strict=True))


def is_check(sighting: Sighting) -> bool:
    return sighting.key[0] == "check"


def is_call(sighting: Sighting) -> bool:
    return sighting.key[0] == "call"


def seeing(pattern: Pattern, traces: Mapping[str, Trace]) -> list[str]:
    return [name for name, trace in traces.items() if any(fits(pattern, each) for each in trace.sightings)]


def altered_checks(old: Trace, new: Collection[Trace]) -> set[str]:
    """The labels of the old checks that are not made again, as often and on the same values."""
    checks = list(filter(is_check, old.sightings))
    made = [each for trace in new for each in trace.sightings if is_check(each)]
    needed = Counter(each.key for each in checks)
    short = {key for key, count in needed.items() if sum(fits(key, each) for each in made) < count}
    return {each.label for each in checks if each.key in short}


def checks_at(trace: Trace, frames: Collection[tuple[str, int]]) -> set[str]:
    """The labels of the checks that a failure passed through."""
    return {label for label, place in trace.checks.items() if place in frames}
