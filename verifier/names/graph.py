"""Which files import which."""

from collections.abc import Iterable, Iterator

from verifier.context import Context
from verifier.names.codebase import Codebase, base_of, has_word, head_of, remembered
from verifier.names.imports import Import

_WHOLE = "*"


def imported_files(context: Context, path: str) -> set[str]:
    """The project's files that a head file imports directly, with the packages on the way."""
    head = head_of(context)
    source = head.source(path)
    return {file for each in (source.imports if source else ()) for file in head.loaded_by(path, each)} - {
        path
    }


def importers(context: Context, paths: Iterable[str], among: set[str] | None = None) -> set[str]:
    """The head files that import any of these files, directly or through re-exports.

    A file that the change deletes is looked up in the base. Asking `among` a few files is far quicker.
    """
    found: set[str] = set()
    for path in paths:
        if path.endswith(".py"):
            codebase = head_of(context) if path in context.comparison.head else base_of(context)
            if among is None:
                found |= _dependants(codebase, path)
            else:
                near = among.intersection(codebase.possible_importers(path))
                direct = {user for user in near if any(_imports_in(codebase, user, path))}
                found |= direct if among - {path} == direct else among & _dependants(codebase, path)
    return {path for path in found if path in context.comparison.head}


def imports_of(codebase: Codebase, target: str, word: str | None = None) -> Iterator[tuple[str, Import]]:
    """Each import that names the file `target`; with `word`, only in files that have it or a star."""
    for path in codebase.possible_importers(target):
        content = codebase.content(path)
        if word and not has_word(content, word) and b"import *" not in content:
            continue
        yield from ((path, each) for each in _imports_in(codebase, path, target))


def _imports_in(codebase: Codebase, path: str, target: str) -> Iterator[Import]:
    if path != target and (source := codebase.source(path)):
        yield from (each for each in source.imports if target in codebase.loaded_by(path, each))


@remembered
def _dependants(codebase: Codebase, target: str) -> set[str]:
    found: set[str] = set()
    pending = [(target, _WHOLE)]
    seen = set(pending)
    while pending:
        file, name = pending.pop()
        for path, each in imports_of(codebase, file, None if name == _WHOLE else name):
            module = codebase.module(path, each)
            from_file = each.member is not None and module is not None and module.file == file
            if name != _WHOLE and from_file and each.member not in (name, "*"):
                continue
            if name == _WHOLE or from_file or has_word(codebase.content(path), name):
                found.add(path)
                passed_on = (path, name if each.member == "*" else each.bound)
                if not each.when.in_function and (from_file or name == _WHOLE) and passed_on not in seen:
                    seen.add(passed_on)
                    pending.append(passed_on)
    return found
