"""What the guarded fork does at a call: search for differences, or confirm one on the real old code."""

from __future__ import annotations

import pickle
import re
import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from inspect import CO_ASYNC_GENERATOR, CO_GENERATOR
from types import CodeType, FrameType, ModuleType
from typing import Any

from .calls import Call, NotComparable
from .edits import Edit, edited
from .guard import Denied, Message
from .heap import Heap, undo
from .objects import spell
from .portraits import Mismatch, Painter, Portrait, mismatches
from .runs import CRASHED, ENDLESS, RETURNED, Outcome, Runner, differences
from .search import Search
from .sides import Contrast, Sides
from .spelling import Speller
from .switch import Live, Switch


def run(frame: FrameType, brief: dict[str, Any], errand: dict[str, Any], live: Live) -> Iterator[Message]:
    try:
        visit = _Visit(Call(frame), brief, errand, live)
        yield from visit.confirm() if "ticket" in errand else visit.search()
    except NotComparable as reason:
        yield "skipped", {"reason": str(reason)}
    except (Exception, Denied):
        yield "skipped", {"reason": "its arguments cannot be copied"}


class _Visit:
    def __init__(self, call: Call, brief: dict[str, Any], errand: dict[str, Any], live: Live) -> None:
        self._call, self._brief, self._errand, self._live = call, brief, errand, live
        self._ignored = re.compile(brief["ignored"])

    def search(self) -> Iterator[Message]:
        call, errand = self._call, self._errand
        left_out = call.left_at_default(errand["new_defaults"])
        call.leave_out(left_out)
        given = Painter().paint(call.arguments)
        switch = Switch(self._live, self._brief["restorations"])
        new = self._runner(call.code, "new")
        with switch.turned_old():
            old = self._runner(switch.old_codes.get(errand["old_place"], call.code), "old")
        sides = Sides(old, new, switch, self._ignored)
        yield "compared", {"differs": bool(sides.observed.mismatch)}
        search = Search(sides, self._arguments, errand["varied"], errand["literals"])
        for found in search.differences(errand["work"]):
            if described := self._describe(found):
                ticket = pickle.dumps((left_out, given, found.edits, found.new, found.mismatch, sides.limit))
                yield "difference", {**described, "ticket": ticket}
        yield "tried", {"inputs": sides.runs}

    def confirm(self) -> Iterator[Message]:
        """The project is in its old form here, and the test has made its objects with that."""
        left_out, given, edits, new, mismatch, limit = pickle.loads(self._errand["ticket"])
        self._call.leave_out({*left_out, *self._errand["old_defaults"].keys() - _names(given)})
        public = re.compile(rf"\._|{self._ignored.pattern}")
        if any(mismatches("arguments", Painter().paint(self._call.arguments), given, public)):
            raise NotComparable("the old code is given other arguments")
        old = self._runner(self._call.code, "old").run(edits, limit, new.state)
        found = differences(old, new, self._ignored, bool(edits))
        same = next((each for each in found if mismatch.where in ("", each.where)), None)
        yield ("confirmed", _outcomes(old, new, same)) if same else ("refuted", {})

    def _runner(self, code: CodeType, side: str) -> Runner:
        brief, modules = self._brief, self._live.modules
        own = sys.modules.get(self._call.globals.get("__name__", ""))
        changed = (modules[path] for path in brief["restorations"] if path in modules)
        return Runner(
            self._call,
            self._call.function(code, self._errand[f"{side}_defaults"]),
            [module for module in (own, *changed) if type(module) is ModuleType],
            self._live.caches,
            brief[f"{side}_lines"],
            brief[f"{side}_comparisons"],
        )

    def _arguments(self, edits: tuple[Edit, ...]) -> dict[str, Any]:
        with _undone(self._call.arguments if edits else {}):
            return edited(self._call.arguments, edits)

    def _describe(self, found: Contrast) -> dict[str, Any] | None:
        assert found.mismatch
        code, speller = self._call.code, Speller()
        values = self._arguments(found.edits)
        if code.co_name == "__init__":
            values[code.co_varnames[0]] = values[code.co_varnames[0]].__class__
        with _undone(values):
            arguments = speller.arguments(code, values)
        # An object that its constructor alone does not give back may lack state that it gains later.
        is_plausible = speller.exact or not any(edit.rebuilds for edit in found.edits)
        if not is_plausible and CRASHED in (found.old.ending, found.new.ending):
            return None
        return {
            "module": self._call.globals.get("__name__", ""),
            "arguments": arguments,
            "imports": sorted(speller.imports),
            "is_exact": speller.exact,
            "is_generator": bool(code.co_flags & (CO_GENERATOR | CO_ASYNC_GENERATOR)),
            "is_certain": is_plausible and found.new.ending != ENDLESS,
            "varied": list(dict.fromkeys(spell(edit.route) for edit in found.edits)),
            "path": found.new.path,
            **_outcomes(found.old, found.new, found.mismatch),
        }


@contextmanager
def _undone(values: dict[str, Any]) -> Generator[None]:
    """A constructor may alter the objects that it is given."""
    heap = Heap(values)
    try:
        yield
    finally:
        undo(heap.alterations())


def _outcomes(old: Outcome, new: Outcome, mismatch: Mismatch) -> dict[str, Any]:
    return {"where": mismatch.where, "old": _side(old, mismatch.old), "new": _side(new, mismatch.new)}


def _names(arguments: Portrait) -> set[str]:
    return {step[2:-2] for step in arguments.parts}


def _side(outcome: Outcome, value: Portrait) -> dict[str, Any]:
    has_raised = outcome.ending != RETURNED
    return {
        "ending": outcome.ending,
        "exception": (outcome.result.value, outcome.result.kind) if has_raised else None,
        "shown": str(value),
        "literal": value.literal,
        "is_iterator": outcome.result.kind == "iterator",
    }
