"""Makes a run complete and repeatable, and narrows it to the tests that the engine asked for."""

from __future__ import annotations

import gc
import os
import posixpath
import signal
from collections import Counter
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from . import bench, effects, journal
from .identity import identify, tree_path


class Steering:
    def __init__(self) -> None:
        self._only: set[str] | None = (
            None if journal.request["only"] is None else set(journal.request["only"])
        )
        self._has_failures = False
        self._files = {name.partition("::")[0] for name in self._only or ()}
        self._folders = {str(folder) for file in self._files for folder in Path(file).parents}
        if journal.request["serve"]:
            effects.install()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config, args: list[str]) -> Generator[None]:
        known = early_config.known_args_namespace
        is_part = self._only is not None or journal.request["shard"]
        if is_part and getattr(known, "cov_source", None):
            known.no_cov = True
            args.append("--no-cov")
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None]:
        option = config.option
        option.maxfail = int(journal.request["first_failure"])  # an old failure must not end the suite
        option.continue_on_collection_errors = True
        option.tbstyle = "native"  # the others are slow, and nobody reads this output
        option.usepdb = option.stepwise = False
        if getattr(option, "randomly_seed", None) == "default":
            option.randomly_seed = 0
        if str(getattr(option, "random_order_seed", "")).startswith("default:"):
            option.random_order_seed = "default:0"
        if getattr(option, "hypothesis_seed", "") is None:
            option.hypothesis_seed = "0"
        if hasattr(option, "numprocesses") and not hasattr(config, "workerinput"):
            self._set_workers(option)
        yield

    def _set_workers(self, option: Any) -> None:
        jobs: int | None = journal.request["jobs"]
        if self._only is not None or journal.request["collect_only"] or jobs == 1:
            option.numprocesses, option.dist, option.tx = 0, "no", []
        elif jobs:
            # Unless the project says how, by file: its tests are then run in their own order.
            option.dist = "loadfile" if option.dist == "no" and not option.numprocesses else option.dist
            option.numprocesses = jobs

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        if self._only is None or collection_path.name == "__init__.py":
            return None
        path = tree_path(collection_path)
        asked_for = path in self._files or path in self._folders or posixpath.dirname(path) in self._files
        return None if asked_for or os.path.isabs(path) else True

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None]:
        yield
        left_out = set(journal.request["without"])
        items[:] = [item for item in items if self._is_wanted(item) and identify(item) not in left_out]
        if shard := journal.request["shard"]:
            journal.emit("whole", [identify(item) for item in items])
            items[:] = _share(items, *shard)
        if journal.request["backwards"]:
            items.reverse()
        if journal.request["first_failure"] and self._only is not None:
            rank = {name: index for index, name in enumerate(journal.request["only"])}
            items.sort(key=lambda item: rank.get(identify(item), len(rank)))

    def _is_wanted(self, item: pytest.Item) -> bool:
        only = self._only
        return only is None or any(identify(node) in only for node in item.listchain()[1:])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if journal.request["serve"]:
            items = {identify(item): item for item in session.items}
            if not bench.serve():
                return True
            self._narrow_fork(session, items)
        if journal.request["replay"]:
            from .replay.plugin import Replaying

            session.config.pluginmanager.register(Replaying(), "verify-diff-replay")
        return True if journal.request["collect_only"] else None

    def _narrow_fork(self, session: pytest.Session, items: dict[str, pytest.Item]) -> None:
        only, first_failure = journal.request["only"], journal.request["first_failure"]
        self._only = set(only)
        if first_failure:
            session.items[:] = [items[name] for name in only if name in items]
        else:
            session.items[:] = filter(self._is_wanted, session.items)
        session.testsfailed, session.config.option.maxfail = 0, int(first_failure)
        journal.emit("collected", [identify(item) for item in session.items])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        _limit_processor_time(identify(item))

    def pytest_runtest_logstart(self) -> None:
        if journal.request["observation"]:
            _observer().begin()

    def pytest_runtest_logfinish(self) -> None:
        if journal.request["observation"]:
            _observer().end()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        outcome = yield
        tolerated = journal.request["tolerated"]
        has_failed = not outcome.excinfo and outcome.get_result().failed
        if has_failed and tolerated is not None and identify(item) not in tolerated:
            item.session.shouldfail = "a new failure"

    @pytest.hookimpl(specname="pytest_sessionfinish", tryfirst=True)
    def pytest_sessionfinish_begins(self, session: pytest.Session) -> None:
        bench.keep_no_notes(session.config)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        bench.leave_if_forked()
        if (self._only is not None or journal.request["collect_only"]) and not journal.request["census"]:
            gc.freeze()  # pytest now collects garbage five times, for an exit status that such a run ignores
        _limit_processor_time(None)
        if journal.request["carry_on"] and self._is_explained(session.exitstatus):
            session.exitstatus = pytest.ExitCode.OK

    def _is_explained(self, status: int) -> bool:
        """By what we have recorded or left out, so that a command's next pytest should still get its turn."""
        if status == pytest.ExitCode.TESTS_FAILED:
            return self._has_failures and not journal.request["first_failure"]
        return status == pytest.ExitCode.NO_TESTS_COLLECTED

    def pytest_runtest_logreport(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        self._has_failures |= report.failed

    pytest_collectreport = pytest_runtest_logreport


def _limit_processor_time(test: str | None) -> None:
    """Stops an endless loop quickly, however busy the machine is. Windows has only the engine's clock."""
    if (limits := journal.request["processor_limits"]) and hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, limits.get(test, 0))


def _share(items: list[pytest.Item], number: int, count: int) -> list[pytest.Item]:
    """Whole files, the largest first, each to the shard that has the fewest tests so far."""
    sizes = Counter(tree_path(item.path) for item in items)
    loads = [0] * count
    own: set[str] = set()
    for file in sorted(sizes, key=lambda file: (-sizes[file], file)):
        lightest = loads.index(min(loads))
        loads[lightest] += sizes[file]
        own |= {file} if lightest == number - 1 else set[str]()
    return [item for item in items if tree_path(item.path) in own]


def _observer() -> Any:
    from .observing import observer  # few runs need it

    return observer
