"""What every step that spans files must leave as it was."""

import ast
from collections import Counter
from collections.abc import Callable, Collection, Iterable

from verifier.names.codebase import Codebase
from verifier.names.effects import DEFERRED, effects_of_imports
from verifier.names.exports import provides
from verifier.names.loading import Loader
from verifier.names.meanings import Meaning, references
from verifier.names.mentions import is_in_annotation
from verifier.names.source import Source
from verifier.proofs.draft import differing, require, source_of

_ENTRY_LIMIT = 50  # modules in one import cycle, each of which is tried as the first import


def require_same_bindings(
    before: Codebase, after: Codebase, becomes: Callable[[Meaning], Meaning], also: Iterable[str] = ()
) -> None:
    """Every name in the edited files, and in those given, means what it meant; none has been captured."""
    paths = {*differing(before, after), *also}
    require(Counter(map(becomes, _meanings(before, paths))) == Counter(_meanings(after, paths)))
    require(_unresolved(after, paths) <= _unresolved(before, paths))


def require_same_loading(before: Codebase, after: Codebase, paths: Collection[str], outside: bool) -> None:
    """These files load what has an effect in the same order, and enter no cycle that raises.

    `outside` says whether packages from outside the project count as having one.
    """
    old, new = Loader(before), Loader(after)
    for path in paths:
        if path in before.snapshot:
            require(_effects(before, path, outside) == _effects(after, path, outside))
        members = new.cycle_through(path) if after.possible_importers(path) else set[str]()
        require(len(members) <= _ENTRY_LIMIT)
        for entry in members:
            require(not new.stall(entry, members) or old.stall(entry, members))


def _effects(codebase: Codebase, path: str, outside: bool) -> list[str]:
    effects = effects_of_imports(codebase, path)
    return [each for each in effects if outside or each.removeprefix(DEFERRED) in codebase.snapshot]


def _meanings(codebase: Codebase, paths: Iterable[str]) -> list[Meaning]:
    return [
        found
        for path in paths
        if (source := codebase.source(path))
        for node, found in references(codebase, path)
        if isinstance(node.ctx, ast.Load)
        and not (source.postpones_annotations and is_in_annotation(source, node))
        and not _is_unbound(source, node)
    ]


def _is_unbound(source: Source, node: ast.expr) -> bool:
    while isinstance(node, ast.Attribute):
        node = node.value
    return (
        isinstance(node, ast.Name) and not source.scopes.home(node).parent and source.is_for_typing(node.id)
    )


def _unresolved(codebase: Codebase, paths: Iterable[str]) -> set[str]:
    missing: set[str] = set()
    for path in paths:
        for each in source_of(codebase, path).imports if path in codebase.snapshot else ():
            module = codebase.module(path, each)
            if not module or (each.member not in (None, "*") and not provides(codebase, module, each.member)):
                missing.add(each.module if not module else each.member or "")
    return missing
