"""Reads a run's events while it goes on, into a `Run`."""

import marshal
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from verifier.errors import DISK_REMEDY, VerifyError
from verifier.shadow.processes import OUTGREW, Finished
from verifier.suite.inside.census.words import EVERY_TEST, TEST
from verifier.suite.inside.journal import LENGTH_BYTES, REPEATING
from verifier.suite.plan import Mark
from verifier.suite.results import Failure, Reach, Result, Run, Sighting, Status, Trace

_OUTSIDE = ("outside", "")


class Events:
    def __init__(self, file: Path, marks: Mapping[int, Mark]) -> None:
        self.run = Run()
        self.under_way: dict[int, tuple[str, float]] = {}  # by process: the test or file, and since when
        self.last_heard = time.monotonic()
        self._file = file
        self._marks = marks
        self._offset = 0
        self._contexts: dict[str, tuple[str, str]] = {}
        self._sharing: set[str] = set()
        self._have_shared: set[str] = set()

    def catch_up(self) -> None:
        try:
            with self._file.open("rb") as opened:
                opened.seek(self._offset)
                data = opened.read()
        except FileNotFoundError:
            raise VerifyError("The record of a test run could not be written.", DISK_REMEDY) from None
        position = 0
        while (start := position + LENGTH_BYTES) <= len(data):
            end = start + int.from_bytes(data[position:start], "big")
            if end > len(data):
                break
            kind, process, context, details = marshal.loads(data[start:end])
            self._take(kind, process, context, details)
            position = end
        self._offset += position

    def close(self, finished: Finished, hung: str | None) -> Run:
        self.catch_up()
        for name, _ in self.under_way.values():
            if name == hung:
                self._record(name, Result(Status.HUNG))
            elif not finished.timed_out:  # otherwise we cut it short, and it has no result
                ending = f"The process ended, with status {finished.status}."
                ending = OUTGREW if finished.outgrew else ending
                self._record(name, Result(Status.CRASHED, 0, Failure("", ending)))
        self.run.finished = finished
        return self.run

    def _take(self, kind: str, process: int, context: str, details: tuple[Any, ...]) -> None:
        run = self.run
        match kind:
            case "repeated":
                run.census.was_repeated, run.census.served = True, details[0]
            case "callers":
                run.census.callers.update(details[0])
            case _ if context == REPEATING:
                self.last_heard = time.monotonic()
            case "needs":
                for owner in details[0] or [self._owner_of_child(process, context)]:
                    run.census.needs.setdefault(owner, set()).update(map(sys.intern, details[1]))
            case "altered":
                run.census.altered.setdefault(details[0], set()).update(details[1])
                run.census.altered_by.setdefault(details[0], details[2])
            case "whole":
                run.whole |= dict.fromkeys(details[0])
            case "hit":
                reach = run.reach.setdefault(self._marks[details[0]], Reach())
                self._credit(reach, context)
                reach.beyond_one_test |= self._serves_later_tests(process, context)
            case "context":
                self._contexts[context] = details
                self.last_heard = time.monotonic()
                self.under_way.pop(process, None)
                if details != _OUTSIDE:
                    self.under_way[process] = details[1], self.last_heard
            case "result" if process in self.under_way:  # not from a fork of the test's process
                name, _ = self.under_way.pop(process)
                self._record(name, Result(Status(details[0]), details[1], _failure(details[2]), details[3]))
            case "uncollected":
                status = Status.FAILED if details[1] else Status.SKIPPED
                self._record(details[0], Result(status, 0, _failure(details[1])))
            case "collected":
                run.sessions += 1
                run.collected |= dict.fromkeys(details[0])
            case "sharing":
                (self._sharing.add if details[0] else self._sharing.discard)(context)
                self._have_shared.add(context)
            case "opened":
                self._credit(run.opened.setdefault(details[0], Reach()), context)
            # Libraries look for credentials as they are imported, whether or not anyone needs them.
            case "asked" if details[1] or self._contexts.get(context, _OUTSIDE)[0] == "test":
                self._credit(run.asked.setdefault(details[0], Reach()), context)
            case "observed":
                sightings = [Sighting(*each) for each in details[0]]
                run.traces[self._contexts[context][1]] = Trace(sightings, *details[1:])
            case "replayed":
                run.replayed.append(details)
            case "filtered":
                run.was_filtered = True
            case "started":
                run.started = True
            case "broken":
                run.broken = _failure(details[0])
            case "elsewhere":
                run.elsewhere.add(details[0])
            case "isolated":
                run.isolated.add(details[0])
            case _:
                pass

    def _credit(self, reach: Reach, context: str) -> None:
        kind, name = self._contexts.get(context, _OUTSIDE)
        if kind == "test":
            reach.tests[name] = None
        elif kind == "collection":
            reach.collectors.add(name)
        reach.beyond_one_test |= kind != "test" or context in self._sharing

    def _serves_later_tests(self, process: int, context: str) -> bool:
        """A child is credited to the test that started it, though it may outlive that test."""
        owner = int(context.partition(".")[0] or process)
        is_current = self.under_way.get(owner, ("",))[0] == self._contexts.get(context, _OUTSIDE)[1]
        return process != owner and (context in self._have_shared or not is_current)

    def _owner_of_child(self, process: int, context: str) -> str:
        kind, name = self._contexts.get(context, _OUTSIDE)
        return (
            TEST + name if kind == "test" and not self._serves_later_tests(process, context) else EVERY_TEST
        )

    def _record(self, name: str, result: Result) -> None:
        """Where a test runs twice, a failure stands."""
        earlier = self.run.results.get(name)
        if not (earlier and earlier.status.is_failure):
            self.run.results[name] = result


def _failure(described: tuple[str, str, list[tuple[str, int]]] | None) -> Failure | None:
    return described and Failure(described[0], described[1], tuple(described[2]))
