"""Makes the project's modules resolve to the shadow, however the project is installed."""

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader

from . import journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder + os.sep)


def in_tree(real_path: str) -> str | None:
    """A shadow file's path within its tree."""
    tree: str = journal.request["tree"]
    return real_path[len(tree) + 1 :] if _is_within(real_path, tree) else None


def _shadow_twin(real_path: str) -> str | None:
    """For a place in one of the user's checkouts, the same place in the shadow."""
    if any(_is_within(real_path, folder) for folder in journal.request["not_checkouts"]):
        return None
    for checkout, twin in journal.request["checkouts"]:
        if _is_within(real_path, checkout):
            return twin + real_path[len(checkout) :]
    return None


def note_if_elsewhere(real_path: str) -> None:
    if _shadow_twin(real_path) or any(_is_within(real_path, copy) for copy in journal.request["copies"]):
        journal.emit("elsewhere", real_path)


class _MappedPackages:
    """Stands in for the import hook of an editable install."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        place: str | None = journal.request["packages"].get(name)
        if place is None:
            return None
        for file in (os.path.join(place, "__init__.py"), place, place + ".py"):
            if os.path.isfile(file) and file.endswith(".py"):
                spec = ModuleSpec(name, SourceFileLoader(name, file), origin=file)
                spec.has_location = True
                spec.submodule_search_locations = [place] if os.path.isdir(place) else None
                return spec
        if not os.path.isdir(place):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return None  # a namespace package, whose parts the path hook finds


def _find_in_shadow(entry: str) -> Any:
    """A path hook, for entries that are added while the tests run."""
    twin = _shadow_twin(os.path.realpath(entry))
    for hook in sys.path_hooks if twin else ():
        try:
            return hook(twin or entry)
        except ImportError:
            continue
    if twin:
        return None
    raise ImportError


def install() -> None:
    search_path: list[str] = []
    for entry in sys.path:
        real_path = os.path.realpath(entry)
        search_path += journal.request["before"].get(real_path, ())
        search_path.append(_shadow_twin(real_path) or entry)
    sys.path[:] = search_path
    sys.path_hooks.insert(0, _find_in_shadow)
    if journal.request["packages"]:
        sys.meta_path.insert(0, _MappedPackages)
    # A .pth file can import the project before we get a word in.
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__file__", None)
        if isinstance(file, str) and name.partition(".")[0] not in sys.stdlib_module_names:
            note_if_elsewhere(os.path.realpath(file))
