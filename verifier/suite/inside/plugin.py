"""The pytest plugin. It joins the run's own pytest, never one that a test starts. PYTEST_DONT_REWRITE"""

from __future__ import annotations

from pathlib import Path
from typing import Any

import pytest

from . import journal, loading
from .outcomes import Outcomes
from .steering import Steering


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    if journal.request and not journal.context:
        journal.emit("started")
        loading.hook_run_path()
        _hook_rewritten_modules()
        pluginmanager.register(Outcomes(), "verify-diff-outcomes")
        pluginmanager.register(Steering(), "verify-diff-steering")


def _hook_rewritten_modules() -> None:
    """pytest loads tests, conftest files and plugins itself, to rewrite their assertions."""
    from _pytest.assertion import rewrite

    load_plain = rewrite.AssertionRewritingHook.exec_module

    def exec_module(self: Any, module: Any) -> None:
        __tracebackhide__ = True
        file = module.__spec__.origin
        if plan := loading.plan_for(file):
            source = loading.read(file)
            if tree := loading.planned_tree(plan, source):
                self._rewritten_names[module.__name__] = Path(file)
                rewrite.rewrite_asserts(tree, source, file, self.config)
                exec(compile(tree, file, "exec", dont_inherit=True), module.__dict__)
                return
        load_plain(self, module)

    rewrite.AssertionRewritingHook.exec_module = exec_module
