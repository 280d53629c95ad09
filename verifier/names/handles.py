"""Where a file holds a module's object as a value, so that it may end up anywhere."""

import ast
import re

from verifier.names.codebase import Codebase, module_word, remembered
from verifier.names.locations import Module
from verifier.names.meanings import global_meaning, last_name, meaning
from verifier.names.source import Source

_STAR = re.compile(rb"import\s*\*")


@remembered
def holders(codebase: Codebase, name: str) -> list[str]:
    """The modules in which a name means something, and the packages above a module that has it."""
    files = codebase.snapshot.python_files
    starring = (path for path in files if codebase.matches(path, _STAR))
    named = (path for path in (*codebase.mentioning(name), *starring) if global_meaning(codebase, path, name))
    modules = (path for path in files if name in path and module_word(path) == name)
    return [*named, *(init for path in modules for init in codebase.locations.packages_above(path))]


@remembered
def handles(codebase: Codebase, user: str, path: str) -> list[ast.expr]:
    """The expressions of `user` that are the module in `path`, other than to read a plain attribute."""
    if (source := codebase.source(user)) is None:
        return []
    word = module_word(path)
    words = {word, *(each.bound for each in source.imports if each.alias.name.endswith(word))}
    named = (node for node in source.nodes(ast.Name, ast.Attribute) if last_name(node) in words)
    bare = ((node, meaning(codebase, user, node)) for node in named if _is_whole(source, node))
    return [node for node, found in bare if isinstance(found, Module) and found.file == path]


def hands_on(codebase: Codebase, user: str, path: str) -> bool:
    """Whether `user` lets go of the module."""
    source = codebase.source(user)
    return bool(source) and not all(_is_only_asked(source, node) for node in handles(codebase, user, path))


def attribute_owner(source: Source, string: ast.Constant, word: str) -> ast.expr | None:
    """The `thing` of `getattr(thing, "word")`, `patch.object(thing, "word")` and their like."""
    call = source.parents[string]
    if string.value == word and isinstance(call, ast.Call) and string in call.args[1:2]:
        return call.args[0] if re.search(r"(attr|\.object|\.spy)$", ast.unparse(call.func)) else None
    return None


def _is_whole(source: Source, node: ast.expr) -> bool:
    outer = source.parents[node]
    return not isinstance(outer, ast.Attribute) or outer.attr in (
        "__dict__",
        "__getattribute__",
        "__setattr__",
    )


def _is_only_asked(source: Source, node: ast.expr) -> bool:
    match source.parents[node]:
        case ast.Call(func=ast.Attribute(), args=[_, ast.Constant(value=str(word)) as string, *_]):
            return attribute_owner(source, string, word) is node
        case _:
            return False
