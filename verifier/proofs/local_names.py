"""A function's local variables are renamed."""

import ast

from verifier.names.codebase import Codebase
from verifier.names.scopes import Function, Occurrence, Scopes, parameters, scopes_of
from verifier.names.source import parents_in
from verifier.proofs.draft import Draft, FunctionPair, require, source_of
from verifier.proofs.editor import Editor
from verifier.proofs.exposure import is_only_called, require_function_unseen
from verifier.proofs.frames import reads_its_frame
from verifier.proofs.guesses import Traits, pair_up, traits_of_uses
from verifier.report.model import Proof

_ALIKE = 0.4


def prove(draft: Draft) -> None:
    for pair in draft.functions():
        before, after = _variables(pair.old), _variables(pair.new)
        renames = {old: new for old, new, _ in guess_renames(pair, before - after, after - before, _ALIKE)}
        with draft.attempt():
            require(renames)
            editor = Editor(draft.base)
            for old, new in renames.items():
                for each in rename_local(editor, pair.path, pair.old, old, new):
                    _require_unseen(draft.base, pair.path, each)
                    require(not isinstance(each.node, ast.alias) or _fetches(pair.new, each.node.name))
            listing = ", ".join(f"`{old}` to `{new}`" for old, new in renames.items())
            message = f"locals of `{pair.name}` are renamed: {listing}"
            draft.accept(editor.done(), Proof("rename", pair.path, pair.new.lineno, message))


def guess_renames(
    pair: FunctionPair, gone: set[str], added: set[str], least: float
) -> list[tuple[str, str, float]]:
    if not gone or not added:
        return []
    return pair_up(_traits(pair.old, gone), _traits(pair.new, added), least)


def rename_local(editor: Editor, path: str, function: Function, old: str, new: str) -> list[Occurrence]:
    """Renames every variable called `old` that belongs to the function or to one within it."""
    scopes = scopes_of(function)
    require(not reads_its_frame(function) and not old.startswith("__") and not new.startswith("__"))
    require(not _occurrences(scopes, function, new))
    occurrences = [each for each in _occurrences(scopes, function, old) if each.home.parent]
    for each in occurrences:
        require(each.home.is_local)
        editor.rename_variable(path, each.node, old, new)
    return occurrences


def _occurrences(scopes: Scopes, function: Function, name: str) -> list[Occurrence]:
    """Those in the function's body and parameters, leaving out the header that runs outside it."""
    return [
        each for each in scopes.named.get(name, ()) if scopes.opened_by[function] in each.scope.outwards()
    ]


def _fetches(function: Function, name: str) -> bool:
    return any(isinstance(node, ast.alias) and node.name == name for node in ast.walk(function))


def _variables(function: Function) -> set[str]:
    scopes = scopes_of(function).opened_by.values()
    own = {each.arg for each in parameters(function.args)}
    return {name for scope in scopes if scope.is_local for name in scope.bound} - own


def _traits(function: Function, names: set[str]) -> dict[str, Traits]:
    named = scopes_of(function).named
    parents = parents_in(function)
    found = {
        name: [each.node for each in named[name] if each.node in parents] for name in named if name in names
    }
    return {name: traits_of_uses(nodes, parents) for name, nodes in found.items()}


def _require_unseen(codebase: Codebase, path: str, occurrence: Occurrence) -> None:
    """The name of an inner function, and those of its parameters, show wherever it is handed."""
    node, source = occurrence.node, source_of(codebase, path)
    require(not isinstance(node, ast.ClassDef))
    inner = occurrence.scope.node if isinstance(node, ast.arg) else node
    if isinstance(inner, ast.Lambda):
        handles: list[ast.AST] = [inner]
    elif isinstance(inner, Function):
        home = source.scopes.around[inner].home(inner.name)
        require(home.is_local and not inner.decorator_list)
        handles = [each.node for each in source.scopes.variable(home, inner.name)]
    else:
        return
    uses = [(path, use) for use in handles if isinstance(use, ast.expr)]
    if isinstance(node, Function):
        require_function_unseen(codebase, path, node, uses, ("__name__", "__qualname__"))
        return
    for _, use in uses:
        call = source.parents[use]
        by_keyword = isinstance(call, ast.Call) and call.func is use and call.keywords
        require(is_only_called(codebase, path, use) and not by_keyword)
