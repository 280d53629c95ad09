"""What the standard library offers."""

import importlib
from collections.abc import Iterable
from functools import cache

from verifier.context import Context
from verifier.names.imports import Import

_COMMON_MODULES = (
    *("argparse", "builtins", "collections", "csv", "datetime", "decimal", "enum", "fractions", "io"),
    *("logging", "pathlib", "queue", "re", "socket", "sqlite3", "subprocess", "threading", "urllib.parse"),
)


def imports_succeed(context: Context, imports: Iterable[Import]) -> bool:
    """Whether these imports of the standard library work in the project's interpreter, with no warning."""
    program = "\n".join(each.written.removeprefix(each.prefix) for each in imports)
    argv = [context.interpreter.executable, "-I", "-S", "-B", "-W", "error", "-c", program]
    return not program or context.processes.run(argv, cwd=context.workspace.scratch, timeout=60).status == 0


@cache
def common_attributes() -> frozenset[str]:
    """The attributes of the objects from the standard library that most programs handle."""
    values = (value for name in _COMMON_MODULES for value in vars(importlib.import_module(name)).values())
    return frozenset(name for value in values if isinstance(value, type) for name in dir(value))
