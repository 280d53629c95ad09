"""Turns a fresh Python process into a recorded one."""

from __future__ import annotations

import builtins
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader

from . import journal, loading, redirect, watch
from .faults import FAULTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

_PLUGIN = "_verify_diff.plugin"


def start() -> None:
    try:
        journal.load(os.environ[journal.REQUEST_VARIABLE])
    except OSError:
        return  # a process that outlived its run
    journal.context = os.environ.get(journal.CONTEXT_VARIABLE, "")
    builtins.__dict__.update(FAULTS, __vd_hit__=journal.hits, __vd_once__=journal.first_hits)
    if journal.request["census"]:
        # The loader needs `compiling`, and so cannot be what loads it.
        from .census import compiling, ledger, surroundings  # noqa: F401 # pyright: ignore[reportUnusedImport]

        ledger.install()
        surroundings.install()
    redirect.install()
    loading.install()
    watch.install()
    _on_import("subprocess", _record_children)
    # Named from here, so that a pytest which a command cuts off from the recorder still starts.
    plugins = os.environ.get("PYTEST_PLUGINS", "")
    if not journal.context and _PLUGIN not in plugins:
        os.environ["PYTEST_PLUGINS"] = f"{_PLUGIN},{plugins}".rstrip(",")


def _record_children(subprocess: ModuleType) -> None:
    from . import children

    children.install(subprocess.Popen)


def _on_import(module_name: str, prepare: Callable[[ModuleType], None]) -> None:
    """Most children never import the module, and should not have to because of us."""

    class Loader(SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            super().exec_module(module)
            prepare(module)

    class Finder:
        @staticmethod
        def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
            spec = PathFinder.find_spec(name) if name == module_name else None
            if spec and isinstance(spec.loader, SourceFileLoader):
                spec.loader = Loader(name, spec.loader.path)
            return spec

    if module_name in sys.modules:
        prepare(sys.modules[module_name])
    else:
        sys.meta_path.insert(0, Finder)
