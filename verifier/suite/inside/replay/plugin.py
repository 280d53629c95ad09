"""Follows each test's calls: to list those that run changed code, or to stop at the chosen ones."""

from __future__ import annotations

import sys
from collections.abc import Generator
from contextlib import contextmanager
from functools import partial
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR
from itertools import count
from types import FrameType
from typing import Any

import pytest

from .. import journal
from ..identity import identify
from . import errands, guard, switch
from .frames import Place, Trail, parameters, place_of

_DESCRIBED_CALLS = 100  # for each changed function and test
_FOLLOWED_CALLS = 40_000  # in one test; the rest of it runs at full speed
_CALLERS = 30
_RESUMES = CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR
_NO_LINES = frozenset[int]()
_SIZED = (str, bytes, list, tuple, dict, set)

_turns = count()  # forks that run the same tests side by side take the errands in turn


class Replaying:
    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None]:
        with _following(identify(item), "setup"):
            yield

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        with _following(identify(item), "call"):
            yield


@contextmanager
def _following(test: str, phase: str) -> Generator[None]:
    brief, earlier = journal.request["replay"], sys.gettrace()
    follower = _Follower(brief, test, phase)
    if "stops" not in brief or follower.stops:
        sys.settrace(follower.enter)
    try:
        yield
    finally:
        sys.settrace(earlier)
    for sighting in follower.sightings():
        journal.emit("replayed", test, "sighting", sighting)


class _Call(Trail):
    def __init__(self, place: Place, number: int, changed: frozenset[int], follower: _Follower) -> None:
        super().__init__(changed)
        self.place, self.number = place, number
        self.effort = _FOLLOWED_CALLS  # the calls made beneath it, once it has returned
        self._follower, self._start = follower, follower.total
        self.summary: tuple[Any, ...] = ()

    def __call__(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "return":
            self.effort = self._follower.total - self._start
        return super().__call__(frame, event, argument) if self._changed else self

    def describe(self, frame: FrameType) -> None:
        if not self.summary:
            values: list[Any] = [frame.f_locals.get(name) for name in parameters(frame.f_code)]
            size = sum(len(value) for value in values if type(value) in _SIZED)
            self.summary = self.place, self.number, tuple(map(_sort_of, values)), size, _by_library(frame)


class _Follower:
    def __init__(self, brief: dict[str, Any], test: str, phase: str) -> None:
        self.stops: dict[tuple[Place, int], list[Any]] = dict(brief.get("stops", {}).get((test, phase), {}))
        self._brief = brief
        self._sighted: dict[Place, frozenset[int]] = {} if "stops" in brief else brief["new_lines"]
        self._test, self._phase = test, phase
        self._counts: dict[Place, int] = {}
        self.total = 0
        self._seen: list[tuple[_Call, list[_Call]]] = []

    def enter(self, frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_trace or (place := place_of(frame.f_code)) is None:
            return frame.f_trace  # a generator that resumes has one already
        self.total += 1
        number = self._counts[place] = self._counts.get(place, 0) + 1
        if self._sighted or frame.f_code.co_flags & _RESUMES:  # on the way to a stop, the count is enough
            call = frame.f_trace = _Call(place, number, self._sighted.get(place, _NO_LINES), self)
            frame.f_trace_lines = place in self._sighted
            if place in self._sighted:
                self._seen.append((call, _stack(frame) if number <= _DESCRIBED_CALLS else []))
        for errand in self.stops.pop((place, number), ()):
            live = switch.live_objects(self._brief["restorations"])
            share, shares = self._brief.get("share", (0, 1))
            about = {"errand": errand["number"], "turn": next(_turns)}
            if about["turn"] % shares == share:
                for kind, content in guard.run(partial(errands.run, frame, self._brief, errand, live)):
                    journal.emit("replayed", self._test, kind, about | content)
        if self.total == _FOLLOWED_CALLS or not (self._sighted or self.stops):
            sys.settrace(None)
        return frame.f_trace

    def sightings(self) -> list[dict[str, Any]]:
        distinct = dict.fromkeys(
            (
                call.place,
                frozenset(call.arcs),
                tuple((*each.summary, each.effort) for each in stack),
            )
            for call, stack in self._seen
        )
        return [
            {"phase": self._phase, "place": place, "arcs": arcs, "stack": stack}
            for place, arcs, stack in distinct
        ]


def _stack(innermost: FrameType) -> list[_Call]:
    """The project's calls that are under way, from this one outwards."""
    found: list[_Call] = []
    frame: FrameType | None = innermost
    while frame and len(found) < _CALLERS:
        if isinstance(call := frame.f_trace, _Call):
            call.describe(frame)
            found.append(call)
        frame = frame.f_back
    return found


def _sort_of(value: object) -> str:
    return type(value).__name__ + ("" if type(value) not in (*_SIZED, bool, int) or value else " (empty)")


def _by_library(frame: FrameType) -> bool:
    caller = frame.f_back
    if caller is None or place_of(caller.f_code):
        return False
    return str(caller.f_globals.get("__name__")).partition(".")[0] not in sys.stdlib_module_names
