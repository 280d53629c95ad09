"""Shows that no call in the project names a parameter, wherever its function may have been handed."""

import ast
import re
from collections.abc import Collection, Iterator

from verifier.layout import is_test_path
from verifier.names.classes import Class, ancestry, class_of, members, receiver
from verifier.names.codebase import Codebase
from verifier.names.effects import is_undisguised
from verifier.names.families import family
from verifier.names.hooks import has_dependencies
from verifier.names.meanings import Foreign, Symbol, last_name, meaning
from verifier.names.scopes import Function
from verifier.proofs.calls import Callee
from verifier.proofs.draft import require, source_of
from verifier.proofs.mappings import Keys
from verifier.proofs.patches import is_patched

# They read the names of parameters, or call a function with the keys of a mapping that they were given.
_GO_BY_KEYWORD = re.compile(
    rb"\b(?:signature|Signature|get(?:full)?argspec|getcallargs|get_type_hints|get_annotations|__annotations__"
    rb"|__annotate__|__kwdefaults__|__code__|Thread|Timer|start_new_thread|multiprocessing|sched|xmlrpc|dictConfig"
    rb"|eval|exec)\b"
)
_STRINGS = (Foreign("builtins"), Foreign("builtins.str"))
_CALL_NOTHING = ("builtins.dict", "builtins.str", "datetime")


def require_never_named(codebase: Codebase, callee: Callee, names: Collection[str]) -> None:
    """Only the callee's known sites pass an argument by one of these names.

    Any other call that spells one ends at a function that takes it as its own. So no `**kwargs` comes to hold
    one, and it is enough that whatever else is unpacked has constant keys.
    """
    require(not has_dependencies(codebase))
    sites, keys = {site.call for site in callee.sites}, Keys(codebase, names)
    hint = re.compile(rb"\*\*|%b" % "|".join(names).encode())
    for path in (path for path in codebase.snapshot.python_files if not is_test_path(path)):
        require(not _goes_by_keyword(codebase, path))
        for call in source_of(codebase, path).nodes(ast.Call) if codebase.matches(path, hint) else ():
            for keyword in call.keywords:
                if keyword.arg and keyword.arg in names and call not in sites:
                    require(_ends_at(codebase, path, call, keyword.arg, callee))
                elif keyword.arg is None and not keys.are_others(path, keyword.value):
                    require(
                        call not in sites and all(_ends_at(codebase, path, call, n, callee) for n in names)
                    )


def _goes_by_keyword(codebase: Codebase, path: str) -> bool:
    if not codebase.matches(path, _GO_BY_KEYWORD):
        return False
    source = source_of(codebase, path)
    words = (
        *map(last_name, source.nodes(ast.Name, ast.Attribute)),
        *(each.written for each in source.imports),
    )
    return any(_GO_BY_KEYWORD.search(word.encode()) for word in words)


def _ends_at(codebase: Codebase, path: str, call: ast.Call, name: str, callee: Callee) -> bool:
    """Whether what is called is another function, and would hand an argument of this name no further."""
    meant = meaning(codebase, path, call.func)
    if isinstance(meant, Foreign):
        return meant.dotted.startswith(_CALL_NOTHING)
    if not meant and _formats_a_string(codebase, path, call.func):
        return True
    targets = list(_targets(codebase, path, call))
    return bool(targets) and all(
        isinstance(node, Function)
        and node not in callee.definitions
        and is_undisguised(codebase, home, node)
        and not any("property" in ast.unparse(each) for each in node.decorator_list)
        and (not node.args.kwarg or name in (each.arg for each in (*node.args.args, *node.args.kwonlyargs)))
        for home, node in targets
    )


def _formats_a_string(codebase: Codebase, path: str, callee: ast.expr) -> bool:
    if not isinstance(callee, ast.Attribute) or callee.attr != "format":
        return False
    is_ambiguous = any(_methods(codebase, "format")) or is_patched(codebase, "format")
    return receiver(codebase, path, callee.value) in _STRINGS or not is_ambiguous


def _targets(codebase: Codebase, path: str, call: ast.Call) -> Iterator[tuple[str, ast.AST]]:
    """All that a call may run; nothing if that cannot be told."""
    name, meant = last_name(call.func), meaning(codebase, path, call.func)
    if cls := class_of(codebase, path, call.func):
        line = ancestry(codebase, cls)
        if not any(each.node.keywords or members(codebase, each, "__new__") for each in line):
            found = [(each.path, node) for each in line for node in members(codebase, each, "__init__")]
            yield from found[:1] if all(len(each.node.bases) < 2 for each in line) else found
    elif isinstance(meant, Symbol):
        yield from (
            (meant.path, node) for node in source_of(codebase, meant.path).global_bindings(meant.name)
        )
    elif isinstance(call.func, ast.Attribute) and not is_patched(codebase, name):
        if isinstance(kind := receiver(codebase, path, call.func.value), Class):
            yield from ((c.path, node) for c in family(codebase, kind) for node in members(codebase, c, name))
        elif name.startswith("_") and not name.endswith("_"):
            yield from _methods(codebase, name)


def _methods(codebase: Codebase, name: str) -> Iterator[tuple[str, ast.AST]]:
    for path in codebase.mentioning(name):
        for cls in source_of(codebase, path).nodes(ast.ClassDef):
            yield from ((path, node) for node in members(codebase, Class(path, cls), name))
