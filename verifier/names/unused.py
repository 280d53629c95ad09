"""Whether anything still relies on a name that an import binds."""

import ast

from verifier.names.codebase import Codebase, has_word, module_word
from verifier.names.exports import starred
from verifier.names.graph import imports_of
from verifier.names.handles import handles
from verifier.names.locations import Module
from verifier.names.lookups import is_passed_around, reaches_global
from verifier.names.meanings import meaning
from verifier.names.mentions import strings_with


def is_wanted(codebase: Codebase, path: str, name: str) -> bool:
    """Whether this file, or another through it, may use its module-level `name`."""
    source = codebase.source(path)
    if source and (source.reads_global(name) or strings_with(source, name)):
        return True
    return is_wanted_elsewhere(codebase, path, name) or reaches_global(codebase, path, name)


def is_wanted_elsewhere(codebase: Codebase, path: str, name: str) -> bool:
    for importer, each in imports_of(codebase, path, name):
        module = codebase.module(importer, each)
        if module and module.file == path:
            offered = each.member == "*" and (
                not name.startswith("_") or name in starred(codebase, module).names
            )
            if each.member == name or (offered and importer != path and _passes_on(codebase, importer, name)):
                return True
    dotted = f"{module_word(path)}.{name}"
    for user in codebase.mentioning(module_word(path), codebase.mentioning(name)):
        if user != path and (source := codebase.source(user)):
            owners = (meaning(codebase, user, n.value) for n in source.nodes(ast.Attribute) if n.attr == name)
            if any(isinstance(owner, Module) and owner.file == path for owner in owners):
                return True
            texts = [str(each.value) for each in strings_with(source, name) if each not in source.listed]
            if any(dotted in text for text in texts) or (name in texts and _may_hold(codebase, user, path)):
                return True
    return False


def _may_hold(codebase: Codebase, user: str, path: str) -> bool:
    """Whether a file may have the module at hand, to look a string up in it."""
    source = codebase.source(user)
    strings = strings_with(source, module_word(path)) if source else []
    return (
        bool(handles(codebase, user, path))
        or any(" " not in str(each.value) for each in strings)
        or is_passed_around(codebase, path, by_tests_too=True)
    )


def _passes_on(codebase: Codebase, path: str, name: str) -> bool:
    """Whether a file that takes the name by a star needs it, or may hand it further."""
    source = codebase.source(path)
    if source is None or name in source.scopes.module.bound:
        return source is None
    return (
        has_word(source.content, name)
        or path.endswith("__init__.py")
        or bool(codebase.possible_importers(path))
    )
