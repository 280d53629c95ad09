"""Reports what was collected, which test is running, and what each test raised."""

from __future__ import annotations

import itertools
import os
import time
import traceback
import unittest
from collections.abc import Generator
from typing import Any

import pytest

from . import journal, redirect
from .identity import identify

Wrapper = Generator[None, Any, None]
Failure = tuple[str, str, list[tuple[str, int]]]  # the exception's type, its text, the project's frames

_LONGEST_MESSAGE = 4000
_CLOCK = (time.perf_counter,)  # out of the reach of libraries that freeze time
_NOT_FAILURES = (pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest)


def describe(error: BaseException) -> Failure:
    if type(error).__name__ in ("CollectError", "ConftestImportFailure") and error.__context__:
        return describe(error.__context__)
    frames = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    places = [(path, line) for file, line in frames if (path := redirect.in_tree(file)) and line]
    text = "".join(traceback.format_exception_only(type(error), error)).strip()
    return type(error).__name__, text[:_LONGEST_MESSAGE], places[:1] + places[1:][-20:]


class Outcomes:
    def __init__(self) -> None:
        self._numbers = itertools.count()
        self._is_broken = False
        self._forget_last_test()

    def _forget_last_test(self) -> None:
        self._status = ""
        self._was_called = False
        self._raised: Failure | None = None
        self._reported: Failure | None = None

    def _begin(self, kind: str, name: str) -> None:
        journal.switch(f"{os.getpid()}.{next(self._numbers)}")
        journal.emit("context", kind, name)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self) -> Wrapper:
        if failure := (yield).excinfo:
            journal.emit("broken", describe(failure[1]))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> Wrapper:
        if session.config.pluginmanager.has_plugin("dsession"):  # xdist's workers collect and report
            yield
            return
        plugins = os.environ.pop("PYTEST_PLUGINS", "").split(",")
        if others := [name for name in plugins if name and not name.startswith("_verify_diff")]:
            os.environ["PYTEST_PLUGINS"] = ",".join(others)
        if any("::" in argument for argument in session.config.args):
            journal.emit("filtered")
        self._begin("outside", "")
        if not ((yield).excinfo or self._is_broken):
            journal.emit("collected", [identify(item) for item in session.items])

    def pytest_deselected(self) -> None:
        journal.emit("filtered")

    @pytest.hookimpl(tryfirst=True)
    def pytest_itemcollected(self, item: pytest.Item) -> None:
        identify(item)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Wrapper:
        is_file = isinstance(collector, pytest.File)
        if is_file:
            self._begin("collection", identify(collector))
        result = yield
        if not result.excinfo:
            report = result.get_result()
            if report.failed:
                raised = getattr(getattr(report, "call", None), "excinfo", None)
                text = str(report.longrepr)[-_LONGEST_MESSAGE:]
                failure: Failure = describe(raised.value) if raised else ("", text, [])
                if isinstance(collector, pytest.Session):  # before pytest 8, any conftest file can do this
                    self._is_broken = True
                    journal.emit("broken", failure)
                else:
                    journal.emit("uncollected", identify(collector), failure)
            elif report.skipped:
                journal.emit("uncollected", identify(collector), None)
        if is_file:
            self._begin("outside", "")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        self._forget_last_test()
        self._begin("test", identify(item))
        started = _CLOCK[0]()
        if escaped := (yield).excinfo:  # pytest.exit, KeyboardInterrupt
            self._status, self._reported = "crashed", describe(escaped[1])
        elif self._reported:
            self._status = "failed"
        elif self._raised and self._status not in ("xfailed", "xpassed"):
            self._status = "masked"
        journal.emit(
            "result",
            self._status or "skipped",
            _CLOCK[0]() - started,
            self._raised or self._reported,
            self._was_called,
        )

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Wrapper:
        if journal.context:
            self._begin("outside", "")
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Wrapper:
        if fixturedef.scope == "function":
            yield
            return
        # What runs here serves later tests too.
        journal.hits.clear()
        journal.emit("sharing", True)
        yield
        journal.emit("sharing", False)

    # Innermost, so that we see what the test raised before another hook can swallow it.
    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Wrapper:
        self._was_called = True
        self._note_raised((yield).excinfo)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_pyfunc_call(self) -> Wrapper:
        self._note_raised((yield).excinfo)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> Wrapper:
        self._note_raised(call.excinfo and (None, call.excinfo.value))
        yield
        self._note_raised(call.excinfo and (None, call.excinfo.value))  # unittest's arrives only now

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self._reported = self._reported or ("", str(report.longrepr)[-_LONGEST_MESSAGE:], [])
        elif hasattr(report, "wasxfail"):
            self._status = "xfailed" if report.skipped else "xpassed"
        elif not hasattr(report, "context") and (report.skipped or report.when == "call"):  # not a subtest
            self._status = "skipped" if report.skipped else "passed"

    def _note_raised(self, excinfo: Any) -> None:
        if excinfo and not self._raised and not isinstance(excinfo[1], _NOT_FAILURES):
            self._raised = describe(excinfo[1])
