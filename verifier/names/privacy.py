"""Whether code outside the project may rely on a name."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from verifier.layout import is_test_path
from verifier.names.codebase import Codebase
from verifier.names.exports import starred
from verifier.names.graph import imports_of
from verifier.names.imports import Import
from verifier.names.source import Source


def is_public(codebase: Codebase, path: str, name: str = "") -> bool:
    """`name` is dotted from the top of the file, such as `Cart.total`. Empty asks about the module."""
    if is_test_path(path):
        return False
    top, _, member = name.partition(".")
    if member and is_underscored(name.rpartition(".")[2]):
        return _is_named_in_settings(codebase, f"{codebase.locations.name_of(path)}.{name}")
    # A member reaches outsiders on any instance or subclass, whatever the class is called.
    spellings = _spellings(codebase, path, top, set(), any_use=bool(member)) if top else [(path, "")]
    return any(_is_offered(codebase, file, spelling, member) for file, spelling in spellings)


def is_underscored(name: str) -> bool:
    return name.startswith("_") and not is_dunder(name)


def is_dunder(name: str) -> bool:
    return len(name) > 4 and name.startswith("__") and name.endswith("__")


def is_run_by_name(path: str, name: str) -> bool:
    """Whether a tool such as pytest or Sphinx looks for this module-level name."""
    if path.rpartition("/")[2] in ("conftest.py", "conf.py", "setup.py", "noxfile.py", "settings.py"):
        return not is_underscored(name)
    hooks = ("test", "setup", "teardown") if is_test_path(path) else ()
    return is_dunder(name) or name.lower().startswith(("pytest", *hooks))


def is_reexport(path: str, source: Source, imported: Import) -> bool:
    """Whether the import is written the way that offers a name to others."""
    if imported.when.in_function:
        return False
    marked = imported.alias.asname == imported.alias.name or source.lists(imported.bound)
    return marked or imported.member == "*" or (path.endswith("__init__.py") and imported.member is not None)


def _spellings(
    codebase: Codebase, path: str, name: str, seen: set[tuple[str, str]], any_use: bool
) -> Iterator[tuple[str, str]]:
    """Each module that offers the name, and what it calls it."""
    if (path, name) in seen:
        return
    seen.add((path, name))
    yield path, name
    for importer, each in imports_of(codebase, path, name):
        module, source = codebase.module(importer, each), codebase.source(importer)
        if not (source and module and module.file == path) or is_test_path(importer):
            continue
        if each.member == "*" and starred(codebase, module).may_hold(name):
            yield from _spellings(codebase, importer, name, seen, any_use)
        elif each.member == name and (
            any_use or is_reexport(importer, source, each) or not source.reads_global(each.bound)
        ):
            yield from _spellings(codebase, importer, each.bound, seen, any_use)


def _is_offered(codebase: Codebase, path: str, name: str, member: str) -> bool:
    source = codebase.source(path) if is_underscored(name) else None
    return is_public_by_name(codebase, path, name, member, is_listed=bool(source and source.lists(name)))


def is_public_by_name(codebase: Codebase, path: str, name: str, member: str, is_listed: bool) -> bool:
    """In this module, whatever others re-export. `is_listed`: in its `__all__`."""
    module = codebase.locations.name_of(path)
    dotted = ".".join(filter(None, (module, name, member)))
    patterns = codebase.context.settings.public
    if patterns is None:
        shown = bool(member) or not is_underscored(name) or is_listed
        return shown and not any(map(is_underscored, module.split(".")))
    hidden = set(filter(is_underscored, dotted.split(".")))
    return _is_named_in_settings(codebase, dotted) or any(
        fnmatchcase(f"{dotted}.", f"{pattern}.*") and hidden <= set(pattern.split("."))
        for pattern in patterns
    )


def _is_named_in_settings(codebase: Codebase, dotted: str) -> bool:
    """Listed to the letter, or on the way to something that is."""
    return any(f"{pattern}.".startswith(f"{dotted}.") for pattern in codebase.context.settings.public or ())
