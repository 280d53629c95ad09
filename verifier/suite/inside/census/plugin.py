"""Tells the ledger which test, file or shared fixture is under way."""

from __future__ import annotations

import linecache
from collections.abc import Generator
from functools import partial
from typing import Any

import pytest

from .. import journal, redirect
from ..identity import identify, tree_path
from . import ledger
from .caches import Caches
from .repeats import Repeats
from .state import State
from .words import COLLECTOR, EVERY_TEST, FIXTURE, TEST

Wrapper = Generator[None, Any, None]


class Census:
    def __init__(self) -> None:
        caches = Caches()
        self._state = State(caches.add)
        self._repeats = Repeats()
        ledger.take_charge()
        ledger.on_loaded.append(self._state.add_module)
        ledger.polled.append(caches.used)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Wrapper:
        # Before pytest 8, a package is a file too.
        if (file := collector.getparent(pytest.File)) and not isinstance(file, pytest.Package):
            ledger.switch(COLLECTOR + tree_path(file.path))
            ledger.note(COLLECTOR)
        yield
        ledger.switch(EVERY_TEST)

    def pytest_collection_finish(self) -> None:
        self._state.check()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        linecache.clearcache()  # or only the first test to read a source file would be seen to
        self._repeats.before(item)
        ledger.switch(TEST + identify(item))
        yield
        ledger.switch(EVERY_TEST)
        self._state.after(identify(item))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Wrapper:
        _note_fixtures(getattr(item, "_request", None))
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Wrapper:
        if fixturedef.scope == "function":
            yield
            return
        ledger.note(_name(fixturedef))
        with ledger.Within(_name(fixturedef)):
            # Its teardown comes with whichever test is last, a user or not, and so is credited as its set-up.
            exchange = partial(ledger.exchange, list(ledger.owners))
            request.addfinalizer(exchange)
            outcome = yield
            request.addfinalizer(exchange)
        file = getattr(getattr(fixturedef.func, "__code__", None), "co_filename", "")
        if not outcome.excinfo and redirect.in_tree(file):
            watched = self._state.add_fixture(_name(fixturedef), outcome.get_result())
            request.addfinalizer(lambda: self._state.drop_fixture(watched))  # runs before its own teardown

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Wrapper:
        yield
        self._state.check()
        journal.emit("callers", list(ledger.tally.callers))
        if journal.request["only"] is not None and not (session.shouldfail or session.shouldstop):
            self._repeats.run()

    def pytest_unconfigure(self) -> None:
        ledger.flush()


def _name(fixturedef: Any) -> str:
    return f"{FIXTURE}{fixturedef.baseid}::{fixturedef.argname}"


def _note_fixtures(request: Any) -> None:
    """Those that it asked for as it ran, too."""
    for fixturedef in getattr(request, "_fixture_defs", {}).values():
        if getattr(fixturedef, "scope", "function") != "function":
            ledger.note(_name(fixturedef))
