"""Whether code may make an object that does something when the last reference to it goes."""

import ast
import re

from verifier.names.classes import ancestry, class_meant, members
from verifier.names.codebase import Codebase
from verifier.names.meanings import (
    Foreign,
    Meaning,
    Symbol,
    definition,
    global_meaning,
    is_stdlib,
    last_name,
    member,
)

_OPENS = re.compile(
    r"(?i)open$|^open_|temporary|connect|socket|scandir|mmap|(?<!is)(?<!is_)file$|pool|executor"
)


def may_open(codebase: Codebase, path: str, code: ast.AST, seen: set[ast.AST] | None = None) -> bool:
    """Follows calls into the project. What a `with` statement opens is closed by it, and does not count."""
    seen = set() if seen is None else seen
    seen.update(node.context_expr for node in ast.walk(code) if isinstance(node, ast.withitem))
    for call in ast.walk(code):
        if isinstance(call, ast.Call) and call not in seen:
            seen.add(call)
            if _opens(codebase, path, call.func, seen):
                return True
    return False


def _opens(codebase: Codebase, path: str, callee: ast.expr, seen: set[ast.AST]) -> bool:
    name, meant = last_name(callee), _global(codebase, path, callee)
    if cls := class_meant(codebase, meant):
        return bool(codebase.importing(["weakref"])) or any(
            members(codebase, each, "__del__")
            or any(_names_an_opener(base) for base in each.node.bases)
            or any(may_open(codebase, each.path, node, seen) for node in members(codebase, each, "__init__"))
            for each in ancestry(codebase, cls)
        )
    if isinstance(meant, Symbol) and (node := definition(codebase, meant)):
        return _names_an_opener(callee) or may_open(codebase, meant.path, node, seen)
    if isinstance(meant, Foreign):
        is_third_party_class = name[:1].isupper() and not is_stdlib(codebase, meant)
        return is_third_party_class or bool(_OPENS.search(meant.dotted.rpartition(".")[2]))
    source = codebase.source(path)
    methods = (each for each in (source.functions.values() if source else ()) if each.name == name)
    return _names_an_opener(callee) or any(may_open(codebase, path, each, seen) for each in methods)


def _names_an_opener(node: ast.expr) -> bool:
    return bool(_OPENS.search(last_name(node)))


def _global(codebase: Codebase, path: str, node: ast.expr) -> Meaning | None:
    """As `meaning`, for code that need not be part of the file."""
    if isinstance(node, ast.Attribute):
        return member(codebase, _global(codebase, path, node.value), node.attr)
    return global_meaning(codebase, path, node.id) if isinstance(node, ast.Name) else None
