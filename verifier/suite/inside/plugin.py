"""The pytest plugin. It joins the run's own pytest, never one that a test starts. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import ast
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
        if journal.request["census"]:
            from .census.plugin import Census

            pluginmanager.register(Census(), "verify-diff-census")


def _hook_rewritten_modules() -> None:
    """pytest loads tests, conftest files and plugins itself, to rewrite their assertions."""
    from _pytest.assertion import rewrite

    load_plain = rewrite.AssertionRewritingHook.exec_module

    def exec_module(self: Any, module: Any) -> None:
        __tracebackhide__ = True
        file = module.__spec__.origin

        def rewrite_asserts(tree: ast.Module, source: bytes) -> None:
            rewrite.rewrite_asserts(tree, source, file, self.config)

        code = loading.counted_code(file, rewrite=rewrite_asserts)
        if code is None and (plan := loading.plan_for(file)):
            source = loading.read(file)
            if tree := loading.planned_tree(plan, source):
                rewrite_asserts(tree, source)
                code = compile(tree, file, "exec", dont_inherit=True)
        if code is None:
            load_plain(self, module)
        else:
            self._rewritten_names[module.__name__] = Path(file)
            exec(code, module.__dict__)

    rewrite.AssertionRewritingHook.exec_module = exec_module
