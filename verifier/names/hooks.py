"""Names that a library or a tool may look for, though nothing in the project mentions them."""

import ast
import re

from verifier.layout import is_test_module, is_test_path
from verifier.names.codebase import Codebase, remembered
from verifier.names.graph import imports_of
from verifier.names.meanings import Foreign, Symbol, imported, is_stdlib, uses
from verifier.names.stdlib import common_attributes

# The standard library calls these on any object that it is handed.
PROTOCOLS = frozenset(
    {
        "close",
        "fileno",
        "flush",
        "items",
        "keys",
        "read",
        "readline",
        "seek",
        "send",
        "tell",
        "throw",
        "write",
    }
)
_TOOLING = re.compile(r"^(docs?/(source/)?conf|setup|noxfile)\.py$")
_ONLY_TYPES = ("typing_extensions", "_typeshed")


def may_be_outside_attribute(codebase: Codebase, path: str, name: str) -> bool:
    """Whether, in this file, an object from outside the project may have an attribute of this name."""
    if name.startswith("_"):
        return imports_third_party(codebase, path)
    return has_dependencies(codebase)


def may_be_member_hook(codebase: Codebase, name: str) -> bool:
    """For a member that the project never uses: whether a library may use it on an object it is handed."""
    if name.startswith("_"):
        return name.endswith("_")
    return name in PROTOCOLS or name in common_attributes() or has_dependencies(codebase)


def may_be_global_hook(codebase: Codebase, symbol: Symbol) -> bool:
    """Whether the project never reads a module-level name, and pytest or a framework may."""
    return (
        not symbol.name.startswith("_")
        and (is_test_module(symbol.path) or may_be_loaded_by_name(codebase, symbol.path))
        and not any(isinstance(node.ctx, ast.Load) for _, node in uses(codebase, symbol))
    )


def may_be_loaded_by_name(codebase: Codebase, path: str) -> bool:
    """Whether a file builds on a third-party package and nothing imports it, like Django's `urls.py`."""
    return imports_third_party(codebase, path) and not any(imports_of(codebase, path))


def imports_third_party(codebase: Codebase, path: str) -> bool:
    source = codebase.source(path)
    outside = (each for each in (source.imports if source else ()) if not codebase.module(path, each))
    meanings = (imported(codebase, path, each) for each in outside)
    foreign = (each for each in meanings if isinstance(each, Foreign) and each.top not in _ONLY_TYPES)
    return not source or not all(is_stdlib(codebase, each) for each in foreign)


@remembered
def has_dependencies(codebase: Codebase) -> bool:
    """Whether anything but a test or the settings of a tool imports a third-party package."""
    paths = (
        path for path in codebase.snapshot.python_files if not (is_test_path(path) or _TOOLING.search(path))
    )
    return any(imports_third_party(codebase, path) for path in paths)
