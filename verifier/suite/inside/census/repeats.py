"""Runs a few tests a second time, to see whether anything kept what the changed code gave them."""

from __future__ import annotations

import importlib.util
import sys
from itertools import zip_longest
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from .. import journal, redirect
from ..identity import identify
from . import ledger
from .words import COLLECTOR, EVERY_TEST, IMPORT, TEST


class Repeats:
    def __init__(self) -> None:
        self._items: dict[str, tuple[Any, dict[str, object]]] = {}

    def before(self, item: pytest.Item) -> None:
        if journal.request["census"]["tallied"]:
            names = getattr(getattr(item, "dtest", None), "globs", {})  # a doctest clears them as it ends
            self._items[TEST + identify(item)] = item, dict(names)

    def run(self) -> None:
        """Reports the first owner that has not used the changed code as often again; None if all have."""
        chosen = dict.fromkeys(ledger.tally.last_callers.values())
        before = {each[-1]: ledger.tally.counts.pop(each[-1], {}) for each in chosen}
        journal.switch(journal.REPEATING)
        modules = [each[-1] for each in chosen if each[0].startswith(COLLECTOR)]
        failed = [owner for owner in dict.fromkeys(modules) if not _load_again(owner)]
        wanted = {each[0] for each in chosen}
        failed += self._run_again([owner for owner in reversed(self._items) if owner in wanted])
        after = ledger.tally.counts
        served = [
            owner
            for owner, counts in before.items()
            if any(after.get(owner, {}).get(need, 0) < count for need, count in counts.items())
        ]
        journal.emit("repeated", next(iter([*served, *failed]), None))

    def _run_again(self, tests: list[str]) -> list[str]:
        """Returns the first that fails."""
        for owner, following in zip_longest(tests, tests[1:]):
            item, names = self._items[owner]
            getattr(getattr(item, "dtest", None), "globs", {}).update(names)
            journal.emit("context", "outside", "")
            ledger.switch(owner)
            reports = runtestprotocol(
                item, log=False, nextitem=self._items[following][0] if following else None
            )
            ledger.switch(EVERY_TEST)
            if any(report.failed for report in reports) and identify(item) not in (
                journal.request["tolerated"] or ()
            ):
                return [owner]
        return []


def _load_again(owner: str) -> bool:
    """Into a module of its own, which nothing else sees."""
    specs = (getattr(module, "__dict__", {}).get("__spec__") for module in list(sys.modules.values()))
    spec = next((s for s in specs if s and IMPORT + str(redirect.in_tree(s.origin or "")) == owner), None)
    try:
        assert spec
        spec.loader.exec_module(importlib.util.module_from_spec(spec))
    except BaseException:
        return False
    return True
