"""Tells the ledger which test, file or shared fixture is under way."""

from __future__ import annotations

import linecache
from collections.abc import Generator
from typing import Any

import pytest

from .. import journal, redirect
from ..identity import identify, tree_path
from . import ledger
from .repeats import Repeats
from .state import State
from .words import COLLECTOR, EVERY_TEST, FIXTURE, TEST

Wrapper = Generator[None, Any, None]


class Census:
    def __init__(self) -> None:
        self._state = State()
        self._repeats = Repeats()
        ledger.take_charge()
        ledger.on_loaded.append(self._state.add_module)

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
            outcome = yield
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
