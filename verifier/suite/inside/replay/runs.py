"""Runs one form of a call on one input, and describes how that ended."""

from __future__ import annotations

import dis
import errno
import io
import re
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import redirect_stderr, redirect_stdout, suppress
from types import FrameType, ModuleType
from typing import Any, NamedTuple

from . import guard
from .calls import Call, NotComparable, Yielded, finished
from .edits import Edit, edited
from .frames import Arc, Place, Trail, place_of
from .heap import Heap, routes, undo
from .objects import Route, follow, spell
from .portraits import Mismatch, Painter, Portrait, mismatches

RETURNED, RAISED, ENDLESS = "returned", "raised", "endless"
CRASHED = "crashed"  # with an exception that nobody wrote a `raise` for
REFUSED = "refused"  # an assertion or a constructor says that the input is not allowed
PRINTED = "what it prints"

# In steps: to set a run up, to look closely at one object afterwards, and to describe one value.
_RUN_OVERHEAD = 150
_CHECK_OVERHEAD = 10
_PART_OVERHEAD = 3


class Outcome(NamedTuple):
    ending: str
    result: Portrait  # for an exception, its class's name and module
    state: dict[Route, Portrait]
    printed: str
    path: dict[Place, frozenset[Arc]]
    gaps: dict[str, float]  # how far each comparison was from its boundary
    steps: int
    handed: set[int]  # the ids of what the changed functions were given


class _OutOfSteps(BaseException):
    pass


class _Tracer:
    def __init__(self, changed: Mapping[Place, Any], comparisons: Mapping[Place, Any], limit: int) -> None:
        self.steps = 0
        self.gaps: dict[str, float] = {}
        self.handed: set[int] = set()
        self._changed, self._comparisons, self._limit = changed, comparisons, limit
        self._arcs: dict[Place, set[Arc]] = {}

    @property
    def path(self) -> dict[Place, frozenset[Arc]]:
        return {place: frozenset(arcs) for place, arcs in self._arcs.items()}

    def enter(self, frame: FrameType, event: str, argument: object) -> Any:
        self.steps += 1
        if frame.f_trace or (place := place_of(frame.f_code)) is None:
            return frame.f_trace
        if place not in self._changed and place not in self._comparisons:
            return self._count
        trail, comparisons = Trail(self._changed.get(place, ())), self._comparisons.get(place, {})
        if place in self._changed:
            trail.arcs = self._arcs.setdefault(place, set())
            self.handed.update(map(id, frame.f_locals.values()))

        def watch(frame: FrameType, event: str, argument: object) -> Any:
            self._count(frame, event, argument)
            trail(frame, event, argument)
            for source, code in comparisons.get(frame.f_lineno, ()) if event == "line" else ():
                if source not in self.gaps:
                    with suppress(Exception):
                        self.gaps[source] = float(eval(code, frame.f_globals, frame.f_locals))
            return watch

        return watch

    def _count(self, frame: FrameType, event: str, argument: object) -> Any:
        self.steps += 1
        if self.steps > self._limit:
            raise _OutOfSteps
        return self._count


class Runner:
    """One side. It has to be made, and used, while the project is in that side's form."""

    def __init__(
        self,
        call: Call,
        function: Any,
        modules: Collection[ModuleType],
        caches: Collection[Any],
        changed: Mapping[Place, Any],
        comparisons: Mapping[Place, Mapping[int, list[str]]],
    ) -> None:
        self._steps = 0
        self._call, self._function, self._caches, self._changed = call, function, caches, changed
        self._comparisons = {
            place: {
                line: [(s, compile(s, "<gap>", "eval")) for s in listed] for line, listed in lines.items()
            }
            for place, lines in comparisons.items()
        }
        closure = {name: value for name, value in call.closure.items() if name != "__class__"}
        self._roots = {**call.arguments, **closure}
        self._roots |= {m.__name__: m for m in modules if m.__name__ not in self._roots}
        self._heap = Heap(self._roots)

    @property
    def work(self) -> int:
        return self._steps + _CHECK_OVERHEAD * self._heap.checks

    def run(self, edits: tuple[Edit, ...], limit: int, watched: Collection[Route] = ()) -> Outcome:
        """The state has what was altered, and whatever is `watched`."""
        for cache in self._caches:
            cache.cache_clear()
        guard.denials.clear()
        tracer, printed = _Tracer(self._changed, self._comparisons, limit), io.StringIO()
        with redirect_stdout(printed), redirect_stderr(io.StringIO()):
            ending, result, arguments = self._attempt(edits, tracer)
        alterations = self._heap.alterations()
        try:
            portrait = self._describe(ending, result)
            varied = {(edit.route[0],): arguments.get(edit.route[0]) for edit in edits}
            values = {route: follow(self._roots, route) for route in (*routes(alterations), *watched)}
            state = {route: self._paint(value) for route, value in (values | varied).items()}
        finally:
            undo(alterations)
            self._steps += tracer.steps + _RUN_OVERHEAD + 2 * len(self._heap.known)
        return Outcome(
            ending, portrait, state, printed.getvalue(), tracer.path, tracer.gaps, tracer.steps, tracer.handed
        )

    def _attempt(self, edits: tuple[Edit, ...], tracer: _Tracer) -> tuple[str, Any, dict[str, Any]]:
        arguments: dict[str, Any] | None = None

        def traced() -> Any:
            nonlocal arguments
            sys.settrace(tracer.enter)
            arguments = edited(self._call.arguments, edits)
            return finished(self._function(arguments))

        # We are within the trace function that stopped the test, so nothing outside this call is traced.
        # Turning tracing off in between would have Python rewrite every function on the stack, twice a run.
        try:
            return RETURNED, sys.call_tracing(traced, ()), arguments or {}
        except BaseException as error:
            return REFUSED if arguments is None else _ending(error, bool(edits)), error, arguments or {}

    def _describe(self, ending: str, result: Any) -> Portrait:
        if reason := _obstacle(None if ending == RETURNED else result):
            raise NotComparable(reason)
        if ending != RETURNED:
            return Portrait(result.__class__.__qualname__, result.__class__.__module__)
        portrait = self._paint(result)
        return portrait._replace(kind="iterator") if type(result) is Yielded else portrait

    def _paint(self, value: object) -> Portrait:
        painter = Painter(self._heap.known)
        portrait = painter.paint(value)
        self._steps += _PART_OVERHEAD * painter.parts
        return portrait


def _origin(error: BaseException) -> Any:
    trace: Any = error.__traceback__
    while trace.tb_next:
        trace = trace.tb_next
    return trace


def _ending(error: BaseException, is_made_up: bool) -> str:
    if isinstance(error, (_OutOfSteps, RecursionError)):
        return ENDLESS
    if isinstance(error, AssertionError) and is_made_up:
        return REFUSED
    origin = _origin(error)
    code = origin.tb_frame.f_code
    return (
        RAISED if place_of(code) and dis.opname[code.co_code[origin.tb_lasti]] == "RAISE_VARARGS" else CRASHED
    )


def _obstacle(error: BaseException | None) -> str | None:
    if guard.denials:
        return f"it has outside effects (`{guard.denials[0]}`)"
    if isinstance(error, OSError) and error.errno == errno.EBADF:
        return "it uses an open file or socket"
    if isinstance(error, RuntimeError) and "event loop" in str(error):
        return "it waits for an event loop"
    if isinstance(error, MemoryError):
        return "it needs too much memory"
    return str(error) if isinstance(error, NotComparable) else None


def differences(old: Outcome, new: Outcome, ignored: re.Pattern[str], is_made_up: bool) -> Iterator[Mismatch]:
    """`where` is empty if the calls end in different ways."""
    endings = {old.ending, new.ending}
    if old.ending in (REFUSED, ENDLESS) or (is_made_up and endings <= {CRASHED, REFUSED, ENDLESS}):
        return
    if endings != {RETURNED} and (RETURNED in endings or old.result.kind != new.result.kind):
        yield Mismatch("", old.result, new.result)
        return
    if endings == {RETURNED}:
        yield from mismatches("result", old.result, new.result, ignored)
    for route in old.state if CRASHED not in endings else ():
        yield from mismatches(spell(route), old.state[route], new.state.get(route, old.state[route]), ignored)
    if endings == {RETURNED} and old.printed != new.printed:
        yield Mismatch(PRINTED, Portrait("plain", old.printed), Portrait("plain", new.printed))
