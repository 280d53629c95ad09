"""The ways in which a program can swap one of its parts for another."""

import ast
import re
from collections.abc import Iterator

from verifier.names.classes import Class, ancestry, is_plain, members, receiver
from verifier.names.codebase import Codebase, module_word, remembered
from verifier.names.effects import outside_bases
from verifier.names.handles import holders
from verifier.names.imports import Import
from verifier.names.locations import Module
from verifier.names.lookups import is_passed_around, reaches_global
from verifier.names.meanings import (
    Foreign,
    Symbol,
    dotted_meaning,
    foreign_name,
    imported,
    is_stdlib,
    last_name,
)
from verifier.names.mentions import strings_with
from verifier.names.scopes import is_overload
from verifier.proofs.draft import source_of

Patch = tuple[
    str, ast.expr | None
]  # a file, and the object whose attribute it sets; None for a dotted string

_NUMBERED = re.compile(r"f[\"'][\w-]+\{")  # as in f"page{n}.html"
_PATCHERS = re.compile(r"(?i)patch|mock|attr")
_FETCHES_MODULES = re.compile(rb"\b(?:modules|getmodule|import_module|__import__|importorskip)\b")


def is_patched(codebase: Codebase, name: str, members_too: bool = True) -> bool:
    """Whether any file may assign to an attribute of this name, directly or through a string."""
    return any(members_too or not _is_an_instance(codebase, *each) for each in _patches(codebase, name))


def is_patched_global(codebase: Codebase, name: str, path: str | None = None) -> bool:
    """The same, for an attribute of this module, or of any in the project."""
    return any(
        _may_be_among(codebase, *each, [path] if path else holders(codebase, name))
        for each in _patches(codebase, name)
    )


def is_fixed(codebase: Codebase, symbol: Symbol) -> bool:
    """Whether a module-level name is bound once, as its module loads, and nothing replaces it."""
    source = source_of(codebase, symbol.path)
    bindings = [node for node in source.global_bindings(symbol.name) if not is_overload(node)]
    is_once = len(bindings) == 1 and source.statement_of(bindings[0]) in source.tree.body
    return is_once and not is_patched_global(codebase, symbol.name)


def how_laziness_shows(codebase: Codebase, path: str, lazy: Import) -> str | None:
    """What could tell when an import fetches its name, apart from the effects of loading."""
    if isinstance(meant := imported(codebase, path, lazy), Symbol):
        is_rebound = not is_fixed(codebase, meant)
    else:
        is_rebound = lazy.member and (
            lazy.module == "sys" or is_patched(codebase, lazy.member, members_too=False)
        )
    if is_rebound:
        return f"`{lazy.member}` may be rebound, and is now fetched at its first use"
    if reaches_global(codebase, path, lazy.bound):
        return f"A computed lookup may find a placeholder for `{lazy.bound}` until its first use"
    return None


@remembered
def _patches(codebase: Codebase, name: str) -> list[Patch]:
    # An attribute that is not merely called or read through, a string, or a keyword.
    hint = re.compile(rb"""(?:[."']\s*%b\b(?![(.\[])|\.multiple\()""" % re.escape(name.encode()))
    paths = (path for path in codebase.mentioning(name) if codebase.matches(path, hint))
    return [(path, subject) for path in paths for subject in _subjects(codebase, path, name)]


def _subjects(codebase: Codebase, path: str, name: str) -> Iterator[ast.expr | None]:
    source = source_of(codebase, path)
    for node in source.nodes(ast.Attribute):
        if node.attr == name and not isinstance(node.ctx, ast.Load):
            yield node.value
    for string in strings_with(source, name):
        outer = source.parents[string]
        if string.value == name and isinstance(outer, ast.Call) and string in outer.args[1:2]:
            if _spells_a_module(codebase, path, outer):
                yield None
            elif _may_set(codebase, path, outer):
                yield outer.args[0]
        elif str(string.value).endswith(f".{name}") and _is_a_target(codebase, path, string):
            yield None
    if b".multiple(" in source.content and any(each.arg == name for each in source.nodes(ast.keyword)):
        yield None


def _spells_a_module(codebase: Codebase, path: str, call: ast.Call) -> bool:
    match call.args[0]:
        case ast.Constant(value=str(text)):
            return _patches_by_name(call) or isinstance(dotted_meaning(codebase, path, text), Module)
        case other:
            return isinstance(other, ast.JoinedStr)


def _may_set(codebase: Codebase, path: str, call: ast.Call) -> bool:
    """For a call that is given an object and a name. Any helper may, given a value or a module."""
    if foreign_name(codebase, path, call.func) in ("getattr", "hasattr"):
        return False
    has_value = len(call.args) + len(call.keywords) > 2
    return _patches_by_name(call) or has_value or isinstance(receiver(codebase, path, call.args[0]), Module)


def _patches_by_name(call: ast.Call) -> bool:
    return bool(_PATCHERS.search(ast.unparse(call.func)))


def _is_a_target(codebase: Codebase, path: str, string: ast.Constant) -> bool:
    """A whole string that leads through no module is something else, such as `query.sql`."""
    parents, text = source_of(codebase, path).parents, str(string.value)
    outer, owners = parents[string], re.split(r"[.:]", text)[:-1]
    if re.search(r"[\s/]", text) or _NUMBERED.match(ast.unparse(outer)):
        return False
    if isinstance(outer, ast.JoinedStr | ast.Attribute) or isinstance(
        getattr(outer, "op", None), ast.Add | ast.Mod
    ):
        return not isinstance(getattr(parents[outer], "op", None), ast.Div)  # which joins paths
    if isinstance(outer, ast.Call) and _patches_by_name(outer):
        return True
    words = {module_word(each) for each in codebase.snapshot.python_files}
    return (
        not words.isdisjoint(owners)
        or (owners[0].isidentifier() and codebase.locations.is_installed(owners[0]))
        or (not owners[0] and not isinstance(outer, ast.Call | ast.keyword))
    )


def _is_an_instance(codebase: Codebase, path: str, subject: ast.expr | None) -> bool:
    """Of one of the project's classes that is no module, and hands no assignment on to one."""
    kind = subject and receiver(codebase, path, subject)
    if not isinstance(kind, Class):
        return False
    line = ancestry(codebase, kind)
    bases = [base for each in line if not is_plain(codebase, each) for base in outside_bases(codebase, each)]
    return all(is_stdlib(codebase, base) and "Module" not in str(base) for base in bases) and not any(
        members(codebase, each, "__setattr__") for each in line
    )


def _may_be_among(codebase: Codebase, path: str, subject: ast.expr | None, modules: list[str]) -> bool:
    kind = subject and receiver(codebase, path, subject)
    if subject is None or isinstance(kind, Module):
        return True
    if isinstance(kind, Foreign):
        return not is_stdlib(codebase, kind)
    if _is_an_instance(codebase, path, subject):
        return False
    if any(codebase.matches(each, _FETCHES_MODULES) for each in (path, *codebase.mentioning("getmodule"))):
        return True
    return any(
        last_name(subject) == module_word(holder) or is_passed_around(codebase, holder, by_tests_too=True)
        for holder in modules
    )
